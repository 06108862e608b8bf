"""Plays one trial. The robot has only its camera and the typed command."""

from dataclasses import dataclass, field

import numpy as np

from ref_memory_ros.benchmarks.pick import scoring
from ref_memory_ros.benchmarks.pick.tables import Task
from ref_memory_ros.conversation import Conversation, Reply
from ref_memory_ros.core.types import Box3D
from ref_memory_ros.manipulation.outcome import PickResult
from ref_memory_ros.manipulation.pick import Picker
from ref_memory_ros.manipulation.sighting import Destination, Look, Sighting
from ref_memory_ros.session import Session
from ref_memory_ros.sim.link import connect
from ref_memory_ros.sim.world import World

_HELD_S = 1.0
_LOOK_EVERY_S = 0.5
"""The camera's period, as in the simulator node."""


@dataclass(frozen=True)
class Trial:
    """What happened at one table.

    Attributes:
        command: What was typed.
        others: The descriptions of the other objects on the table.
        ranking: The robot's first choices, by their true descriptions, with its probabilities.
        say: The robot's reply, and then the arm's message if it had a goal.
        outcome: `success`, `wrong_object`, `question`, `not_found`, `no_target`, `misplaced`, or
            the arm's code.
        collisions: The contacts that should not have been.
        planning_s: The CPU time of all the planning, or None if the arm had no goal.
    """

    command: str
    others: list[str]
    ranking: list[tuple[str, float]]
    say: str
    outcome: str
    collisions: list[str] = field(default_factory=list)
    planning_s: float | None = None


class _Camera:
    def __init__(self, world: World, session: Session) -> None:
        self._world, self._session = world, session
        self.solids: dict[int, Box3D] = {}
        self._stamp_s = -np.inf
        self._observe()

    def look_at(self, object_id: int) -> Look:
        def look() -> Sighting | None:
            if self._world.time_s - self._stamp_s >= _LOOK_EVERY_S:
                self._observe()
            others = dict(self.solids)
            solid = others.pop(object_id, None)
            return Sighting(solid, list(others.values()), self._stamp_s) if solid else None

        return look

    def _observe(self) -> None:
        frame = self._world.frame()
        seen = self._session.observe(frame.rgb, frame.depth_m, frame.intrinsics, frame.stamp_s)
        pose, self._stamp_s = frame.target_from_camera, frame.stamp_s
        self.solids = {each.id: each.solid.transformed(pose) for each in seen if each.solid}


def play(task: Task, session: Session) -> Trial:
    """Show the table to an empty session, type the command, and let the arm carry out the reply."""
    world, camera = task.world, _Camera(task.world, session)
    truths = {
        key: min(world.shown(), key=lambda it: np.linalg.norm(world.center_m(it) - box.center_m))
        for key, box in camera.solids.items()
    }
    reply = Conversation(session).respond(task.command)
    others = [item.description for item in world.items.values() if item is not task.target]
    ranking = [
        (world.items[truths[each]].description if each in truths else "", round(chance, 3))
        for each, chance in (reply.answer.ranking[:3] if reply.answer else [])
    ]
    if reply.target is None or (task.destination and reply.destination is None):
        status = reply.answer.status if reply.answer else ""
        outcome = {"ambiguous": "question", "not_found": "not_found"}.get(status, "no_target")
        return Trial(task.command, others, ranking, reply.say, outcome)

    taken, place = (
        truths[reply.target.id],
        truths[reply.destination.id] if reply.destination else "",
    )
    world.contacts.clear()
    result = _carry_out(world, reply, camera)
    world.step(_HELD_S)
    collisions = scoring.collisions(task, taken, place)
    # Going for another object is wrong even if the gripper then fails to lift it.
    meant = task.target.name, task.destination.name if task.destination else ""
    if (taken, place) != meant or set(world.lifted()) - {taken}:
        outcome = "wrong_object"
    elif not result.ok:
        outcome = result.code.value
    elif task.destination:
        outcome = "success" if scoring.is_placed(task) else "misplaced"
    else:
        outcome = "success" if world.lifted() else "grasp_missed"
    say = f"{reply.say} {result.stage.value}: {result.message}"
    return Trial(task.command, others, ranking, say, outcome, collisions, result.planning_s)


def _carry_out(world: World, reply: Reply, camera: _Camera) -> PickResult:
    assert reply.target
    arm, link = connect(world, world.settings)
    picker, look = Picker(arm, link, world.settings, link.scan), camera.look_at(reply.target.id)
    relation = reply.intent.relation
    if reply.destination is None:
        return picker.pick(look)
    there = camera.look_at(reply.destination.id)
    return picker.place(Destination(relation if relation in ("on", "in") else "by", there), look)
