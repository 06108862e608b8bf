"""An experimenter at a browser, with the docs' commands and the real grounding node."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from commands import run
from hosted import hosted
from rclpy.action import ActionServer
from ros_tools import PATIENCE_S, Process, is_at
from scenes import BLUE_BOX, GREEN_CAN
from studies import command, examples, files_holding, logged, rows

from ref_memory_ros.action import Pick
from ref_memory_ros.ros.common.parameter_names import OPTION
from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.srv import Correct, Ground

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
MARKUP = "<img src=x> which one?"


def settings_of_the_run_command():
    """What the docs' `ref-memory run` gives its nodes. Here the test stands in for the camera."""
    with patch("ref_memory_ros.cli.robot.running", side_effect=KeyboardInterrupt) as running:
        run(*command("run"))
    pattern = rf'{re.escape(OPTION)}(memory_file|study_log):="(.*)"'
    return dict(it.groups() for each in running.call_args[0][1] if (it := re.match(pattern, each)))


class Experimenter:
    """Uses the page from a thread of their own, while the test's thread spins the nodes."""

    def __init__(self, host, thread, browsers, url):
        self._host, self._thread, self.errors = host, thread, []

        def open_page():
            self._playwright = browsers.sync_playwright().start()
            browser = self._playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
            self.page = browser.new_page()
            self.page.set_default_timeout(PATIENCE_S * 1000)
            self.page.on("pageerror", lambda error: self.errors.append(error))
            self.page.goto(url)

        self.do(open_page)

    def do(self, work):
        doing = self._thread.submit(work)
        self._host.until(doing.done)
        return doing.result()

    def click(self, name, then=None):
        self.do(lambda: self.page.get_by_role("button", name=name).first.click())
        if then:
            self.sees(then)

    def sees(self, text):
        self.do(lambda: self.page.get_by_text(text).first.wait_for())

    def close(self):
        self.do(self._playwright.stop)


@pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")
def test_an_experimenter_steps_marks_overrides_and_withdraws(tmp_path, monkeypatch):
    browsers = pytest.importorskip("playwright.sync_api", reason="Playwright is in the dev extra")
    monkeypatch.chdir(tmp_path)
    plan = examples("yaml")[0].replace("vision_only: true", "vision_only: true\n    wizard: true")
    (tmp_path / "plan.yaml").write_text(plan)
    with hosted(**settings_of_the_run_command()) as host, ThreadPoolExecutor(1) as thread:
        words = *command("study run"), "--port", 0, "--namespace", host.node.get_namespace()
        with Process(tmp_path / "output", "ref_memory_ros", *words) as study:
            goals = serve_picks(host)
            host.start(GroundingNode)
            host.show_table()
            url = host.until(lambda: re.search(r"http://\S+", study.output))[0]
            person = Experimenter(host, thread, browsers, url)
            try:
                play(host, person, goals, tmp_path)
                foreign = {"data": {}, "headers": {"Origin": "http://other.invalid"}}
                refused = person.do(lambda: person.page.request.post(f"{url}/api/stop", **foreign))
                assert refused.status == 403
                person.click("p01, trial 10:", then="This erases all")
                person.click("Yes", then="You are the wizard")
                study.child.terminate()
                host.until(lambda: study.child.poll() is not None)
                person.click("Stop", then="Use the robot's emergency stop")
            finally:
                person.close()
        assert study.child.returncode == 0 and not person.errors
        # The robot is its old self, and does not wait for a wizard who has left.
        assert host.call(Ground, "ground", text="where is the blue box?").grounding.object_id


def serve_picks(host):
    """An arm whose first pick misses."""
    goals = []

    def execute(handle):
        goals.append(handle.request.object_id)
        handle.succeed()
        code, message = ("ok", "I have it.") if goals[1:] else ("grasp_missed", "It slipped.")
        return Pick.Result(code=code, message=message)

    ActionServer(host.node, Pick, "pick", execute)
    return goals


def play(host, person, goals, folder):
    def say(text):
        return host.call(Ground, "ground", text=text, speaker="Real Name").grounding

    def id_of(shape):
        return next(it.id for it in host.next("objects").objects if is_at(it.solid.pose, shape))

    person.click("p01, trial 2:", then="This erases all")
    person.click("Yes", then="p01, trial 2: box")
    person.click(f"Box of object {(box := id_of(BLUE_BOX))}", then=f"Object {box} is marked")
    assert say("Get  the blue box").object_id == box
    person.sees("grasp_missed. It slipped.")
    say("Stop!")
    person.click("Next trial", then="p01, trial 3: can")
    person.click("Finish participant", then="cannot be scored")
    person.click("Yes", then="No trial is under way")

    person.do(lambda: person.page.get_by_text("p02 (0 of 18)").click())
    person.click("p02, trial 3:", then="This erases all")
    person.click("Yes", then="You are the wizard")
    person.click(f"Intended: object {(can := id_of(GREEN_CAN))}", then=f"Object {can} is marked")
    assert (say("get the blue box, gizmo").say, goals) == ("", [box])
    person.do(lambda: person.page.get_by_label("Words for the robot").fill(MARKUP))
    refusal = host.call(Correct, "study/override", object_id=box)  # Gone with the reset.
    assert not refusal.success and "not in view" in refusal.message
    person.click("Say", then=MARKUP)
    person.click(f"Take this: object {can}", then="ok. I have it.")
    heard = [each.data for each in host.heard["say"]]
    assert goals == [box, can] and MARKUP in heard and refusal.message not in heard
    for width in (1280, 320):
        person.do(
            lambda width=width: person.page.set_viewport_size({"width": width, "height": 800})
        )
        assert person.do(lambda: person.page.evaluate("document.body.scrollWidth")) <= width
        person.do(
            lambda it=width: person.page.screenshot(path=folder / f"{it}.png", full_page=True)
        )

    log = folder / "logs" / "study.jsonl"
    stop = next(each for each in logged(log) if each["event"] == "stop")
    assert (stop["text"], stop["speaker"], stop["reply"]) == ("Stop!", "p01", "Stopped.")
    run(*command("study report"))
    trials = rows(folder / "report" / "trials.csv")
    keys = "participant", "request", "top_1", "right_in_the_end", "overrides", "arm_result"
    assert [[row[key] for key in keys] for row in trials] == [
        ["p01", "Get  the blue box", "1", "1", "0", "grasp_missed"],
        ["p02", "get the blue box, gizmo", "0", "1", "1", "ok"],
    ]
    assert all(row["picture"].endswith(".jpg") for row in trials)

    person.click("Withdraw p02", then="cannot be undone")
    person.do(lambda: person.page.keyboard.press("Escape"))
    person.sees("(stops the robot)")
    person.click("Withdraw p02")
    person.click("Yes", then="p02 (0 of 18)")
    assert files_holding(folder, "gizmo", '"p02"', "Real Name") == set()
