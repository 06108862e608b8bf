"""Placing from words: destinations, clicks, sequences, and corrections of either part."""

import numpy as np
import pytest
from rendering import BLUE, GREEN, RED, YELLOW, ball, box, mug
from scenes import BLUE_BOX, GREEN_CAN, RED_BALL, look

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.errors import InputError

pytestmark = pytest.mark.slow


@pytest.fixture
def talk(session):
    """Two balls, two mugs and a box."""
    talk = Conversation(session)
    shapes = {
        "red_ball": ball(-0.2, -0.1, 0.07, RED),
        "green_ball": ball(0.2, -0.1, 0.07, GREEN),
        "red_mug": mug(-0.18, 0.1, RED),
        "blue_mug": mug(0.18, 0.1, BLUE),
        "box": box(0.0, 0.0, (0.13, 0.1, 0.06), YELLOW, yaw_deg=30),
    }
    ids = dict(zip(shapes, look(session, *shapes.values(), size=(640, 480)), strict=True))
    vars(talk).update(ids)
    talk.names = lambda: {name: session.names(it) for name, it in ids.items() if session.names(it)}
    return talk


def move(reply):
    """The thing, relation and destination that an arm is asked for; None if it stays still."""
    if not reply.moves:
        return None
    assert (reply.intent.kind, reply.places) == ("place", True)
    return reply.target.id, reply.relation, reply.destination and reply.destination.id


def say(talk, *texts):
    return [talk.respond(text) for text in texts][-1]


def hide_the_ball_in_the_hand(robot):
    robot.talk.note_held(robot.ball)
    look(robot.session, BLUE_BOX, GREEN_CAN)


def beside(robot, object_id):
    """A point on the table, within `click_radius_m` of the object."""
    solid = next(each.solid for each in robot.session.in_view if each.id == object_id)
    return solid.center_m + solid.rotation @ (solid.size_m / 2 * (1, 0, -1) + (0.03, 0, 0))


@pytest.mark.parametrize(
    ("text", "language", "relation"),
    [
        ("Put the red ball in the blue box", "en", "in"),
        ("put the red ball next to the blue box", "en", "by"),
        ("move the red ball to the blue box", "en", "by"),
        ("metti la palla rossa sulla scatola blu", "it", "on"),
        ("leg den roten Ball neben die blaue Schachtel", "de", "by"),
        ("pon la pelota roja encima de la caja azul", "es", "on"),
        ("mets la balle rouge dans la boîte bleue", "fr", "in"),
        ("把红色的球放在蓝色的盒子上", "zh", "on"),
    ],
)
def test_a_thing_goes_on_in_or_by_another(robot, text, language, relation):
    reply = robot.talk.respond(text)
    assert (move(reply), reply.language) == ((robot.ball, relation, robot.box), language)


@pytest.mark.parametrize(
    "text",
    [
        "put the red ball in the giraffe",
        "put the giraffe on the blue box",
        "put the red ball under the blue box",
        "put the red ball to the left of the blue box",
        "bring the red ball to the kitchen",
        "don't put the red ball on the blue box",
        "put it on the blue box",
        "put the red ball on the red ball",
    ],
)
def test_nothing_moves_unless_all_of_it_is_clear_and_can_be_done(robot, text):
    reply = robot.talk.respond(text)
    assert not reply.moves and reply.say


@pytest.mark.parametrize(
    ("text", "relation"),
    [
        ("put it on the blue box", "on"),
        ("put the red ball on the blue box", "on"),
        ("put it on the table", "free"),
        ("put it somewhere free", "free"),
        ("mettilo sul tavolo", "free"),
        ("leg es auf den Tisch", "free"),
        ("ponlo en la mesa", "free"),
        ("pose-le sur la table", "free"),
        ("把它放在桌子上", "free"),
        ("hand it to me", "person"),
        ("give it to me", "person"),
        ("put it in my hand", "person"),
        ("passamelo", "person"),
        ("gib es mir", "person"),
        ("dámelo", "person"),
        ("donne-le-moi", "person"),
        ("把它给我", "person"),
    ],
)
def test_what_is_held_can_be_placed_while_the_hand_hides_it(robot, text, relation):
    hide_the_ball_in_the_hand(robot)
    reply = robot.talk.respond(text)
    assert move(reply) == (robot.ball, relation, robot.box if relation == "on" else None)
    assert reply.is_held


