import os
import select
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from hosted import THREADS, Host
from rendering import render
from ros_tools import Probe, Process, is_at, new_namespace
from scenes import BLUE_BOX, GREEN_CAN, RED_BALL, TABLE
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import Marker, MarkerArray

from ref_memory_ros.io.image_messages import decode_colour
from ref_memory_ros.msg import Correction, Utterance
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.processes import ros_arguments
from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.srv import Correct, Ground
from ref_memory_ros.viz.overlay import TARGET_RGB

OTHER_NAMESPACE = new_namespace()


@pytest.fixture(scope="module")
def ros(tmp_path_factory):
    """A grounding node that is made in this process belongs to another robot."""
    memory_file = str(tmp_path_factory.mktemp("other") / "memory.db")
    parameters = {"memory_file": memory_file, "threads": THREADS, "stale_after_s": 1.0}
    with ros_context(ros_arguments("", None, parameters, [("grounding:__ns", OTHER_NAMESPACE)])):
        yield


@pytest.fixture(scope="module")
def robot(ros, tmp_path_factory):
    namespace, folder = new_namespace(), tmp_path_factory.mktemp("grounding")
    arguments = ["run", "--memory", folder / "memory.db", "--namespace", namespace]
    arguments += ["--detector", "none", "--target-frame", "base", "--set", "stale_after_s=8"]
    with Probe(namespace) as probe, Process(folder / "log", "ref_memory_ros", *arguments) as run:
        probe.run = run
        probe.listen(Detection3DArray, "detections_3d")
        probe.listen(MarkerArray, "markers")
        probe.listen(Image, "debug_image")
        yield probe


@pytest.fixture
def probe(robot):
    objects = robot.show_table().objects
    robot.id_of = lambda shape: next(each.id for each in objects if is_at(each.solid.pose, shape))
    robot.call(Trigger, "stop")
    robot.heard.clear()
    return robot


def test_an_utterance_gives_a_ranking_with_evidence_and_a_picture_of_the_target(probe):
    probe.send("utterance", Utterance(speaker="ana", text="RED BALL"))
    grounding = probe.next("grounding", lambda m: m.id)
    assert (grounding.speaker, grounding.intent, grounding.status) == ("ana", "fetch", "grounded")
    assert grounding.object_id == grounding.ranking[0].object_id == probe.id_of(RED_BALL)
    assert grounding.ranking[0].visual > grounding.ranking[1].visual
    assert probe.next("debug_image", lambda m: (decode_colour(m) == TARGET_RGB).all(2).any())


def test_a_correction_message_gives_a_new_target_and_a_named_marker(probe):
    assert probe.call(Ground, "ground", text="fetch the gizmo").grounding.object_id == 0
    probe.send("correction", Correction(object_id=probe.id_of(GREEN_CAN)))
    assert is_at(probe.next("target_pose").pose, GREEN_CAN)
    markers = probe.next(
        "markers", lambda m: any("gizmo" in each.text for each in m.markers)
    ).markers
    assert sum(each.type == Marker.CUBE for each in markers) == 3
    assert all(0 < each.scale.x < each.scale.z for each in markers if each.text)
    best = probe.call(Ground, "ground", text="the gizmo").grounding.ranking[0]
    assert (best.object_id, best.recalled) == (probe.id_of(GREEN_CAN), "the gizmo")


def test_refusals_are_said_and_publish_no_pose(probe):
    assert not probe.call(Correct, "correct", object_id=probe.id_of(BLUE_BOX)).success
    assert probe.call(Ground, "ground", text="where is the blue box?").grounding.object_id
    assert "no object 999" in probe.call(Correct, "correct", object_id=999).message
    assert "limit" in probe.call(Ground, "ground", text="mug " * 9999).grounding.say
    probe.click("base", (0.0, 0.35, 0.0))
    probe.next("say", lambda m: "no object where you pointed" in m.data)
    probe.click("nowhere", GREEN_CAN.center)
    probe.next("say", lambda m: "from 'nowhere' to 'base'" in m.data)
    probe.call(Ground, "ground", text="the blue box")
    probe.until(lambda: probe.heard["target_pose"])
    assert [is_at(each.pose, BLUE_BOX) for each in probe.heard["target_pose"]] == [True]


