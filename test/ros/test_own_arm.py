"""The grounding node and an arm that is not Baxter: `target_pose` and the action are enough."""

import threading

import pytest
from hosted import hosted
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros_tools import PATIENCE_S, is_at
from scenes import BLUE_BOX, GREEN_CAN, RED_BALL
from std_srvs.srv import Trigger

from ref_memory_ros.action import Pick
from ref_memory_ros.conversation import Conversation
from ref_memory_ros.msg import Utterance
from ref_memory_ros.ros.nodes.grounding.node import GroundingNode
from ref_memory_ros.srv import Correct, Ground


class OwnArm:
    """Each goal lasts until it is cancelled or `finish` is called."""

    def __init__(self, node):
        self.goals, self.log, self._ended = [], [], None
        self._server = ActionServer(
            node,
            Pick,
            "pick",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=self._cancel,
        )
        node.create_service(Trigger, "put_down", self._put_down)

    def finish(self):
        self._ended.set_result("ok")

    async def _execute(self, handle):
        self._ended = Future()
        self.goals.append(handle.request)
        self.log.append(handle.request.object_id)
        code = await self._ended
        self.log.append(code)
        handle.succeed() if code == "ok" else handle.canceled()
        return Pick.Result(code=code, holding=code == "ok")

    def _cancel(self, _):
        if not self._ended.done():
            self._ended.set_result("cancelled")
        return CancelResponse.ACCEPT

    def _put_down(self, _, response):
        self.log.append("put_down")
        response.success = True
        return response


@pytest.fixture
def host(tmp_path):
    with hosted(memory_file=str(tmp_path / "memory.db")) as host:
        host.arm = OwnArm(host.node)
        host.start(GroundingNode)
        objects = host.show_table().objects
        host.id_of = lambda shape: next(e.id for e in objects if is_at(e.solid.pose, shape))
        yield host


def say(host, text):
    return host.call(Ground, "ground", text=text).grounding


def hears(host, words):
    return host.until(lambda: any(words in each.data for each in host.heard["say"]))


def test_only_a_fetch_sends_a_goal_and_it_carries_the_target_pose(host):
    say(host, "where is the green can?")
    say(host, "don't pick up the red ball")
    say(host, "pick up the blue box")
    (goal,) = host.until(lambda: host.arm.goals)
    assert goal.object_id == host.id_of(BLUE_BOX) and is_at(goal.pose.pose, BLUE_BOX)
    assert host.until(lambda: host.heard["target_pose"]) == [goal.pose]
    say(host, "yes")
    say(host, "pick up the red ball")
    hears(host, "busy")
    host.arm.finish()
    hears(host, "I have picked")
    say(host, "put it down")
    hears(host, "I have put it down")
    assert host.arm.log == [goal.object_id, "ok", "put_down"]


def test_a_correction_cancels_the_pick_and_puts_down_a_wrong_object(host):
    box, can, ball = map(host.id_of, (BLUE_BOX, GREEN_CAN, RED_BALL))
    say(host, "pick up the blue box")
    host.until(lambda: host.arm.goals)
    host.call(Correct, "correct", object_id=can)
    host.until(lambda: can in host.arm.log)
    host.arm.finish()
    hears(host, "I have picked")
    host.call(Correct, "correct", object_id=can)
    host.call(Correct, "correct", object_id=ball)
    host.until(lambda: ball in host.arm.log)
    assert host.arm.log == [box, "cancelled", can, "ok", "put_down", ball]


def test_a_correction_that_cannot_be_stored_still_cancels_the_pick(host, monkeypatch):
    say(host, "pick up the blue box")
    host.until(lambda: host.arm.goals)
    monkeypatch.setattr("ref_memory_ros.memory.expressions.MAX_TAUGHT", 0)
    assert not host.call(Correct, "correct", object_id=host.id_of(GREEN_CAN)).success
    host.until(lambda: "cancelled" in host.arm.log)
    assert host.arm.log == [host.id_of(BLUE_BOX), "cancelled"]


@pytest.mark.parametrize("way", ["service", "word"])
def test_stop_overtakes_a_model_and_the_command_that_it_is_working_on(host, monkeypatch, way):
    say(host, "pick up the blue box")
    host.until(lambda: host.arm.goals)
    thinking, may_end, respond = threading.Event(), threading.Event(), Conversation.respond

    def slowly(*arguments):
        thinking.set()
        may_end.wait(PATIENCE_S)
        return respond(*arguments)

    monkeypatch.setattr(Conversation, "respond", slowly)
    host.send("utterance", Utterance(text="pick up the red ball"))
    host.until(thinking.is_set)
    if way == "service":
        assert host.call(Trigger, "stop").success
    else:
        host.send("utterance", Utterance(text="Stop!"))
    host.until(lambda: "cancelled" in host.arm.log)
    may_end.set()
    hears(host, "told to stop")
    assert not host.call(Correct, "correct", object_id=host.id_of(GREEN_CAN)).success
    assert len(host.arm.goals) == len(host.heard["target_pose"]) == 1
