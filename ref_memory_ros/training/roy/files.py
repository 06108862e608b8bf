"""A trained network as a safetensors file, which says what it is and what it has seen."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.training.roy.networks import PaperNetwork


@dataclass(frozen=True)
class Provenance:
    """What a weights file says about itself.

    Attributes:
        method: The name of the method that it is for. None in the default ranker's files.
        fitted_on: The IDs of the episodes that it was trained on.
    """

    method: str | None
    fitted_on: frozenset[str]


def save(network: PaperNetwork, path: Path, method: str, fitted_on: Iterable[str]) -> None:
    """Write the weights, with the `method`'s name and the IDs of the episodes `fitted_on`.

    The file is written whole or not at all, so that an interrupted run leaves no broken cache.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    metadata = {"method": method, "fitted_on": json.dumps(sorted(fitted_on))}
    with TemporaryDirectory(dir=path.parent) as folder:
        save_file(network.state_dict(), Path(folder, path.name), metadata)
        Path(folder, path.name).replace(path)


def load_into(network: PaperNetwork, path: Path) -> None:
    """Load a file's weights into `network`. Raises InputError if it is damaged or does not fit."""
    try:
        network.load_state_dict(load_file(path))
    except (RuntimeError, SafetensorError) as error:
        raise InputError(f"{path} does not fit this network. Delete it and train again.") from error


def provenance(path: Path) -> Provenance:
    """Read a weights file's metadata. Raises InputError if `ref-memory train` did not write it."""
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        return Provenance(metadata.get("method"), frozenset(json.loads(metadata["fitted_on"])))
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise InputError(
            f"Cannot read {path} as weights from `ref-memory train`: {error}"
        ) from None
