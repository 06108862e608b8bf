"""Makes the driver that `arm_driver` names. Only that driver's messages are imported."""

import pkgutil
from collections.abc import Callable, Mapping
from typing import NamedTuple

from rclpy.node import Node

from ref_memory_ros.core.errors import SettingsError
from ref_memory_ros.core.settings.nodes import PickNodeSettings
from ref_memory_ros.manipulation.arm import Arm, Clock
from ref_memory_ros.manipulation.baxter import BaxterArm
from ref_memory_ros.manipulation.drivers.ros2_control import Ros2ControlArm
from ref_memory_ros.manipulation.outcome import PickCode, PickError

_METHODS = [name for name in vars(Arm) if not name.startswith("_")]


class Driver(NamedTuple):
    """A connected arm.

    Attributes:
        arm: What a `Picker` moves.
        positions: Gives the joints' positions by name, as `arm` does, and for Baxter also while it
            is stopped. It raises `PickError` if they are not known now.
    """

    arm: Arm
    positions: Callable[[], Mapping[str, float]]


def connect(node: Node, clock: Clock, settings: PickNodeSettings) -> Driver:
    """Give the driver that `settings` name, on the topics of `node`. Nothing moves.

    Raises:
        ImportError: The messages of a built-in driver are not installed.
        SettingsError: `arm_driver` names no driver.
    """
    if settings.arm_driver == "baxter":
        return _baxter(node, clock, settings)
    if settings.arm_driver == "ros2_control":
        from ref_memory_ros.ros.robots.control_link import RosControlLink

        arm: Arm = Ros2ControlArm(RosControlLink(node, clock, settings), clock, settings)
    else:
        arm = _users_own(node, clock, settings)
    return Driver(arm, arm.joint_positions)


def _baxter(node: Node, clock: Clock, settings: PickNodeSettings) -> Driver:
    from ref_memory_ros.ros.robots.baxter_link import RosBaxterLink

    if settings.robot != "baxter":
        raise SettingsError(f"arm_driver is 'baxter', but the robot is '{settings.robot}'.")
    link = RosBaxterLink(node, clock, settings)

    def positions() -> Mapping[str, float]:
        joints = link.joint_state()
        if joints is None or abs(clock.now_s() - joints.stamp_s) > settings.silence_timeout_s:
            message = "Nothing on /robot/joint_states. Check the robot and baxter_bridge."
            raise PickError(PickCode.TIMEOUT, message)
        own = zip(settings.joint_names, joints.angles_rad.tolist(), strict=True)
        return {**joints.others, **dict(own)}

    return Driver(BaxterArm(link, clock, settings), positions)


def _users_own(node: Node, clock: Clock, settings: PickNodeSettings) -> Arm:
    given = f"arm_driver is '{settings.arm_driver}'"
    if ":" not in settings.arm_driver:
        raise SettingsError(f"{given}; it may be baxter, ros2_control or module:function.")
    try:
        make = pkgutil.resolve_name(settings.arm_driver)
    except (AttributeError, ImportError, ValueError) as error:
        message = f"{given}, which cannot be loaded: {error}. Check the name and PYTHONPATH."
        raise SettingsError(message) from error
    if not callable(make):
        raise SettingsError(f"{given}, which is not a function.")
    arm: Arm = make(node, clock, settings)
    if missing := [name for name in _METHODS if not hasattr(arm, name)]:
        raise SettingsError(f"{given}, and the arm that it gives lacks {', '.join(missing)}.")
    return arm
