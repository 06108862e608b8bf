"""The learned fusion of vision, geometry, memory and the focus of the conversation.

    logit = a(query) * visual gap + b(query) * spatial + c(query) * framing
            - d(query) * misfit + has_history * m(all) + in_focus * f(all)

a to d and f are positive. So with no history the ranking is that of vision and geometry, and
having just been mentioned never counts against an object. m may be negative: a history that does
not fit the mention speaks for the objects that have none.

A second head judges each candidate on its own, for when the thing asked for is not there. It is
linear with positive weights, since it must hold for kinds of thing that it never saw.
"""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.scores import coreference
from ref_memory_ros.grounding.scores.fusion_features import (
    EVIDENCE_FEATURES,
    QUERY_FEATURES,
    SIGHT_FEATURES,
    Features,
)

Fusion = Mapping[str, Floats]
"""The weights of an ensemble of small networks, each of which computes the formula above."""
_MEMBERS, _HIDDEN = 4, 16
_ALL_FEATURES = QUERY_FEATURES + SIGHT_FEATURES + coreference.FEATURES
_HEADS = {"scales": (QUERY_FEATURES, 5), "memory": (_ALL_FEATURES, 1), "focus": (_ALL_FEATURES, 1)}


def untrained_fusion(seed: int) -> Fusion:
    """Random weights, from which training starts."""
    layers, dice, fusion = {"fit": (EVIDENCE_FEATURES, 1)}, np.random.default_rng(seed), {}
    for name, (inputs, outputs) in _HEADS.items():
        layers[f"{name}.direct"] = inputs, outputs
        layers |= {f"{name}.deep.0": (inputs, _HIDDEN), f"{name}.deep.2": (_HIDDEN, outputs)}
    for name, (inputs, outputs) in layers.items():
        weight = dice.normal(0, 0.5 * inputs**-0.5, (_MEMBERS, inputs, outputs))
        fusion[f"{name}.weight"] = weight.astype(np.float32)
        fusion[f"{name}.bias"] = np.zeros((_MEMBERS, 1, outputs), np.float32)
    return fusion


def fuse(
    fusion: Mapping[str, Any], rows: Mapping[str, Any], arrays: ModuleType = np
) -> tuple[Any, Any]:
    """Give the ranking logits and the logits of fitting at all, each members x candidates.

    Args:
        fusion: The weights.
        rows: The candidates' features, from `as_rows`.
        arrays: The library of both: NumPy, or torch for training.
    """

    def softplus(values: Any) -> Any:
        return arrays.logaddexp(values, arrays.zeros_like(values))

    def layer(name: str, inputs: Any) -> Any:
        return inputs @ fusion[f"{name}.weight"] + fusion[f"{name}.bias"]

    def head(name: str, inputs: Any) -> Any:
        hidden = layer(f"{name}.deep.0", inputs)
        silu = hidden * (1 + arrays.tanh(hidden / 2)) / 2
        return layer(f"{name}.direct", inputs) + layer(f"{name}.deep.2", silu)

    everything = arrays.hstack([rows["query"], rows["sight"], rows["memory"]])
    scales = arrays.moveaxis(softplus(head("scales", rows["query"])), -1, 0)
    visual, spatial, framing, kind, colour = scales
    logits = (
        visual * rows["gap"]
        - kind * rows["misfit"][:, 0]
        - colour * rows["misfit"][:, 1]
        + spatial * rows["spatial"]
        + framing * rows["framing"]
        + head("memory", everything)[..., 0] * rows["has_history"]
        + softplus(head("focus", everything)[..., 0]) * rows["in_focus"]
    )
    return logits, (rows["evidence"] @ softplus(fusion["fit.weight"]) + fusion["fit.bias"])[..., 0]


def as_rows(requests: Sequence[Features]) -> dict[str, Floats]:
    """The fusion's input: an array for each field, with a row for every request's candidates."""
    columns = [vars(each) | {"query": np.tile(each.query, (len(each.gap), 1))} for each in requests]
    return {name: np.concatenate([each[name] for each in columns]) for name in columns[0]}
