"""The learned fusion of vision, geometry, memory and the focus of the conversation.

    logit = a(query) * visual gap + b(query) * spatial + c(query) * framing
            - d(query) * misfit + has_history * m(all) + in_focus * f(all)

a to d and f are positive. So with no history the ranking is that of vision and geometry, and
having just been mentioned never counts against an object. m may be negative: a history that does
not fit the mention speaks for the objects that have none.

A second head judges each candidate on its own, for when the thing asked for is not there. It is
linear with positive weights, since it must hold for kinds of thing that it never saw.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from ref_memory_ros.grounding.scores import coreference
from ref_memory_ros.grounding.scores.fusion_features import (
    EVIDENCE_FEATURES,
    QUERY_FEATURES,
    SIGHT_FEATURES,
)

MEMBERS = 4
_HIDDEN = 16
_ALL_FEATURES = QUERY_FEATURES + SIGHT_FEATURES + coreference.FEATURES


class _Layer(nn.Module):
    """A linear layer for each member of the ensemble, on members x rows x inputs."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(MEMBERS, inputs, outputs) * 0.5 * inputs**-0.5)
        self.bias = nn.Parameter(torch.zeros(MEMBERS, 1, outputs))

    def forward(self, rows: Tensor) -> Tensor:
        return rows @ self.weight + self.bias


class _Head(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.direct = _Layer(inputs, outputs)
        self.deep = nn.Sequential(_Layer(inputs, _HIDDEN), nn.SiLU(), _Layer(_HIDDEN, outputs))

    def forward(self, rows: Tensor) -> Tensor:
        return torch.add(self.direct(rows), self.deep(rows))


class Fusion(nn.Module):
    """An ensemble of `MEMBERS` small networks, each of which computes the formula above."""

    def __init__(self) -> None:
        super().__init__()
        self.scales = _Head(QUERY_FEATURES, 5)
        self.memory = _Head(_ALL_FEATURES, 1)
        self.focus = _Head(_ALL_FEATURES, 1)
        self.fit = _Layer(EVIDENCE_FEATURES, 1)

    def forward(self, rows: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Give the ranking logits and the logits of fitting at all, each members x candidates.

        `rows` has the fields of `Features`, with `query` repeated for each candidate.
        """
        everything = torch.cat([rows["query"], rows["sight"], rows["memory"]], dim=1)
        visual, spatial, framing, kind, colour = softplus(self.scales(rows["query"])).unbind(-1)
        logits = (
            visual * rows["gap"]
            - kind * rows["misfit"][:, 0]
            - colour * rows["misfit"][:, 1]
            + spatial * rows["spatial"]
            + framing * rows["framing"]
            + self.memory(everything)[..., 0] * rows["has_history"]
            + softplus(self.focus(everything)[..., 0]) * rows["in_focus"]
        )
        return logits, (rows["evidence"] @ softplus(self.fit.weight) + self.fit.bias)[..., 0]
