"""Whose left is meant: the readings of a description from both sides of the table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ref_memory_ros.grounding.scores.executor import Placement, Reading
from ref_memory_ros.language.references.relations import Description

IN_PLACE = 0.1
"""The least `Placement.truth` at which something stands, beyond doubt, where a description says."""
_FACING = Reading(mine=True, across=True)
_FOR_THE_ROBOT = Reading(mine=True)
# The weight of the robot's left in a bare "left" from across the table: in general, and when the
# same description also says "you" or "your".
_AS_THE_ROBOT, _AS_THE_ROBOT_AFTER_YOU = 0.1, 0.85
_OTHER_SIDE = 0.25
"""The doubt in a bare left or right from across the table, which people there use both ways."""


@dataclass(frozen=True, eq=False)
class SidedPlacement:
    """A description's placement for one speaker.

    Attributes:
        placement: The placement from the speaker's side or, if that is not known, the camera's.
        by_side: If the two sides mean different candidates, the index of each, by whether the
            speaker faces the camera.
        needs_side: Whether the speaker's side is not known, and the answer depends on it.
        doubt: The chance that the words are meant in some other way.
    """

    placement: Placement
    by_side: Mapping[bool, int] = field(default_factory=dict)
    needs_side: bool = False
    doubt: float = 0.0


def from_either_side(
    description: Description, place: Callable[[Reading], Placement], is_facing: bool | None
) -> SidedPlacement:
    """Read a description from the camera's side and from across the table.

    Args:
        description: What was said.
        place: Works it out in a reading.
        is_facing: Whether the speaker faces the camera. None if that is not known.
    """
    terms, camera = description.terms(), place(Reading())
    if not any(map(_FACING.turns, terms)):
        return SidedPlacement(camera)
    facing = place(_FACING)
    is_there = [each.truth >= IN_PLACE / 2 for each in (camera, facing)]
    by_side = {False: int(camera.scores.argmax()), True: int(facing.scores.argmax())}
    by_side = by_side if all(is_there) and by_side[False] != by_side[True] else {}
    if is_facing is None and is_there == [False, True]:
        return SidedPlacement(facing, needs_side=True)
    if not is_facing:
        return SidedPlacement(camera, by_side, is_facing is None and bool(by_side))
    says_you = any(term.viewer == "robot" for term in terms)
    share = _AS_THE_ROBOT_AFTER_YOU if says_you else _AS_THE_ROBOT
    polite = place(_FOR_THE_ROBOT) if any(map(_FOR_THE_ROBOT.turns, terms)) else camera
    # A reading in which the rest of the description is true is the likelier one.
    weights = np.array([(1 - share) * facing.truth, share * polite.truth]) + 1e-9
    weights /= weights.max()
    scores = np.maximum(weights[0] * facing.scores, weights[1] * polite.scores)
    truth = max(weights[0] * facing.truth, weights[1] * polite.truth)
    doubt = _OTHER_SIDE if facing.scores.argmax() != polite.scores.argmax() else 0.0
    return SidedPlacement(Placement(scores, truth), by_side, doubt=doubt)
