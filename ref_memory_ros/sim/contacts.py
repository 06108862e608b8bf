"""Records what has touched what in the simulator, for scoring."""

import mujoco
import numpy as np

from ref_memory_ros.sim.room import PERSON, body_name

TABLE, ARM, FINGER = "the table", "the arm", "a finger"


class ContactLog:
    """Collects pairs of names: those of items, `TABLE`, `ARM`, `FINGER` and "person".

    Attributes:
        pairs: Every two things that have touched since it was last cleared. A set of one is a
            robot that touched itself.
    """

    def __init__(self, model: mujoco.MjModel) -> None:
        self.pairs: set[frozenset[str]] = set()
        self._names = [_part(model.body(body).name) for body in model.geom_bodyid]
        self._last = np.empty((0, 2), int)

    def note(self, data: mujoco.MjData) -> None:
        """Add the contacts of one step."""
        if not np.array_equal(geoms := data.contact.geom, self._last):
            self._last = geoms.copy()
            self.pairs.update(
                frozenset(self._names[geom] for geom in each) for each in geoms.tolist()
            )

    def clear(self) -> None:
        """Start afresh."""
        self.pairs, self._last = set(), self._last[:0]


def _part(body: str) -> str:
    if body.startswith(prefix := body_name("")):
        return body.removeprefix(prefix)
    return {"world": TABLE, PERSON: PERSON}.get(body, FINGER if "finger" in body else ARM)