def test_say_and_correct_work_from_the_command_line(probe):
    def command(*words):
        line = [sys.executable, "-m", "ref_memory_ros", *words]
        line += ["--namespace", probe.node.get_namespace()]
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as child:
            probe.until(lambda: child.poll() is not None)
            return child.stdout.read()

    assert command("say", "fetch", "the", "widget").strip()
    assert '"the widget" is object' in command("correct", str(probe.id_of(RED_BALL)))


def test_detections_3d_bear_the_lasting_ids(probe):
    message = probe.next("detections_3d", lambda m: len(m.detections) == 3)
    by_id = {each.id: each.bbox for each in message.detections}
    assert message.header.frame_id == "base"
    assert all(is_at(by_id[str(probe.id_of(shape))].center, shape) for shape in TABLE)
    assert by_id[str(probe.id_of(GREEN_CAN))].size.z == pytest.approx(0.11, abs=0.015)


def test_a_change_of_resolution_keeps_ids_and_poses(probe):
    probe.view = render(TABLE, size=(640, 480))
    objects = probe.next("objects", lambda m: m.width == 640 and len(m.objects) == 3).objects
    by_id = {each.id: each.solid.pose for each in objects}
    assert all(is_at(by_id[probe.id_of(shape)], shape) for shape in TABLE)
    assert probe.next("debug_image", lambda m: m.width == 640)


def test_a_robot_in_another_namespace_hears_none_of_it(probe):
    with ExitStack() as closing, Host(OTHER_NAMESPACE, closing) as other:
        other.start(GroundingNode)
        other.diagnosed("grounding", "Start the perception node in this namespace")
        probe.show_table()
        probe.send("utterance", Utterance(text="the blue box"))
        assert is_at(probe.next("target_pose").pose, BLUE_BOX)
        other.send("utterance", Utterance(text="the red ball"))
        assert other.next("grounding").status == "not_found"
        assert other.call(Trigger, "stop").success
        assert probe.call(Correct, "correct", object_id=probe.id_of(BLUE_BOX)).success
        assert {each.text for each in probe.heard["grounding"]} == {"the blue box"}
        assert "the blue box" not in {each.text for each in other.heard["grounding"]}
        assert not other.heard["target_pose"]


def children(probe):
    """The process ID of each node, by its name."""
    run_id = probe.run.child.pid
    ids = Path(f"/proc/{run_id}/task/{run_id}/children").read_text().split()
    return {Path(f"/proc/{each}/cmdline").read_text().split("\0")[3]: int(each) for each in ids}


def test_perception_gives_way_to_grounding(probe):
    niceness = {key: os.getpriority(os.PRIO_PROCESS, pid) for key, pid in children(probe).items()}
    if niceness["grounding"] == 19:
        pytest.skip("the tests run at the lowest priority already")
    assert niceness["perception"] > niceness["grounding"]


@pytest.mark.parametrize("name", ["perception", "grounding"])
def test_a_node_that_is_killed_comes_back_and_the_other_carries_on(probe, name):
    before = children(probe)
    os.kill(before.pop(name), signal.SIGKILL)
    probe.until(lambda: f"The {name} node died" in probe.run.output)
    died_s = probe.node.get_clock().now().to_msg().sec
    probe.next("objects", lambda m: len(m.objects) == 3 and m.header.stamp.sec > died_s + 1)
    probe.send("utterance", Utterance(text="the blue box"))
    assert probe.next("grounding").object_id == probe.id_of(BLUE_BOX)
    assert before.items() <= children(probe).items()


def test_the_log_holds_nobodys_words(probe):
    assert "Zanzibar" in probe.call(Ground, "ground", text="pick up my Zanzibar").grounding.say
    assert "Ready." in probe.run.output and "zanzibar" not in probe.run.output.lower()


def test_when_the_camera_falls_silent_nothing_is_in_view(probe):
    probe.view = None
    probe.next("objects", lambda m: not m.objects)
    assert probe.call(Ground, "ground", text="the blue box").grounding.status == "not_found"
    assert probe.diagnosed("grounding", "The perception node is there")
    assert not probe.heard["target_pose"]


def test_the_nodes_end_when_the_command_that_started_them_is_killed(probe):
    """It ends the robot that this file shares, so it comes last."""
    nodes = [os.pidfd_open(each) for each in children(probe).values()]
    probe.run.child.kill()
    try:
        assert probe.until(lambda: len(select.select(nodes, [], [], 0)[0]) == 2)
    finally:
        for each in nodes:
            with suppress(ProcessLookupError):
                signal.pidfd_send_signal(each, signal.SIGKILL)
            os.close(each)
