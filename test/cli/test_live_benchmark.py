import json
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_the_live_benchmark_gets_poses_from_the_real_nodes():
    pytest.importorskip("rclpy", reason="ROS is not installed")
    options = ["--avx2", "--minutes", "0.05", "--json"]
    command = [sys.executable, "-m", "ref_memory_ros", "benchmark", "live", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)
    assert 0 < figures["poses"] <= figures["commands"]
    assert figures["avx2_only"] and figures["command_growth"] > 0
    assert figures["frames_handled_a_second"] > 0 and figures["peak_memory_mb"] > 100
