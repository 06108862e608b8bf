"""Turns replies into what moves an arm: `target_pose`, grasps, goals and service calls."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from ref_memory_ros.action import Pick, Place
from ref_memory_ros.conversation import Reply
from ref_memory_ros.core.settings.nodes import GroundingNodeSettings
from ref_memory_ros.core.types import SeenObject
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.ros.common.conversions import pose_message, solid_message
from ref_memory_ros.ros.common.lifecycle_node import ManagedNode
from ref_memory_ros.ros.nodes.grounding.arm_client import ArmClient, ArmResult
from ref_memory_ros.ros.nodes.grounding.grasp_publisher import GraspPublisher


class Dispatcher:
    """Passes on what replies ask of an arm. No method waits for the arm, or for a grasp.

    Args:
        node: Carries the publishers and clients.
        speak: Says a line to the person, from any thread.
        on_result: Is told how each pick and place ended, on any thread.
    """

    def __init__(
        self,
        node: ManagedNode[GroundingNodeSettings],
        speak: Callable[[str], None],
        on_result: Callable[[ArmResult], None],
    ) -> None:
        self._node, self._arm = node, ArmClient(node, speak, on_result)
        self._grasps = GraspPublisher(node)
        self._target_pose = node.create_publisher(PoseStamped, "target_pose", 10)

    @property
    def held_id(self) -> int | None:
        """The object that the arm holds, if it is an arm that could place it."""
        return self._arm.held_id if self._can_place else None

    @property
    def is_idle(self) -> bool:
        """Whether the arm has ended all that it was asked to do."""
        return self._arm.is_idle

    def halt(self) -> None:
        """Halt the arm, and drop any grasp that is still being chosen."""
        self._arm.halt()
        self._grasps.cancel()

    def dispatch(
        self,
        reply: Reply,
        header: Header,
        in_view: Sequence[SeenObject],
        on_placed: Callable[[int], None],
    ) -> Reply:
        """Do what a reply asks, and give it back, reworded if the arm knows better.

        Args:
            reply: What came of a turn.
            header: The time of capture, and the frame of the reply's positions.
            in_view: All that a grasp must keep clear of.
            on_placed: Gets the answer's ID, on any thread, once the thing is in its place.
        """
        arm, sends = self._arm, self._node.settings.send_picks
        command_id = reply.answer.id if reply.answer else 0
        if reply.halts:
            self.halt()
        if reply.intent.kind == "place" and not self._can_place:
            return replace(reply, target=None).saying("cannot_place")
        # Only the arm knows whether it had finished, or holds what the camera cannot see.
        if reply.resumes and sends and not arm.is_unfinished:
            nothing = Reply(reply.text, reply.speaker, Intent("resume"), language=reply.language)
            return nothing.saying("nothing_to_continue")
        if reply.resumes and sends and reply.object_id and arm.can_resume(command_id):
            arm.resume(command_id, reply.object_id, lambda: on_placed(command_id))
            return replace(reply, target=None).saying("all_right")
        if not reply.moves:
            return reply
        arm.words = catalogue(reply.language)
        if reply.target and reply.places:
            # Nothing goes on `target_pose`, whose followers would take it for a fetch.
            goal = _place_goal(reply, reply.target, header)
            arm.place(goal, command_id, reply.halts, lambda: on_placed(command_id))
        elif reply.target:
            solid = solid_message(reply.target.solid)
            pose = PoseStamped(header=header, pose=solid.pose)
            self._target_pose.publish(pose)
            if sends:
                pick = Pick.Goal(object_id=reply.target.id, pose=pose, size=solid.size)
                arm.fetch(pick, command_id)
            self._grasps.publish_soon(reply.target, in_view, header)
        elif reply.intent.kind == "release" and sends:
            arm.put_down(or_open=reply.intent.opens)
        elif reply.intent.kind == "home" and sends:
            arm.go_home()
        return reply

    @property
    def _can_place(self) -> bool:
        return self._node.settings.send_picks and self._arm.can_place


def _place_goal(reply: Reply, thing: SeenObject, header: Header) -> Place.Goal:
    goal, place = Place.Goal(object_id=thing.id, relation=reply.relation), reply.destination
    if thing.solid:
        goal.pose = PoseStamped(header=header, pose=solid_message(thing.solid).pose)
    if place:
        goal.destination_id = place.id
        goal.destination_pose = PoseStamped(header=header, pose=solid_message(place.solid).pose)
    elif reply.point_m is not None:
        pose = pose_message(reply.point_m, np.eye(3))
        goal.destination_pose = PoseStamped(header=header, pose=pose)
    return goal
