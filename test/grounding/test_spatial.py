import pytest
from rendering import BLUE, GREEN, RED, YELLOW, ball, box, cylinder, mug
from scenes import look, mugs, photograph

from ref_memory_ros.session import Session

pytestmark = pytest.mark.slow

SHARP = {"size": (640, 480)}


@pytest.fixture
def session():
    with Session.open(None, detector="none", viewpoint="camera") as opened:
        yield opened


def balls(*places):
    return [ball(x, y, 0.07, RED) for x, y in places]


def blue_box(x, y):
    return box(x, y, (0.09, 0.07, 0.07), BLUE, yaw_deg=25)


ROW = [*balls((-0.15, 0), (0, 0), (0.15, 0)), blue_box(-0.3, 0.1)]
FILE = balls((0.02, -0.15), (-0.02, 0), (0.01, 0.17))
AROUND = [*balls((-0.1, 0.02), (0.02, 0.18), (0.04, -0.17), (0.27, 0)), blue_box(0, 0)]
GAP = [*balls((-0.28, 0), (0, 0), (0.28, 0)), blue_box(-0.14, 0), cylinder(0.14, 0, 0.07, 0.11)]
STACK = [
    ball(-0.1, 0, 0.06, RED, base=0.07),
    ball(0.1, 0.1, 0.06, RED),
    box(-0.1, 0, (0.14, 0.11, 0.07), BLUE),
]
SIZES = [
    ball(-0.1, 0.15, 0.1, RED),
    ball(0.1, -0.15, 0.075, RED),
    box(0.2, 0.1, (0.15, 0.12, 0.12), BLUE),
]
COLOURS = [ball(-0.1, 0, 0.08, RED), ball(0.1, 0, 0.08, YELLOW)]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("table", "meanings"),
    [
        (ROW, {"the left ball": 0, "the ball on the right": 2, "the middle ball": 1}),
        (ROW, {"the second ball from the left": 1, "the leftmost one": 3}),
        (FILE, {"the nearest ball": 0, "the farthest one": 2, "the one in the middle": 1}),
        (AROUND, {"the ball next to the blue box": 0, "the ball behind the blue box": 1}),
        (AROUND, {"the ball in front of the blue box": 2, "the ball to the right of the box": 3}),
        (GAP, {"the ball between the blue box and the green cylinder": 1}),
        (STACK, {"the ball on top of the blue box": 0}),
        (SIZES, {"the bigger ball": 0, "the smaller ball": 1, "the biggest thing": 2}),
        (COLOURS, {"not the red one": 1, "the ball, not the yellow one": 0, "not the left one": 1}),
    ],
)
def test_places_and_sizes_are_read_from_geometry(session, table, meanings):
    ids = look(session, *table, **SHARP)
    found = {words: session.ground(words, learn=False).object_id for words in meanings}
    assert found == {words: ids[index] for words, index in meanings.items()}


def test_without_depth_the_boxes_of_one_picture_serve(session):
    view = photograph(ROW, **SHARP)
    ids = [session.add_object(view.frame.rgb, view.box_of(shape)) for shape in ROW]
    assert session.ground("the second ball from the right").object_id == ids[1]


def test_a_person_across_the_table_has_the_other_left():
    with Session.open(None, detector="none", viewpoint="facing") as session:
        left, _, right, _ = look(session, *ROW)
        answer = session.ground("the left ball")
        assert (answer.object_id, answer.by_side) == (right, {False: left, True: right})
        assert session.ground("the ball on my left").object_id == right
        assert session.ground("the ball on your left").object_id == left
        near, _, far = look(session, *FILE)
        assert session.ground("the ball closest to me").object_id == far
        assert session.ground("the ball closest to you").object_id == near
        assert session.ground("the nearest ball").object_id == near


def test_a_left_that_depends_on_an_unknown_side_draws_a_question():
    with Session.open(None, detector="none") as session:
        left, middle, right, _ = look(session, *ROW, **SHARP)
        answer = session.ground("the left ball")
        assert (answer.status, answer.by_side) == ("ambiguous", {False: left, True: right})
        assert [each for each, _ in answer.ranking[:2]] == [left, right]
        assert session.ground("the second ball from the left").object_id == middle
        assert session.ground("the ball on your left").object_id == left


def test_a_photo_is_read_from_the_camera_while_the_side_is_unknown():
    view = photograph(ROW, **SHARP)
    with Session.open(None, detector="none") as session:
        ids = [session.add_object(view.frame.rgb, view.box_of(shape)) for shape in ROW]
        assert session.ground("Pick up the ball on the left.").object_id == ids[0]


def test_other_languages_find_things_by_looks_and_place(session):
    ids = look(session, *AROUND, **SHARP)
    meanings = {
        "la palla dietro la scatola blu": 1,
        "der Ball vor der blauen Schachtel": 2,
        "la pelota más cercana a ti": 2,
        "la balle la plus à droite": 3,
        "蓝色的盒子": 4,
    }
    found = {words: session.ground(words, learn=False).object_id for words in meanings}
    assert found == {words: ids[index] for words, index in meanings.items()}


def test_each_thing_has_its_own_chance_of_fitting_a_plural(session):
    ids = look(session, *ROW, **SHARP)
    assert sorted(session.match("red balls").likely) == sorted(ids[:3])
    assert session.match("the things that are not red").likely == ids[3:]


def test_a_name_with_a_place_in_it_follows_its_object(session):
    _, green = look(session, *mugs(RED, GREEN), **SHARP)
    session.name(green, "the right mug")
    look(session, *mugs(GREEN, RED), **SHARP)
    assert session.ground("the right mug").object_id == green


def test_the_left_mug_is_the_one_now_on_the_left(session):
    red, green = look(session, *mugs(RED, GREEN), **SHARP)
    for _ in range(3):
        session.correct(session.ground("the left mug").id, red)
    assert look(session, *mugs(GREEN, RED), **SHARP) == [green, red]
    assert session.ground("the left mug").object_id == green
    assert session.names(red) == []


def test_a_corrected_place_holds_while_nothing_moves(session):
    _, right = look(session, *mugs(RED, GREEN))
    session.correct(session.ground("the left mug").id, right)
    assert session.ground("the left mug").object_id == right


def test_a_learned_name_can_be_the_landmark(session):
    ids = look(
        session, *balls((-0.25, 0), (0.25, 0)), mug(-0.12, 0, BLUE), mug(0.1, 0, BLUE), **SHARP
    )
    session.correct(session.ground("my tea mug").id, ids[3])
    assert session.ground("the ball next to my tea mug").object_id == ids[1]


def test_a_place_that_nothing_fills_is_not_acted_on(session):
    look(session, *ROW, **SHARP)
    for words in (
        "the fifth ball from the left",
        "the ball on top of the blue box",
        "the left banana",
    ):
        assert session.ground(words).status != "grounded", words


def test_a_landmark_is_never_fetched_in_place_of_the_thing(session):
    _, can = look(session, *balls((0, 0)), cylinder(0.14, 0, 0.07, 0.11), **SHARP)
    words = "the ball between the stapler and the green cylinder"
    assert session.ground(words, learn=False).object_id != can
