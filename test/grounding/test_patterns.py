import pytest

from ref_memory_ros.session import Session
from ref_memory_ros.sim.generated import make_item
from ref_memory_ros.sim.world import World

pytestmark = pytest.mark.slow

ITEMS = {
    "striped": make_item("mug", "blue", "striped"),
    "checkered": make_item("mug", "blue", "checkered"),
    "dotted": make_item("can", "red", "dotted"),
}


@pytest.fixture(scope="module")
def asked():
    """Gives the pattern of the thing that the robot would act on."""
    with World(list(ITEMS.values())) as world, Session.open(None, detector="none") as session:
        frame, masks = world.frame(), world.masks()
        patterns = {}
        for each in session.observe(frame.rgb, frame.depth_m, frame.intrinsics):
            x1, y1, x2, y2 = map(int, each.box)
            patterns[each.id] = max(ITEMS, key=lambda k: masks[ITEMS[k].name][y1:y2, x1:x2].sum())
        yield lambda text: patterns.get(session.ground(text, learn=False).object_id)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("the blue striped mug", "striped"),
        ("the mug with stripes", "striped"),
        ("the stripy one", "striped"),
        ("the checked mug", "checkered"),
        ("the mug, not the striped one", "checkered"),
        ("the can with polka dots", "dotted"),
    ],
)
def test_a_pattern_tells_things_apart(asked, text, meant):
    assert asked(text) == meant


@pytest.mark.parametrize("text", ["the red striped can", "the blue dotted mug"])
def test_another_pattern_will_not_do(asked, text):
    assert asked(text) is None
