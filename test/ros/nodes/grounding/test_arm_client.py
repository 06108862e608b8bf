"""The grounding node's hold on an arm whose node fails, restarts or refuses."""

import pytest
from rclpy.action import ActionServer
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros_tools import Probe, new_namespace
from std_srvs.srv import Trigger

from ref_memory_ros.action import Pick
from ref_memory_ros.ros.nodes.grounding.arm_client import ArmClient


class Rig:
    """An arm that notes each request, and a client of it."""

    def __init__(self, probe):
        self.probe, self.log, self.said = probe, [], []
        self.result = Pick.Result(code="ok", stage="check", holding=True)
        self.can_put_down = True
        self.client = ArmClient(probe.node, self.said.append)
        probe.node.create_service(Trigger, "put_down", self._put_down)

    def serve_picks(self, execute=None):
        group = ReentrantCallbackGroup()
        return ActionServer(
            self.probe.node, Pick, "pick", execute or self._execute, callback_group=group
        )

    def fetch(self, object_id, command_id):
        """Returns once the client has nothing more to do."""
        self.client.fetch(Pick.Goal(object_id=object_id), command_id)
        self.probe.until(lambda: not self.client._errands.is_busy)

    async def never_answer(self, *_):
        self.log.append("unanswered")
        await Future()

    def _execute(self, handle):
        self.log.append(handle.request.object_id)
        handle.succeed()
        return self.result

    def _put_down(self, _, response):
        self.log.append("put_down")
        response.success = self.can_put_down
        return response


@pytest.fixture
def rig(ros):
    with Probe(new_namespace()) as probe:
        yield Rig(probe)


def test_a_halt_that_a_dead_node_never_answered_holds_up_no_later_pick(rig, monkeypatch):
    rig.serve_picks()
    group = ReentrantCallbackGroup()
    rig.probe.node.create_service(Trigger, "halt", rig.never_answer, callback_group=group)
    rig.probe.until(rig.client._errands._halt.service_is_ready)
    rig.probe.until(rig.client._pick.server_is_ready)
    monkeypatch.setattr("ref_memory_ros.ros.nodes.grounding.errands._DISCOVERY_S", 0.5)
    rig.client.halt()
    rig.probe.until(lambda: rig.log)
    rig.fetch(1, command_id=1)
    assert rig.log == ["unanswered", 1]


def test_a_pick_ends_with_its_node_even_if_a_new_one_is_there_already(rig):
    first = rig.serve_picks(rig.never_answer)
    rig.probe.until(rig.client._pick.server_is_ready)
    rig.client.fetch(Pick.Goal(object_id=1), command_id=1)
    rig.probe.until(lambda: rig.log)
    with Probe(rig.probe.node.get_namespace()) as restarted:
        ActionServer(restarted.node, Pick, "pick", rig.never_answer)
        rig.probe.until(lambda: rig.probe.node.count_publishers("pick/_action/status") == 2)
        first.destroy()
        assert rig.probe.until(lambda: rig.said) == ["The arm's node has gone away."]


def test_a_correction_does_not_put_down_what_another_command_took(rig):
    rig.serve_picks()
    rig.fetch(1, command_id=1)
    rig.result = Pick.Result(code="cancelled", stage="plan", holding=True)
    rig.fetch(2, command_id=2)
    rig.fetch(3, command_id=2)
    assert rig.log == [1, 2, 3]


def test_a_correction_that_the_arm_failed_can_be_given_again(rig):
    rig.serve_picks()
    rig.fetch(1, command_id=1)
    rig.can_put_down = False
    rig.fetch(2, command_id=1)
    rig.can_put_down = True
    rig.fetch(2, command_id=1)
    assert rig.log == [1, "put_down", "put_down", 2]


@pytest.mark.parametrize(("or_open", "called"), [(True, ["release"]), (False, [])])
def test_with_nothing_to_put_down_the_gripper_opens_only_if_that_was_asked(ros, or_open, called):
    log, said = [], []

    def refuse(*_):
        return Trigger.Response(message="not_holding: It holds nothing.")

    def release(*_):
        log.append("release")
        return Trigger.Response(success=True)

    with Probe(new_namespace()) as probe:
        probe.node.create_service(Trigger, "put_down", refuse)
        probe.node.create_service(Trigger, "release", release)
        ArmClient(probe.node, said.append).put_down(or_open)
        probe.until(lambda: said)
    assert log == called
    assert said == ["The gripper is open." if or_open else "It holds nothing."]


def test_only_a_pick_that_did_not_end_well_is_left_to_continue(rig):
    rig.serve_picks()
    rig.fetch(1, command_id=1)
    rig.client.halt()
    assert not rig.client.is_unfinished
    rig.result = Pick.Result(code="cancelled", stage="descend")
    rig.fetch(2, command_id=2)
    assert rig.client.is_unfinished


def test_a_pick_that_was_stopped_in_the_grip_goes_on_and_can_still_be_corrected(rig):
    rig.serve_picks()
    rig.probe.node.create_service(Trigger, "resume", lambda *_: Trigger.Response(success=True))
    rig.result = Pick.Result(code="cancelled", stage="close", holding=True)
    rig.fetch(1, command_id=1)
    rig.probe.until(lambda: rig.client.can_resume(1))
    assert not rig.client.can_resume(2)
    rig.client.resume(1, 1, on_placed=pytest.fail)
    rig.probe.until(lambda: not rig.client._errands.is_busy)
    assert rig.said[-1] == "I have picked object 1."
    rig.fetch(2, command_id=1)
    assert rig.log == [1, "put_down", 2]
