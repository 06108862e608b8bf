"""The default ranker: the fusion's scores, which past corrections override."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.scores.coreference import Coreference, Recall
from ref_memory_ros.grounding.scores.fusion import as_rows, fuse
from ref_memory_ros.grounding.scores.fusion_features import Features, collect
from ref_memory_ros.grounding.scores.position_prior import framing_scores
from ref_memory_ros.grounding.scores.spatial import share_a_picture
from ref_memory_ros.grounding.scores.visual import Appearance, Vision, odds_of, presence_of
from ref_memory_ros.grounding.scores.vocabulary import (
    is_literal,
    kinds_and_colours,
    says_only_kind_and_colour,
)
from ref_memory_ros.grounding.taught_names import NameOverrides, name_overrides
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Evidence, Request, Scores
from ref_memory_ros.grounding.weights import Weights
from ref_memory_ros.language.references.description_parser import DescriptionParser

# In logits.
_OVERRIDE = 12.0
_OWNERSHIP = 3.0
_ASSUMED = 0.5
_TIE_BREAK = 0.1
_CHANCE_FLOOR = 0.003
ECHO = 0.5
"""At this sentence cosine, words may be another wording of a name."""


@dataclass(frozen=True, eq=False)
class Findings:
    """All that is known of a request before the fusion weighs it.

    Attributes:
        appearance: How the words fit each candidate's looks and place.
        recall: How they fit what each has been called.
        rulings: What past corrections settle outright.
        features: The fusion's input.
        is_literal: Whether every word is understood and none needs the history, so that the fusion
            has nothing to add.
    """

    appearance: Appearance
    recall: Recall
    rulings: NameOverrides
    features: Features
    is_literal: bool


class FusedRanker:
    """Ranks by looks, place, history and focus. docs/design.md says which decides when.

    Args:
        captions: Embeds text beside pictures.
        sentences: Embeds text to compare it with other text.
        parser: Splits a mention into looks and places.
        weights: The trained parts.
    """

    def __init__(
        self,
        captions: TextVectors,
        sentences: TextVectors,
        parser: DescriptionParser,
        weights: Weights,
    ) -> None:
        self._weights, self._sentences, self._parser = weights, sentences, parser
        self._vision = Vision(captions, weights.vocabulary, weights.softness)
        self._coreference = Coreference(sentences, weights.projection)

    def examine(self, request: Request) -> Findings:
        """Work out every score and feature of a request, without weighing them."""
        description = self._parser.parse(request.mention.phrase)
        appearance = self._vision.look(request, description)
        recall = self._coreference.recall(request)
        framing = self._framing(request, appearance)
        features = collect(request, appearance, recall, framing, self._weights.vocabulary)
        # Among separate photos, "black" is more often short for an earlier name than a colour.
        is_short_form = recall.support[:, -1].max() == 1 and not _is_one_scene(request)
        literal = is_literal(appearance.subject) and not is_short_form
        literal &= not request.mention.is_pronoun
        rulings = name_overrides(request.mention, request.candidates, bool(description.relations))
        return Findings(appearance, recall, rulings, features, literal)

    def _framing(self, request: Request, appearance: Appearance) -> Floats:
        """Each candidate's log probability by the position prior.

        It is flat where every word has been understood, or the view is not the camera's.
        """
        places = [candidate.place for candidate in request.candidates]
        if (
            request.is_facing
            or says_only_kind_and_colour(appearance.subject)
            or not _is_one_scene(request)
        ):
            return np.zeros(len(places))
        sentence, boxes = self._sentences.of(request.mention.phrase), [each.box for each in places]
        return framing_scores(sentence, boxes, places[0].picture_size, self._weights.framing)

    def rank(self, request: Request) -> Scores:
        """Give each candidate's chance of being meant, and the chance that any is."""
        found = self.examine(request)
        rulings, in_focus = found.rulings, found.features.in_focus > 0
        is_described = found.appearance.chances is not None and not request.mention.is_pronoun
        if is_described:
            logit, fit = self._describe_or_recall(request, found)
        else:
            logit, fit = self._read_literally(found) if found.is_literal else self._fuse(found)
        logit += _ASSUMED * rulings.assumed + _OWNERSHIP * (
            1.0 * rulings.own - rulings.someone_elses
        )
        forced = in_focus if request.mention.is_pronoun else rulings.taught
        logit[forced], fit[forced] = logit.max() + _OVERRIDE, 1.0
        logit[rulings.denied], fit[rulings.denied] = logit.min() - _OVERRIDE, 0.0
        best, by_side = int(np.argmax(logit)), found.appearance.by_side
        needs_side = found.appearance.needs_side and not forced[best]
        if needs_side and by_side and not rulings.denied[list(by_side.values())].any():
            logit[by_side[True]] = logit[best] - _TIE_BREAK * (by_side[True] != best)
            fit[by_side[True]] = fit[best]
        probabilities = softmax(logit)
        unclear = _is_vague(found) or rulings.someone_elses[best] or needs_side
        # A whole photo has no one kind or colour to miss.
        if found.is_literal and not is_described and _is_one_scene(request):
            looks = request.candidates[best].looks
            unclear |= self._weights.vocabulary.is_near_miss(found.appearance.subject, looks)
        # Words that describe nothing cannot show that the thing is absent.
        presence = float(probabilities @ fit) if not request.mention.is_pronoun else 1.0
        if found.appearance.doubt:  # To doubt which thing is meant is not to doubt that one is.
            presence = max(presence, float(fit[best]))
        evidence = [
            Evidence(float(cosine), *recalled)
            for cosine, recalled in zip(found.appearance.cosines, found.recall.best, strict=True)
        ]
        must_ask, is_placed = unclear and not forced[best], found.appearance.spatial is not None
        return Scores(probabilities, presence, evidence, must_ask, fit, by_side, is_placed)

    def _describe_or_recall(self, request: Request, found: Findings) -> tuple[Floats, Floats]:
        """`_fuse` for things that a camera sees. History counts only if the words resemble it."""
        appearance = found.appearance
        assert appearance.chances is not None
        if appearance.spatial is None:
            logit = np.log(odds_of(appearance.chances))
            fit = np.array([presence_of(each) for each in appearance.chances[:, None]])
        else:
            logit, fit = self._read_literally(found)
        resembles = np.array(
            [_resembles_history(request, *each) for each in enumerate(found.recall.support)]
        )
        if found.is_literal or not resembles.any():
            return logit, fit
        fused, recalled = self._fuse(found)
        described = fit * np.minimum(2 * appearance.fits, 1)
        return fused, np.maximum(described, recalled * resembles)

    def _read_literally(self, found: Findings) -> tuple[Floats, Floats]:
        """Each candidate's logit and chance of fitting, from its kind, its colour and its place."""
        appearance = found.appearance
        if appearance.spatial is None:
            logit = 2 * np.log(appearance.fits + _CHANCE_FLOOR)
        else:
            placed = softmax(
                self._weights.softness.gain * np.log(appearance.spatial + _CHANCE_FLOOR)
            )
            alike = softmax(2 * np.log(appearance.fits + _CHANCE_FLOOR))
            logit = np.log((1 - appearance.doubt) * placed + appearance.doubt * alike)
        return logit + _TIE_BREAK * found.features.gap, _fits_literally(appearance)

    def _fuse(self, found: Findings) -> tuple[Floats, Floats]:
        """Each candidate's logit, and the chance that it fits at all."""
        logits, fit_logits = fuse(self._weights.fusion, as_rows([found.features]))
        logit, fit = logits.mean(0), expit(fit_logits.mean(0))
        if (has_pattern := found.appearance.has_pattern) is not None:
            logit, fit = logit + np.log(has_pattern + _CHANCE_FLOOR), fit * has_pattern
        if has_pattern is not None or says_only_kind_and_colour(found.appearance.subject):
            fit = np.maximum(fit, _fits_literally(found.appearance))
        return logit, fit


