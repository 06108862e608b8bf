"""The re-identification model: learned embeddings, and the odds that a view is of an object."""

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
"""The name of the colour histogram among a view's embeddings."""
_FORMAT_1 = "facebook/dinov2"
"""An embedding that old memories hold, and that nothing reads."""
_USUAL_GAP = 0.5


@dataclass(frozen=True, eq=False)
class Cosines:
    """Cosine similarities of pairs of views, by each kind of embedding.

    Each array has one entry for each pair, which is NaN where either view lacks that embedding.

    Attributes:
        appearance: By the learned embedding of the thing cut out by its mask.
        print: By SigLIP2, which reads printed words, less what varies between views of one thing.
        colours: By the colour histogram.
        photo: By SigLIP2 on photos that were given to `add_object` or `recognise`.
    """

    appearance: Floats
    print: Floats
    colours: Floats
    photo: Floats

    @classmethod
    def of(cls, by_name: Mapping[str, Floats], shape: tuple[int, ...]) -> "Cosines":
        """Sort arrays of cosines, each of `shape` and keyed by embedding name, into their kinds."""
        roles = {name: np.full(shape, np.nan, np.float32) for name in cls.__annotations__}
        for name, cosines in by_name.items():
            if role := _role(name):
                roles[role] = np.fmax(roles[role], cosines)
        return cls(**roles)

    @property
    def of_a_camera(self) -> Floats:
        """`appearance`, `print` and `colours`, stacked on a new first axis.

        NaN becomes 0: with no embedding in common, nothing speaks for a pair.
        """
        return np.asarray(np.nan_to_num([self.appearance, self.print, self.colours]))


def _role(name: str) -> str | None:
    """The field of `Cosines` that an embedding counts for. None if identity does not use it."""
    if name.startswith(APPEARANCE):
        return "appearance"
    if name == COLOURS:
        return "colours"
    if name.startswith(PRINT):
        return "print"
    return None if name.endswith((CONTEXT, DETAILS)) or name.startswith(_FORMAT_1) else "photo"


@dataclass(frozen=True, eq=False)
class ViewGeometry:
    """What is known of each new view beside its embeddings.

    Attributes:
        boxes: Where each thing is in the picture, in pixels.
        occluded: Whether each is partly hidden.
        sizes_m: Views x 3: the sides of each 3D box in metres; NaN without depth.
    """

    boxes: Sequence[Box]
    occluded: Sequence[bool]
    sizes_m: Floats


def view_consistency(own: Cosines) -> Floats:
    """How alike the views of one object are, by appearance, print and colours.

    Args:
        own: The cosines of each of its views with each.

    Returns:
        Three means of a view's closeness to its nearest other view. NaN for a single view.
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
    """The input of `ReidModel.views` for each pair of a new view and a stored object.

    Args:
        cosines: New views x stored views, with each object's views side by side.
        starts: The column of `cosines` at which each object's views start.
        geometry: The boxes and sizes of the new views.
        known_sizes_m: Objects x 3: the sides of each object's 3D box in metres, or NaN.
        consistency: Objects x 3: each object's `view_consistency`.

    Returns:
        New views x objects x features.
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
    """The input of `ReidModel.photos`: the shape of `cosines`, and a last axis of features."""
    return cosines.photo[..., None]


def _closeness(cosines: Floats) -> Floats:
    """The cosine, stretched near 1, where a thing and its look-alikes all are."""
    return np.asarray(-np.log(1.03 - cosines.clip(max=1)))


@dataclass(frozen=True, eq=False)
class ReidModel:
    """The trained parts of re-identification. `ref-memory train identity` makes them.

    Attributes:
        layers: The two matrices of the appearance embedding, with a ReLU between them. The last row
            of each is the bias.
        nuisance: SigLIP2's mean embedding, and then rows along which views of one thing vary.
        views: From `view_features`, the log of how much likelier they are for one thing than for
            two.
        photos: From `photo_features`, the log odds that both photos are of one thing.
    """

    layers: Sequence[Floats]
    nuisance: Floats
    views: Mlp
    photos: Mlp

    @cached_property
    def names(self) -> tuple[str, str]:
        """The names of the appearance and the print embedding.

        They change with the weights, so that stored views are embedded again.
        """
        weights = b"".join(each.tobytes() for each in (*self.layers, self.nuisance))
        digest = hashlib.sha256(weights).hexdigest()[:8]
        return f"{APPEARANCE}-{digest}", f"{PRINT}-{digest}"

    def embed(self, features: Floats, context: Floats) -> dict[str, Floats]:
        """The appearance and the print embedding of one thing, as unit vectors by name.

        Args:
            features: The instance encoder's features of its cut-out, and then its colour histogram.
            context: SigLIP2's embedding of the thing with its surroundings.
        """
        first, second = self.layers
        appearance = np.maximum(features @ first[:-1] + first[-1], 0) @ second[:-1] + second[-1]
        vectors = appearance / np.linalg.norm(appearance), self.embed_print(context)
        return dict(zip(self.names, vectors, strict=True))

    def embed_print(self, context: Floats) -> Floats:
        """The print embedding: SigLIP2's `context` less the `nuisance`, as a unit vector."""
        centred = context - self.nuisance[0]
        whitened = centred - self.nuisance[1:] @ centred @ self.nuisance[1:]
        return np.asarray(whitened / np.linalg.norm(whitened))

    def save(self, path: Path) -> None:
        """Write the weights to a safetensors file, which `load_reid_model` reads."""
        layers = {f"layer.{at}": each.astype("f2", "C") for at, each in enumerate(self.layers)}
        layers["nuisance"] = self.nuisance.astype("f2", "C")
        save_file(layers | self.views.tensors("views") | self.photos.tensors("photos"), path)


@cache
def load_reid_model(file: str = "") -> ReidModel:
    """Load the weights in `file`, or the shipped ones if it is empty. Each is read only once.

    Raises:
        ModelError: The file cannot be read, or holds other weights.
    """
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
