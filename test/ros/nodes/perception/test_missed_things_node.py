"""Adding a missed thing over ROS, with a segmenter that is set to miss nearly everything."""

from hosted import hosted
from ros_tools import is_at
from scenes import BLUE_BOX, GREEN_CAN

from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.ros.nodes.perception.node import PerceptionNode
from ref_memory_ros.srv import AddObject, Ground


def test_a_service_call_and_a_click_each_add_a_thing(tmp_path):
    memory_file = str(tmp_path / "memory.db")
    with hosted(memory_file=memory_file, segmenter_min_score=0.99999, send_picks=False) as probe:
        probe.start(PerceptionNode)
        probe.start(GroundingNode)
        probe.film_table()
        probe.next("objects", lambda m: m.header.frame_id == "base" and m.width)
        assert "outside" in probe.call(AddObject, "add_object", where=[-5.0, 0.0]).message
        added = probe.call(AddObject, "add_object", where=probe.view.box_of(BLUE_BOX))
        (seen,) = probe.next("objects", lambda m: m.objects).objects
        assert added.success and seen.id == added.object_id and is_at(seen.solid.pose, BLUE_BOX)

        probe.call(Ground, "ground", text="fetch the gizmo")
        probe.click("base", GREEN_CAN.center)
        assert is_at(probe.next("target_pose").pose, GREEN_CAN)
        probe.next("objects", lambda m: ["the gizmo"] in [each.names for each in m.objects])
