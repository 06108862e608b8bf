"""What the grounding node sends to an arm that places, and to MoveIt 2. The tests share a node."""

import threading
from copy import deepcopy

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from hosted import hosted
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros_tools import PATIENCE_S, is_at
from scenes import BLUE_BOX, GREEN_CAN, RED_BALL
from scipy.spatial.transform import Rotation
from std_msgs.msg import Float64
from std_srvs.srv import Trigger

from ref_memory_ros.action import Pick, Place
from ref_memory_ros.core.geometry import rigid
from ref_memory_ros.ros.common.conversions import pose_matrix, solid_from, solid_message, xyz
from ref_memory_ros.ros.nodes.grounding import grasp_publisher
from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.srv import Ground


class PlacingArm:
    """A pick succeeds at once. A place lasts until it is cancelled or `end` is called."""

    def __init__(self, node):
        self.goals, self.log, self.holding = [], [], False
        self._node, self._group, self._stage = node, ReentrantCallbackGroup(), "approach"
        ActionServer(node, Pick, "pick", self._pick)
        for name in ("put_down", "resume"):
            node.create_service(Trigger, name, lambda *_, name=name: self._let_go(name))
        self.serve_places()

    def serve_places(self):
        self.server = ActionServer(
            self._node,
            Place,
            "place",
            self._place,
            callback_group=self._group,
            cancel_callback=lambda _: self.end("cancelled") or CancelResponse.ACCEPT,
        )

    def carry(self):
        self.holding, self._stage = True, "carry"
        self._handle.publish_feedback(Place.Feedback(stage="carry"))

    def end(self, code="ok"):
        if not self._ended.done():
            self._ended.set_result(code)

    def _pick(self, handle):
        self.log.append("pick")
        self.holding = True
        handle.succeed()
        return Pick.Result(code="ok", stage="check", holding=True)

    async def _place(self, handle):
        goal, self._handle, self._ended = handle.request, handle, Future()
        self.goals.append(goal)
        self.log.append((goal.object_id, goal.relation, goal.destination_id))
        code = await self._ended
        if code == "ok":
            self.holding = goal.relation == "person"
        {"ok": handle.succeed, "cancelled": handle.canceled}.get(code, handle.abort)()
        return Place.Result(code=code, stage=self._stage, holding=self.holding)

    def _let_go(self, name):
        self.log.append(name)
        self.holding = False
        return Trigger.Response(success=True)


@pytest.fixture(scope="module")
def shared_host(tmp_path_factory):
    memory_file = str(tmp_path_factory.mktemp("placing") / "memory.db")
    with hosted(memory_file=memory_file, robot="panda") as host:
        host.arm = PlacingArm(host.node)
        host.client = host.start(GroundingNode)._arm._arm
        host.listen(PoseStamped, "grasp_pose")
        host.listen(Float64, "grasp_width")
        objects = host.show_table().objects
        host.whole_table = host.tracks
        host.ball, host.box, host.can = (
            next(each.id for each in objects if is_at(each.solid.pose, shape))
            for shape in (RED_BALL, BLUE_BOX, GREEN_CAN)
        )
        yield host


@pytest.fixture
def host(shared_host):
    host = shared_host
    host.until(lambda: host.client.can_place)
    yield host
    say(host, "stop")
    host.until(lambda: host.client._errands.is_idle)
    say(host, "put it down")
    host.until(lambda: host.client._errands.is_idle)
    show(host, host.whole_table)
    for each in (host.arm.goals, host.arm.log, *host.heard.values()):
        each.clear()


def say(host, text):
    return host.call(Ground, "ground", text=text).grounding


def hears(host, words):
    return host.until(lambda: any(words in each.data for each in host.heard["say"]))


def logs(host, *entries):
    host.until(lambda: len(host.arm.log) >= len(entries))
    assert host.arm.log == list(entries)


def show(host, tracks):
    host.tracks = tracks
    wanted = tracks.header.frame_id, len(tracks.tracks)
    host.next("objects", lambda m: (m.header.frame_id, len(m.objects)) == wanted)


def hide_the_ball(host):
    tracks = deepcopy(host.whole_table)
    tracks.tracks = [each for each in tracks.tracks if not is_at(each.solid.pose, RED_BALL)]
    show(host, tracks)


def carry_the_ball(host):
    say(host, "put the red ball on the blue box")
    logs(host, (host.ball, "on", host.box))
    host.arm.carry()
    host.until(lambda: host.client.held_id)
    hide_the_ball(host)
    host.arm.log.clear()


SEQUENCE = "put the red ball on the blue box and then the green can next to the blue box"


def test_each_step_is_one_goal_which_follows_a_success_and_has_no_target_pose(host):
    grounding = say(host, SEQUENCE)
    first = host.ball, "on", host.box
    assert (grounding.object_id, grounding.relation, grounding.destination_id) == first
    logs(host, first)
    (goal,) = host.arm.goals
    assert is_at(goal.pose.pose, RED_BALL) and is_at(goal.destination_pose.pose, BLUE_BOX)
    host.arm.end()
    logs(host, first, (host.can, "by", host.box))
    host.arm.end()
    hears(host, f"I have placed object {host.can}")
    assert not (host.heard["target_pose"] or host.heard["grasp_pose"])


def test_no_step_follows_a_failure(host):
    say(host, SEQUENCE)
    host.until(lambda: host.arm.goals)
    host.arm.end("no_room")
    hears(host, "I could not place")
    say(host, "put the green can on the table")
    logs(host, (host.ball, "on", host.box), (host.can, "free", 0))


