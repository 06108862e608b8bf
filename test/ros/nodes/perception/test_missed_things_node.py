"""Adding a missed thing over ROS, with a segmenter that is set to miss nearly everything."""

from rendering import render
from ros_tools import Probe, Process, is_at, new_namespace
from scenes import BLUE_BOX, GREEN_CAN, TABLE

from ref_memory_ros.srv import AddObject, Ground


def test_a_service_call_and_a_click_each_add_a_thing(ros, tmp_path):
    namespace = new_namespace()
    arguments = ["run", "--memory", tmp_path / "memory.db", "--namespace", namespace]
    arguments += ["--target-frame", "base", "--set", "segmenter_min_score=0.99999"]
    arguments += ["--set", "stale_after_s=60"]
    with Probe(namespace) as probe, Process(tmp_path / "log", "ref_memory_ros", *arguments):
        probe.view = render(TABLE)
        probe.link("base", "camera", probe.view.world_from_camera)
        probe.next("objects", lambda m: m.header.frame_id == "base" and m.width)
        assert "outside" in probe.call(AddObject, "add_object", where=[-5.0, 0.0]).message
        added = probe.call(AddObject, "add_object", where=probe.view.box_of(BLUE_BOX))
        (seen,) = probe.next("objects", lambda m: m.objects).objects
        assert added.success and seen.id == added.object_id and is_at(seen.solid.pose, BLUE_BOX)

        probe.call(Ground, "ground", text="fetch the gizmo")
        probe.click("base", GREEN_CAN.center)
        assert is_at(probe.next("target_pose").pose, GREEN_CAN)
        probe.next("objects", lambda m: ["the gizmo"] in [each.names for each in m.objects])
