"""How the pick node comes by its driver, and the ros2_control link against bare servers."""

import numpy as np
import pytest
from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import PointStamped
from hosted import hosted
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from ref_memory_ros.core.errors import SettingsError
from ref_memory_ros.core.settings.arm_presets import PRESETS
from ref_memory_ros.core.settings.nodes import PickNodeSettings
from ref_memory_ros.manipulation.arm import Trajectory
from ref_memory_ros.manipulation.drivers.control_link import Tolerances
from ref_memory_ros.ros.common.node_clock import NodeClock
from ref_memory_ros.ros.nodes.pick.node import PickNode
from ref_memory_ros.ros.robots.control_link import RosControlLink
from ref_memory_ros.ros.robots.drivers import connect
from ref_memory_ros.sim.arm_models import description_of


class OwnDriver:
    """A Panda that is at once wherever it is sent. It starts a little way from its rest."""

    def __init__(self, node, clock, settings):
        self.names = settings.joint_names
        self.angles_rad = np.add(settings.rest_angles_rad, 0.1)
        node.own_driver = self

    def prepare(self, cancelled):
        pass

    def urdf(self):
        return description_of("panda")

    def joint_positions(self):
        return dict(zip(self.names, self.angles_rad, strict=True))

    def holding(self):
        return False

    def follow(self, trajectory, cancelled):
        self.angles_rad = trajectory.angles_rad[-1]

    def open(self, gap_m, cancelled):
        pass

    def close(self, width_m, cancelled):
        pass


def gives_no_arm(node, clock, settings):
    return object()


def test_a_users_own_driver_is_planned_for():
    with hosted(robot="panda", arm_driver=f"{__name__}:OwnDriver") as host:
        host.listen(PointStamped, "fingertips")
        node = host.start(PickNode)
        before = host.next("fingertips").point
        assert host.call(Trigger, "home").success
        assert np.allclose(node.own_driver.angles_rad, node.settings.rest_angles_rad, atol=1e-3)
        host.next("fingertips", lambda tips: abs(tips.point.y - before.y) > 0.02)


def test_a_driver_that_is_none_is_refused_by_name():
    with hosted() as host:
        for name, words in (
            ("moveit", "baxter, ros2_control or module:function"),
            ("no_such_module:connect", "No module named 'no_such_module'"),
            (f"{__name__}:nothing", "cannot be loaded"),
            (f"{__name__}:gives_no_arm", "lacks prepare, urdf"),
        ):
            with pytest.raises(SettingsError, match=words):
                connect(host.node, NodeClock(host.node, 1), PickNodeSettings(arm_driver=name))


def test_a_goal_that_is_cancelled_before_it_is_accepted_is_cancelled_once_it_is():
    settings, asked, cancelled = PickNodeSettings(robot="ur"), [], []

    def on_goal(message):
        asked.append(message)
        goal.cancel()
        return GoalResponse.ACCEPT

    def on_cancel(handle):
        cancelled.append(handle)
        return CancelResponse.ACCEPT

    with hosted() as host:
        link = RosControlLink(host.node, NodeClock(host.node, 1), settings)
        server = ActionServer(
            host.node,
            FollowJointTrajectory,
            host.node.resolve_topic_name(settings.trajectory_action),
            lambda _: FollowJointTrajectory.Result(),
            goal_callback=on_goal,
            handle_accepted_callback=lambda _: None,
            cancel_callback=on_cancel,
        )
        host.until(lambda: len(link.unserved()) == 1)
        still = np.zeros((2, 6))
        path = Trajectory(np.array([0, 1.5]), still, still)
        goal = link.send_trajectory(path, Tolerances(0.3, 0.01, 2.0))
        host.until(lambda: cancelled)
        server.destroy()
    assert [each.position for each in asked[0].goal_tolerance] == [0.01] * 6
    assert asked[0].trajectory.points[1].time_from_start.nanosec == 5 * 10**8


def test_a_frankas_fingers_are_heard_only_from_the_gripper_itself():
    settings = PickNodeSettings(robot="franka")
    finger = settings.gripper_joint
    with hosted() as host:
        link = RosControlLink(host.node, NodeClock(host.node, 1), settings)
        host.send("franka_gripper/joint_states", JointState(name=[finger], position=[0.03]))
        host.until(link.joints)
        names = [finger, "fr3_joint1", "fr3_joint2"]
        host.send("joint_states", JointState(name=names, position=[0.0, 0.5, np.nan]))
        host.until(lambda: "fr3_joint1" in link.joints())
    positions = {name: each.position for name, each in link.joints().items()}
    assert positions == {finger: 0.03, "fr3_joint1": 0.5}


@pytest.mark.quick
@pytest.mark.parametrize("robot", PRESETS)
def test_a_preset_gives_only_settings_that_exist(robot):
    assert PickNodeSettings.model_validate(PRESETS[robot] | {"robot": robot})
