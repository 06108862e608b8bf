"""Act, ask, or say that no such thing is in view."""

from dataclasses import replace

import numpy as np

from ref_memory_ros.core.settings.session import GroundingSettings
from ref_memory_ros.grounding.types import Answer, Match, Request, Scores, Status

_ABSENT_BELOW = 0.5


def decide(blank: Answer, request: Request, scores: Scores, settings: GroundingSettings) -> Answer:
    """Rank the candidates, and choose between `grounded`, `ambiguous` and `not_found`.

    Args:
        blank: An answer with the ID and the text that the result is to have.
        request: What was ranked.
        scores: What the ranker made of it.
        settings: Gives `act_probability`, the least chance of being right at which to act.
    """
    ids = [candidate.id for candidate in request.candidates]
    if not np.isfinite([*scores.probabilities, scores.presence]).all():
        # NaN passes every threshold below, and is evidence of nothing.
        return replace(blank, status="not_found", ranking=[(each, 1 / len(ids)) for each in ids])
    order = np.argsort(-scores.probabilities, kind="stable")
    ranking = [(ids[index], float(scores.probabilities[index])) for index in order]
    status: Status = "grounded"
    if scores.presence < _ABSENT_BELOW:
        status = "not_found"
    elif scores.must_ask or ranking[0][1] * scores.presence < settings.act_probability:
        status = "ambiguous"
    evidence = dict(zip(ids, scores.evidence, strict=False))
    by_side = {is_facing: ids[index] for is_facing, index in scores.by_side.items()}
    return replace(blank, status=status, ranking=ranking, evidence=evidence, by_side=by_side)


def match(request: Request, scores: Scores, settings: GroundingSettings) -> Match:
    """Which candidates the words of `request` are true of, where several may be wanted."""
    chances = scores.probabilities * scores.presence if scores.fits is None else scores.fits
    fits = {each.id: float(fit) for each, fit in zip(request.candidates, chances, strict=True)}
    best_first = sorted(fits, key=lambda each: -fits[each])
    likely = [each for each in best_first if fits[each] >= _ABSENT_BELOW]
    if scores.by_side and request.is_facing is None:
        return Match(fits, likely)
    return Match(fits, likely, [each for each in likely if fits[each] >= settings.act_probability])
