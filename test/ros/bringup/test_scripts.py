"""colcon installs scripts/ as they are, so the active environment gives them their Python."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).parents[3]


def run_node_with(bin_folder, **environment):
    """It ends at its bad parameter, once it has imported all that it needs."""
    environment = os.environ | {"PATH": f"{bin_folder}:{os.environ['PATH']}"} | environment
    command = ["env", "python3", ROOT / "scripts" / "console", "--ros-args", "-p", "sid:=left"]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_the_active_environment_runs_the_node_and_one_that_lacks_libraries_is_named(tmp_path):
    for script in (ROOT / "scripts").iterdir():
        assert script.read_text().startswith("#!/usr/bin/env python3\n")
    ended = run_node_with(Path(sys.executable).parent)
    assert ended.returncode == 1 and "Traceback" not in ended.stderr
    assert "'sid'. Did you mean 'side'?" in ended.stderr

    venv.create(tmp_path / "bare", symlinks=True)
    ended = run_node_with(tmp_path / "bare" / "bin", PYTHONPATH=str(ROOT))
    assert ended.returncode == 1
    assert f"{tmp_path}/bare/bin/python3 cannot import" in ended.stderr
    assert "Activate the virtual environment" in ended.stderr and "Traceback" not in ended.stderr
