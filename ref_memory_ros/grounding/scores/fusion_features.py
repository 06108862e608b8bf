"""The numbers that the fusion network sees for one request."""

import re
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.scores.coreference import Recall
from ref_memory_ros.grounding.scores.visual import Appearance
from ref_memory_ros.grounding.scores.vocabulary import (
    Vocabulary,
    ends_in_a_thing,
    says_only_kind_and_colour,
)
from ref_memory_ros.grounding.types import Request

# Signs that an utterance goes on about the last thing, or turns to another.
_CUES = [
    re.compile(cue, re.IGNORECASE)
    for cue in (
        r"^\W*(with|and|or|also|in|on|to|but|is|are|does|has|there)\b(?! do you)",
        r"^\W*(yes|yeah|yep|right|no|nope|not)\b",
        r"\b(he|she|they|it|its|that one|that|too|also|mine)\b",
        r"\b(do (you|u) (have|see)|(how|what) about|another|other|last|next|now)\b",
        r"\b(don'?t|do not)\b",
        r"^\W*(the|a|an|my)\b",
    )
]
QUERY_FEATURES = 11 + len(_CUES)
SIGHT_FEATURES = 6
EVIDENCE_FEATURES = 8
_SPATIAL_FLOOR = 0.005


@dataclass(frozen=True, eq=False)
class Features:
    """The fusion's input for one request. All but `query` have one row a candidate.

    Attributes:
        query: `QUERY_FEATURES` numbers about the wording, and how well anything fits it.
        sight: `SIGHT_FEATURES` numbers about how its looks and place fit the words.
        memory: How its history fits them. See `Recall.features`.
        has_history: 1 if any of its expressions bears on the mention, and otherwise 0.
        gap: The visual cosine less the best one, in hundredths.
        misfit: Its shortfall in kind and in colour, less the least one, in hundredths.
        spatial: The log of how well it stands where the mention says; 0 for the best.
        evidence: The few features that say whether it fits at all. More of any is better.
        framing: Like `spatial`, from the position prior for loose wording.
        in_focus: 1 if it was the last object talked about, and otherwise 0.
    """

    query: Floats
    sight: Floats
    memory: Floats
    has_history: Floats
    gap: Floats
    misfit: Floats
    spatial: Floats
    evidence: Floats
    framing: Floats
    in_focus: Floats


def collect(
    request: Request,
    appearance: Appearance,
    recall: Recall,
    framing: Floats,
    vocabulary: Vocabulary,
) -> Features:
    """Gather and scale the fusion's input.

    Args:
        request: The mention, the candidates and the focus.
        appearance: How the words fit each candidate's looks and place.
        recall: How they fit each candidate's history.
        framing: Each candidate's log probability by the position prior.
        vocabulary: Gives the cosines a scale.
    """
    mention, subject, cosines = request.mention, appearance.subject, appearance.cosines
    looks = np.array([candidate.looks for candidate in request.candidates])
    margin = cosines - vocabulary.best_kind_cosine(looks)
    # Some pictures score well with any words. With none to go by, all are level.
    fair = (cosines + appearance.detail_cosines) / 2
    fair -= 0.5 * vocabulary.mean_kind_cosine(looks) * bool(subject.content)
    gap = 100 * (fair - fair.max())
    is_spatial = appearance.spatial is not None
    spatial = np.ones(len(gap)) if appearance.spatial is None else appearance.spatial
    spatial = spatial + _SPATIAL_FLOOR
    focus = None if is_spatial else request.focus
    is_simple = says_only_kind_and_colour(subject)
    length = np.log1p(len(mention.content)) - 1
    cues = [bool(cue.search(mention.text)) for cue in _CUES]
    query = [
        length,
        mention.is_pronoun,
        mention.has_lead_in,
        is_simple,
        ends_in_a_thing(subject),
        is_spatial,
        is_spatial and is_simple,
        20 * (cosines.max() - 0.1),
        20 * margin.max(),
        bool(focus and focus.heard_since == 0),
        bool(focus and focus.heard_since == 1),
        *cues,
    ]
    sight = [
        20 * (cosines - 0.1),
        20 * margin,
        gap.clip(-10) / 5,
        *(30 * appearance.shortfalls.T),
        np.log(spatial) / 3,
    ]
    in_focus = np.array([bool(focus and focus.object_id == each.id) for each in request.candidates])
    evidence = [
        50 * margin,
        20 * (cosines - 0.1),
        -30 * appearance.shortfalls[:, 0],
        *recall.support.T,
        in_focus * any(cues[:3]),
        np.full(len(gap), length),
    ]
    return Features(
        np.array(query, float),
        np.column_stack(sight),
        recall.features,
        recall.has_history,
        gap,
        (100 * (appearance.shortfalls - appearance.shortfalls.min(0)) - 1).clip(0, 4),
        np.log(spatial / spatial.max()),
        np.column_stack(evidence),
        (framing - framing.max()).clip(-5),
        in_focus.astype(float),
    )
