"""What should never reach the grounding node, and too much of what should."""

import math
import sqlite3
import threading
from contextlib import closing

import pytest
from hosted import hosted
from ros_tools import PATIENCE_S, is_at
from scenes import BLUE_BOX
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.msg import Correction, Embedding, Track, Tracks, Utterance
from ref_memory_ros.ros.nodes.grounding import rate_limit
from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.srv import Correct, Forget, Ground, ListExpressions, Merge

LARGEST_ID = 2**64 - 1


@pytest.fixture
def host(tmp_path):
    with hosted(memory_file=str(tmp_path / "memory.db"), send_picks=False) as host:
        host.start(GroundingNode)
        host.box_id = next(e.id for e in host.show_table().objects if is_at(e.solid.pose, BLUE_BOX))
        yield host


def say(host, text, speaker=""):
    return host.call(Ground, "ground", text=text, speaker=speaker).grounding


def gave_no_pose_and_still_works(host):
    say(host, "pick up the blue box")
    poses = host.until(lambda: host.heard["target_pose"])
    return [is_at(each.pose, BLUE_BOX) for each in poses] == [True]


def test_empty_huge_and_invisible_text_moves_nothing(host):
    for text in ("", " \t\r\n", "\x1b\x07\x7f", "\u200b\u202e\ufeff", "?!...", "%s {0} \\"):
        assert say(host, text).object_id == 0
    assert "limit is 2000" in say(host, "the blue box " * 10_000).say
    assert "limit is" in say(host, "the blue box", speaker="x" * 100_000).say
    host.send("command", String(data="x" * 1_000_000))
    host.next("say", lambda m: "1000000 characters" in m.data)
    assert gave_no_pose_and_still_works(host)


def test_control_characters_in_a_command_are_passed_over(host):
    assert say(host, "\ufeffpick up\tthe blue\u200b box\x07\r\n").object_id == host.box_id


@pytest.mark.parametrize("name", ["青い箱", "синяя коробка", "الصندوق"])
def test_a_name_in_another_script_is_learned(host, name):
    say(host, f"call the blue box {name}", speaker="美咲")
    assert host.next("objects", lambda m: any(name in each.names for each in m.objects))
    assert say(host, f"pick up {name}").object_id == host.box_id


def test_clicks_that_are_no_place_and_ids_that_are_no_object_teach_nothing(host):
    say(host, "fetch the gizmo")
    for number in (math.nan, math.inf):
        host.click("base", (number, 0, 0))
        host.next("say", lambda m: "no finite position" in m.data)
    host.click("base", (1e30, -1e30, 0))
    host.next("say", lambda m: "nothing has changed" in m.data)
    host.send("correction", Correction(object_id=LARGEST_ID))
    host.next("say", lambda m: f"no object {LARGEST_ID}" in m.data)
    for service, name, fields in (
        (Correct, "correct", {"object_id": 0}),
        (Correct, "correct", {"object_id": host.box_id, "grounding_id": LARGEST_ID}),
        (Forget, "forget", {"object_id": LARGEST_ID}),
        (Merge, "merge", {"keep_id": host.box_id, "drop_id": LARGEST_ID}),
        (ListExpressions, "list_expressions", {"object_id": LARGEST_ID}),
    ):
        response = host.call(service, name, **fields)
        assert not response.success and "There is no" in response.message
    assert not any(each.names for each in host.next("objects").objects)
    assert gave_no_pose_and_still_works(host)


def test_malformed_tracks_are_dropped(host):
    track = Track(id=1, box=[0.0, 0.0, 5.0, 5.0], embeddings=[Embedding(model="other")])
    track.solid.valid, track.solid.pose.position.x = True, math.nan
    for tracks in (Tracks(width=8, height=8, tracks=[track]), Tracks(tracks=[Track()])):
        host.send("tracks", tracks)
        host.next("objects", lambda m: len(m.objects) == 3)
    assert max(each.id for message in host.heard["objects"] for each in message.objects) == 3
    assert gave_no_pose_and_still_works(host)


def test_tracks_from_an_old_picture_give_no_target_until_fresh_ones_come(tmp_path):
    memory_file = str(tmp_path / "memory.db")
    with hosted(memory_file=memory_file, send_picks=False, stale_after_s=3.0) as host:
        host.start(GroundingNode)
        host.show_table()
        host.tracks.delay_s, host.tracks.header = 8.0, Header(frame_id="late")
        host.next("objects", lambda m: m.header.frame_id == "late")
        assert "s old" in say(host, "pick up the red ball").say
        host.tracks.delay_s = 0.1
        assert gave_no_pose_and_still_works(host)


def test_a_backlog_is_refused_at_once_but_a_stop_is_not(host, monkeypatch):
    thinking, may_end, respond = threading.Event(), threading.Event(), Conversation.respond

    def slowly(*arguments):
        thinking.set()
        may_end.wait(PATIENCE_S)
        return respond(*arguments)

    monkeypatch.setattr(Conversation, "respond", slowly)
    publisher = host.publisher(Utterance, "utterance", 100)
    try:
        host.send("utterance", Utterance(text="pick up the blue box"))
        host.until(thinking.is_set)
        for _ in range(rate_limit.MAX_WAITING + 1):
            publisher.publish(Utterance(text="pick up the blue box"))
        host.next("say", lambda m: "the limit is 20 waiting" in m.data)
        publisher.publish(Utterance(text="stop"))
        assert host.next("grounding").intent == "stop"
        assert host.call(Trigger, "stop").success
    finally:
        may_end.set()
    host.until(lambda: sum(m.intent == "fetch" for m in host.heard["grounding"]) == 21)
    assert not host.heard["target_pose"]


def test_a_damaged_row_is_reported_and_its_object_can_be_forgotten(host, tmp_path):
    say(host, "call the blue box the gizmo")
    host.change("grounding", "deactivate", "cleanup")
    with closing(sqlite3.connect(tmp_path / "memory.db")) as database:
        database.executescript("UPDATE expressions SET embeddings = x'00'")
    host.change("grounding", "configure", "activate")
    host.diagnosed("grounding", f"object {host.box_id} are unreadable")
    assert "damaged" in say(host, "pick up the gizmo").say
    assert host.call(Forget, "forget", object_id=host.box_id).success
    host.next("objects", lambda m: len({each.id for each in m.objects} - {host.box_id}) == 3)
    assert gave_no_pose_and_still_works(host)
