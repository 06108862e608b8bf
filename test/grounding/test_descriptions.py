"""Whether to act, ask or refuse, and the robot's own words, for things that a camera sees."""

import pytest
import skimage.data

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.geometry import box_of
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.language.object_descriptions import call
from ref_memory_ros.session import Session
from ref_memory_ros.sim.generated import make_item
from ref_memory_ros.sim.world import World

ITEMS = {
    "the one that says tea": make_item("mug", "white", label="TEA"),
    "the mug with COFFEE written on it": make_item("mug", "white", label="COFFEE"),
    "the soda can": make_item("can", "red", label="SODA"),
    "the carton of rice": make_item("box", "green", label="RICE"),
    "the yellow one": make_item("ball", "yellow"),
}


@pytest.fixture(scope="module")
def table():
    with World(list(ITEMS.values()), seed=1) as world, Session.open(None) as session:
        frame, masks = world.frame(), world.masks()
        seen = session.observe(frame.rgb, frame.depth_m, frame.intrinsics)
        yield (
            session,
            {
                words: max(seen, key=lambda each: iou(each.box, box_of(masks[item.name]))).id
                for words, item in ITEMS.items()
            },
        )


@pytest.mark.parametrize("words", ITEMS)
def test_one_plain_match_is_fetched_without_a_question(table, words):
    session, ids = table
    assert session.ground(words, learn=False).object_id == ids[words]


@pytest.mark.parametrize(
    "words", ["the stapler", "the harmonica", "the blue one", "the one that says Fanta", "the pen"]
)
def test_an_absent_thing_is_not_seen(table, words):
    assert Conversation(table[0]).respond(f"fetch {words}").say.startswith("I do not see")


def test_two_of_a_kind_draw_a_question_about_just_those(table):
    say = Conversation(table[0]).respond("fetch the mug").say
    assert say.startswith("Do you mean") and say.count("(object") == 2


def test_the_robots_words_are_true(table):
    session, ids = table
    assert call(session.traits(ids["the yellow one"]), catalogue()) in (
        "the yellow ball",
        "the yellow one",
    )
    assert session.traits(ids["the one that says tea"]).kind in ("mug", "cup", "")
    assert session.traits(ids["the soda can"]).kind in ("can", "soda can", "")
    assert session.traits(ids["the soda can"]).colour in ("red", "")
    assert any(session.traits(each).colour for each in ids.values())


@pytest.mark.parametrize("photo", [skimage.data.astronaut, skimage.data.chelsea])
def test_nothing_is_called_a_person_or_an_animal(session, photo):
    assert session.traits(session.add_object(photo())).kind == ""


def test_a_thing_is_found_by_a_wider_word_for_it(table):
    session, ids = table
    answer = session.ground("the fizzy drink", learn=False)
    assert answer.status != "not_found" and answer.ranking[0][0] == ids["the soda can"]
    assert (
        session.ground("the fruit in the bowl that is next to the can", learn=False).object_id
        != ids["the soda can"]
    )
