import numpy as np
import pytest
import skimage.data
from scenes import BLUE_BOX, GREEN_CAN, look

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.errors import InputError, UnknownIdError
from ref_memory_ros.session import Session


@pytest.mark.parametrize("text", ["Pick up the blue box, please!", "BLUE BOX", "get me the box"])
def test_a_request_gives_a_target(robot, text):
    assert robot.talk.respond(text).target.id == robot.box


@pytest.mark.parametrize(
    "text",
    [
        "where is the blue box?",
        "don't pick up the blue box",
        "the blue box is pretty",
        "pick up the blue box and wash it",
        "not the red one",
        "pick up the giraffe",
        "pick it up",
        "[blank_audio]",
        "",
    ],
)
def test_nothing_else_gives_a_target_or_is_remembered(robot, text):
    assert robot.talk.respond(text).target is None
    assert not any(robot.memory())


@pytest.mark.parametrize(
    "text", ["drop the mug on the tray", "put it on the counter", "put down the can by my laptop"]
)
def test_a_thing_that_is_wanted_elsewhere_is_not_put_back(robot, text):
    reply = robot.talk.respond(text)
    assert (reply.intent.kind, reply.moves) == ("place", False)


def test_another_colour_is_a_change_of_mind_and_teaches_nothing(robot):
    robot.talk.respond("pick up the red ball")
    reply = robot.talk.respond("no, the blue one")
    assert (reply.target.id, reply.halts, reply.corrected) == (robot.box, True, False)
    assert robot.talk.respond("pick up the red ball").target.id == robot.ball


def test_it_means_the_object_last_talked_about_and_is_no_name(robot):
    assert robot.talk.respond("where is the red ball?").object_id == robot.ball
    assert robot.talk.respond("pick it up").target.id == robot.ball
    assert not any(robot.memory())
    robot.now_s += 121
    assert robot.talk.respond("pick it up").target is None


def test_a_click_corrects_the_command_and_is_credited_to_its_speaker(robot):
    robot.talk.respond("pick up the blue box", "ana")
    reply = robot.talk.click(robot.center(robot.can) + 0.03)
    assert (reply.target.id, reply.corrected) == (robot.can, True)
    assert [(s.speaker, s.origin) for s in robot.session.expressions(robot.can)] == [
        ("ana", "taught")
    ]


def test_a_click_teaches_a_name_that_was_not_found(robot):
    assert robot.talk.respond("pick up the doohickey").target is None
    assert robot.talk.click(robot.center(robot.ball)).target.id == robot.ball
    assert robot.talk.respond("the doohickey", "bo").target.id == robot.ball


def test_correcting_a_question_teaches_but_moves_no_arm(robot):
    robot.talk.respond("where is the doohickey?")
    assert robot.talk.correct(robot.ball).target is None
    assert robot.session.names(robot.ball) == ["the doohickey"]


@pytest.mark.parametrize("point", [(0.0, 0.0, 0.2), (np.nan, 0.0, 0.8)])
def test_a_click_on_empty_space_changes_nothing(robot, point):
    robot.talk.respond("the blue box")
    before = robot.memory()
    with pytest.raises(InputError, match="nothing has changed"):
        robot.talk.click(np.array(point))
    assert robot.memory() == before


@pytest.mark.parametrize("ending", ["no command", "stop", "time"])
def test_a_click_with_nothing_to_correct_changes_nothing(robot, ending):
    if ending != "no command":
        robot.talk.respond("the blue box")
    if ending == "stop":
        robot.talk.respond("Stop!")
    robot.now_s += 121 * (ending == "time")
    before = robot.memory()
    with pytest.raises(InputError, match="nothing to correct"):
        robot.talk.click(robot.center(robot.can))
    assert robot.memory() == before


def test_correcting_an_older_command_teaches_but_moves_no_arm(robot):
    older = robot.talk.respond("the doohickey").answer.id
    robot.talk.respond("the blue box")
    assert robot.talk.correct(robot.can, older).target is None
    assert robot.session.names(robot.can) == ["the doohickey"]
    with pytest.raises(UnknownIdError):
        robot.talk.correct(robot.can, older + 50)


def test_an_object_out_of_view_is_no_target_and_its_last_place_is_told(robot):
    robot.talk.respond("the lucky one")
    robot.talk.correct(robot.ball)
    look(robot.session, BLUE_BOX, GREEN_CAN)
    assert robot.talk.correct(robot.ball).target is None
    robot.now_s += 185
    reply = robot.talk.respond("bring me the lucky one")
    assert (reply.answer.status, reply.target) == ("not_found", None)
    assert "on the left, 3 minutes ago" in reply.say


def test_an_object_without_a_position_is_no_target():
    with Session.open(None, detector="detr") as session:
        session.observe(skimage.data.coffee())
        reply = Conversation(session).respond("pick up the cup")
    assert (reply.answer.status, reply.target) == ("grounded", None)
    assert "no 3D position" in reply.say


def test_asking_for_something_instead_halts_and_teaches_nothing(robot):
    robot.talk.respond("pick up the blue box")
    reply = robot.talk.respond("get the red ball instead")
    assert (reply.target.id, reply.halts, reply.corrected) == (robot.ball, True, False)
    assert robot.session.names(robot.ball) == []
