"""The objects that a plural mention stands for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.grounding.scores.vocabulary import KINDS
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Answer, Candidate
from ref_memory_ros.language.references.cues import describing_words
from ref_memory_ros.language.references.plurals import Plural
from ref_memory_ros.language.transcript import Span

SAME_KIND = 0.03
"""In cosines: how far below the best match a thing of the same kind may score."""


@dataclass(frozen=True)
class Reference:
    """One mention that was found in a message, and what it means.

    Attributes:
        span: Its start and end in the message, in characters.
        answer: How it was grounded. That of a plural is never `grounded`.
        object_ids: The one object meant, or several for a plural; none if it is not clear.
    """

    span: Span
    answer: Answer
    object_ids: tuple[int, ...]


def members(
    plural: Plural,
    candidates: Sequence[Candidate],
    captions: TextVectors,
    mentioned: Sequence[int],
    under_discussion: Collection[int | None],
) -> tuple[int, ...]:
    """The IDs of the candidates that a plural stands for; none if that is not clear.

    Args:
        plural: The parsed mention.
        candidates: The objects that it may include.
        captions: The caption encoder, for a plural that describes its members.
        mentioned: The objects of the recent mentions, newest first.
        under_discussion: The objects that the last message was about.
    """
    ids = [each.id for each in candidates]
    if plural.source == "all" or plural.count == len(ids):
        return tuple(ids)
    if plural.source == "others":
        return tuple(each for each in ids if each not in under_discussion)
    if plural.source == "discussed":
        count = plural.count or max(len(under_discussion), 2)
        recent = [each for each in dict.fromkeys(mentioned) if each in ids][:count]
        return tuple(recent) if len(recent) == count else ()
    cosines = np.array([each.looks for each in candidates]) @ captions.of(plural.phrase)
    order = np.argsort(-cosines, kind="stable")
    if plural.count:
        count = plural.count
    elif describing_words(plural.phrase) <= set(KINDS) or len(ids) < 3:
        count = int((cosines > cosines.max() - SAME_KIND).sum())
    else:  # Qualities have no fixed scale, so the group ends at the widest gap.
        count = int(np.argmin(np.diff(cosines[order]))) + 1
    return tuple(ids[index] for index in order[:count])
