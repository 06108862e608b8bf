"""How detections and depth combine."""

from dataclasses import replace

import numpy as np
import pytest
from rendering import BLACK, BLUE, FLOOR, RED, TABLE, WHITE, ball, box, cylinder, render

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Detection, Frame, Intrinsics
from ref_memory_ros.perception.proposals import propose

PICTURE = Frame(np.zeros((240, 320, 3), np.uint8))
CAMERA = Intrinsics(260, 260, 159.5, 119.5)
CUP = Detection((40.0, 50.0, 90.0, 110.0), "cup", 0.9)
CARTON = box(-0.15, 0, (0.1, 0.06, 0.12))
CAN = cylinder(0.1, 0, 0.07, 0.1)


def labels(proposals):
    return sorted(each.label for each in proposals)


def window(view, shape):
    x1, y1, x2, y2 = map(int, view.box_of(shape))
    return np.s_[y1:y2, x1:x2]


def test_without_depth_overlapping_boxes_are_one_thing():
    again = Detection((41.0, 52.0, 92.0, 110.0), "vase", 0.6)
    spoon_in_it = Detection((60.0, 55.0, 70.0, 90.0), "spoon", 0.7)
    found = propose(PICTURE, [again, CUP, spoon_in_it])
    assert labels(found) == ["cup", "spoon"]
    assert all(each.solid is None for each in found)


@pytest.mark.parametrize("label", ["person", "dining table", "Dining_Table", "desk", "hand", "bed"])
def test_people_and_furniture_are_no_pick_targets(label):
    assert labels(propose(PICTURE, [replace(CUP, label=label, score=0.99), CUP])) == ["cup"]


def test_boxes_are_clipped_and_broken_ones_dropped():
    boxes = [(-9, 10, 30, 40), (400, 0, 450, 40), (50, 50, 50, 90), (np.nan, 0, 9, 9)]
    (found,) = propose(PICTURE, [Detection(each, "cup", 0.9) for each in boxes])
    assert found.box == (0, 10, 30, 40)
    assert found.occluded


@pytest.mark.parametrize("intrinsics", [None, Intrinsics(0, 0, 0, 0)])
def test_an_uncalibrated_camera_still_gives_the_things(intrinsics):
    frame = replace(render([CAN]).frame, intrinsics=intrinsics)
    assert {each.label: each.solid for each in propose(frame, [CUP])} == {"cup": None, "": None}


def test_depth_of_another_size_is_refused():
    with pytest.raises(InputError, match="align"):
        propose(Frame(PICTURE.rgb, np.ones((120, 160)), CAMERA), [])


def test_a_segment_takes_its_detections_label_and_an_unknown_thing_has_none():
    view = render([CARTON, CAN])
    table = Detection(view.box_of(TABLE), "dining table", 0.99)
    found = propose(view.frame, [Detection(view.box_of(CAN), "cup", 0.7), table])
    assert labels(found) == ["", "cup"]
    cup = next(each for each in found if each.label)
    on_can = view.owner == view.shapes.index(CAN)
    assert cup.score == 0.7
    assert (cup.mask & on_can).sum() > 0.85 * (cup.mask | on_can).sum()


def test_a_picture_printed_on_a_box_is_no_thing():
    view = render([CARTON])
    x1, y1, x2, y2 = view.box_of(CARTON)
    printed = Detection((x1 + 8, y1 + 18, x2 - 12, y2 - 8), "orange", 0.95)
    assert labels(propose(view.frame, [printed])) == [""]


def test_the_detector_separates_books_that_lie_flush():
    books = [box(x, 0, (0.12, 0.18, 0.03), BLUE) for x in (-0.06, 0.06)]
    view = render(books)
    detections = [Detection(view.box_of(each), "book", 0.9) for each in books]
    assert labels(propose(view.frame, [])) == [""]
    assert labels(propose(view.frame, detections)) == ["book", "book"]


def test_the_detector_joins_a_toys_head_and_body():
    toy = [ball(0, 0, 0.12, RED), ball(0, 0, 0.09, RED, base=0.1)]
    view = render(toy, pitch_deg=30)
    found = propose(view.frame, [Detection(view.box_of(*toy), "teddy bear", 0.95)])
    assert labels(found) == ["teddy bear"]


