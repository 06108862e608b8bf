import numpy as np
import pytest
from builtin_interfaces.msg import Time
from ros_tools import Probe, new_namespace

from ref_memory_ros.core.errors import TransformError
from ref_memory_ros.ros.common.transforms import Transforms

pytestmark = pytest.mark.quick


@pytest.fixture
def probe(ros):
    with Probe(new_namespace()) as made:
        yield made


def test_transforms_from_before_a_bag_looped_are_dropped(probe):
    transforms = Transforms(probe.node)

    def known(sec):
        try:
            return transforms.lookup("base", "camera", float(sec)) is not None
        except TransformError:
            return False

    for sec in (100, 1):
        probe.until(
            lambda at=sec: probe.link("base", "camera", np.eye(4), Time(sec=at)) or known(at)
        )
    assert not known(100)
