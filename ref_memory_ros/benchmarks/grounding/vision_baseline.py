"""The baseline that has no memory."""

import numpy as np
from scipy.special import softmax

from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Request, Scores

# About SigLIP2's own logit scale. It changes no ranking.
SCALE = 100.0


class VisionRanker:
    """The cosine of the phrase and each picture, and nothing else."""

    def __init__(self, captions: TextVectors) -> None:
        self._captions = captions

    def rank(self, request: Request) -> Scores:
        looks = np.array([candidate.looks for candidate in request.candidates], dtype=float)
        return Scores(softmax(SCALE * looks @ self._captions.of(request.mention.phrase)))
