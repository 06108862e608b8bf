"""The paper's coreference model (section 2.1) and its two joint models (section 2.2)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ref_memory_ros.benchmarks.grounding.paper_questions import Question
from ref_memory_ros.benchmarks.grounding.vision_baseline import SCALE
from ref_memory_ros.core.types import Floats
from ref_memory_ros.training.roy.encoders import Encoder
from ref_memory_ros.training.roy.vectors import Vectors

_BATCH, _HIDDEN = 256, 16
_COREFERENCE_SCALE = 4.0
# More than either score ever falls below zero, so that a ReLU lets it through.
_OFFSET = 50.0


class PaperNetwork(nn.Module):
    """A module that takes questions, and gives the logits of all their candidates end to end."""

    def score(self, questions: Sequence[Question]) -> list[Floats]:
        """For each question, an array with a logit for each candidate. No gradient is kept."""
        with torch.no_grad():
            batches = [self(questions[at : at + _BATCH]) for at in range(0, len(questions), _BATCH)]
        counts = [len(each.pasts) for each in questions]
        return [row.numpy() for row in torch.cat(batches).double().split(counts)]


class CoreferenceNetwork(PaperNetwork):
    """W_coref · (f(query) ⊙ f(past)), with one encoder f for both."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.no_past = nn.Parameter(torch.zeros(1, encoder.width))
        self.weights = nn.Parameter(torch.full([encoder.width], _COREFERENCE_SCALE / encoder.width))

    def features(self, questions: Sequence[Question]) -> Tensor:
        """f(query) ⊙ f(past), with a row for each candidate. A learned row stands for no past."""
        pairs = [(each.query, past) for each in questions for past in each.pasts]
        phrases = list(dict.fromkeys(text for pair in pairs for text in pair if text is not None))
        row_of = {phrase: row for row, phrase in enumerate([None, *phrases])}
        encoded = torch.cat([self.no_past, self.encoder(phrases)])
        rows = torch.tensor([[row_of[text] for text in pair] for pair in pairs])
        both = nn.functional.embedding(rows.T, encoded)
        return both[0] * both[1]

    def forward(self, questions: Sequence[Question]) -> Tensor:
        """The coreference logit of every candidate, end to end."""
        return self.features(questions) @ self.weights


class Visual(nn.Module):
    """W_vis · (caption ⊙ picture). Before training it is SigLIP2's own score."""

    def __init__(self, vectors: Vectors) -> None:
        super().__init__()
        self._captions, width = vectors.captions, vectors.captions.width
        self.weights = nn.Parameter(torch.full([width], SCALE / width))

    def features(self, questions: Sequence[Question]) -> Tensor:
        """A row of caption ⊙ picture, times its width, for each candidate. It needs `looks`."""
        captions = self._captions.embed([each.query for each in questions])
        products = [each.looks * row for each, row in zip(questions, captions, strict=True)]
        return torch.tensor(np.concatenate(products), dtype=torch.float32) * len(self.weights)


class Addition(PaperNetwork):
    """W_vis · f_vis + W_coref · f_coref, trained end to end."""

    def __init__(self, visual: Visual, coreference: CoreferenceNetwork) -> None:
        super().__init__()
        self.visual, self.coreference = visual, coreference

    def forward(self, questions: Sequence[Question]) -> Tensor:
        """The sum of the visual and the coreference logit of every candidate, end to end."""
        seen = self.visual.features(questions) @ self.visual.weights
        return seen + self.coreference.forward(questions)


class Concatenation(PaperNetwork):
    """W_1 ReLU(W_2 ReLU([f_vis, f_coref])). Only W_1 and W_2 are trained on pictures.

    The first ReLU would drop the negative half of each product, which frozen encoders cannot make
    up for, so every feature goes in with both signs. There are too few pictures to learn the
    layers from nothing: two hidden units start as the two scores, and the output as their sum.
    """

    def __init__(self, visual: Visual, coreference: CoreferenceNetwork) -> None:
        super().__init__()
        self.visual = visual.requires_grad_(False)
        self.coreference = coreference.requires_grad_(False)
        scores = torch.block_diag(visual.weights, coreference.weights)
        self.hidden = nn.Linear(2 * scores.shape[1], _HIDDEN)
        self.output = nn.Linear(_HIDDEN, 1, bias=False)
        with torch.no_grad():
            self.hidden.weight[:2], self.hidden.bias[:2] = torch.hstack([scores, -scores]), _OFFSET
            self.output.weight[0] = torch.arange(_HIDDEN) < 2

    def forward(self, questions: Sequence[Question]) -> Tensor:
        """The logit of every candidate, end to end, from both kinds of feature together."""
        both = torch.hstack([self.visual.features(questions), self.coreference.features(questions)])
        logits: Tensor = self.output(self.hidden(torch.hstack([both, -both]).relu()).relu())
        return logits[:, 0]
