"""The baseline that has no memory."""

import numpy as np
from scipy.special import softmax

from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.grounding.types import Request, Scores

# About SigLIP2's own logit scale. It changes no ranking.
SCALE = 100.0


class VisionRanker:
    """Ranks by the cosine of each picture and the phrase, as `captions` embeds it, and no more."""

    def __init__(self, captions: TextVectors) -> None:
        self._captions = captions

    def rank(self, request: Request) -> Scores:
        """A probability for each candidate: the softmax of the scaled cosines."""
        looks = np.array([candidate.looks for candidate in request.candidates], dtype=float)
        return Scores(softmax(SCALE * looks @ self._captions.of(request.mention.phrase)))
