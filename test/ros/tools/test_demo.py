import os
import subprocess
import sys
from unittest.mock import patch

import pytest
from PIL import Image

from ref_memory_ros.ros.bringup import sandbox
from ref_memory_ros.ros.bringup.node_choice import robot_nodes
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
    assert set(dict(sandbox.simulated_remappings())) >= set(baxter_names("right"))


@pytest.mark.quick
def test_the_arm_is_off_unless_asked_for():
    assert robot_nodes("none", console=False) == (["perception", "grounding"], {})
    assert "pick" in robot_nodes("right", console=False)[0]


def test_with_the_arm_off_baxters_messages_are_not_needed():
    code = "import sys; sys.modules['baxter_core_msgs'] = None; import ref_memory_ros.cli.main\n"
    for node in ("console", "grounding"):
        code += f"import ref_memory_ros.ros.nodes.{node}.node\n"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