@pytest.mark.parametrize("nothing", [np.nan, np.inf, -np.inf, 0.0])
def test_a_thing_without_depth_is_kept_with_no_position(nothing):
    view = render([CARTON, CAN])
    view.frame.depth_m[window(view, CAN)] = nothing
    found = propose(view.frame, [Detection(view.box_of(CAN), "bowl", 0.9)])
    assert {each.label: each.solid is None for each in found} == {"": False, "bowl": True}


@pytest.mark.parametrize("nothing", [np.nan, np.inf, 0.0])
def test_a_frame_without_any_reading_keeps_the_detections(nothing):
    (found,) = propose(Frame(PICTURE.rgb, np.full((240, 320), nothing), CAMERA), [CUP])
    assert (found.label, found.solid) == ("cup", None)


def test_a_glass_is_not_located_on_the_table_seen_through_it():
    view = render([CAN])
    frame = replace(view.frame, depth_m=render([]).frame.depth_m)
    (glass,) = propose(frame, [Detection(view.box_of(CAN), "wine glass", 0.9)])
    assert glass.solid is None


@pytest.mark.parametrize("has_handle", [False, True])
def test_a_flat_thing_that_only_the_detector_sees_is_located(has_handle):
    knife = [box(0.05, -0.05, (0.2, 0.025, 0.002), WHITE)]
    knife += [box(0.115, -0.05, (0.07, 0.025, 0.015), BLACK)] * has_handle
    view = render(knife, noise_m=0.001)
    (found,) = propose(view.frame, [Detection(view.box_of(*knife), "knife", 0.8)])
    solid = found.solid.transformed(view.world_from_camera)
    assert found.label == "knife"
    assert solid.center_m == pytest.approx([0.05, -0.05, 0], abs=0.01)
    assert solid.size_m[:2] == pytest.approx([0.2, 0.025], abs=0.012)


@pytest.mark.parametrize("has_depth", [True, False])
def test_a_detection_across_the_room_is_not_on_the_table(has_depth):
    bag = box(0, 4, (0.3, 0.2, 0.4), base=-0.75)
    view = render([CAN, bag], pitch_deg=30)
    if not has_depth:
        view.frame.depth_m[window(view, bag)] = np.nan
    assert labels(propose(view.frame, [Detection(view.box_of(bag), "backpack", 0.9)])) == [""]


def test_without_a_plane_detections_are_located_from_their_region():
    apple = ball(0, 0, 0.08)
    view = render([apple], room=())
    detections = [Detection(view.box_of(apple), "apple", 0.9)]
    (found,) = propose(view.frame, detections)
    center_m = found.solid.transformed(view.world_from_camera).center_m
    assert center_m == pytest.approx(apple.center, abs=0.01)
    assert propose(view.frame, detections, max_range_m=0.5) == []


def test_only_a_partly_hidden_thing_is_occluded():
    front, behind = box(0, -0.05, (0.08, 0.05, 0.16)), box(0.04, 0.05, (0.12, 0.05, 0.06), BLUE)
    cut_off = box(-0.47, 0, (0.1, 0.1, 0.05))
    view = render([front, behind, cut_off], room=(TABLE, FLOOR), pitch_deg=45)
    by_column = sorted(propose(view.frame, []), key=lambda each: each.box[2])
    assert [each.occluded for each in by_column] == [True, False, True]


@pytest.mark.uncached
def test_the_same_frame_gives_the_same_answer_and_is_left_unchanged():
    frame = render([CARTON, CAN], noise_m=0.003).frame
    frame.rgb.flags.writeable = frame.depth_m.flags.writeable = False
    first, second = propose(frame, []), propose(frame, [])
    for a, b in zip(first, second, strict=True):
        assert a.box == b.box
        assert np.array_equal(a.solid.points_m, b.solid.points_m)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (17, 9), (120, 160)])
def test_tiny_and_senseless_frames_do_no_harm(shape):
    depth_m = np.random.default_rng(0).choice([0, 0.5, 0.51, 1, np.nan, np.inf, -1], size=shape)
    frame = Frame(np.zeros((*shape, 3), np.uint8), depth_m, CAMERA)
    assert labels(propose(frame, [Detection((0, 0, 5, 5), "cup", 0.9)])) == ["cup"]


def test_a_bare_wall_behind_a_detection_does_not_swallow_it():
    apple = ball(0, 0, 0.08)
    view = render([apple], room=(box(0, 1.2, (6, 0.1, 6), WHITE, base=-3),), pitch_deg=0)
    (found,) = propose(view.frame, [Detection(view.box_of(apple), "apple", 0.9)])
    assert found.solid.center_m[2] == pytest.approx(0.8, abs=0.02)
