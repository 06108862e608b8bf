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
    forward, backward = (
        _lstm(*(tensors[f"{name}.{each}_l0{way}"] for each in _LSTM_WEIGHTS), rows[::step])[::step]
        for way, step in (("", 1), ("_reverse", -1))
    )
    return np.hstack([forward, backward])


_LSTM_WEIGHTS = "weight_ih", "weight_hh", "bias_ih", "bias_hh"


def _lstm(
    of_input: Floats, of_state: Floats, bias: Floats, more_bias: Floats, rows: Floats
) -> Floats:
    state = cell = np.zeros(of_state.shape[1], np.float32)
    states = []
    for driven in np.ascontiguousarray(rows) @ of_input.T + bias + more_bias:
        gates = (driven + of_state @ state).reshape(4, -1)
        takes, keeps, _, shows = expit(gates)
        cell = keeps * cell + takes * np.tanh(gates[2])
        states.append(state := shows * np.tanh(cell))
    return np.array(states)
