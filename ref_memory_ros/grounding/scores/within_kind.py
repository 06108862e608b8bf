"""Vision among things of one kind, where only what sets them apart counts."""

from collections.abc import Sequence

import numpy as np

from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.dialogue.plural_references import SAME_KIND
from ref_memory_ros.grounding.scores.vocabulary import KINDS, Vocabulary
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Candidate
from ref_memory_ros.language.references.cues import with_kind

# Logits a unit of cosine: the maximum likelihood on the painting dialogues of A Game Of Sorts.
_SCALE = 70.0


def shared_kind(candidates: Sequence[Candidate], vocabulary: Vocabulary) -> str | None:
    """The noun that fits most candidates best and will do for all. None if there is none."""
    cosines = np.array([each.looks for each in candidates]) @ vocabulary.kinds.T
    votes = np.bincount(cosines.argmax(1))
    kind = int(votes.argmax())
    fits_all = (cosines.max(1) - cosines[:, kind]).max() <= SAME_KIND
    return KINDS[kind] if fits_all and 2 * votes[kind] > len(candidates) else None


def contrast(
    phrase: str, kind: str, candidates: Sequence[Candidate], captions: TextVectors
) -> Floats:
    """The log likelihood of `phrase` for each candidate, all of which are of this `kind`.

    The bare noun's embedding is subtracted, or the most typical apple would win every time.
    """
    wordings, plain = [phrase, with_kind(phrase, kind)], f"the {kind}"
    captions.prepare([*wordings, plain])
    direction = np.mean([captions.of(each) for each in wordings], axis=0) - captions.of(plain)
    return np.asarray(_SCALE * np.array([each.looks for each in candidates]) @ direction)
