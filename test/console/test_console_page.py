"""A person at a browser, with a real session behind the page. Screenshots go to `tmp_path`."""

import re
from contextlib import ExitStack, closing
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from browsing import (
    SCREENS,
    box_of,
    chromium,
    lacks,
    needs_chromium,
    on_picture,
    opened,
    press,
    send,
    shows,
)
from console_robot import ConsoleRobot
from rendering import RED, ball
from scenes import BLUE_BOX, GREEN_CAN, RED_BALL, TABLE

from ref_memory_ros.core.box_overlap import iou

pytestmark = [pytest.mark.slow, needs_chromium]
on_each_screen = pytest.mark.parametrize("screen", SCREENS)
FAULTS = (Path(__file__).parents[1] / "support" / "page_faults.js").read_text()
IS_FOCUS_SEEN = """() => {
  const it = document.activeElement, { x, y, width, height } = it.getBoundingClientRect();
  const isClear = document.elementFromPoint(x + width / 2, y + height / 2)?.closest("main");
  return isClear && parseFloat(getComputedStyle(it).outlineWidth) >= 2;
}"""
NAME, MARKUP = "the USB Gizmo", "the <img src=x> Gizmo"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, tmp_path):
    """Starts a robot, unless one is given, and opens its page."""
    with ExitStack() as ending:

        def start(screen, robot=None, **settings):
            robot = robot or ending.enter_context(
                closing(ConsoleRobot(tmp_path / "memory.db", **settings))
            )
            page = ending.enter_context(opened(browser, robot.server.url, screen))
            shows(page, "#status", "Ready")
            return robot, page

        yield start


@pytest.fixture
def look(tmp_path):
    """Checks the page's accessibility in both colour schemes, and takes a screenshot."""

    def check(page, name):
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(FAULTS) == []
        page.screenshot(path=tmp_path / f"{name}.png")

    return check


def ask(page, text, speaker=None):
    if speaker is not None:
        page.get_by_label("Your name").fill(speaker)
    count = page.locator("#dialogue :is(.robot, .note)").count()
    send(page, text)
    page.locator("#dialogue :is(.robot, .note)").nth(count).wait_for()


def card(object_id):
    return f".card:has([aria-label='Edit object {object_id}'])"


@on_each_screen
def test_the_green_box_and_the_reasons_follow_the_dialogue(visit, look, screen):
    robot, page = visit(screen)
    box_id, can_id = robot.id_of(BLUE_BOX), robot.id_of(GREEN_CAN)
    ask(page, f"fetch {NAME}", "<b>Ana</b>")
    box_of(page, can_id).dblclick()
    shows(page, "#why", f"told that this means the green thing (object {can_id}) and has learned")
    assert page.locator("#dialogue .did").all_inner_texts() == [
        f"<b>Ana</b> clicked the green thing (object {can_id})."
    ]
    ask(page, f"fetch {NAME}")
    shows(page, "#why li", f'<b>Ana</b> taught it the name "{NAME}".')
    shows(page, card(can_id), f"“{NAME}” taught by <b>Ana</b>")
    assert not page.locator("b b, small b").count()
    page.get_by_label("All things and figures").check()
    shows(page, "#why li", f"to “{NAME}” 1.00")
    look(page, "taught")

    for ending in ("not that one", "undo that", None):
        ask(page, "pick up the red ball" if ending != "not that one" else "pick up the blue box")
        assert page.locator(".box.target").count() == 1
        send(page, ending) if ending else press(page, "Stop")
        lacks(page, ".box.target")
    shows(page, "#dialogue", "<b>Ana</b> pressed Stop.")
    shows(page, "#why", "No request is open")

    ask(page, "pick up my snack")
    ask(page, "no, the blue box")
    assert "chosen" in box_of(page, box_id).get_attribute("aria-label")
    assert page.locator("#why h3").inner_text() == "“my snack”"
    ask(page, "nice weather today")
    shows(page, "#dialogue .note", "heard no request")

    robot.restart()
    shows(page, "#why", "No request is open")
    assert not page.locator(".box.target, #dialogue .said").count()


