"""The grounding node's hold on whichever node serves `pick` and `place`. No method waits."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, NamedTuple

from rclpy.action import ActionClient
from rclpy.node import Node
from std_srvs.srv import Trigger

from ref_memory_ros.action import Pick, Place
from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.manipulation.outcome import Stage
from ref_memory_ros.ros.common.conversions import xyz
from ref_memory_ros.ros.nodes.grounding.errands import Errands

_MOVES = ("put_down", "release", "resume", "home")
_GRIPPING = (Stage.CLOSE, Stage.LIFT, Stage.CHECK, Stage.CARRY, Stage.PLACE, Stage.HAND_OVER)


class _NotHoldingError(RefMemoryError):
    """The gripper holds nothing that it could put back."""


class ArmResult(NamedTuple):
    """How a pick or a place ended.

    Attributes:
        command_id: The command that asked for it.
        object_id: The object that it was about.
        code: The action's result code, or `failed` if the arm gave none.
        message: The arm's own words for it.
    """

    command_id: int
    object_id: int
    code: str
    message: str


class ArmClient:
    """Gives the arm one errand at a time, speaks its outcome, and knows what the arm holds.

    Args:
        node: Carries the action and service clients. Its executor must be running.
        speak: Says a line to the person. It is called from any thread.
        on_result: Is told how each pick and place ended. It is called from any thread.

    Attributes:
        is_unfinished: The last errand is under way, was halted or has failed.
        words: The catalogue that outcomes are spoken from. The cause of a failure is in English.
    """

    def __init__(
        self,
        node: Node,
        speak: Callable[[str], None],
        on_result: Callable[[ArmResult], None] = lambda _: None,
    ) -> None:
        self._speak, self._on_result, self._errands = speak, on_result, Errands(node)
        self._pick = ActionClient(node, Pick, "pick")
        self._place = ActionClient(node, Place, "place")
        self._moves = {name: node.create_client(Trigger, name) for name in _MOVES}
        self._asked: tuple[object, ...] | None = None
        self._held_id: int | None = None
        self._held_for: int | None = None
        self._gripping_id: int | None = None
        self._carried_id: int | None = None
        self._stopped_place: Place.Goal | None = None
        self._is_placing = False
        self.is_unfinished, self.words = False, catalogue()

    @property
    def can_place(self) -> bool:
        """Whether any node serves `place`."""
        return bool(self._place.server_is_ready())

    @property
    def is_idle(self) -> bool:
        """Whether every errand has ended."""
        return self._errands.is_idle

    @property
    def held_id(self) -> int | None:
        """The object that is in the gripper, going by the arm's feedback and results."""
        return self._gripping_id or self._held_id

    def halt(self) -> None:
        """End what the arm is doing, for whomever, and drop what has not begun."""
        self._errands.halt()
        self._asked = None

    def fetch(self, goal: Pick.Goal, command_id: int) -> None:
        """Send a pick goal, first putting down what was wrongly picked for the same command.

        Nothing happens if the arm is going for, or holds, that object for that command already.
        """

        def errand() -> None:
            self._is_placing = False
            if self._held_for == command_id:
                self._set_down()
            result = self._send(self._pick, "pick", goal, goal.object_id, command_id)
            self._report(result, "picked", "not_picked", goal.object_id)

        # A confirmation names again the object that the arm is going for, or holds.
        is_under_way = self._errands.is_busy or self._held_for == command_id
        if not (is_under_way and self._asked == (command_id, goal.object_id)):
            self._start(errand, (command_id, goal.object_id))

    def place(
        self, goal: Place.Goal, command_id: int, is_correction: bool, on_placed: Callable[[], None]
    ) -> None:
        """Send a place goal, unless the arm is doing or has done just that for this command.

        Args:
            goal: Names the thing by its ID. It is sent with 0 if the arm holds that by then.
            command_id: The command that asks for it.
            is_correction: Whether a thing that the arm was placing, and holds, is put back first.
            on_placed: Called from any thread once the thing is in its place, unless halted.
        """

        def errand() -> None:
            sent, self._is_placing = copy(goal), True
            if self._held_id == goal.object_id:
                sent.object_id = 0
            elif is_correction and self._held_id and self._held_id == self._carried_id:
                self._set_down()
            result = self._send(self._place, "place", sent, goal.object_id, command_id)
            if self._held_id == goal.object_id:
                self._carried_id = None if goal.relation == Place.Goal.PERSON else goal.object_id
            if result.code == Pick.Result.CANCELLED and result.stage != Stage.PLAN:
                self._stopped_place = goal
            self._report(result, _done(goal), "not_placed", goal.object_id)

        if self._asked != (asked := _asked(goal, command_id)):
            self._start(errand, asked, None if goal.relation == Place.Goal.PERSON else on_placed)

    def put_down(self, or_open: bool = False) -> None:
        """Have the held object put back. With `or_open`, a gripper that has none opens instead."""
        self._start(lambda: self._set_down(or_open), None)

    def can_resume(self, command_id: int) -> bool:
        """Tell whether the arm holds the object of this command, and can go on from there."""
        # `resume` goes to the last destination that the arm took up, which may since have changed.
        is_known = not self._is_placing or (self._errands.is_idle and bool(self._stopped_place))
        is_held = self._held_for == command_id
        return is_held and is_known and self._moves["resume"].service_is_ready()

    def resume(self, command_id: int, object_id: int, on_placed: Callable[[], None]) -> None:
        """Have the arm finish the pick or place that was stopped with the object held."""
        goal = self._stopped_place
        lets_go = goal is not None and goal.relation != Place.Goal.PERSON

        def errand() -> None:
            self._stopped_place = goal
            with self._reporting_failure(command_id, object_id):
                self._move("resume", "go on", lets_go)
            self._on_result(ArmResult(command_id, object_id, Pick.Result.OK, ""))
            self._speak(self.words.say(_done(goal) if goal else "picked", id=object_id))

        asked = _asked(goal, command_id) if goal else (command_id, object_id)
        self._start(errand, asked, on_placed if lets_go else None)

    def go_home(self) -> None:
        """Have the arm put back anything that it holds, and park."""

        def errand() -> None:
            self._move("home", "go home")
            self._speak(self.words.say("arm_home"))

        self._start(errand, None)

    def _start(
        self,
        errand: Callable[[], None],
        asked: tuple[Any, ...] | None,
        on_success: Callable[[], None] | None = None,
    ) -> None:
        if self._errands.is_busy:
            self._speak(busy := self.words.say("arm_busy"))
            if asked:
                self._on_result(ArmResult(asked[0], asked[1], Pick.Result.BUSY, busy))
            return
        self._asked, self.is_unfinished, has_succeeded = asked, True, False

        def run() -> None:
            nonlocal has_succeeded
            self._stopped_place = None
            try:
                errand()
                if not self._errands.is_halted:
                    self.is_unfinished, has_succeeded = False, True
            except RefMemoryError as error:
                if not self._errands.is_halted:
                    self._asked = None
                    self._speak(str(error))

        # Only once the errand has ended is the arm free for the next step.
        ended = self._errands.start(run)
        ended.add_done_callback(lambda _: on_success() if on_success and has_succeeded else None)

    def _send(self, client: Any, action: str, goal: Any, object_id: int, command_id: int) -> Any:
        """Carry out a goal about this object, and note what the gripper then holds."""
        has_ended = False

        def on_stage(stage: str) -> None:
            if not has_ended:
                self._gripping_id = object_id if stage in _GRIPPING else None

        try:
            with self._reporting_failure(command_id, object_id):
                result = self._errands.send(client, action, goal, on_stage)
            self._on_result(ArmResult(command_id, object_id, result.code, result.message))
            is_refused = result.code in (Pick.Result.ALREADY_HOLDING, Pick.Result.BUSY)
            if not result.holding or result.code == Pick.Result.NOT_HOLDING:
                self._held_id = self._held_for = self._carried_id = None
            elif not is_refused and result.stage != Stage.PLAN:
                self._held_id, self._held_for = object_id, command_id
            return result
        finally:
            has_ended, self._gripping_id = True, None

    @contextmanager
    def _reporting_failure(self, command_id: int, object_id: int) -> Iterator[None]:
        try:
            yield
        except RefMemoryError as error:
            code = Pick.Result.CANCELLED if self._errands.is_halted else "failed"
            self._on_result(ArmResult(command_id, object_id, code, str(error)))
            raise

    def _report(self, result: Any, done: str, failed: str, object_id: int) -> None:
        if result.code != Pick.Result.OK:
            raise RefMemoryError(f"{self.words.say(failed, id=object_id)} {result.message}")
        self._speak(self.words.say(done, id=object_id))

    def _set_down(self, or_open: bool = False) -> None:
        try:
            self._move("put_down", "put it down")
            self._speak(self.words.say("put_down"))
        except _NotHoldingError as error:
            if or_open:
                self._move("release", "open the gripper")
            self._speak(self.words.say("gripper_open") if or_open else str(error))

    def _move(self, service: str, deed: str, lets_go: bool = True) -> None:
        """Call one of the arm's services, which leaves the gripper empty if it `lets_go`."""
        response = self._errands.call(self._moves[service], deed)
        code, _, reason = response.message.partition(": ")
        if code == Pick.Result.NOT_HOLDING or (response.success and lets_go):
            self._held_id = self._held_for = self._carried_id = None
        if code == Pick.Result.NOT_HOLDING:
            raise _NotHoldingError(reason)
        if not response.success:
            raise RefMemoryError(f"I could not {deed}. {reason or code}")


def _done(goal: Place.Goal) -> str:
    return "offered" if goal.relation == Place.Goal.PERSON else "placed"


def _asked(goal: Place.Goal, command_id: int) -> tuple[object, ...]:
    """What makes two goals the same request. An object's position wavers from frame to frame."""
    where = goal.destination_id or xyz(goal.destination_pose.pose.position)
    return command_id, goal.object_id, goal.relation, where
