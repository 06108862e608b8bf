"""The log odds that a view is of a known thing, and the trained weights that give them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.small_network import SmallNetwork
from ref_memory_ros.core.types import CONTEXT, DETAILS, Box, Floats

SHIPPED = Path(__file__).parents[1] / "weights" / "identity.safetensors"
APPEARANCE = "appearance"
"""The name of a learned embedding starts with this."""
COLOURS = "colour-histogram-3"
_INSTANCE_MODEL = "facebook/dinov2"
_TYPICAL_COSINE = 0.7


@dataclass(frozen=True, eq=False)
class Cosines:
    """One entry for each pair of views; NaN where either lacks that embedding."""

    appearance: Floats
    context: Floats
    """Of SigLIP2, which reads print, on the things in their surroundings."""
    colours: Floats
    photo: Floats
    """Of SigLIP2 on photos that were given to `add_object` or `recognise`."""
    instance: Floats
    """Of DINOv2 on those photos."""

    @classmethod
    def of(cls, by_name: Mapping[str, Floats], shape: tuple[int, ...]) -> "Cosines":
        """`by_name` holds the cosines of each embedding."""
        roles = {name: np.full(shape, np.nan, np.float32) for name in cls.__annotations__}
        for name, cosines in by_name.items():
            if role := _role(name):
                roles[role] = np.fmax(roles[role], cosines)
        return cls(**roles)


def _role(name: str) -> str | None:
    if name.startswith(APPEARANCE):
        return "appearance"
    if name == COLOURS:
        return "colours"
    if name.endswith(CONTEXT):
        return "context"
    if name.endswith(DETAILS):
        return None
    return "instance" if name.startswith(_INSTANCE_MODEL) else "photo"


@dataclass(frozen=True, eq=False)
class Seen:
    """What is known of each new view, beside its embeddings."""

    boxes: Sequence[Box]
    occluded: Sequence[bool]
    sizes_m: Floats
    """A row of three sides for each; NaN without depth."""


def view_features(cosines: Cosines, starts: np.ndarray, seen: Seen, known_m: Floats) -> Floats:
    """New views x objects x features.

    `cosines` has a column for each stored view. Each object's views are together, from its entry
    in `starts`, and `known_m` has its three sides or NaN.
    """
    counts = np.diff(starts, append=cosines.appearance.shape[1])
    # With no learned embedding in common, nothing speaks for a pair.
    appearance = np.nan_to_num(cosines.appearance)
    others = (
        np.nan_to_num(each, nan=_TYPICAL_COSINE) for each in (cosines.context, cosines.colours)
    )
    closest = [_closeness(np.maximum.reduceat(each, starts, 1)) for each in (appearance, *others)]
    sides_px = np.diff(np.reshape(seen.boxes, (-1, 2, 2)), axis=1)[:, 0]
    own_m, theirs_m = (np.sort(each) + 0.01 for each in (seen.sizes_m, known_m))
    ratios = np.abs(np.log(own_m[:, None] / theirs_m)).clip(max=0.7)
    columns = [
        *closest,
        np.add.reduceat(appearance, starts, 1) / counts,
        np.log(counts),
        np.log(sides_px.prod(1).clip(400, 20_000))[:, None] / 2,
        np.array(seen.occluded, float)[:, None],
        np.isfinite(ratios[..., 0]),
        *np.nan_to_num(ratios).transpose(2, 0, 1),
    ]
    return np.stack(np.broadcast_arrays(*columns), axis=-1)


def photo_features(cosines: Cosines) -> Floats:
    """The shape of `cosines`, and then the features."""
    return np.stack([cosines.photo, cosines.instance], axis=-1)


def _closeness(cosines: Floats) -> Floats:
    """The cosine, stretched near 1, where a thing and its look-alikes all are."""
    return np.asarray(-np.log(1.03 - cosines.clip(max=1)))


@dataclass(frozen=True, eq=False)
class Likeness:
    """The trained parts of identity. `ref-memory train identity` makes them."""

    layers: Sequence[Floats]
    """Two matrices with a ReLU between them. The last row of each is the bias."""
    views: SmallNetwork
    """From `view_features`, the log of how much likelier they are for one thing than for two."""
    photos: SmallNetwork
    """From `photo_features`, the log odds that both photos are of one thing."""

    @cached_property
    def name(self) -> str:
        """Of the embedding. It changes with the weights, so that stored views are made again."""
        digest = hashlib.sha256(b"".join(each.tobytes() for each in self.layers)).hexdigest()
        return f"{APPEARANCE}-{digest[:8]}"

    def embed(self, features: Floats) -> Floats:
        """Unit vectors from rows of a cut-out's features followed by its colours."""
        first, second = self.layers
        rows = np.maximum(features @ first[:-1] + first[-1], 0) @ second[:-1] + second[-1]
        return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True), np.float32)

    def save(self, path: Path) -> None:
        layers = {f"layer.{at}": each.astype("f2", "C") for at, each in enumerate(self.layers)}
        save_file(layers | self.views.tensors("views") | self.photos.tensors("photos"), path)


@cache
def load_likeness(file: str = "") -> Likeness:
    """The weights in a file, or the shipped ones."""
    try:
        tensors = load_file(Path(file).expanduser() if file else SHIPPED)
        layers = [tensors[f"layer.{at}"].astype(np.float32) for at in range(2)]
        return Likeness(
            layers, *(SmallNetwork.named(each, tensors) for each in ("views", "photos"))
        )
    except (OSError, SafetensorError, KeyError) as error:
        raise ModelError(
            f"Cannot load {file or SHIPPED}: {error}. Set identity_weights to a file from "
            "`ref-memory train identity`."
        ) from error
