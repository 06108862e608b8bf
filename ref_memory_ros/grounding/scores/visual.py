"""How well a mention fits what each candidate looks like, and where it stands."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
from scipy.special import expit

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.scores.arrangement import Arrangement
from ref_memory_ros.grounding.scores.executor import Executor, Placement, Reading
from ref_memory_ros.grounding.scores.geometry import Softness
from ref_memory_ros.grounding.scores.glossary import Looks, shipped_glossary, without_opening
from ref_memory_ros.grounding.scores.patterns import has_pattern, without_pattern
from ref_memory_ros.grounding.scores.sides import IN_PLACE, from_either_side
from ref_memory_ros.grounding.scores.spatial import share_a_picture
from ref_memory_ros.grounding.scores.vocabulary import (
    Vocabulary,
    is_literal,
    says_only_kind_and_colour,
)
from ref_memory_ros.grounding.taught_names import name_overrides
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Candidate, Request
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.language.references.relations import Description

# All in cosines. Each pair is the even point of a soft threshold, and its blur.
_SAME_KIND = 0.025, 0.006  # A thing this far below the best match is of the kind asked for.
_SAME_WORDS = 0.016, 0.004  # The same, for a shortfall in known kinds and colours.
_SAME_COLOUR = 0.012, 0.003  # And in colour alone, where a box also shows its neighbours.
_THERE = 0.03, 0.004  # With a greater shortfall than this, a thing is not what the words say.
# A phrase that scores this far below a plain description of a thing is not about that thing.
_NOT_THERE = 0.02
# A thing that fits the words at these odds is as likely meant as something that is not there.
_ABSENT_ODDS = 0.2


@dataclass(frozen=True, eq=False)
class Appearance:
    """How a mention fits the candidates' looks and places. Each array has an entry a candidate.

    Attributes:
        subject: The mention without the words that geometry has dealt with.
        cosines: The cosine of `subject` and its picture.
        detail_cosines: The same for the part of its picture that fits best.
        fits: The chance that it is of the kind that `subject` describes.
        shortfalls: How much better another kind and colour fit. See `Vocabulary.shortfalls`.
        has_pattern: The chance that it has the pattern mentioned; None if none is.
        presence: The chance that anything has the kind, colour, pattern and place mentioned.
        spatial: How well it stands where the mention says; None if that says no place.
        chances: The calibrated chance that `subject` fits it. None unless a camera has seen them
            all.
        by_side: See `Scores.by_side`.
        needs_side: Whether the answer depends on the speaker's side, which is not known.
        doubt: The chance that the place was misread, so that any thing of those looks may be meant.
    """

    subject: Mention
    cosines: Floats
    detail_cosines: Floats
    fits: Floats
    shortfalls: Floats
    has_pattern: Floats | None
    presence: float
    spatial: Floats | None = None
    chances: Floats | None = None
    by_side: Mapping[bool, int] = field(default_factory=dict)
    needs_side: bool = False
    doubt: float = 0.0


class Vision:
    """Scores candidates by their looks and places, with no regard to what was said before.

    The exception is a taught name for another thing, as in "the box next to my tea mug".

    Args:
        captions: Embeds text beside pictures.
        vocabulary: The embedded everyday kinds, colours and patterns.
        softness: How loosely spatial words are taken.
    """

    def __init__(self, captions: TextVectors, vocabulary: Vocabulary, softness: Softness) -> None:
        self._captions = captions
        self._vocabulary = vocabulary
        self._softness = softness

    def look(self, request: Request, description: Description) -> Appearance:
        """Score each candidate for the looks and the place in the mention's `description`."""
        places = [candidate.place for candidate in request.candidates]
        arrangement = None
        if not description.is_plain and share_a_picture(places):
            arrangement = Arrangement.of(places)
        is_seen = all(candidate.colours is not None for candidate in request.candidates)
        scorer_type = _CameraScorer if is_seen else _DescriptionScorer
        scorer = scorer_type(request, description, self._captions, self._vocabulary)
        if not (arrangement or is_seen or _is_everyday(description)):
            phrase = description.phrase  # Talk about photos is loose.
            description = Description(phrase, phrase, phrase)
        workable = Executor(scorer, arrangement, self._softness, Reading()).workable(description)
        head = _words_for_vision(description, workable, is_seen)
        is_whole = head == request.mention.phrase and workable.is_plain
        subject = request.mention if is_whole else parse_mention(head, request.speaker)
        found = Appearance(
            subject,
            scorer.cosines(head),
            scorer.detail_cosines(head),
            scorer.fits(head),
            scorer.shortfalls(head),
            scorer.has_pattern(head),
            scorer.presence(head),
            chances=scorer.chances(head) if isinstance(scorer, _CameraScorer) else None,
        )
        if workable.is_plain:
            return found

        def place(reading: Reading) -> Placement:
            return Executor(scorer, arrangement, self._softness, reading).choose(
                workable, found.fits
            )

        # Nobody stands across the table from a photo, unless the settings say so.
        is_facing = request.is_facing if is_seen else bool(request.is_facing)
        sided = from_either_side(workable, place, is_facing)
        return replace(
            found,
            presence=found.presence * min(sided.placement.truth / IN_PLACE, 1.0),
            spatial=sided.placement.scores,
            by_side=sided.by_side,
            needs_side=sided.needs_side,
            doubt=1 - (1 - sided.doubt) * description.sureness**self._softness.misread,
        )


