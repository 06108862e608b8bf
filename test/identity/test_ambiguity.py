"""A thing that may or may not be a known object is asked about, and the answer settles it."""

import numpy as np
import pytest
from scipy.special import expit

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.types import CONTEXT, Box3D, Track, TrackedFrame, View
from ref_memory_ros.identity.assignment import NEW, assign
from ref_memory_ros.identity.model import APPEARANCE, COLOURS, PRINT
from ref_memory_ros.models.encoders import siglip

NAME = "my lucky one"


class Table:
    """Shows one thing at a time, each at a new place, and as like the first as is asked for."""

    def __init__(self, session):
        self.session, self._count = session, 0
        self.first = self.show(0.0)
        session.name(self.first.id, NAME)
        angles = np.linspace(0, 1.5, 150)
        known, tracks = session._memory.registry.scorer, [self._track(each) for each in angles]
        self._angles = angles, expit(known.log_odds(tracks, [self.first.id])[:, 0])

    def angle_for(self, chance):
        angles, chances = self._angles
        return angles[np.abs(chances - chance).argmin()]

    def show(self, *angles):
        tracks = [self._track(each) for each in angles]
        seen = self.session.see(TrackedFrame(tracks, (640, 480), 100.0 * self._count))
        return seen[0] if len(seen) == 1 else seen

    def _track(self, angle):
        self._count += 1
        vector = np.zeros(768, np.float32)
        vector[:2] = np.cos(angle), np.sin(angle)
        colours = np.roll(vector, 1)[:114]
        view = View(
            dict.fromkeys((APPEARANCE, PRINT, siglip.NAME + CONTEXT), vector) | {COLOURS: colours},
            b"",
        )
        solid = Box3D(np.array([0.2 * self._count, 0, 1]), np.full(3, 0.08))
        return Track(self._count, (10, 10, 70, 70), view, solid=solid)


@pytest.fixture
def table(session):
    return Table(session)


@pytest.fixture(params=[0.3, 0.7], ids=["likely another", "likely the same"])
def doubted(request, table):
    """The angle of a thing in view that is in doubt, and a conversation that has asked about it."""
    angle, talk = table.angle_for(request.param), Conversation(table.session)
    assert table.show(angle).uncertain
    question = talk.respond(f"fetch {NAME}")
    assert question.target is None and question.answer.status == "ambiguous"
    assert question.say.startswith("I am not sure")
    return angle, talk


def test_a_yes_joins_the_two_and_teaches_this_side(table, doubted):
    angle, talk = doubted
    assert talk.respond("yes").target.id == table.first.id
    again = table.show(angle)
    assert (again.id, again.uncertain) == (table.first.id, False)
    assert table.show(0.0).id == table.first.id


def test_a_no_parts_the_two(table, doubted):
    _, talk = doubted
    assert talk.respond("no").target is None
    (thing,) = table.session.in_view
    assert thing.id != table.first.id and not thing.uncertain
    assert table.session.names(thing.id) == [] and table.session.names(table.first.id) == [NAME]
    assert table.session.ground(NAME).status == "not_found"


def test_undo_takes_a_yes_back(table, doubted):
    _, talk = doubted
    before = table.session.in_view[0].id
    talk.respond("yes")
    talk.respond("undo")
    assert [(each.id, each.uncertain) for each in table.session.in_view] == [(before, True)]
    assert len(table.session._memory.registry.scorer.gallery.of(table.first.id)) == 1
    assert table.session.names(table.first.id) == [NAME]


def test_a_new_name_does_not_land_on_the_absent_object(table, doubted):
    named = table.session.name(table.session.in_view[0].id, "the spare")
    assert named != table.first.id and table.session.names(table.first.id) == [NAME]
    assert table.session.ground("the spare").object_id == named


def test_the_doubt_ends_when_both_are_seen_together(table):
    angle = table.angle_for(0.3)
    newcomer = table.show(angle)
    both = table.show(0.0, angle)
    assert [each.id for each in both] == [table.first.id, newcomer.id]
    assert table.session.ground(NAME).object_id == table.first.id


def test_a_thing_that_looks_nothing_like_it_is_not_doubted(table):
    assert not table.show(1.5).uncertain
    assert table.session.ground(NAME).status == "not_found"


def test_a_thing_that_is_surely_anothers_leaves_no_doubt():
    columns, chances = assign(np.array([[4.0, 3.5], [-9.0, 9.0], [-9.0, -9.0]]))
    assert columns == [0, 1, NEW]
    assert chances.diagonal().min() > 0.95


def test_exact_twins_get_even_chances():
    assert assign(np.full((2, 2), 8.0))[1][:, :2] == pytest.approx(0.5, abs=0.001)
