"""The whole loop again, started from robot.launch.py."""

import os
import signal
import tempfile
import unittest
from pathlib import Path

import pytest

launch_testing = pytest.importorskip(
    "launch_testing", reason="launch_testing comes with a ROS install and is not on PyPI"
)

from launch import LaunchDescription  # noqa: E402
from launch.actions import IncludeLaunchDescription, RegisterEventHandler  # noqa: E402
from launch.event_handlers import OnProcessExit  # noqa: E402
from launch_testing.actions import ReadyToTest  # noqa: E402
from launch_testing.asserts import assertExitCodes  # noqa: E402
from launch_testing.markers import keep_alive  # noqa: E402
from ros_tools import Probe, correct_once_and_restart, new_namespace  # noqa: E402

from ref_memory_ros.ros.bringup.config_files import config_file  # noqa: E402
from ref_memory_ros.ros.bringup.main import ros_context  # noqa: E402
from ref_memory_ros.ros.bringup.node_choice import NODES  # noqa: E402


@pytest.mark.launch_test
@keep_alive
def generate_test_description():
    folder, namespace, ended = tempfile.TemporaryDirectory(), new_namespace(), []
    params_file = Path(folder.name, "params.yaml")
    params_file.write_text("/**:\n  ros__parameters:\n    stale_after_s: 120\n")
    arguments = {
        "namespace": namespace,
        "params_file": str(params_file),
        "memory_file": f"{folder.name}/memory.db",
        "detector": "detr",
        "target_frame": "base",
    }

    def robot():
        path = config_file("robot.yaml").parents[1] / "launch" / "robot.launch.py"
        return IncludeLaunchDescription(str(path), launch_arguments=arguments.items())

    def start_again_once_all_have_ended(event, _):
        ended.append(event.pid)
        return robot() if len(ended) == len(NODES) else None

    again = RegisterEventHandler(OnProcessExit(on_exit=start_again_once_all_have_ended))
    context = {"namespace": namespace, "ended": ended, "folder": folder}
    return LaunchDescription([again, robot(), ReadyToTest()]), context


class TestWholeLoop(unittest.TestCase):
    def test_a_correction_is_remembered_after_a_restart(self, proc_info, namespace, ended):
        with ros_context(), Probe(namespace) as probe:

            def restart():
                for process in proc_info.processes():
                    os.kill(process.process_details["pid"], signal.SIGINT)
                probe.until(lambda: len(ended) == len(NODES))

            correct_once_and_restart(probe, restart)


@launch_testing.post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_every_node_ends_cleanly(self, proc_info, folder):
        folder.cleanup()
        assertExitCodes(proc_info)