def test_putting_down_and_fetching_stay_what_they_were(robot):
    robot.talk.respond("where is the red ball?")
    assert robot.talk.respond("hand it to me").intent.kind == "fetch"
    hide_the_ball_in_the_hand(robot)
    assert robot.talk.respond("put it down").intent.kind == "release"
    reply = robot.talk.respond("hand me the green can")
    assert (reply.intent.kind, reply.target.id, reply.places) == ("fetch", robot.can, False)


def test_a_held_thing_that_has_been_forgotten_is_no_target(robot):
    hide_the_ball_in_the_hand(robot)
    robot.session.forget(robot.ball)
    robot.talk.note_held(robot.ball)
    assert not robot.talk.respond("put it on the table").moves


@pytest.mark.parametrize("answer", ["the blue one", "in the blue one", "the blue mug", None])
def test_an_unclear_destination_is_asked_about_and_the_answer_teaches_it(talk, answer):
    question = talk.respond("put the green ball in the mug")
    assert question.target is None and "Do you mean" in question.say
    reply = talk.respond(answer) if answer else talk.correct(talk.blue_mug)
    assert move(reply) == (talk.green_ball, "in", talk.blue_mug)
    assert talk.names() == {"blue_mug": ["the mug"]}


def test_an_unclear_thing_and_then_its_unclear_destination_are_asked_about(talk):
    assert not say(talk, "put the ball in the mug", "the green one").moves
    assert move(talk.respond("the red one")) == (talk.green_ball, "in", talk.red_mug)


def test_other_words_for_what_was_not_found_are_no_fetch(robot):
    reply = say(robot.talk, "put the red ball in the giraffe", "the blue box")
    assert move(reply) == (robot.ball, "in", robot.box)
    reply = say(robot.talk, "put the giraffe on the blue box", "the green can")
    assert move(reply) == (robot.can, "on", robot.box)


def test_there_is_where_the_next_click_lands_which_teaches_and_adds_nothing(robot):
    question = robot.talk.respond("put the red ball there")
    assert not question.moves and "Click" in question.say
    before = robot.memory()
    with pytest.raises(InputError):
        robot.talk.click(np.array([np.nan, 0, 0]))
    assert not robot.talk.click(robot.center(robot.ball)).moves
    reply = robot.talk.click(point_m := beside(robot, robot.can))
    assert move(reply) == (robot.ball, "at", None) and (reply.point_m == point_m).all()
    reply = robot.talk.click(robot.center(robot.box))
    assert move(reply) == (robot.ball, "on", robot.box) and reply.halts
    assert robot.memory() == before and len(robot.session.in_view) == 3


def test_a_click_on_a_hollow_thing_puts_it_inside(talk):
    talk.respond("put the green ball here")
    assert move(talk.correct(talk.blue_mug)) == (talk.green_ball, "in", talk.blue_mug)


def test_after_a_stop_a_click_places_nothing(robot):
    say(robot.talk, "put the red ball there", "stop")
    with pytest.raises(InputError):
        robot.talk.click(robot.center(robot.box))


SEQUENCE = "put the red ball on the blue box and then the green can next to the blue box"


def test_the_next_step_is_grounded_when_a_place_has_succeeded(robot):
    first = robot.talk.respond(SEQUENCE)
    second = robot.talk.note_placed(first.answer.id)
    assert move(second) == (robot.can, "by", robot.box)
    assert robot.talk.note_placed(second.answer.id) is None
    first = robot.talk.respond(SEQUENCE)
    look(robot.session, RED_BALL, BLUE_BOX)
    assert not robot.talk.note_placed(first.answer.id).moves


@pytest.mark.parametrize("text", ["stop", "never mind", "not that one", SEQUENCE])
def test_no_step_starts_by_itself_after_a_stop_a_question_or_another_request(robot, text):
    first = robot.talk.respond(SEQUENCE)
    robot.talk.respond(text)
    assert robot.talk.note_placed(first.answer.id) is None


