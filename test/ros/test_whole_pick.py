"""From a command to a lifted object, through the real nodes with their default timeouts."""

import threading
import time

from hosted import hosted
from ros_tools import PATIENCE_S
from std_msgs.msg import String

from ref_memory_ros.core.settings.nodes import NodeSettings
from ref_memory_ros.io.image_messages import stamp_s_of
from ref_memory_ros.perception.pipeline import Perceiver
from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.ros.nodes.perception.node import PerceptionNode
from ref_memory_ros.ros.nodes.pick.node import PickNode
from ref_memory_ros.ros.nodes.simulator.node import SimulatorNode

TIMEOUTS = [name for name in NodeSettings.model_fields if name.endswith("_timeout_s")]
TIMEOUTS += ["stale_after_s", "max_pose_age_s"]
SLOW_LOOK_S = 6.0
"""Longer than any timeout of a pick."""


def test_a_command_lifts_the_object_though_a_look_is_slow_and_language_is_busy(
    tmp_path, monkeypatch
):
    is_hovering, is_done, perceive = threading.Event(), threading.Event(), Perceiver.perceive

    def slowly_once(*arguments):
        if is_hovering.is_set():
            is_hovering.clear()
            time.sleep(SLOW_LOOK_S)
        return perceive(*arguments)

    def is_fresh(objects):
        """`stale_after_s` runs on the wall clock, so the person speaks after a quick frame."""
        stamp_s, newest = stamp_s_of(objects), host.heard["tracks"][-1:]
        is_quick = any(stamp_s_of(each) == stamp_s and each.delay_s < 1 for each in newest)
        return is_quick and sum(each.solid.valid for each in objects.objects) == len(world.items)

    def reach(stage):
        """Until that stage, or until the robot says why it will not come."""
        host.until(lambda: String(data=stage) in host.heard["arm_status"] or host.heard["say"][1:])

    monkeypatch.setattr(Perceiver, "perceive", slowly_once)
    parameters = {"use_sim_time": True, "memory_file": str(tmp_path / "memory.db")}
    parameters |= {"speed_ratio": 1.0, "camera_rate_hz": 1.0}  # Fewer frames to look at.
    with hosted(**parameters, **dict.fromkeys(TIMEOUTS)) as host:
        host.listen(String, "arm_status")
        command = host.publisher(String, "command")
        nodes = [host.start(kind) for kind in (PerceptionNode, GroundingNode, PickNode)]
        assert not any(node.settings.model_fields_set.intersection(TIMEOUTS) for node in nodes)
        host.until(lambda: nodes[0].is_active and nodes[1].is_active)
        world = host.start(SimulatorNode).world

        host.next("objects", is_fresh)
        command.publish(String(data="Pick up the red can."))
        assert host.until(lambda: host.heard["grounding"])[0].status == "grounded"
        try:
            nodes[1].submit(lambda: is_done.wait(PATIENCE_S))  # So `objects` is silent from now on.
            reach("look")
            is_hovering.set()
            said = host.until(lambda: host.heard["say"][1:])[0].data
        finally:
            is_done.set()
        assert said.startswith("I have picked"), said
        assert world.lifted() == ["red_can_soda"]