@on_each_screen
def test_a_question_is_answered_by_a_picture_and_a_place_by_a_click(visit, look, screen):
    other_ball = ball(0.18, 0.0, 0.08, RED)
    robot, page = visit(screen, shapes=(RED_BALL, BLUE_BOX, other_ball))
    ask(page, "put the red ball there")
    page.locator("#choices canvas[width]").nth(1).wait_for()
    assert not page.locator(".box.target").count() and not robot.replies[-1].moves
    look(page, "question")
    page.locator("#choices").get_by_role("button", name=f"object {robot.id_of(other_ball)}").click()
    shows(page, "#question", "Where should it go?")
    assert not robot.replies[-1].moves

    (page.touchscreen.tap if screen == "phone" else page.mouse.click)(*on_picture(page, 0.5, 0.75))
    shows(page, "#dialogue", "I will put it where you pointed.")
    reply, (fx, fy, cx, cy) = robot.replies[-1], robot.view.frame.intrinsics
    assert (reply.target.id, reply.relation) == (robot.id_of(other_ball), "at")
    x, y, z = reply.point_m
    assert (x / z * fx + cx, y / z * fy + cy) == pytest.approx((160, 180), abs=2)
    assert (robot.view.world_from_camera @ [x, y, z, 1])[2] == pytest.approx(0, abs=0.005)
    shows(page, "#dialogue .did", "Someone clicked a place")


@pytest.mark.parametrize(("screen", "how"), [("desktop", "mouse"), ("phone", "finger")])
def test_a_click_or_a_drawn_box_adds_a_missed_thing(visit, look, screen, how):
    robot, page = visit(screen, segmenter_min_score=0.99999)
    shows(page, "#count", "knows no things")
    x1, y1, x2, y2 = np.divide(robot.view.box_of(GREEN_CAN), [320, 240] * 2)
    if how == "finger":
        press(page, "Draw a box")
    start, end = on_picture(page, x1, y1), on_picture(page, x2, y2)
    if how == "finger":
        touch = page.context.new_cdp_session(page)
        for kind, places in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
            points = [{"x": x, "y": y} for x, y in places]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    else:
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end)
        page.mouse.up()
    page.get_by_label("Add a name").fill("the USB Gizmo")
    page.keyboard.press("Enter")
    shows(page, "#sheet-title", "the USB Gizmo")
    (seen,) = robot.session.in_view
    assert iou(seen.box, robot.view.box_of(GREEN_CAN)) > 0.8
    press(page, "Close")

    ask(page, "fetch the doohickey")
    x1, y1, x2, y2 = np.divide(robot.view.box_of(RED_BALL), [320, 240] * 2)
    if how == "finger":
        page.touchscreen.tap(*on_picture(page, (x1 + x2) / 2, (y1 + y2) / 2))
    else:
        page.locator("#surface").focus()
        for _ in range(round((0.5 - (x1 + x2) / 2) / 0.02)):
            page.keyboard.press("ArrowLeft")
        page.keyboard.press("Enter")
    shows(page, ".label.target", "the doohickey")
    assert robot.replies[-1].target.id == robot.id_of(RED_BALL)
    look(page, "added")


