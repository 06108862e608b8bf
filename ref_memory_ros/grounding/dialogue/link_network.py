"""The network that says, from the words of a dialogue alone, which object a mention is about.

Each earlier mention is compared with the new one. An object is scored from the strongest
comparisons among the mentions that went to it. No feature names a word or a kind of thing, so
what is learned on pastries holds for mugs.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ref_memory_ros.core.types import Floats
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER
from ref_memory_ros.models.layers import linear, load_tensors

SHIPPED_LINKS = WEIGHTS_FOLDER / "links.safetensors"
MEMBERS = 10


class LinkNetwork:
    """An ensemble, from a file of `ref-memory train-dialogue links`."""

    def __init__(self, path: Path) -> None:
        self._tensors = load_tensors(path)

    def __call__(self, own: Floats, pairs: Floats, owners: NDArray[np.int64], slots: int) -> Floats:
        """Give the members' mean logits that a new mention means each candidate, readings x slots.

        Args:
            own: The new mention's `OWN_FEATURES`.
            pairs: Earlier mentions x `PAIR_FEATURES`.
            owners: Readings x earlier mentions: the index of the candidate that each went to, or
                `slots` for none of them.
            slots: The number of candidates.
        """
        tensors, links, weights = self._tensors, [], []
        for at in (f"members.{member}" for member in range(MEMBERS)):
            hidden = linear(tensors, f"{at}.own", own) + pairs @ tensors[f"{at}.pair.weight"].T
            links.append(np.logaddexp(0, linear(tensors, f"{at}.link.1", hidden * expit(hidden))))
            weights.append(linear(tensors, f"{at}.weights", own))
        pooled, readings = np.zeros((len(owners), slots + 1, np.size(weights))), range(len(owners))
        for column, link in zip(owners.T, np.hstack(links), strict=True):
            pooled[readings, column] = np.maximum(pooled[readings, column], link)
        return np.asarray(pooled[:, :slots] @ np.ravel(weights) / MEMBERS)


@cache
def shipped_links() -> LinkNetwork:
    """The link network that comes with the package, which is read only once."""
    return LinkNetwork(SHIPPED_LINKS)
