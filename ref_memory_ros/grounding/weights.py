"""The small trained weights that ship in the package. `ref-memory train` makes them."""

import json
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from ref_memory_ros.core.types import Floats
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER
from ref_memory_ros.grounding.scores.fusion import Fusion
from ref_memory_ros.grounding.scores.geometry import Softness
from ref_memory_ros.grounding.scores.vocabulary import Vocabulary

SHIPPED = WEIGHTS_FOLDER / "fusion.safetensors"


@dataclass(frozen=True, eq=False)
class Weights:
    """The trained parts of the default ranker.

    Attributes:
        vocabulary: The embedded everyday kinds, colours and patterns.
        projection: Maps sentence embeddings so that those which mean one object are close.
        framing: Maps a sentence embedding to a weight for each of `position_prior.box_measures`.
        fusion: The network that weighs all the scores.
        fitted_on: The IDs of the episodes that the fusion has seen, on which it must not be scored.
        softness: How loosely spatial words are taken.
        softness_fitted_on: The IDs of the episodes that `softness` has seen.
    """

    vocabulary: Vocabulary
    projection: Floats
    framing: Floats
    fusion: Fusion
    fitted_on: frozenset[str] = frozenset()
    softness: Softness = field(default_factory=Softness)
    softness_fitted_on: frozenset[str] = frozenset()

    def save(self, path: Path) -> None:
        """Write them to a safetensors file. All but the fusion are stored in half precision."""
        provenance = {
            "fitted_on": json.dumps(sorted(self.fitted_on)),
            "softness": json.dumps(asdict(self.softness)),
            "softness_fitted_on": json.dumps(sorted(self.softness_fitted_on)),
        }
        large = {**vars(self.vocabulary), "projection": self.projection, "framing": self.framing}
        halved = {name: array.astype("f2", "C") for name, array in large.items()}
        save_file({**halved, **self.fusion}, path, provenance)

    @classmethod
    def load(cls, path: Path) -> "Weights":
        """Read a file that `save` wrote."""
        tensors = load_file(path)
        *vocabulary, projection, framing = (
            tensors.pop(name).astype("f4")
            for name in ("kinds", "colours", "patterns", "projection", "framing")
        )
        with safe_open(path, "np") as file:
            notes = {key: json.loads(value) for key, value in file.metadata().items()}
        return cls(
            Vocabulary(*vocabulary),
            projection,
            framing,
            tensors,
            frozenset(notes["fitted_on"]),
            Softness(**notes.get("softness", {})),
            frozenset(notes.get("softness_fitted_on", ())),
        )


@cache
def shipped_weights() -> Weights:
    """The weights that come with the package, which are read only once."""
    return Weights.load(SHIPPED)