def _is_everyday(description: Description) -> bool:
    """Whether it only translates, or only rules out, everyday kinds and colours."""
    if description.is_plain:
        return description.head == description.phrase
    others = [parse_mention(one.looks) for each in description.relations for one in each.anchors]
    return all(each.content and is_literal(each) for each in others)


def _words_for_vision(description: Description, workable: Description, is_seen: bool) -> str:
    """The words for the looks or, where vision has to judge more than those, the whole phrase."""
    is_everyday = is_literal(parse_mention(description.looks))
    if description.is_plain:
        return description.looks
    is_complete = len(workable.relations) == len(description.relations)
    if workable.is_plain or not (is_complete or (is_everyday and not is_seen)):
        return description.phrase  # "The mug by the window".
    return description.looks


class _DescriptionScorer:
    """Scores the parts of one description over one set of candidates.

    A `head` is the words that say what a thing looks like, without those for its place.
    """

    def __init__(
        self,
        request: Request,
        description: Description,
        captions: TextVectors,
        vocabulary: Vocabulary,
    ) -> None:
        self._candidates: Sequence[Candidate] = request.candidates
        self._speaker, self._phrase = request.speaker, request.mention.phrase
        self._description = description
        self._captions = captions
        self._looks = np.array([candidate.looks for candidate in request.candidates])
        self._vocabulary = vocabulary
        self._plain = vocabulary.best_kind_cosine(self._looks)

    def cosines(self, head: str) -> Floats:
        """Each picture's cosine with `head`. With no words, all fit like a plain description."""
        if not head:
            return np.full(len(self._looks), self._plain.mean())
        return np.asarray(self._looks @ self._embedding(head))

    def detail_cosines(self, head: str) -> Floats:
        """The cosine of each picture's best part. A picture with no parts is its own part."""
        if not head:
            return self.cosines(head)
        asked = self._embedding(head)
        parts = (each.looks if each.details is None else each.details for each in self._candidates)
        rows = (each.reshape(-1, len(asked)) for each in parts)
        return np.array([(each @ asked / np.linalg.norm(each, axis=1)).max() for each in rows])

    def shortfalls(self, head: str) -> Floats:
        return self._vocabulary.shortfalls(parse_mention(head), self._looks)

    def has_pattern(self, head: str) -> Floats | None:
        return has_pattern(parse_mention(head), self._looks, self._vocabulary.patterns)

    def fits(self, head: str) -> Floats:
        """Each one's fit from 0 to 1, relative to the best, so that picture quality cancels out."""
        patterned = self.has_pattern(head)
        if patterned is not None or is_literal(parse_mention(head)):
            shortfalls = self.shortfalls(head)
            shortfall, colour = shortfalls.sum(1), shortfalls[:, 1]
            fits = _below(shortfall - shortfall.min(), _SAME_WORDS)
            if share_a_picture([each.place for each in self._candidates]):
                fits *= _below(colour - colour[shortfall.argmin()], _SAME_COLOUR)
            return fits if patterned is None else fits * patterned
        cosines = self.cosines(head)
        return _below(cosines.max() - cosines, _SAME_KIND)

    def presence(self, head: str) -> float:
        """The chance that the words fit any candidate."""
        patterned = self.has_pattern(head)
        if patterned is not None or says_only_kind_and_colour(parse_mention(head)):
            is_there = _below(self.shortfalls(head).max(1), _THERE)
            return float((is_there if patterned is None else is_there * patterned).max())
        cosines = self.cosines(head)
        return float((self._plain - cosines)[np.argmax(cosines)] < _NOT_THERE)

    def landmark_fits(self, head: str) -> Floats:
        """Like `fits`, but words that the vocabulary cannot judge go to their best match."""
        if is_literal(parse_mention(head)) or self.has_pattern(head) is not None:
            return self.fits(head)
        cosines = self.cosines(head)
        return np.asarray(np.exp(150 * (cosines - cosines.max())))

    def named(self, phrase: str) -> Floats | None:
        """1 for each candidate that was taught this name. None if none was."""
        if not any(each.history for each in self._candidates):
            return None
        taught = name_overrides(parse_mention(phrase, self._speaker), self._candidates).taught
        return taught.astype(float) if taught.any() else None

    def _embedding(self, head: str) -> Floats:
        """Embed `head`. A literal part is judged by its shortfalls, so a rough blend will do."""
        part = parse_mention(head)
        if head != self._phrase and part.content and is_literal(part):
            return self._vocabulary.blend(part)
        return self._captions.of(head)