def _resembles_history(request: Request, index: int, support: Floats) -> bool:
    """Whether the words are like a name that the candidate was taught, or were all said of it."""
    sentence_cosine, _, shared_words = support
    is_taught = any(said.is_name for said in request.candidates[index].history)
    return bool(shared_words == 1 or (is_taught and (sentence_cosine > ECHO or shared_words)))


def _fits_literally(appearance: Appearance) -> Floats:
    """Each candidate's own chance of fitting, since the one that fits best may have been denied."""
    scores = appearance.fits if appearance.spatial is None else appearance.spatial
    return np.asarray(appearance.presence * np.minimum(4 * scores / max(scores.max(), 1e-9), 1))


def _is_one_scene(request: Request) -> bool:
    return share_a_picture([candidate.place for candidate in request.candidates])


def _is_vague(found: Findings) -> bool:
    """Whether it is like "the mug" where there are two, or a bare "Bob's" that nobody taught."""
    appearance, subject = found.appearance, found.appearance.subject
    if appearance.spatial is not None or not is_literal(subject):
        return False
    fitting = appearance.fits > 0.5
    if subject.content and (fitting & found.rulings.own).sum() == 1:
        return False
    # Where the chances are calibrated, two things that both fit share the probability anyway.
    is_counted = appearance.chances is None or subject.owner is not None
    names_a_kind = bool(kinds_and_colours(subject)[0]) and is_counted
    return not subject.content or (names_a_kind and int(fitting.sum()) > 1)