@on_each_screen
def test_the_whole_memory_is_searched_and_edited_with_undo(visit, look, screen):
    robot, page = visit(screen)
    session, (ball_id, box_id, can_id) = robot.session, map(robot.id_of, TABLE)
    session.name(can_id, "my Fizzy Drink", "Ana")
    for speaker in ("Ana", "Bo"):
        session.name(box_id, "my snack", speaker)
    robot.show(RED_BALL, BLUE_BOX)
    shows(page, card(can_id), "Last seen a moment ago, on the right")
    shows(page, card(can_id), "“Ana's Fizzy Drink” taught by Ana")
    shows(page, f"{card(can_id)} canvas[width]")
    page.locator("#memory").scroll_into_view_if_needed()
    look(page, "memory")
    for query, found in (("bo snack", [box_id]), ("red", [ball_id]), ("zebra", [])):
        page.get_by_label("Search the memory").fill(query)
        for each in {ball_id, box_id, can_id}:
            (shows if each in found else lacks)(page, card(each))
    page.get_by_label("Search the memory").fill("")

    _, other_page = visit("desktop", robot)
    shows(other_page, card(box_id), "Bo's snack")
    press(page, f"Edit object {box_id}")
    page.get_by_role("button", name="Forget “Bo's snack”").dblclick(delay=150)
    lacks(other_page, card(box_id), "Bo's snack")
    assert session.written_names(box_id) == ["Ana's snack"]
    press(other_page, "Undo")
    press(page, "Rename “Bo's snack”")
    page.get_by_label("New name in place of").fill(MARKUP)
    press(page, "Save")
    shows(page, ".row", MARKUP)
    assert session.written_names(box_id) == [MARKUP, "Ana's snack"]
    assert page.locator("img").count() == 1
    look(page, "names")

    press(page, "Merge with another")
    shows(page, "#merge-choices .choice")
    assert page.locator("#merge-choices .choice").count() == 1  # The ball is in view too.
    look(page, "merge")
    page.locator("#merge-choices .choice").click()
    shows(page, ".row", "Fizzy")
    assert can_id not in session.inventory
    press(page, "Part in two")
    press(page, "Part them")
    shows(page, "#error", "Choose a picture")
    page.get_by_role("checkbox", name=f"Picture {1 + (can_id > box_id)}").check()
    page.get_by_role("checkbox", name="Fizzy").check()
    look(page, "part")
    press(page, "Part them")
    shows(page, "#edit", "Parted")
    lacks(page, "#error")
    assert session.written_names(4) == ["Ana's Fizzy Drink"]

    send(other_page, "pick up Ana's snack")
    shows(other_page, "#why li", f"object {box_id}")
    press(page, "Forget this thing")
    lacks(other_page, card(box_id))
    assert f"object {box_id}" not in other_page.locator("#why").inner_text()
    assert not other_page.locator(".box.target").count()
    press(page, "Undo")
    shows(other_page, card(box_id), MARKUP)
    shows(other_page, "#dialogue", f"Someone made the robot forget object {box_id}.")


@on_each_screen
def test_a_stalled_connection_loses_no_words_and_no_stop(visit, look, screen):
    robot, page = visit(screen)
    page.get_by_label("Your name").fill("Ana")
    page.reload()
    shows(page, ".box")
    assert page.get_by_label("Your name").input_value() == "Ana"

    stalled = []
    page.route("**/api/**", lambda route: stalled.append(route))
    send(page, "pick up the blue box")
    shows(page, "#alarm", "Your words did not arrive")
    page.keyboard.press("Escape")
    shows(
        page, "#alarm", re.compile(r"^The stop did not arrive\. Use the robot's emergency stop\.$")
    )
    shows(page, "#warnings", "The console does not answer")
    assert not page.locator(".box").count() and page.locator("#view.old").count()
    shows(page, "#why", "cannot be read now")
    look(page, "stalled")

    for route in stalled:
        route.abort()
    page.unroute_all(behavior="ignoreErrors")
    shows(page, "#dialogue", "Stopped.")
    for notice in ("#alarm", "#warnings p"):
        lacks(page, notice)
    assert page.get_by_label("Command").input_value() == "pick up the blue box"
    assert not any(reply.moves for reply in robot.replies)
    press(page, "Send")
    shows(page, ".box.target")
    assert page.get_by_label("Command").input_value() == ""