class _CameraScorer(_DescriptionScorer):
    """The scorer for things that a camera has seen, whose fit to any words the glossary judges."""

    def chances(self, head: str) -> Floats:
        """The calibrated chance that `head` fits each candidate.

        A landmark that geometry could not find stays in `head`, and must not pass for the thing.
        """
        whole, said = self._chances(head), self._description
        if head == said.phrase and said.relations and said.looks:
            return np.minimum(whole, self._chances(said.looks))
        return whole

    def _embedding(self, head: str) -> Floats:
        """The words that the glossary embeds too, so that the text tower runs only once."""
        return self._captions.of(without_opening(head))

    @cached_property
    def _chances(self) -> Callable[[str], Floats]:
        return cache(self._judge)

    def _judge(self, head: str) -> Floats:
        looks = Looks(self._looks, np.array([each.colours for each in self._candidates]))
        if (patterned := self.has_pattern(head)) is None:
            return shipped_glossary().chances(head, looks, self._captions)
        return patterned * shipped_glossary().chances(without_pattern(head), looks, self._captions)

    def fits(self, head: str) -> Floats:
        chances = self.chances(head)
        return np.asarray(np.minimum(chances / max(0.7 * chances.max(), 1e-9), 1))

    def presence(self, head: str) -> float:
        return presence_of(self.chances(head))

    def landmark_fits(self, head: str) -> Floats:
        return self.fits(head)


def presence_of(chances: Floats) -> float:
    """The probability that a request is for any of the things that it fits with these chances."""
    return float(1 - _ABSENT_ODDS / (odds_of(chances).sum() + _ABSENT_ODDS))


def odds_of(chances: Floats) -> Floats:
    """The odds of each probability, softened so that they are never infinite and never zero."""
    return np.asarray((chances + 1e-9) / (1.02 - chances))


def _below(values: Floats, threshold: tuple[float, float]) -> Floats:
    return np.asarray(expit((threshold[0] - values) / threshold[1]))
