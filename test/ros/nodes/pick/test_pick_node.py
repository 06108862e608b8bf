"""The pick node drives the simulator node through Baxter's topics."""

from contextlib import ExitStack

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from cell import BALL, CAN, IDS, cell_with
from geometry_msgs.msg import PoseStamped, Vector3
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from ref_memory_ros.action import Pick
from ref_memory_ros.manipulation.outcome import PickCode
from ref_memory_ros.ros.robots.baxter_names import baxter_names


@pytest.fixture
def make_cell():
    with ExitStack() as stack:
        yield lambda **given: stack.enter_context(cell_with(**given))


def test_two_picks_in_a_row_both_finish_and_a_goal_during_one_is_busy(make_cell):
    cell = make_cell()
    host, first = cell.host, cell.under_way()
    assert host.pick(object_id=IDS[BALL]).code == Pick.Result.BUSY
    assert host.result_of(first).code == Pick.Result.OK
    assert host.status == GoalStatus.STATUS_SUCCEEDED
    assert host.stages == ["plan", "approach", "look", "descend", "close", "lift", "check"]
    assert cell.world.lifted() == [CAN]
    names = baxter_names(cell.picker.settings.side)
    for topic in (names.speed_ratio, names.command_timeout):  # The bridge has been asked for them.
        assert host.node.count_subscribers(host.node.resolve_topic_name(topic)) == 1
    assert host.pick(object_id=IDS[BALL]).code == Pick.Result.ALREADY_HOLDING
    assert host.call(Trigger, "put_down").success
    second = host.pick(pose=cell.pose_of(BALL))
    assert (second.code, second.holding, cell.world.lifted()) == ("ok", True, [BALL])


def test_the_right_arm_picks_a_box_that_the_goal_gives_and_releases_it(make_cell):
    cell = make_cell(side="right")
    x, y, z = np.ptp(cell.world.corners_m(CAN), axis=0).tolist()
    assert cell.host.pick(pose=cell.pose_of(CAN), size=Vector3(x=x, y=y, z=z)).code == "ok"
    assert cell.world.lifted() == [CAN]
    assert cell.host.call(Trigger, "release").success
    assert not cell.world.lifted()


def test_closing_on_air_is_its_own_failure_and_a_retry_looks_again_first(make_cell):
    cell = make_cell()
    host, handle = cell.host, cell.host.send_goal(object_id=IDS[CAN])
    for tries in (1, 2):
        host.until(lambda tries=tries: host.stages.count("descend") == tries)
        before_m = cell.world.center_m(CAN)
        while np.linalg.norm(cell.world.center_m(CAN) - before_m) < 0.15:
            cell.world.move(CAN)
    result = host.result_of(handle)
    assert (result.code, result.holding) == (Pick.Result.GRASP_MISSED, False)
    between = host.stages[host.stages.index("close") :]
    assert between.index("look") < between.index("descend")


def test_with_objects_silent_a_pick_goes_on_until_it_is_cancelled_and_keeps_its_grip(make_cell):
    cell = make_cell(lift_height_m=0.3, near_speed_m_s=0.15)
    cell.identifies = False
    tracks = cell.host.next("tracks")
    pose = PoseStamped(header=tracks.header, pose=tracks.tracks[0].solid.pose)
    handle = cell.under_way("lift", object_id=99, pose=pose)
    handle.cancel_goal_async()
    result = cell.host.result_of(handle)
    assert (result.code, result.stage, result.holding) == ("cancelled", "lift", True)
    assert cell.host.status == GoalStatus.STATUS_CANCELED
    assert cell.stands_still()


def test_halt_ends_anyones_goal(make_cell):
    cell = make_cell()
    handle = cell.under_way()
    assert cell.host.call(Trigger, "halt").success
    assert cell.host.result_of(handle).code == Pick.Result.CANCELLED
    assert cell.stands_still()


def test_nothing_resumes_after_an_emergency_stop(make_cell):
    cell = make_cell()
    stop = cell.host.publisher(Empty, "/robot/set_super_stop")
    handle = cell.under_way()
    stop.publish(Empty())
    result = cell.host.result_of(handle)
    assert result.code == Pick.Result.ROBOT_DISABLED and "emergency stop" in result.message
    cell.host.next("fingertips")  # Or a stopped hand would be taken for an object.
    cell.world.robot.reset()
    cell.world.robot.set_enabled(True)
    assert cell.stands_still()


def test_a_robot_that_falls_silent_in_mid_move_is_sent_no_further(make_cell):
    cell = make_cell(travel_speed_m_s=0.05, max_lag_rad=1.5)
    handle = cell.under_way()
    cell.simulator.reporting = False
    result = cell.host.result_of(handle)
    assert (result.code, result.stage) == (Pick.Result.TIMEOUT, "approach")
    assert "Nothing on /robot/" in result.message
    assert cell.stands_still()


def test_goals_that_name_nothing_move_nothing(make_cell):
    cell = make_cell()
    start_m, size = cell.hand_m(), Vector3(x=0.07, y=0.07, z=0.1)
    nowhere, unfinite, future, far = (cell.pose_of(CAN) for _ in range(4))
    nowhere.header.frame_id, unfinite.pose.position.x = "nowhere", np.nan
    future.header.stamp.sec, far.pose.position.x = 10**6, 2.0
    for code, goal in (
        ("object_gone", {}),
        ("object_gone", {"object_id": 99}),
        ("invalid_goal", {"pose": nowhere}),
        ("invalid_goal", {"pose": unfinite}),
        ("invalid_goal", {"pose": cell.pose_of(CAN), "size": Vector3(x=-0.1)}),
        ("stale_pose", {"pose": future, "size": size}),
        ("unreachable", {"pose": far, "size": size}),
    ):
        assert cell.host.pick(**goal).code == code
    assert cell.host.call(Trigger, "put_down").message.startswith("not_holding")
    assert np.linalg.norm(cell.hand_m() - start_m) < 0.002


@pytest.mark.quick
def test_the_action_names_every_code():
    assert all(getattr(Pick.Result, code.name) == code.value for code in PickCode)


@pytest.mark.quick
def test_the_names_are_baxters():
    assert set(baxter_names("right")) >= {
        "/robot/state",
        "/robot/joint_states",
        "/robot/limb/right/joint_command",
        "/robot/limb/right/endpoint_state",
        "/robot/end_effector/right_gripper/command",
        "/ExternalTools/right/PositionKinematicsNode/IKService",
    }
