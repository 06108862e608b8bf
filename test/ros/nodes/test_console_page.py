"""A person at a browser, with the real nodes behind the page."""

import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from hosted import hosted
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from rendering import render
from ros_tools import PATIENCE_S, is_at
from scenes import GREEN_CAN, TABLE
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String
from std_srvs.srv import Trigger

from ref_memory_ros.core.pictures import to_jpeg
from ref_memory_ros.msg import Object, Objects, Utterance
from ref_memory_ros.ros.common.diagnostics import Diagnostics
from ref_memory_ros.ros.common.topics import PREVIEW
from ref_memory_ros.ros.nodes.console.node import ConsoleNode
from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.session import Session
from ref_memory_ros.srv import Correct

browsers = pytest.importorskip("playwright.sync_api", reason="Playwright is in the dev extra")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "<img src=x>"


@contextmanager
def opened(url):
    with browsers.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS, timeout=0)
        page, asked_for, errors = browser.new_page(), [], []
        page.set_default_timeout(PATIENCE_S * 1000)
        page.on("request", lambda request: asked_for.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        yield page
        assert not errors and all(each.startswith(url) for each in asked_for)


def visit(host, url, use):
    """The person has a thread of their own, while this one spins the nodes."""

    def browse():
        with opened(url) as page:
            use(page)

    with ThreadPoolExecutor(1) as person:
        browsing = person.submit(browse)
        host.until(browsing.done)
    browsing.result()


def send(page, text):
    page.get_by_label("Command").fill(text)
    page.get_by_role("button", name="Send").click()


def test_a_typed_command_and_a_click_teach_a_name_which_stays_text(tmp_path):
    def use(page):
        box = page.locator(".box", has_text=f"#{can_id}")
        box.wait_for()
        with page.expect_response(lambda r: "api/picture" in r.url and r.ok):
            pass
        page.get_by_label("Speaker").fill("<b>ana</b>")
        for name in ("the gizmo", f"the {MARKUP} thing"):
            send(page, f"fetch {name}")
            page.locator("#mention", has_text=name).wait_for()
            box.click()
            page.locator(".box.target", has_text=f"#{can_id} {name}").wait_for()
            page.locator(".said.taught", has_text=name).wait_for()
        assert page.locator("#ranking tr").count() == 3
        assert page.locator("img").count() == 1 and not page.locator("b b, small b").count()

        gizmo = page.locator(".said.taught", has_text="gizmo")
        gizmo.get_by_role("button").dblclick(delay=200)
        undo = page.locator(".said.forgotten", has_text="gizmo").get_by_role("button", name="Undo")
        undo.wait_for()
        assert page.locator(".said.taught").count() == 1
        page.screenshot(path=tmp_path / "console.png")
        undo.click()
        gizmo.wait_for()

        page.get_by_role("button", name="Stop").click()
        page.locator("#dialogue", has_text="Stopped.").wait_for()
        box.click()
        page.locator("#error", has_text="nothing to correct").wait_for()

    with hosted(send_picks=False, memory_file=str(tmp_path / "memory.db"), console_port=0) as host:
        host.start(GroundingNode)
        url = host.start(ConsoleNode).server.url
        assert url.startswith("http://127.0.0.1:")
        objects = host.show_table().objects
        can_id = next(each.id for each in objects if is_at(each.solid.pose, GREEN_CAN))
        visit(host, url, use)


def test_a_stop_that_does_not_arrive_raises_the_alarm():
    async def never_answer(*_):
        await Future()

    def use(page):
        def alarm(words):
            page.locator("#alarm", has_text="emergency stop").filter(has_text=words).wait_for()

        page.locator("#status", has_text="Waiting for the camera").wait_for()
        for stop in (page.get_by_role("button", name="Stop").click, lambda: send(page, "stop!")):
            stop()
            alarm("did not arrive")
        page.route("**/api/**", lambda _: None)  # The console's own node is frozen.
        page.keyboard.press("Escape")
        alarm(re.compile(r"^The stop did not arrive\. Use the robot's emergency stop\.$"))
        page.locator("#warnings", has_text="The console does not answer").wait_for()

    with hosted(console_port=0) as host:
        group = ReentrantCallbackGroup()
        host.node.create_service(Trigger, "halt", never_answer, callback_group=group)
        visit(host, host.start(ConsoleNode).server.url, use)


def test_the_page_says_which_nodes_are_gone_and_how_old_the_picture_is(tmp_path):
    are_alive, said = threading.Event(), []

    def report():
        if are_alive.is_set():
            for diagnostics in healths:
                diagnostics.publish("", {})
            for topic, message in (
                (PREVIEW, CompressedImage(data=to_jpeg(render(TABLE).frame.rgb, 320))),
                ("objects", Objects(width=9, height=9, objects=[Object(id=1, box=[2, 2, 5, 5])])),
                ("arm_status", String(data="plan")),
            ):
                host.publisher(type(message), topic).publish(message)

    def use(page):
        page.locator("#status", has_text="Arm: plan").wait_for()
        page.locator(".box").wait_for()
        for label in ("Continue", "Go home", "Open the gripper"):
            with page.expect_response("**/api/say"):
                page.get_by_role("button", name=label).click()
        are_alive.clear()
        for words in ("grounding node has been silent", "pick node has been", "The picture is"):
            page.locator("#warnings", has_text=words).wait_for()
        assert page.locator("#view.old").count() and not page.locator(".box").count()
        assert "Arm" not in page.locator("#status").inner_text()
        page.screenshot(path=tmp_path / "gone.png")
        are_alive.set()
        page.locator("#warnings").wait_for(state="hidden")

    with hosted(console_port=0, stale_after_s=5.0) as host:
        are_alive.set()
        healths = [Diagnostics(host.join(name)) for name in ("grounding", "pick")]
        host.node.create_timer(0.3, report)
        host.node.create_service(Correct, "correct", lambda _, response: response)
        host.node.create_subscription(Utterance, "utterance", lambda m: said.append(m.text), 10)
        visit(host, host.start(ConsoleNode).server.url, use)
    with Session.open() as session:
        intents = [session.read(text) for text in said]
    assert [(each.kind, each.opens) for each in intents] == [
        ("resume", False),
        ("home", False),
        ("release", True),
    ]
