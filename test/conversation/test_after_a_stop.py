"""What "continue", "go home" and "open the gripper" ask of an arm."""

import pytest
from scenes import TABLE, look


def test_continue_goes_for_the_corrected_object_again_and_it_can_still_be_corrected(robot):
    robot.talk.respond("pick up the blue box")
    robot.talk.correct(robot.can)
    for text in ("stop", "stop!", "nice weather"):
        robot.talk.respond(text)
    reply = robot.talk.respond("Continue, please.")
    assert (reply.target.id, reply.halts) == (robot.can, False)
    assert robot.talk.correct(robot.ball).target.id == robot.ball


@pytest.mark.parametrize(
    "before",
    [
        [],
        ["pick up the blue box"],
        ["where is the blue box?", "stop"],
        ["pick up the blue box", "never mind"],
        ["pick up the blue box", "not that one", "stop"],
        ["pick up the blue box", "stop", "never mind"],
        ["pick up the blue box", "stop", "pick up the giraffe"],
        ["pick up the blue box", "stop", "continue"],
    ],
)
def test_continue_moves_nothing_unless_a_stop_has_just_cut_a_request_short(robot, before):
    for text in before:
        robot.talk.respond(text)
    reply = robot.talk.respond("continue")
    assert (reply.moves, reply.halts, reply.say) == (False, False, "There is nothing to continue.")


def test_continue_moves_nothing_long_after_the_stop(robot):
    robot.talk.respond("pick up the blue box")
    robot.talk.stop()
    robot.now_s += 121
    assert not robot.talk.respond("continue").moves


def test_continue_moves_nothing_if_the_object_has_gone(robot):
    robot.talk.respond("pick up the red ball")
    robot.talk.stop()
    look(robot.session, *TABLE[1:])
    assert not robot.talk.respond("continue").moves


@pytest.mark.parametrize(
    ("text", "kind", "opens"),
    [
        ("Go home!", "home", False),
        ("please park the arm", "home", False),
        ("go back to your home position", "home", False),
        ("release", "release", True),
        ("Open the gripper, please", "release", True),
        ("let it go", "release", True),
        ("put it down", "release", False),
    ],
)
def test_the_arm_is_sent_home_or_opened_and_that_can_be_continued_too(robot, text, kind, opens):
    asked = robot.talk.respond(text)
    robot.talk.stop()
    for reply in (asked, robot.talk.respond("carry on")):
        assert (reply.intent.kind, reply.intent.opens, reply.moves) == (kind, opens, True)


@pytest.mark.parametrize("text", ["I want to go home", "don't go home", "don't continue"])
def test_talk_of_those_things_moves_nothing(robot, text):
    robot.talk.respond("pick up the blue box")
    robot.talk.stop()
    assert not robot.talk.respond(text).moves
