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
from ref_memory_ros.core.mlp import Mlp
from ref_memory_ros.core.types import CONTEXT, DETAILS, Box, Floats
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER

SHIPPED = WEIGHTS_FOLDER / "identity.safetensors"
APPEARANCE, PRINT = "appearance", "print"
"""The names of the two learned embeddings start with these."""
COLOURS = "colour-histogram-3"
_FORMAT_1 = "facebook/dinov2"
"""An embedding that old memories hold, and that nothing reads."""
_USUAL_GAP = 0.5


@dataclass(frozen=True, eq=False)
class Cosines:
    """One entry for each pair of views; NaN where either lacks that embedding."""

    appearance: Floats
    print: Floats
    """Of SigLIP2, which reads print, less what varies between views of one thing."""
    colours: Floats
    photo: Floats
    """Of SigLIP2 on photos that were given to `add_object` or `recognise`."""

    @classmethod
    def of(cls, by_name: Mapping[str, Floats], shape: tuple[int, ...]) -> "Cosines":
        """`by_name` holds the cosines of each embedding."""
        roles = {name: np.full(shape, np.nan, np.float32) for name in cls.__annotations__}
        for name, cosines in by_name.items():
            if role := _role(name):
                roles[role] = np.fmax(roles[role], cosines)
        return cls(**roles)

    @property
    def of_a_camera(self) -> Floats:
        """The first three, stacked. With no embedding in common, nothing speaks for a pair."""
        return np.asarray(np.nan_to_num([self.appearance, self.print, self.colours]))


def _role(name: str) -> str | None:
    if name.startswith(APPEARANCE):
        return "appearance"
    if name == COLOURS:
        return "colours"
    if name.startswith(PRINT):
        return "print"
    return None if name.endswith((CONTEXT, DETAILS)) or name.startswith(_FORMAT_1) else "photo"


@dataclass(frozen=True, eq=False)
class ViewGeometry:
    """What is known of each new view, beside its embeddings."""

    boxes: Sequence[Box]
    occluded: Sequence[bool]
    sizes_m: Floats
    """A row of three sides for each; NaN without depth."""


def view_consistency(own: Cosines) -> Floats:
    """How alike the views of one object are, by each embedding. NaN for one view.

    `own` compares each of them with each.
    """
    if len(own.appearance) < 2:
        return np.full(3, np.nan)
    others = own.of_a_camera - 2 * np.eye(len(own.appearance))
    return np.asarray(_closeness(others.max(axis=2)).mean(axis=1))


def view_features(
    cosines: Cosines,
    starts: np.ndarray,
    geometry: ViewGeometry,
    known_sizes_m: Floats,
    consistency: Floats,
) -> Floats:
    """New views x objects x features.

    `cosines` has a column for each stored view. Each object's views are together, from its entry
    in `starts`, and it has a row in `known_m`, its three sides or NaN, and one in `steady`.
    """
    counts = np.diff(starts, append=cosines.appearance.shape[1])
    closest = _closeness(np.maximum.reduceat(cosines.of_a_camera, starts, 2))
    sides_px = np.diff(np.reshape(geometry.boxes, (-1, 2, 2)), axis=1)[:, 0]
    own_m, theirs_m = (np.sort(each) + 0.01 for each in (geometry.sizes_m, known_sizes_m))
    ratios = np.abs(np.log(own_m[:, None] / theirs_m)).clip(max=0.7)
    columns = [
        *closest,
        *(np.add.reduceat(cosines.of_a_camera, starts, 2) / counts),
        # Another label on the same mug changes little but this.
        (closest[0] - closest[1] - _USUAL_GAP).clip(0),
        np.log(counts),
        # A thing that always looks the same is less likely to look a little different now.
        *(np.nan_to_num(consistency[:, at] - closest[at]).clip(0) for at in range(3)),
        np.log(sides_px.prod(1).clip(400, 20_000))[:, None] / 2,
        np.array(geometry.occluded, float)[:, None],
        np.isfinite(ratios[..., 0]),
        *np.nan_to_num(ratios).transpose(2, 0, 1),
    ]
    return np.stack(np.broadcast_arrays(*columns), axis=-1)


def photo_features(cosines: Cosines) -> Floats:
    """The shape of `cosines`, and then the features."""
    return cosines.photo[..., None]


def _closeness(cosines: Floats) -> Floats:
    """The cosine, stretched near 1, where a thing and its look-alikes all are."""
    return np.asarray(-np.log(1.03 - cosines.clip(max=1)))


@dataclass(frozen=True, eq=False)
class ReidModel:
    """The trained parts of identity. `ref-memory train identity` makes them."""

    layers: Sequence[Floats]
    """Two matrices with a ReLU between them. The last row of each is the bias."""
    nuisance: Floats
    """SigLIP2's mean embedding, and then rows along which views of one thing vary."""
    views: Mlp
    """From `view_features`, the log of how much likelier they are for one thing than for two."""
    photos: Mlp
    """From `photo_features`, the log odds that both photos are of one thing."""

    @cached_property
    def names(self) -> tuple[str, str]:
        """Of the embeddings. They change with the weights, so that stored views are made again."""
        weights = b"".join(each.tobytes() for each in (*self.layers, self.nuisance))
        digest = hashlib.sha256(weights).hexdigest()[:8]
        return f"{APPEARANCE}-{digest}", f"{PRINT}-{digest}"

    def embed(self, features: Floats, context: Floats) -> dict[str, Floats]:
        """Both, from a cut-out's features followed by its colours, and SigLIP2's embedding."""
        first, second = self.layers
        appearance = np.maximum(features @ first[:-1] + first[-1], 0) @ second[:-1] + second[-1]
        vectors = appearance / np.linalg.norm(appearance), self.embed_print(context)
        return dict(zip(self.names, vectors, strict=True))

    def embed_print(self, context: Floats) -> Floats:
        """The second of them."""
        centred = context - self.nuisance[0]
        whitened = centred - self.nuisance[1:] @ centred @ self.nuisance[1:]
        return np.asarray(whitened / np.linalg.norm(whitened))

    def save(self, path: Path) -> None:
        layers = {f"layer.{at}": each.astype("f2", "C") for at, each in enumerate(self.layers)}
        layers["nuisance"] = self.nuisance.astype("f2", "C")
        save_file(layers | self.views.tensors("views") | self.photos.tensors("photos"), path)


@cache
def load_reid_model(file: str = "") -> ReidModel:
    """The weights in a file, or the shipped ones."""
    try:
        tensors = load_file(Path(file).expanduser() if file else SHIPPED)
        layers = [tensors[f"layer.{at}"].astype(np.float32) for at in range(2)]
        networks = (Mlp.named(each, tensors) for each in ("views", "photos"))
        return ReidModel(layers, tensors["nuisance"].astype(np.float32), *networks)
    except (OSError, SafetensorError, KeyError) as error:
        raise ModelError(
            f"Cannot load {file or SHIPPED}: {error}. Set identity_weights to a file from "
            "`ref-memory train identity`."
        ) from error
