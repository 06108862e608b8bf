"""Which thing a pick goal leads to, as real perception sees things move, go and be replaced."""

from dataclasses import replace

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from hosted import hosted, new_perceiver
from rcl_interfaces.srv import ListParameters
from rendering import RED, YELLOW, box, cylinder, render
from ros_tools import is_at
from scenes import BLUE_BOX, GREEN_CAN, RED_BALL, TABLE
from std_msgs.msg import Header

from ref_memory_ros.action import Pick, Place
from ref_memory_ros.core.settings.nodes import PickNodeSettings
from ref_memory_ros.manipulation.outcome import PickError
from ref_memory_ros.msg import Object, Objects, Track, Tracks
from ref_memory_ros.ros.common.conversions import time_message
from ref_memory_ros.ros.common.settings_node import SettingsNode
from ref_memory_ros.ros.common.track_messages import TrackWriter
from ref_memory_ros.ros.nodes.pick.targets import Targets

CAN_ID, OTHER_ID = 7, 8
MOVED_CAN = cylinder(0.05, -0.15, 0.07, 0.11)
IN_ITS_PLACE = {
    "box": box(0.18, 0.0, (0.07, 0.07, 0.1), YELLOW),
    "can": cylinder(0.18, 0.0, 0.07, 0.11, RED),
}


class Bench:
    """A camera and perception before `Targets`, and its clock. The test speaks for identity."""

    def __init__(self, host, perceiver):
        self.host, self.perceiver, self.time_s = host, perceiver, 100.0
        node = host.start(lambda: SettingsNode("pick", PickNodeSettings))
        self.targets, self.while_waiting = Targets(node, self), lambda: None

    def now_s(self):
        return self.time_s

    def sleep(self, duration_s):
        self.time_s += duration_s
        self.while_waiting()

    def see(self, *shapes):
        view, self.time_s = render(shapes), self.time_s + 0.25
        frame = replace(view.frame, stamp_s=self.time_s, target_from_camera=view.world_from_camera)
        header = Header(stamp=time_message(self.time_s), frame_id="base")
        self.tracks = TrackWriter().message(self.perceiver.perceive(frame), header)
        self.deliver("tracks", self.tracks)

    def track_of(self, shape):
        return next(each for each in self.tracks.tracks if is_at(each.solid.pose, shape))

    def identify(self, object_id, shape):
        objects = [Object(id=object_id, box=self.track_of(shape).box)]
        self.deliver("objects", Objects(header=self.tracks.header, objects=objects))

    def deliver(self, topic, message):
        """Returns once the pick node has had its turn after the message came."""
        count = len(self.host.heard[topic])
        self.host.send(topic, message)
        self.host.until(lambda: len(self.host.heard[topic]) > count)
        self.host.call(ListParameters, "pick/list_parameters")

    def goal(self, object_id=CAN_ID):
        """For the can, as the grounding node gives it."""
        solid = self.track_of(GREEN_CAN).solid
        pose = PoseStamped(header=self.tracks.header, pose=solid.pose)
        return Pick.Goal(object_id=object_id, pose=pose, size=solid.size)

    def look_for(self, goal, cancelled=False):
        return self.targets.look_for(goal, lambda: cancelled)


@pytest.fixture(scope="module")
def perceiver():
    """Shared, so that the things which stay are embedded once."""
    return new_perceiver(detection_interval_s=0)


@pytest.fixture
def bench(perceiver):
    with hosted() as host:
        bench = Bench(host, perceiver)
        bench.see(*TABLE)
        yield bench


def shows(sighting, shape):
    return np.linalg.norm(sighting.target.center_m - shape.center) < 0.015


def test_the_goals_pose_is_followed_on_tracks_while_objects_is_silent(bench):
    look = bench.look_for(bench.goal())
    assert shows(look(), GREEN_CAN) and len(look().target.points_m)
    for step in (1, 2):
        nudged = cylinder(0.18, -0.012 * step, 0.07, 0.11)
        bench.see(RED_BALL, BLUE_BOX, nudged)
    bench.deliver("tracks", Tracks(tracks=[Track()]))  # A malformed frame is passed over.
    sighting = look()
    assert shows(sighting, nudged) and not shows(sighting, GREEN_CAN)
    assert (len(sighting.neighbours), sighting.stamp_s) == (2, bench.time_s)


def test_a_thing_whose_pixels_have_not_changed_is_followed_to_its_new_track(bench):
    look, track_id = bench.look_for(bench.goal()), bench.track_of(GREEN_CAN).id
    bench.time_s += 5.0  # A look this slow ends every track.
    bench.see(*TABLE)
    assert bench.track_of(GREEN_CAN).id != track_id
    assert shows(look(), GREEN_CAN)


@pytest.mark.parametrize("other", IN_ITS_PLACE.values(), ids=IN_ITS_PLACE)
def test_a_thing_that_is_put_in_its_place_is_not_the_target_though_it_has_its_track_id(
    bench, other
):
    goal, track_id = bench.goal(), bench.track_of(GREEN_CAN).id
    bench.identify(CAN_ID, GREEN_CAN)
    under_way = bench.look_for(goal)
    assert under_way()
    bench.see(RED_BALL, BLUE_BOX, other)
    assert bench.track_of(other).id == track_id
    assert under_way() is None
    assert bench.look_for(goal)() is None
    bench.identify(OTHER_ID, other)
    assert under_way() is None and bench.look_for(goal)() is None


def test_a_thing_that_has_gone_is_not_seen_at_the_goals_pose(bench):
    goal = bench.goal()
    bench.identify(CAN_ID, GREEN_CAN)
    bench.see(RED_BALL, BLUE_BOX)
    assert bench.look_for(goal)() is None
    with pytest.raises(PickError, match="Cancelled"):
        bench.look_for(goal, cancelled=True)()


@pytest.mark.parametrize("given", ["all", "pose"])
def test_once_the_track_has_ended_identity_says_which_thing_it_is(bench, given):
    bench.identify(CAN_ID, GREEN_CAN)
    look = bench.look_for(bench.goal() if given == "all" else Pick.Goal(pose=bench.goal().pose))
    assert shows(look(), GREEN_CAN)
    bench.see(RED_BALL, BLUE_BOX, MOVED_CAN)
    assert look() is None
    bench.identify(CAN_ID, MOVED_CAN)
    assert shows(look(), MOVED_CAN)


def test_a_goal_with_only_an_id_waits_for_identity(bench):
    bench.while_waiting = lambda: bench.identify(CAN_ID, GREEN_CAN)
    assert shows(bench.look_for(Pick.Goal(object_id=CAN_ID))(), GREEN_CAN)
    assert bench.look_for(Pick.Goal(object_id=OTHER_ID))() is None


def test_a_destination_is_followed_too_and_only_its_first_look_waits(bench):
    can = bench.goal()
    goal = Place.Goal(relation="by", destination_id=CAN_ID, destination_pose=can.pose)
    destination = bench.targets.destination_of(goal, lambda: False)
    ball_pose = PoseStamped(header=can.pose.header, pose=bench.track_of(RED_BALL).solid.pose)
    look = bench.look_for(Pick.Goal(pose=ball_pose))
    assert shows(destination.look(), GREEN_CAN) and shows(look(), RED_BALL)
    bench.see(RED_BALL, BLUE_BOX)
    before_s = bench.time_s
    assert destination.look() is None and bench.time_s == before_s
