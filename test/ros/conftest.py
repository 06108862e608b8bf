import warnings
from importlib.util import find_spec

import pytest

from ref_memory_ros.ros.bringup.main import ros_context

# launch_testing imports every module here, and one that skips itself takes the folder with it.
collect_ignore = []
for module, needed in (
    ("nodes/pick/test_pick_node.py", "baxter_core_msgs"),
    ("test_whole_pick.py", "baxter_core_msgs"),
    ("tools/test_demo.py", "baxter_core_msgs"),
    ("nodes/test_console_node.py", "playwright"),
):
    if find_spec(needed) is None:
        collect_ignore.append(module)
        warnings.warn(f"{module} is skipped: {needed} is not installed.", stacklevel=1)


@pytest.fixture(scope="module")
def ros():
    with ros_context():
        yield
