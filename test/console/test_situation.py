"""What the console is told of the dialogue, in the cases that need no browser."""

import numpy as np
import pytest
from scenes import TABLE, photograph
from talking import Robot

from ref_memory_ros.console.memory_view import MemoryView
from ref_memory_ros.console.situation import situation_of
from ref_memory_ros.console.state import ConsoleState
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.depth.pixel_points import point_at_pixel


@pytest.fixture
def robot():
    robot = Robot()
    robot.situation = lambda: situation_of(robot.session, MemoryView(robot.session))
    with robot.session:
        yield robot


def test_a_placement_shows_both_parts_until_a_doubt_halts_it_or_it_lapses(robot):
    robot.talk.respond("put the red ball next to the blue box")
    situation = robot.situation()
    assert (situation.object_id, situation.destination_id) == (robot.ball, robot.box)
    assert [each.words for each in situation.explanations] == ["the red ball", "the blue box"]
    robot.talk.respond("not that one")
    situation = robot.situation()
    assert (situation.question, situation.object_id, situation.destination_id) == ("part", 0, 0)
    robot.talk.respond("the place")
    situation = robot.situation()
    assert (situation.question, situation.destination_id) == ("which", 0)
    assert "said no" in situation.explanations[1].summary
    robot.now_s += 3600
    assert not (robot.situation().grounding_id or robot.situation().explanations)


def test_the_reasons_drop_a_name_and_a_speaker_once_they_are_forgotten(robot):
    robot.session.name(robot.can, "the Fizzy Drink", "Ana")
    robot.talk.respond("where is the fizzy thing?", "Bo")
    assert 'Ana taught it the name "the Fizzy Drink"' in repr(robot.situation())
    robot.session.edits.forget(robot.can, [robot.session.expressions(robot.can)[0].id])
    assert "Fizzy" not in repr(robot.situation().explanations)

    state = ConsoleState(stale_after_s=5.0)
    state.note_situation(vars(robot.situation()))
    state.dialogue.note_words("Bo", "where is the fizzy thing?")
    robot.session.forget(speaker="bo")
    state.note_situation(vars(robot.situation()))
    assert "fizzy" not in repr(state.as_json()).lower()


def test_words_that_get_no_reply_are_not_left_waiting():
    now_s = 0.0
    state = ConsoleState(stale_after_s=5.0, clock=lambda: now_s)
    state.note_report("grounding", "")
    state.dialogue.note_words("Ana", "fetch the mug")
    now_s = 2.0
    assert state.as_json()["waiting_s"] == 2
    now_s = 4.0
    shown = state.as_json()
    assert shown["waiting_s"] is None and "No reply" in shown["dialogue"][-1]["text"]


def test_a_click_shows_no_place_where_the_camera_measures_no_table():
    frame = photograph(TABLE).frame
    frame.depth_m[170:190, 150:170] = np.nan
    assert np.isfinite(point_at_pixel(frame, (150, 170), 2.5)).all()
    for pixel, max_range_m in (((160, 180), 2.5), ((10, 200), 0.2), ((320, 0), 2.5)):
        with pytest.raises(InputError):
            point_at_pixel(frame, pixel, max_range_m)
