import json
import time
from contextlib import closing
from http.client import HTTPConnection
from unittest.mock import create_autospec

import pytest

from ref_memory_ros.console.robot import Robot
from ref_memory_ros.console.server import Server, make_app
from ref_memory_ros.console.state import ConsoleState
from ref_memory_ros.core.errors import RefMemoryError

FETCH = json.dumps({"text": "fetch the mug"})


@pytest.fixture
def robot():
    robot = create_autospec(Robot, instance=True)
    robot.state = ConsoleState(stale_after_s=5.0)
    with closing(Server(make_app(robot, robot.state, ["robot.example"]), "127.0.0.1", 0)) as server:
        robot.port = int(server.url.rpartition(":")[2])
        yield robot


def ask(robot, path, body=None, **headers):
    headers = {"Content-Type": "application/json"} | {
        name.replace("_", "-"): value for name, value in headers.items()
    }
    with closing(HTTPConnection("127.0.0.1", robot.port)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


@pytest.mark.parametrize("name", ["localhost", "127.0.0.1", "[::1]", "robot.example"])
def test_its_own_page_may_command(robot, name):
    host = f"{name}:{robot.port}"
    assert ask(robot, "/api/say", FETCH, Host=host, Origin=f"http://{host}")[0] == 200
    robot.say.assert_awaited_once_with("fetch the mug", "")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "["},
    ],
)
def test_other_origins_and_host_names_can_neither_command_nor_look(robot, headers):
    assert ask(robot, "/api/say", FETCH, **headers)[0] in (400, 403)
    assert ask(robot, "/api/state", **headers)[0] in (400, 403)
    assert not robot.mock_calls


def test_a_form_or_a_link_cannot_command(robot):
    assert ask(robot, "/api/say", FETCH, Content_Type="text/plain")[0] == 415
    assert ask(robot, "/api/stop")[0] == 405
    assert not robot.mock_calls


def test_the_page_cannot_be_framed_or_load_from_elsewhere(robot):
    policy = ask(robot, "/")[2]["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("say", "{"),
        ("say", '{"text": 3}'),
        ("say", '{"text": "\\ud800"}'),
        ("say", json.dumps({"text": "x" * 2001})),
        ("correct", '{"object_id": -1}'),
        ("edit", '{"object_id": 1}'),
        ("edit", '{"action": "forget", "object_id": 1, "expression_ids": [0]}'),
        ("add", '{"where": [0.5, 1.5]}'),
        ("add", '{"where": [0.5, NaN]}'),
        ("add", '{"where": [0.1, 0.2, 0.3]}'),
        ("place", '{"where": [0.5, 0.5]}'),
        ("objects", '{"offset": -1}'),
    ],
)
def test_a_malformed_request_reaches_no_robot(robot, name, body):
    assert ask(robot, f"/api/{name}", body)[0] == 400
    assert not robot.mock_calls


def test_a_refusal_comes_back_in_words(robot):
    robot.correct.side_effect = RefMemoryError("Ask first.")
    assert ask(robot, "/api/correct", '{"object_id": 1}')[:2] == (409, "Ask first.")


def test_what_a_stalled_connection_delivers_late_can_stop_the_arm_but_not_start_it(robot):
    def late(name, **fields):
        return ask(robot, f"/api/{name}", json.dumps(fields | {"sent_s": time.time() - 20}))[0]

    assert (late("say", text="fetch the mug"), late("correct", object_id=1)) == (409, 409)
    assert not robot.mock_calls
    assert (late("stop"), late("say", text="stop!")) == (200, 200)
    assert robot.stop.await_count == 2


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("correct", {"object_id": 1, "grounding_id": 6}, "earlier request"),
        ("place", {"where": [0.5, 0.5], "grounding_id": 6}, "earlier request"),
        ("place", {"where": [0.5, 0.5], "grounding_id": 7}, "no fresh picture"),
        ("add", {"where": [0.5, 0.5]}, "no fresh picture"),
    ],
)
def test_a_click_on_what_no_longer_holds_reaches_no_robot(robot, name, body, words):
    robot.state.note_situation(robot.state.situation | {"grounding_id": 7, "takes_place": True})
    status, text, _ = ask(robot, f"/api/{name}", json.dumps(body))
    assert status == 409 and words in text
    assert not robot.mock_calls


def test_a_port_in_use_is_explained(robot):
    with pytest.raises(RefMemoryError, match="console_port"):
        Server(make_app(robot, robot.state), "127.0.0.1", robot.port)
