import pytest

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.session import Session
from ref_memory_ros.sim.generated import make_item
from ref_memory_ros.sim.world import World

pytestmark = pytest.mark.slow

ITEMS = [
    make_item("mug", "blue"),
    make_item("can", "pink", label="SODA"),
    make_item("can", "orange", "dotted"),
    make_item("ball", "yellow"),
]


@pytest.fixture(scope="module")
def session():
    with World(ITEMS) as world, Session.open(None, detector="none") as session:
        frame = world.frame()
        session.observe(frame.rgb, frame.depth_m, frame.intrinsics)
        yield session


@pytest.mark.parametrize("text", ["the purple can", "the orange mug", "the blue can"])
def test_a_near_miss_in_kind_or_colour_is_not_acted_on(session, text):
    assert session.ground(text, learn=False).object_id is None


def test_a_mug_will_do_for_a_cup(session):
    cup, mug = (session.ground(f"the blue {kind}", learn=False) for kind in ("cup", "mug"))
    assert cup.status == "grounded" and cup.object_id == mug.object_id


def test_a_click_settles_a_near_miss(session):
    pink_id = session.ground("the pink can", learn=False).object_id
    talk = Conversation(session)
    assert talk.respond("get the purple can").target is None
    assert talk.correct(pink_id).target.id == pink_id
    assert talk.respond("get the purple can").target.id == pink_id
    assert session.unname("the purple can")
