"""A user study on the real grounding node."""

import json
import sys
from subprocess import PIPE, Popen

from hosted import hosted
from ros_tools import is_at
from scenes import GREEN_CAN

from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.srv import Correct, Forget, Ground


def test_the_node_logs_commands_forgets_a_speaker_and_resets(tmp_path):
    log = tmp_path / "study.jsonl"

    def logged(*keys):
        return [tuple(map(json.loads(line).get, keys)) for line in log.read_text().splitlines()]

    files = {"memory_file": str(tmp_path / "memory.db"), "study_log": str(log)}
    with hosted(**files, send_picks=False) as host:
        host.start(GroundingNode)
        objects = host.show_table().objects
        can = next(each.id for each in objects if is_at(each.solid.pose, GREEN_CAN))
        host.call(Ground, "ground", text="get the gizmo", speaker="ana")
        assert host.call(Correct, "correct", object_id=can).success
        host.call(Ground, "ground", text="where is the gizmo?", speaker="bo")
        assert logged("event", "speaker", "correction", "object_id") == [
            ("fetch", "ana", None, None),
            ("correct", "ana", can, can),
            ("locate", "bo", None, can),
        ]
        assert "2 lines" in host.call(Forget, "forget", speaker="ana").message
        words = ["memory", "reset", "--yes", "--namespace", host.node.get_namespace()]
        with Popen([sys.executable, "-m", "ref_memory_ros", *words], stdout=PIPE) as command:
            host.until(lambda: command.poll() is not None)
            assert b"3 objects" in command.stdout.read()
        assert logged("event", "speaker") == [("locate", "bo"), ("reset", "")]
        host.next("objects", lambda m: m.objects and min(each.id for each in m.objects) > 3)
