"""A user adds what the segmenter has missed. Here it is set to miss nearly everything."""

import numpy as np
import pytest
from scenes import BLUE_BOX, GREEN_CAN, RED_BALL, TABLE, in_camera, photograph

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.session import Session

VIEW = photograph(TABLE)
X1, Y1, X2, Y2 = BOX = VIEW.box_of(GREEN_CAN)


def show(session, view=VIEW, stamp_s=0.0, **more):
    frame = view.frame
    return session.observe(frame.rgb, frame.depth_m, frame.intrinsics, stamp_s, **more)


@pytest.fixture
def blind():
    with Session.open(None, segmenter_min_score=0.99999) as session:
        assert show(session) == []
        yield session


@pytest.mark.parametrize(
    "where",
    [BOX, ((X1 + X2) / 2, (Y1 + Y2) / 2), in_camera(VIEW, GREEN_CAN)],
    ids=["box", "pixel", "point"],
)
def test_it_is_tracked_can_be_named_and_is_gone_when_it_leaves(blind, where):
    object_id = blind.add_missed(where)
    blind.name(object_id, "the gizmo")
    assert blind.add_missed(where) == object_id
    (seen,) = show(blind, stamp_s=10.0)
    assert seen.id == object_id and iou(seen.box, BOX) > 0.8
    assert seen.position == pytest.approx(in_camera(VIEW, GREEN_CAN), abs=0.01)
    assert Conversation(blind).respond("fetch the gizmo").target.id == object_id
    assert show(blind, photograph([RED_BALL, BLUE_BOX]), 20.0) == []
    assert [each.id for each in show(blind, stamp_s=30.0)] == [object_id]


def test_a_click_adds_it_and_corrects_the_latest_command(blind):
    talk = Conversation(blind)
    assert talk.respond("fetch the gizmo").target is None
    target = talk.click(in_camera(VIEW, GREEN_CAN)).target
    assert iou(target.box, BOX) > 0.8 and blind.names(target.id) == ["the gizmo"]


def test_a_click_with_no_command_adds_it_and_moves_nothing(blind):
    talk = Conversation(blind)
    reply = talk.click(in_camera(VIEW, GREEN_CAN))
    assert reply.target is None
    talk.respond("call it the gizmo")
    assert blind.names(reply.object_id) == ["the gizmo"]


def test_a_point_is_in_the_optical_frame_also_when_the_cameras_pose_is_given(blind):
    show(blind, stamp_s=10.0, world_from_camera=VIEW.world_from_camera)
    blind.add_missed(point_m := in_camera(VIEW, GREEN_CAN))
    assert blind.in_view[0].position == pytest.approx(point_m, abs=0.01)


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ((160, 200), "no object"),
        ((900, 10), "outside"),
        ((np.nan, 10), "outside"),
        ((0.0, 0.0, -1.0), "outside"),
        ((50, 50, 10, 10), "A box is"),
        ((1,), "Give a pixel"),
        ("12", "Give a pixel"),
    ],
)
def test_what_is_no_thing_is_refused(blind, where, cause):
    with pytest.raises(InputError, match=cause):
        blind.add_missed(where)
    assert blind.in_view == []


def test_nothing_can_be_added_before_the_first_frame(session):
    with pytest.raises(InputError, match="nothing yet"):
        session.add_missed((1, 1))
