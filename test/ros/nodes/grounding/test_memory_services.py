"""`forget`, `merge` and `reset_memory` on a live node."""

import pytest
import skimage.data
from ros_tools import Probe, new_namespace
from std_srvs.srv import Trigger

from ref_memory_ros.ros.nodes.grounding.memory_services import serve
from ref_memory_ros.srv import Forget, Merge, RestoreExpression


@pytest.fixture
def probe(ros):
    with Probe(new_namespace()) as made:
        yield made


def test_a_running_robot_merges_and_forgets(probe, session):
    serve(probe.node, session)
    cat, cup = map(session.add_object, (skimage.data.chelsea(), skimage.data.coffee()))
    for text, speaker in (("Whiskers", "ana"), ("the boss", "bo"), ("Tom", "bo")):
        session.correct(session.ground(text, speaker, [cat], learn=False).id, cat)
    assert not probe.call(Forget, "forget").success
    assert "no object 99" in probe.call(Merge, "merge", keep_id=cat, drop_id=99).message
    assert probe.call(Merge, "merge", keep_id=cup, drop_id=cat).success
    assert probe.call(Forget, "forget", object_id=cup, text="tom").success
    assert probe.call(Forget, "forget", speaker="ana").success
    assert session.names(cup) == ["the boss"]
    assert probe.call(Forget, "forget", object_id=cup).success
    assert session.ground("the boss").ranking == []
    session.add_object(skimage.data.coffee())
    assert "1 object" in probe.call(Trigger, "reset_memory").message
    assert session.ground("the cup").ranking == []


def test_one_row_is_forgotten_alone_and_once_and_can_be_brought_back(probe, session):
    serve(probe.node, session)
    cat = session.add_object(skimage.data.chelsea())
    for speaker in ("ana", "bo"):
        session.correct(session.ground("the boss", speaker, [cat], learn=False).id, cat)
    session.ground("the boss", "cy", [cat])

    def rows():
        return [(said.id, said.speaker, said.origin) for said in session.expressions(cat)]

    before = rows()
    assert [origin for *_, origin in before] == ["taught", "taught", "assumed"]
    for row in before:
        for is_first in (True, False):
            assert (
                probe.call(Forget, "forget", object_id=cat, expression_id=row[0]).success
                == is_first
            )
            assert rows() == [each for each in before if each != row]
        assert probe.call(RestoreExpression, "restore_expression", expression_id=row[0]).success
        assert rows() == before


def test_bringing_a_row_back_undoes_nothing_else_and_no_forgotten_speaker(probe, session):
    serve(probe.node, session)
    cat = session.add_object(skimage.data.chelsea())
    for change in (lambda: session.name(cat, "Tom", "bo"), lambda: session.forget(speaker="ana")):
        session.name(cat, "Whiskers", "ana")
        row_id = session.expressions(cat)[-1].id
        session.forget_expression(cat, row_id)
        change()
        assert not probe.call(RestoreExpression, "restore_expression", expression_id=row_id).success
        assert session.names(cat) == ["tom"]
