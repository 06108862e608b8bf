"""The pick node drives the simulated UR5 and Panda through ros2_control's topics and actions."""

import numpy as np
import pytest
from action_msgs.msg import GoalStatus, GoalStatusArray
from cell import CAN, IDS, cell_with
from rclpy.action import get_action_names_and_types
from sensor_msgs.msg import PointCloud2
from std_srvs.srv import Trigger

from ref_memory_ros.action import Place
from ref_memory_ros.core.settings.nodes import PerceptionNodeSettings
from ref_memory_ros.ros.common.conversions import xyz
from ref_memory_ros.ros.nodes.perception.camera_input import CameraInput
from ref_memory_ros.ros.nodes.perception.obstacle_publisher import ObstaclePublisher
from ref_memory_ros.sim.demo_table import PLATE

SLOW = {"travel_speed_m_s": 0.15}
"""So that the approach lasts through every interruption."""


class TestAUr5WithNoDepth:
    """Each test leaves the arm standing somewhere, from where the next goes on."""

    @pytest.fixture(scope="class")
    def shared(self):
        with cell_with(robot="ur5", **SLOW) as cell:
            yield cell

    @pytest.fixture
    def cell(self, shared):
        yield shared
        controller = shared.world.controllers.arm
        controller.is_active, controller.is_jammed, shared.simulator.reporting = True, False, True
        shared.host.next("fingertips")

    def test_no_name_of_a_real_arm_is_used(self, cell):
        node = cell.host.node
        names = [name for name, _ in get_action_names_and_types(node)]
        names += [name for name, _ in node.get_topic_names_and_types()]
        ends = ("follow_joint_trajectory", "gripper_cmd", "joint_states", "robot_description")
        of_arm = [name for name in names if name.endswith(ends)]
        assert len(of_arm) == len(ends) and all("/simulated/" in name for name in of_arm)

    def test_the_fingertips_are_where_the_simulator_has_them(self, cell):
        tips = cell.host.next("fingertips")
        assert tips.header.frame_id == "base"
        assert np.linalg.norm(xyz(tips.point) - cell.hand_m()) < 0.002

    def test_a_rejected_goal_moves_nothing(self, cell):
        cell.world.controllers.arm.is_active, start_m = False, cell.hand_m()
        result = cell.host.pick(object_id=IDS[CAN])
        assert (result.code, result.stage) == ("rejected", "approach")
        assert cell.stands_still() and np.linalg.norm(cell.hand_m() - start_m) < 0.002

    def test_a_stop_in_mid_path_cancels_the_controllers_goal(self, cell):
        handle = cell.under_way()
        assert cell.host.call(Trigger, "halt").success
        result = cell.host.result_of(handle)
        assert (result.code, result.message) == ("cancelled", "Cancelled.")
        assert cell.stands_still()

    def test_a_controller_that_goes_silent_is_told_to_stop_all_the_same(self, cell):
        handle = cell.under_way()
        cell.simulator.reporting = False
        result = cell.host.result_of(handle)
        assert result.code == "timeout" and "on joint_states" in result.message
        assert "emergency stop" in result.message
        told = len(cell.host.heard["fingertips"])
        assert cell.stands_still()
        assert len(cell.host.heard["fingertips"]) == told

    def test_a_jammed_arm_is_aborted_by_the_tolerances_that_were_sent(self, cell):
        assert cell.host.call(Trigger, "home").success
        handle = cell.under_way()
        cell.world.controllers.arm.is_jammed = True
        result = cell.host.result_of(handle)
        assert result.code == "aborted" and "fell behind its path" in result.message
        cell.world.controllers.arm.is_jammed = False
        assert cell.stands_still()

    def test_a_grip_that_ends_as_a_stall_is_holding(self, cell):
        action = cell.host.node.resolve_topic_name(cell.picker.settings.gripper_action)
        cell.host.listen(GoalStatusArray, status := f"{action}/_action/status")
        result = cell.host.pick(object_id=IDS[CAN])
        assert (result.code, result.holding, cell.world.lifted()) == ("ok", True, [CAN])
        goals = cell.host.heard[status][-1].status_list
        assert GoalStatus.STATUS_ABORTED in [each.status for each in goals]
        assert cell.world.controllers.gripper.has_stalled and cell.stands_still()

    def test_closing_the_node_halts_the_arm(self, cell):
        cell.under_way("hand_over", kind=Place, relation="person")
        cell.picker.close()
        before_m = cell.hand_m()
        cell.world.step(2.0)  # Nothing spins any more, as when the process has ended.
        assert np.linalg.norm(cell.hand_m() - before_m) < 0.005


class TestAPandaWithDepth:
    @pytest.fixture(scope="class")
    def cell(self):
        with cell_with(robot="panda", camera_rate_hz=1.0) as cell:
            yield cell

    def test_with_a_camera_that_has_sent_no_scan_nothing_moves_even_once_it_has_gone(self, cell):
        node, start_m = cell.host.node, cell.hand_m()
        silent = node.create_publisher(PointCloud2, "obstacles", 1)
        cell.wait(1.1)
        node.destroy_publisher(silent)
        result = cell.host.pick(object_id=IDS[CAN])
        assert result.code == "stale_pose" and "No new depth picture" in result.message
        assert np.linalg.norm(cell.hand_m() - start_m) < 0.002

    def test_places_that_name_nothing_are_refused(self, cell):
        for code, goal in (
            ("invalid_goal", {"object_id": IDS[CAN], "relation": "under"}),
            ("object_gone", {"object_id": IDS[CAN], "relation": "on", "destination_id": 99}),
            ("not_holding", {"relation": "free"}),
        ):
            assert cell.host.place(**goal).code == code

    def test_a_hand_halts_a_place_and_a_second_goal_finishes_it(self, cell):
        host, world = cell.host, cell.world
        eyes = host.join("eyes")
        scans = ObstaclePublisher(eyes)
        scans.start(CameraInput(eyes, PerceptionNodeSettings()), lambda: True)
        goal = {"relation": "on", "destination_id": IDS[PLATE]}
        try:
            handle = cell.under_way("lift", kind=Place, object_id=IDS[CAN], **goal)
            world.reach_in(world.center_m(CAN) + np.array([-0.12, 0, 0.06]))
            result = host.result_of(handle)
            assert (result.code, result.holding) == ("hand_near", True), result.message
            assert cell.stands_still()
            world.reach_in(None)
            result = host.place(**goal)
        finally:
            scans.close()
        assert (result.code, result.holding) == ("ok", False), result.message
        assert host.stages[-2:] == ["place", "retreat"]
        world.contacts.clear()
        cell.wait(0.1)
        assert [pair for pair in world.contacts.pairs if CAN in pair] == [{CAN, PLATE}]
