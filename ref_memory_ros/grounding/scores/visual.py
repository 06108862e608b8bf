"""How well a mention fits what each candidate looks like, and where it stands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.scores.glossary import Looks, shipped_glossary
from ref_memory_ros.grounding.scores.patterns import has_pattern, without_pattern
from ref_memory_ros.grounding.scores.spatial import Arrangement, share_a_picture
from ref_memory_ros.grounding.scores.vocabulary import (
    Vocabulary,
    is_literal,
    says_only_kind_and_colour,
)
from ref_memory_ros.grounding.taught_names import name_overrides
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Candidate, Request
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.language.references.relations import Description, parse_description

# All in cosines. Each pair is the even point of a soft threshold, and its blur.
_SAME_KIND = 0.025, 0.006  # A thing this far below the best match is of the kind asked for.
_SAME_WORDS = 0.016, 0.004  # The same, for a shortfall in known kinds and colours.
_THERE = 0.03, 0.004  # With a greater shortfall than this, a thing is not what the words say.
# A phrase that scores this far below a plain description of a thing is not about that thing.
_NOT_THERE = 0.02
# The least score at which something stands, beyond doubt, where a mention says.
_IN_PLACE = 0.1
# People name landmarks that they can see, so a poorer fit will do for one.
_LANDMARK_THERE = 0.3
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


class Vision:
    """Scores candidates by their looks and places, with no regard to what was said before.

    The exception is a taught name for another thing, as in "the box next to my tea mug".

    Args:
        captions: Embeds text beside pictures.
        vocabulary: The embedded everyday kinds, colours and patterns.
        facing: Whether speakers face the camera, so that their left is its right.
    """

    def __init__(self, captions: TextVectors, vocabulary: Vocabulary, facing: bool) -> None:
        self._captions = captions
        self._vocabulary = vocabulary
        self._facing = facing

    def look(self, request: Request) -> Appearance:
        """Split the mention into looks and place, and score each candidate for both."""
        description = parse_description(request.mention.phrase)
        places = [candidate.place for candidate in request.candidates]
        arrangement = None
        if not description.is_plain and share_a_picture(places):
            arrangement = Arrangement.of(places, self._facing)
        is_seen = all(candidate.colours is not None for candidate in request.candidates)
        scorer_type = _CameraScorer if is_seen else _DescriptionScorer
        scorer = scorer_type(request, arrangement, self._captions, self._vocabulary)
        head, spatial = scorer.place(description)
        subject = request.mention if spatial is None else parse_mention(head, request.speaker)
        presence = scorer.presence(head)
        if spatial is not None:
            presence *= min(spatial.max() / _IN_PLACE, 1.0)
        cosines = scorer.cosines(head), scorer.detail_cosines(head)
        fit = scorer.fits(head), scorer.shortfalls(head)
        chances = scorer.chances(head) if isinstance(scorer, _CameraScorer) else None
        pattern = scorer.has_pattern(head)
        return Appearance(subject, *cosines, *fit, pattern, presence, spatial, chances)


class _DescriptionScorer:
    """Scores the parts of one description over one set of candidates.

    A `head` is the words that say what a thing looks like, without those for its place.
    """

    def __init__(
        self,
        request: Request,
        arrangement: Arrangement | None,
        captions: TextVectors,
        vocabulary: Vocabulary,
    ) -> None:
        self._candidates: Sequence[Candidate] = request.candidates
        self._speaker, self._phrase = request.speaker, request.mention.phrase
        self._arrangement = arrangement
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
            shortfall = self.shortfalls(head).sum(1)
            fits = _below(shortfall - shortfall.min(), _SAME_WORDS)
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

    def place(self, description: Description) -> tuple[str, Floats | None]:
        """The words that are left to vision, and what geometry makes of the rest."""
        arrangement, head = self._arrangement, description.head
        anchors = [self._referent(anchor) for anchor in description.anchors] if arrangement else []
        found = [anchor for anchor in anchors if anchor is not None]
        if len(found) < len(anchors):  # "The mug by the window": that is for vision to judge.
            head, found = description.phrase, []
        placed = arrangement is not None and bool(found or description.orders)
        if not placed and description.excluded is None:
            return description.phrase, None
        scores = self.fits(head)
        if description.excluded:
            scores = scores * np.square(1 - self._excluded(description.excluded))
        if arrangement and found and description.relation:
            scores = arrangement.related(description.relation, found, scores)
        if arrangement and description.orders:
            members = scores / max(scores.max(), 0.1)
            scores = arrangement.ordered(description.orders, description.rank, members)
        return head, scores

    def _embedding(self, head: str) -> Floats:
        """Embed `head`. A literal part is judged by its shortfalls, so a rough blend will do."""
        part = parse_mention(head)
        if head != self._phrase and part.content and is_literal(part):
            return self._vocabulary.blend(part)
        return self._captions.of(head)

    def _named(self, description: Description) -> Floats | None:
        taught = name_overrides(
            parse_mention(description.phrase, self._speaker), self._candidates
        ).taught
        return taught / taught.sum() if taught.any() else None

    def _referent(self, description: Description) -> Floats | None:
        """The chance that a landmark is each candidate; None if it seems to be none of them."""
        if (named := self._named(description)) is not None:
            return named
        head, scores = self.place(description)
        if self.presence(head) < _LANDMARK_THERE:
            return None
        if scores is None:
            scores = self._landmark_scores(head)
        return np.asarray(scores / max(scores.sum(), 1e-9))

    def _landmark_scores(self, head: str) -> Floats:
        is_known = is_literal(parse_mention(head)) or self.has_pattern(head) is not None
        return self.fits(head) if is_known else np.asarray(softmax(150 * self.cosines(head)))

    def _excluded(self, description: Description) -> Floats:
        """How far each candidate is ruled out: "not the red one" rules out all that is red."""
        if (named := self._named(description)) is not None:
            return named
        if not description.is_plain:
            referent = self._referent(description)
            return np.zeros(len(self._looks)) if referent is None else referent
        return np.asarray(self.fits(description.head) * (self.presence(description.head) >= 0.5))


class _CameraScorer(_DescriptionScorer):
    """The scorer for things that a camera has seen, whose fit to any words the glossary judges."""

    def chances(self, head: str) -> Floats:
        """The calibrated chance that `head` fits each candidate.

        A landmark that geometry could not find stays in `head`, and must not pass for the thing.
        """
        whole, description = self._chances(head), parse_description(head)
        if description.anchors and description.head:
            return np.minimum(whole, self._chances(description.head))
        return whole

    def _chances(self, head: str) -> Floats:
        looks = Looks(self._looks, np.array([each.colours for each in self._candidates]))
        if (patterned := self.has_pattern(head)) is None:
            return shipped_glossary().chances(head, looks, self._captions)
        return patterned * shipped_glossary().chances(without_pattern(head), looks, self._captions)

    def fits(self, head: str) -> Floats:
        chances = self.chances(head)
        return np.asarray(np.minimum(chances / max(0.7 * chances.max(), 1e-9), 1))

    def presence(self, head: str) -> float:
        return presence_of(self.chances(head))

    def _landmark_scores(self, head: str) -> Floats:
        return self.fits(head)


def presence_of(chances: Floats) -> float:
    """The probability that a request is for any of the things that it fits with these chances."""
    return float(1 - _ABSENT_ODDS / (odds_of(chances).sum() + _ABSENT_ODDS))


def odds_of(chances: Floats) -> Floats:
    """The odds of each probability, softened so that they are never infinite and never zero."""
    return np.asarray((chances + 1e-9) / (1.02 - chances))


def _below(values: Floats, threshold: tuple[float, float]) -> Floats:
    return np.asarray(expit((threshold[0] - values) / threshold[1]))
