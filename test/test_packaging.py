import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from ref_memory_ros.core.settings.nodes import SETTINGS_OF_NODE, NodeSettings
from ref_memory_ros.core.settings.session import Settings

ROOT = Path(__file__).parents[1]


def test_the_messages_and_the_library_import_side_by_side(tmp_path):
    pytest.importorskip("rclpy", reason="ROS is not installed")
    code = "from ref_memory_ros import core, msg, srv; print(msg.Utterance())"
    assert "speaker" in subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, text=True
    )


def test_a_plain_install_brings_no_ros_and_no_torch():
    tomllib = pytest.importorskip("tomllib", reason="it came with Python 3.11")
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    plain = {each.name: str(each.specifier) for each in map(Requirement, listed)}
    assert not [name for name in plain if name.startswith("ros-")]
    assert not plain.keys() & {"torch", "transformers", "timm", "sentence-transformers"}


def test_a_node_whose_libraries_are_missing_names_the_interpreter():
    pytest.importorskip("rclpy", reason="ROS is not installed")
    code = "import sys; sys.modules['cv2'] = None\n"
    code += "import ref_memory_ros.ros.bringup.main as m; m.run_node('perception')"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ended.returncode == 1
    assert f"{sys.executable} cannot import 'cv2'" in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.parametrize("name", NodeSettings.model_fields)
def test_every_setting_is_documented_as_it_is_declared(name):
    field = NodeSettings.model_fields[name]
    row = f"| `{name}` | `{field.default!r}` | {field.description} |"
    sections = (ROOT / "docs" / "parameters.md").read_text().split("\n## ")
    (heading,) = (each.partition("\n")[0] for each in sections if row in each)
    users = {**SETTINGS_OF_NODE, "Session": Settings}
    takers = {user for user, kind in users.items() if name in kind.model_fields}
    assert users.keys() & re.findall(r"\w+", heading) == takers


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + each.name for each in node.names)


def test_only_ros_imports_the_generated_messages():
    """import-linter checks every other ROS package, and cannot see these."""
    package = ROOT / "ref_memory_ros"
    importers = {
        path.relative_to(package).parts[0]
        for path in package.rglob("*.py")
        if any(re.match(r"ref_memory_ros\.(msg|srv|action)\b", n) for n in imported_names(path))
    }
    assert importers == {"ros"}


def test_the_launch_files_import_no_library_from_pip():
    """`ros2 launch` runs under the system's Python, outside the virtual environment."""
    ours = {
        name.rpartition(".")[0] if not name.endswith(".sandbox") else name
        for path in (ROOT / "launch").glob("*.py")
        for name in imported_names(path)
        if name.startswith("ref_memory_ros")
    }
    code = "import sys; sys.modules.update(pydantic=None, numpy=None, mujoco=None); "
    code += f"import {', '.join(ours)}; "
    code += "ref_memory_ros.ros.bringup.sandbox.simulated_parameters('panda')"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
