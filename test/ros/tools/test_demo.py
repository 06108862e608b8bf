import os
import subprocess
import sys
from unittest.mock import patch

import pytest
from PIL import Image
from typer.testing import CliRunner

from ref_memory_ros.cli.main import app
from ref_memory_ros.core.settings.nodes import PickNodeSettings
from ref_memory_ros.ros.bringup import sandbox
from ref_memory_ros.ros.bringup.main import ros_context
from ref_memory_ros.ros.bringup.node_choice import robot_nodes
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.robots.baxter_names import baxter_names


def test_the_story_happens_and_is_filmed(tmp_path):
    command = [sys.executable, "-m", "ref_memory_ros", "demo", "--output", tmp_path / "demo.gif"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert ended.stdout.count("I have picked") == 2 and "Traceback" not in ended.stderr
    with Image.open(tmp_path / "demo.gif") as animation:
        assert animation.n_frames > 10


@pytest.mark.quick
def test_the_demo_leaves_the_users_domain_peers_and_topics():
    for _ in range(300):
        with patch.dict(os.environ, ROS_DOMAIN_ID="42", ROS_STATIC_PEERS="robot.example"):
            os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
            sandbox.enter_private_domain()
            assert os.environ["ROS_DOMAIN_ID"] not in ("0", "42")
            assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
            assert "ROS_STATIC_PEERS" not in os.environ
    remapped = dict(sandbox.simulated_remappings({"gripper_action": "/mine"}))
    assert set(remapped) >= {*baxter_names("right"), "/mine"}


def test_the_demo_gives_its_nodes_the_simulated_robot_and_none_of_its_real_names():
    with patch.dict(os.environ), patch("ref_memory_ros.cli.demo._play") as play:
        assert CliRunner().invoke(app, ["demo", "--robot", "panda"]).exit_code == 0
        assert CliRunner().invoke(app, ["demo", "--robot", "xarm"]).exit_code != 0
    play.assert_called_once()
    with ros_context(play.call_args.args[0]):
        node = SettingsNode("pick", PickNodeSettings)
        settings, action = node.settings, node.resolve_topic_name(node.settings.trajectory_action)
        node.destroy_node()
    assert (settings.robot, settings.base_frame) == ("panda", "base")
    assert action == "/simulated/panda_arm_controller/follow_joint_trajectory"


@pytest.mark.quick
def test_the_arm_is_off_unless_asked_for():
    assert robot_nodes("none", console=False) == (["perception", "grounding"], {})
    assert "pick" in robot_nodes("right", console=False)[0]
    assert robot_nodes("xarm", console=False)[1] == {"robot": "xarm", "send_picks": True}
    assert robot_nodes("custom", console=False)[1] == {"send_picks": True}


def test_without_baxter_its_messages_are_not_needed():
    code = "import sys; sys.modules['baxter_core_msgs'] = None; import ref_memory_ros.cli.main\n"
    for node in ("console", "grounding", "pick", "simulator"):
        code += f"import ref_memory_ros.ros.nodes.{node}.node\n"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_an_arm_without_its_libraries_is_refused_with_the_remedy():
    code = "import sys; sys.modules['mujoco'] = None\n"
    code += "from ref_memory_ros.ros.bringup.main import run_node; run_node('pick')"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ended.returncode == 1 and "Install the 'arm' extra" in ended.stderr
