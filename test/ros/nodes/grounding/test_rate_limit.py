import pytest

from ref_memory_ros.ros.nodes.grounding.rate_limit import RateLimit

pytestmark = pytest.mark.quick


def test_commands_past_the_rate_are_refused_until_a_second_has_passed():
    now_s = 0.0
    limit = RateLimit(3, lambda: now_s)
    assert [limit.enter() for _ in range(3)] == [""] * 3
    assert "the limit is 3 commands a second" in limit.enter()
    now_s = 1.0
    assert limit.enter() == ""