@on_each_screen
def test_a_silent_camera_and_silent_nodes_are_shown_while_they_last(visit, look, screen):
    robot, page = visit(screen)
    robot.state.note_report("pick", "")
    robot.state.note_arm("holding")
    shows(page, "#status", "The arm is holding something")
    for count, label in enumerate(("Continue", "Go home", "Open the gripper", "Put it there")):
        press(page, label)
        page.locator("#dialogue .robot").nth(count).wait_for()
    intents = [(reply.intent.kind, reply.intent.opens) for reply in robot.replies]
    assert intents == [("resume", False), ("home", False), ("release", True), ("place", False)]

    robot.wait(42)
    robot.publish()
    shows(page, "#no-picture", "This picture is 42 seconds old")
    shows(page, "#warnings", "The pick node has been silent for 42 s.")
    assert page.locator("#surface").is_disabled() and not page.locator(".box, #arm:visible").count()
    page.locator("#view").scroll_into_view_if_needed()
    look(page, "silent")
    robot.wait(10)
    shows(page, "#count", "This list may be out of date.")

    robot.state.note_report("pick", "")
    robot.show(*TABLE)
    shows(page, ".box")
    assert not page.locator("#warnings p, #view.old").count()
    assert page.locator("#status").inner_text() == "Ready"


@on_each_screen
def test_stop_is_in_reach_with_a_dialog_open_and_focus_is_seen_and_kept(visit, screen):
    robot, page = visit(screen)
    edit = page.get_by_role("button", name="Edit object 1")
    for count, stop in enumerate(
        (lambda: press(page, "Stop"), lambda: page.keyboard.press("Escape"))
    ):
        if not count:
            edit.press("Enter")
        page.get_by_label("Add a name").focus()
        stop()
        page.locator("#dialogue .robot").nth(count).wait_for()
    assert robot.stops == 2
    assert edit.evaluate("it => it === document.activeElement")
    robot.session.name(1, "Rollo")
    robot.publish()
    shows(page, card(1), "Rollo")
    assert edit.evaluate("it => it === document.activeElement")

    page.locator("#stop").focus()
    for _ in range(page.locator("main :is(button, input, [tabindex='0']):visible").count()):
        page.keyboard.press("Tab")
        assert page.evaluate(IS_FOCUS_SEEN), page.evaluate("document.activeElement.outerHTML")


@on_each_screen
def test_no_label_hides_another_on_a_crowded_table(visit, look, screen):
    robot, page = visit(screen)
    corners = np.random.default_rng(0).uniform((0, 0), (280, 200), (25, 2))
    ids = range(101, 126)
    boxes = [(each, [*at, *at + 40], each % 5 == 0) for each, at in zip(ids, corners, strict=True)]
    titles = [{"object_id": it, "text": "Ana's stripy tea mug", "is_name": True} for it in ids]
    robot.state.note_situation(robot.state.situation | {"titles": titles})
    robot.state.note_objects(boxes, (320, 240))
    shows(page, ".label", "125")
    labels = page.locator(".label:visible").evaluate_all(
        "all => all.map(it => it.getBoundingClientRect()).map(r => [r.x, r.y, r.right, r.bottom])"
    )
    assert len(labels) == 25 and not any(iou(*pair) for pair in combinations(labels, 2))
    (left, top), (right, bottom) = on_picture(page, 0, 0), on_picture(page, 1, 1)
    assert (np.min(labels, 0)[:2] >= (left, top)).all()
    assert (np.max(labels, 0)[2:] <= (right + 1, bottom + 1)).all()
    look(page, "crowded")


def test_a_large_memory_comes_in_pages(visit):
    robot, page = visit("desktop")
    for _ in range(25):
        last_id = robot.session.add_object(robot.view.frame.rgb, robot.view.box_of(RED_BALL))
    robot.publish()
    shows(page, "#count", "1 to 24 of 28 things")
    shows(page, card(last_id), "in a photo")
    press(page, "Next page")
    shows(page, "#count", "25 to 28 of 28 things")
    assert page.locator(".card").count() == 4 and not page.locator(card(last_id)).count()
