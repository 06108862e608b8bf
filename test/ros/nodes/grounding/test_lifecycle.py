"""The grounding node under a lifecycle manager."""

import threading

import pytest
from hosted import THREADS, hosted
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from ros_tools import PATIENCE_S, is_at
from scenes import BLUE_BOX
from std_msgs.msg import String
from std_srvs.srv import Trigger

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.session import Session
from ref_memory_ros.srv import Correct, Ground, ListExpressions


@pytest.fixture
def memory(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def host(memory):
    with hosted(memory_file=str(memory), autostart=False) as host:
        host.start(GroundingNode)
        yield host


def state(host):
    return host.call(GetState, "grounding/get_state").current_state.label


def test_only_an_active_node_gives_poses_and_cleanup_frees_the_memory(host, memory):
    assert host.diagnosed("grounding", "is unconfigured")
    assert host.change("grounding", "configure", "activate")
    host.show_table()
    box_id = host.call(Ground, "ground", text="the blue box").grounding.object_id
    assert is_at(host.until(lambda: host.heard["target_pose"])[0].pose, BLUE_BOX)
    assert host.call(Correct, "correct", object_id=box_id).success

    assert host.change("grounding", "deactivate")
    host.until(lambda: not host.heard["objects"][-1].objects)
    assert "is inactive" in host.call(Ground, "ground", text="the blue box").grounding.say
    assert host.change("grounding", "cleanup")
    assert not host.call(ListExpressions, "list_expressions", object_id=box_id).success
    with Session.open(memory, detector="none", threads=THREADS) as session:
        assert session.names(box_id) == ["the blue box"]

    assert host.change("grounding", "configure", "activate")
    host.next("objects", lambda m: any(each.names for each in m.objects))
    assert host.call(ListExpressions, "list_expressions", object_id=box_id).success
    assert len(host.heard["target_pose"]) == 2
    assert host.change("grounding", "shutdown") and state(host) == "finalized"


def test_while_models_load_it_says_so_and_hears_a_stop(host, monkeypatch):
    loaded = threading.Event()
    monkeypatch.setattr(Session, "load_language_models", lambda _: loaded.wait(PATIENCE_S))
    client = host.node.create_client(ChangeState, "grounding/change_state")
    host.until(client.service_is_ready)
    changed = client.call_async(ChangeState.Request(transition=Transition(label="configure")))
    try:
        assert host.diagnosed("grounding", "The models are loading")
        assert host.call(Trigger, "stop").success
        host.send("command", String(data="pick up the blue box"))
        assert host.next("say", lambda m: "I cannot do that now. The models" in m.data)
    finally:
        loaded.set()
    host.until(changed.done)
    assert state(host) == "inactive"


def test_a_configure_that_fails_says_why_and_can_be_tried_again(host, memory):
    memory.write_text("shopping list\n" * 100)
    assert not host.change("grounding", "configure")
    assert host.diagnosed("grounding", str(memory)).level == b"\x02"
    memory.unlink()
    assert host.change("grounding", "configure")


def test_a_transition_that_is_not_open_is_refused(host):
    asked = Transition(id=Transition.TRANSITION_ACTIVATE)
    assert not host.call(ChangeState, "grounding/change_state", transition=asked).success
    assert not host.change("grounding", "cleanup") and not host.change("grounding", "dance")
    assert state(host) == "unconfigured"


def test_the_diagnostics_and_ros_agree_on_the_state_even_after_an_error(host, monkeypatch):
    def is_in(label):
        return state(host) == label and host.diagnosed("grounding", f"is {label}")

    asked = Transition(id=Transition.TRANSITION_CONFIGURE)
    assert host.call(ChangeState, "grounding/change_state", transition=asked).success
    assert is_in("inactive")
    assert host.change("grounding", "activate")
    with monkeypatch.context() as broken:
        broken.setattr(Conversation, "stop", lambda _: 1 / 0)
        assert not host.change("grounding", "deactivate")
    assert is_in("unconfigured")
    assert host.change("grounding", "shutdown") and not host.change("grounding", "shutdown")
    assert is_in("finalized")