def test_both_things_go_to_the_corrected_place(talk):
    assert move(talk.respond("put both balls next to the box"))[1:] == ("by", talk.box)
    first = talk.respond("no, in the blue mug")
    second = talk.note_placed(first.answer.id)
    assert {move(first), move(second)} == {
        (each, "in", talk.blue_mug) for each in (talk.red_ball, talk.green_ball)
    }


@pytest.mark.parametrize(
    ("text", "thing", "relation", "place"),
    [
        ("no, the green ball", "green_ball", "in", "red_mug"),
        ("no, the blue mug", "red_ball", "in", "blue_mug"),
        ("no, the blue one", "red_ball", "in", "blue_mug"),
        ("no, in the blue mug", "red_ball", "in", "blue_mug"),
        ("no, on the box", "red_ball", "on", "box"),
        ("no, put it on the box", "red_ball", "on", "box"),
        ("no, next to it", "red_ball", "by", "red_mug"),
        ("no, on the table", "red_ball", "free", ""),
        ("no, sulla scatola", "red_ball", "on", "box"),
        ("nein, auf die Schachtel", "red_ball", "on", "box"),
        ("no, encima de la caja", "red_ball", "on", "box"),
        ("non, sur la boîte", "red_ball", "on", "box"),
        ("不，放在盒子上", "red_ball", "on", "box"),
    ],
)
def test_a_change_of_mind_is_about_the_part_that_its_words_fit(talk, text, thing, relation, place):
    reply = say(talk, "put the red ball in the red mug", text)
    assert move(reply) == (vars(talk)[thing], relation, vars(talk).get(place))
    assert reply.halts and not talk.names()


@pytest.mark.parametrize("text", ["no, the other mug", "no, in the other mug"])
def test_the_other_mug_is_the_other_destination_and_is_taught(talk, text):
    reply = say(talk, "put the red ball in the mug", "the red one", text)
    assert move(reply) == (talk.red_ball, "in", talk.blue_mug) and reply.halts
    assert talk.names() == {"blue_mug": ["the mug"]}


def test_a_corrected_thing_keeps_the_destination_that_was_shown(robot):
    robot.talk.respond("put the red ball there")
    robot.talk.click(point_m := beside(robot, robot.box))
    reply = robot.talk.respond("no, the green can")
    assert move(reply) == (robot.can, "at", None) and (reply.point_m == point_m).all()


def test_a_click_corrects_the_part_that_the_object_fits(talk):
    talk.respond("put the red ball in the red mug")
    assert move(talk.correct(talk.blue_mug)) == (talk.red_ball, "in", talk.blue_mug)
    assert move(talk.correct(talk.green_ball)) == (talk.green_ball, "in", talk.blue_mug)
    assert talk.names() == {"blue_mug": ["the red mug"], "green_ball": ["the red ball"]}


@pytest.mark.parametrize("answer", ["the thing", "the place"])
@pytest.mark.parametrize("is_click", [True, False])
def test_a_correction_that_fits_neither_part_halts_and_asks(talk, answer, is_click):
    talk.respond("put the red ball next to the red mug")
    question = talk.correct(talk.box) if is_click else talk.respond("no, the yellow box")
    assert question.halts and "or the place" in question.say
    assert not (question.moves or talk.respond("yes").moves or talk.names())
    thing, place = (talk.box, talk.red_mug) if "thing" in answer else (talk.red_ball, talk.box)
    assert move(talk.respond(answer)) == (thing, "by", place)
    assert bool(talk.names()) == is_click


@pytest.mark.parametrize("text", ["no, not on the green can", "in the morning I drink tea"])
def test_other_talk_of_places_sends_the_thing_nowhere(robot, text):
    assert not say(robot.talk, "put the red ball on the blue box", text).moves


def test_continue_asks_for_the_corrected_place_again(robot):
    say(robot.talk, "put the red ball on the blue box", "no, next to the green can", "stop")
    hide_the_ball_in_the_hand(robot)
    reply = robot.talk.respond("continue")
    assert move(reply) == (robot.ball, "by", robot.can) and reply.resumes