def test_a_held_thing_that_is_hidden_is_offered_and_then_put_where_a_click_shows(host):
    say(host, "pick up the red ball")
    hears(host, "I have picked")
    hide_the_ball(host)
    say(host, "hand it to me")
    logs(host, "pick", (0, "person", 0))
    host.arm.end()
    hears(host, "Here it is")
    assert "Click" in say(host, "put it there").say
    host.click("base", (0.1, -0.15, 0.0))
    logs(host, "pick", (0, "person", 0), (0, "at", 0))
    where = host.arm.goals[-1].destination_pose
    assert (where.header.frame_id, xyz(where.pose.position)) == ("base", (0.1, -0.15, 0.0))


def test_a_corrected_place_keeps_the_thing_in_the_gripper(host):
    carry_the_ball(host)
    say(host, "no, next to the green can")
    logs(host, (0, "by", host.can))


def test_a_corrected_thing_is_put_back_first(host):
    carry_the_ball(host)
    say(host, "no, put the green can on the blue box")
    logs(host, "put_down", (host.can, "on", host.box))


def test_a_correction_does_not_put_back_what_was_fetched_for_another_command(host):
    say(host, "pick up the red ball")
    hears(host, "I have picked")
    say(host, "no, put the green can on the blue box")
    logs(host, "pick", (host.can, "on", host.box))


def test_continue_finishes_a_stopped_place_and_then_its_sequence(host):
    say(host, SEQUENCE)
    host.until(lambda: host.arm.goals)
    host.arm.carry()
    say(host, "stop")
    host.until(lambda: host.client._errands.is_idle)
    hide_the_ball(host)
    say(host, "continue")
    logs(host, (host.ball, "on", host.box), "resume", (host.can, "by", host.box))


def test_an_arm_that_only_picks_is_asked_for_nothing(host):
    host.arm.server.destroy()
    try:
        host.until(lambda: not host.client.can_place)
        assert "no arm that can place" in say(host, "put the red ball on the blue box").say
        say(host, "pick up the green can")
        logs(host, "pick")
        (target,) = host.until(lambda: host.heard["target_pose"])
        assert is_at(target.pose, GREEN_CAN)
    finally:
        host.arm.serve_places()


def show_in_a_tilted_frame(host):
    """Gives the 4x4 that takes that frame's poses back to the table's."""
    tilted = rigid((0.1, 0.2, 0.8), Rotation.from_euler("xz", (130, 20), degrees=True).as_quat())
    tracks = deepcopy(host.whole_table)
    tracks.header.frame_id = "optical"
    for each in tracks.tracks:
        each.solid = solid_message(solid_from(each.solid).transformed(tilted))
    show(host, tracks)
    return np.linalg.inv(tilted)


def test_a_grasp_comes_from_above_whichever_way_the_frame_is_turned(host):
    to_table = show_in_a_tilted_frame(host)
    say(host, "pick up the green can")
    host.until(lambda: host.heard["grasp_pose"] and host.heard["grasp_width"])
    (grasp,), (width,) = host.heard["grasp_pose"], host.heard["grasp_width"]
    pose = to_table @ pose_matrix(grasp.pose)
    assert grasp.header.frame_id == "optical" and width.data == pytest.approx(0.07, abs=0.008)
    assert pose[:3, 2] == pytest.approx((0, 0, -1), abs=0.05)
    assert pose[:2, 3] == pytest.approx(GREEN_CAN.center[:2], abs=0.01) and 0 < pose[2, 3] < 0.11


def test_neither_the_target_nor_a_stop_waits_for_a_grasp_which_the_stop_drops(host, monkeypatch):
    begun, may_end, choose = threading.Event(), threading.Event(), grasp_publisher.choose_grasp

    def slowly(*arguments):
        begun.set()
        may_end.wait(PATIENCE_S)
        return choose(*arguments)

    monkeypatch.setattr(grasp_publisher, "choose_grasp", slowly)
    say(host, "pick up the green can")
    host.until(lambda: host.heard["target_pose"] and begun.is_set())
    say(host, "stop")
    may_end.set()
    say(host, "pick up the blue box")
    grasp, *_ = host.until(lambda: host.heard["grasp_pose"])
    assert xyz(grasp.pose.position)[:2] == pytest.approx(BLUE_BOX.center[:2], abs=0.03)


def test_the_table_and_the_objects_are_collision_boxes_until_they_go(host):
    kind = pytest.importorskip("moveit_msgs.msg").CollisionObject
    to_table, scene = show_in_a_tilted_frame(host), {}
    host.node.create_subscription(kind, "collision_object", lambda m: scene.update({m.id: m}), 50)
    host.until(lambda: len(scene) == 4)
    table, can = scene["ref_memory_table"], scene[f"ref_memory_object_{host.can}"]
    pose, (length_m, _, thickness_m) = pose_matrix(table.pose), table.primitives[0].dimensions
    assert (to_table @ pose)[2, 2] == pytest.approx(1, abs=0.01) and length_m > 0.44
    assert -0.01 < (to_table @ pose)[2, 3] + thickness_m / 2 < 0
    assert (to_table @ pose_matrix(can.pose))[:3, 3] == pytest.approx(GREEN_CAN.center, abs=0.01)
    assert list(can.primitives[0].dimensions) == pytest.approx([0.07, 0.07, 0.11], abs=0.01)
    hide_the_ball(host)
    host.until(lambda: scene[f"ref_memory_object_{host.ball}"].operation == kind.REMOVE)
    assert scene[can.id].operation == kind.ADD
