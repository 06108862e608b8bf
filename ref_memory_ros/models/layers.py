"""The layers of the small taggers in NumPy, on weights that are named as torch saves them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit, ndtr

from ref_memory_ros.core.types import Floats

Tensors = Mapping[str, Floats]


def load_tensors(path: Path) -> Tensors:
    """The weights in a safetensors file, in float32."""
    return {name: each.astype(np.float32) for name, each in load_file(path).items()}


def linear(tensors: Tensors, name: str, rows: Floats) -> Floats:
    """What `torch.nn.Linear` gives."""
    return np.asarray(rows @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"])


def gelu(rows: Floats) -> Floats:
    """What `torch.nn.GELU` gives."""
    return np.asarray(rows * ndtr(rows))


def two_way_lstm(tensors: Tensors, name: str, rows: Floats) -> Floats:
    """What one layer of a bidirectional `torch.nn.LSTM` gives for one sequence of rows."""
    backward = _lstm(tensors, f"{name}.{{}}_l0_reverse", rows[::-1])[::-1]
    return np.hstack([_lstm(tensors, f"{name}.{{}}_l0", rows), backward])


def _lstm(tensors: Tensors, pattern: str, rows: Floats) -> Floats:
    of_input, of_state, bias, more_bias = (
        tensors[pattern.format(each)] for each in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    state = cell = np.zeros(of_state.shape[1], np.float32)
    states = []
    for driven in np.ascontiguousarray(rows) @ of_input.T + bias + more_bias:
        gates = (driven + of_state @ state).reshape(4, -1)
        takes, keeps, _, shows = expit(gates)
        cell = keeps * cell + takes * np.tanh(gates[2])
        states.append(state := shows * np.tanh(cell))
    return np.array(states)
