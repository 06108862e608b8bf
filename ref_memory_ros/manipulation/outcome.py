"""How far a pick has come, and how it ended."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from ref_memory_ros.core.errors import RefMemoryError


class Stage(str, Enum):
    """What the arm is doing, in the order of a pick."""

    PLAN = "plan"
    APPROACH = "approach"
    LOOK = "look"
    DESCEND = "descend"
    CLOSE = "close"
    LIFT = "lift"
    CHECK = "check"
    CARRY = "carry"
    PLACE = "place"
    HAND_OVER = "hand_over"
    PUT_DOWN = "put_down"
    RETREAT = "retreat"


class PickCode(str, Enum):
    """Why a pick ended."""

    OK = "ok"
    INVALID_GOAL = "invalid_goal"
    UNREACHABLE = "unreachable"
    TOO_WIDE = "too_wide"
    TOO_NARROW = "too_narrow"
    BLOCKED = "blocked"
    NO_ROOM = "no_room"
    GRASP_MISSED = "grasp_missed"
    OBJECT_GONE = "object_gone"
    STALE_POSE = "stale_pose"
    ALREADY_HOLDING = "already_holding"
    NOT_HOLDING = "not_holding"
    BUSY = "busy"
    ROBOT_DISABLED = "robot_disabled"
    HAND_NEAR = "hand_near"
    REJECTED = "rejected"
    ABORTED = "aborted"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"


class PickError(RefMemoryError):
    """A grasp or a move cannot go on. `code` says why, and `message` says so to a person."""

    def __init__(self, code: PickCode, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class PickResult:
    """The end of one request to the arm.

    Attributes:
        code: Why it ended.
        message: The same for a person, with the remedy if there is one.
        stage: The stage that failed, or the last one.
        holding: Whether the gripper last reported that it holds something.
        planning_s: The CPU time of all the planning for it.
    """

    code: PickCode
    message: str
    stage: Stage
    holding: bool
    planning_s: float = 0.0

    @property
    def ok(self) -> bool:
        """Whether the request was carried out."""
        return self.code is PickCode.OK


def raise_if(cancelled: Callable[[], bool]) -> None:
    """Raise `PickError` with `CANCELLED` if `cancelled` returns True."""
    if cancelled():
        raise PickError(PickCode.CANCELLED, "Cancelled.")
