"""What memory must do, and must never do, through the real models."""

import pytest
import skimage.data
from rendering import BLUE, GREEN, RED, WHITE, ball
from scenes import BLUE_BOX, GREEN_CAN, TABLE, look, mugs

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Proposal, Track, TrackedFrame
from ref_memory_ros.identity.model import load_reid_model
from ref_memory_ros.models.loader import Models
from ref_memory_ros.perception.view_encoder import ViewEncoder

SHARP = {"size": (640, 480)}


def teach(session, text, object_id, speaker=None):
    session.correct(session.ground(text, speaker).id, object_id)


@pytest.mark.parametrize("name", ["Bob's", "the lucky one", "Wilson", "幸运杯"])
def test_a_name_that_vision_cannot_guess_works_after_one_correction(session, name):
    ids = look(session, *mugs(WHITE, WHITE, WHITE))
    assert session.ground(name).status != "grounded"
    for object_id in ids:
        teach(session, name, object_id)
        assert session.ground(name, speaker="someone else").object_id == object_id


def test_a_later_correction_beats_any_number_of_earlier_uses(session):
    _, box, can = look(session, *TABLE)
    for number in range(30):
        teach(session, "the blue box", box, f"speaker {number}")
    teach(session, "the blue box", can)
    assert session.ground("the blue box", "speaker 3").object_id == can


def test_another_person_gets_it_in_other_words(session):
    ids = look(session, *mugs(WHITE, WHITE, WHITE))
    teach(session, "my tea mug", ids[2], "ana")
    for words in ("the mug for tea", "Ana's mug", "the mug that she drinks tea from"):
        assert session.ground(words, "bo", learn=False).ranking[0][0] == ids[2]
    assert session.ground("the mug for tea", "bo").status == "grounded"


def test_my_mug_is_a_different_mug_for_each_speaker(session):
    first, second = look(session, *mugs(RED, BLUE))
    teach(session, "my mug", first, "ana")
    assert session.ground("my mug", "bo").status == "ambiguous"
    teach(session, "my mug", second, "bo")
    assert [session.ground("my mug", who).object_id for who in ("Ana", "bo")] == [first, second]
    assert session.ground("my mug", "cy").status != "grounded"


def test_a_remembered_object_does_not_steal_a_request_for_a_new_one(session):
    red, blue, green = look(session, *mugs(RED, BLUE, GREEN), **SHARP)
    for words in ("the red mug", "my mug", "the tea mug", "the big mug"):
        teach(session, words, red)
    assert [session.ground(f"the {c} mug").object_id for c in ("blue", "green")] == [blue, green]


def test_a_kind_that_fits_two_objects_is_a_question_even_if_one_has_a_name(session):
    red, _ = look(session, *mugs(RED, BLUE), **SHARP)
    teach(session, "the tea mug", red)
    assert session.ground("the mug").status == "ambiguous"


@pytest.mark.parametrize("words", ["the banana", "a stapler", "the yellow ball", "the red box"])
def test_what_is_not_there_is_not_acted_on(session, words):
    teach(session, "the red ball", look(session, *TABLE)[0])
    assert session.ground(words).status != "grounded"


def test_a_look_alike_does_not_stand_in_for_a_named_object_out_of_view(session):
    teach(session, "my lucky ball", look(session, *TABLE)[0])
    look(session, ball(0.0, -0.15, 0.07, BLUE), BLUE_BOX, GREEN_CAN)
    answer = session.ground("my lucky ball")
    assert (answer.status, answer.last_seen is None) == ("not_found", False)


def test_a_command_said_twice_gives_the_same_object(session):
    look(session, *mugs(RED, RED, BLUE))
    for words in ("the blue mug", "the red mug", "something to drink from", "the shiny one"):
        assert session.ground(words).ranking[0][0] == session.ground(words).ranking[0][0]


@pytest.mark.parametrize("count", [1, 100])
def test_it_works_with_one_object_in_view_and_with_a_hundred(session, count):
    encoder = ViewEncoder(Models(Settings()), load_reid_model())
    pictures = (skimage.data.chelsea(), skimage.data.coffee(), skimage.data.rocket())
    cat, *others = (encoder.of_things(rgb, [Proposal((0, 0, 450, 300))])[0] for rgb in pictures)
    views = [cat, *(others * 50)][:count]
    tracks = [Track(at, (10 * at, 0, 10 * at + 9, 9), view) for at, view in enumerate(views)]
    ids = [each.id for each in session.see(TrackedFrame(tracks, (1000, 10)))]
    for number, object_id in enumerate(ids[1::5]):
        teach(session, f"sample {number}", object_id)
    assert session.ground("the cat").object_id == ids[0]
    teach(session, "the lucky one", ids[-1])
    assert session.ground("the lucky one").object_id == ids[-1]


@pytest.mark.parametrize(
    "names",
    [
        ("sample [A]", "sample [B]"),
        ("sample A", "sample I"),
        ("sample (A)", "sample"),
        ("type B+", "type B-"),
        ("C++", "C#"),
    ],
    ids=str,
)
def test_names_that_differ_in_a_letter_or_a_sign_stay_apart(session, names):
    ids, talk = look(session, *mugs(WHITE, WHITE)), Conversation(session)
    for side, name in zip(("left", "right"), names, strict=True):
        talk.respond(f"where is the mug on your {side}?")
        talk.respond(f"call it {name}")
    assert [talk.respond(f"pick up {name}").object_id for name in names] == ids
