"""Renaming, forgetting, merging and parting by hand, and undoing each."""

from types import SimpleNamespace

import pytest
from scenes import BLUE_BOX, GREEN_CAN, RED_BALL, TABLE, look

from ref_memory_ros.core.errors import InputError, UnknownIdError
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.memory.edits import UNDO_S
from ref_memory_ros.memory.inventory import PRESENT_VIEW
from ref_memory_ros.memory.store import Store
from ref_memory_ros.models.loader import Models
from ref_memory_ros.session import Session


@pytest.fixture
def table(tmp_path):
    """A ball and a box are in view, and a can has left."""
    settings, it = Settings(detector="none"), SimpleNamespace(now_s=0.0, path=tmp_path / "m.db")
    with Session(it.path, settings, Models(settings), clock=lambda: it.now_s) as it.session:
        it.ball, it.box, it.can = look(it.session, *TABLE)
        it.edits = it.session.edits
        for object_id, name in ((it.box, "my Snack"), (it.box, "the LEGO box"), (it.can, "Fizzy")):
            it.session.name(object_id, name, "Ana")
        it.now_s += 5
        look(it.session, RED_BALL, BLUE_BOX)
        yield it


def content(table):
    """All that is on disk but the times and the IDs of views, and which objects are in view."""
    store = Store(None, copy_of=table.path)
    objects = {
        each: (
            [store.thumbnail_jpeg(view.id) for view in store.views(each)],
            store.expressions(each),
        )
        for each in store.sightings()
    }
    store.close()
    for each, (_, expressions) in objects.items():
        assert [said.id for said in table.session.expressions(each)] == [
            it.id for it in expressions
        ]
    return objects, {seen.id: seen.box for seen in table.session.in_view}


def first_name(table):
    return [table.session.expressions(table.box)[0].id]


EDITS = {
    "name": lambda it: it.edits.name(it.ball, "Fizzy", "Bo"),
    "rename": lambda it: it.edits.name(it.box, "the lunch", "Bo", first_name(it)),
    "forget a name": lambda it: it.edits.forget(it.box, first_name(it)),
    "forget what is in view": lambda it: it.edits.forget(it.box),
    "forget what has left": lambda it: it.edits.forget(it.can),
    "merge into what is in view": lambda it: it.edits.merge(it.box, it.can),
    "merge into what has left": lambda it: it.edits.merge(it.can, it.box),
    "part": lambda it: it.edits.part(it.box, [PRESENT_VIEW], first_name(it)),
}


@pytest.mark.parametrize("name", EDITS)
def test_undo_brings_back_all_that_was_there_although_the_camera_has_gone_on(table, name):
    before = content(table)
    edit = EDITS[name](table)
    assert content(table) != before and table.edits.last == edit
    look(table.session, RED_BALL, BLUE_BOX)
    table.edits.undo(edit.id)
    assert content(table) == before and table.edits.last is None
    assert look(table.session, *TABLE) == [table.ball, table.box, table.can]
    assert table.session.ground("Fizzy").object_id == table.can


@pytest.mark.parametrize("end", ["time", "speaker", "reset", "edit"])
def test_what_is_forgotten_leaves_the_file_at_once_and_cannot_come_back_for_long(table, end):
    (jpeg,) = table.session.inventory.thumbnails(table.can).values()
    edit = table.edits.forget(table.can)
    on_disk = b"".join(each.read_bytes() for each in table.path.parent.iterdir())
    assert b"Fizzy" not in on_disk and jpeg[-200:] not in on_disk
    table.now_s += (UNDO_S + 1) * (end == "time")
    {
        "time": lambda: None,
        "speaker": lambda: table.session.forget(speaker="ana"),
        "reset": table.session.reset,
        "edit": lambda: table.edits.name(table.ball, "Rollo"),
    }[end]()
    with pytest.raises(UnknownIdError, match="no longer be undone"):
        table.edits.undo(edit.id)
    assert not table.session.undo() and "Fizzy" not in table.session.known_names()


def test_a_parted_thing_in_view_stays_apart_with_the_names_that_it_took(table):
    table.edits.part(table.box, [PRESENT_VIEW], first_name(table))
    _, new_id = look(table.session, RED_BALL, BLUE_BOX)
    assert new_id > table.can
    assert table.session.written_names(new_id) == ["Ana's Snack"]
    assert table.session.written_names(table.box) == ["the LEGO box"]


def test_parting_the_pictures_of_a_wrong_merge_makes_the_thing_known_again(table):
    views = table.session.inventory.thumbnails(table.can)
    names = [said.id for said in table.session.expressions(table.can)]
    table.edits.merge(table.box, table.can)
    table.edits.part(table.box, views, names)
    _, box_id, can_id = look(table.session, RED_BALL, BLUE_BOX, GREEN_CAN)
    assert box_id == table.box and table.session.written_names(can_id) == ["Fizzy"]


def test_undo_keeps_a_name_that_was_taught_since(table):
    edit = table.edits.forget(table.box)
    _, new_id = look(table.session, RED_BALL, BLUE_BOX)
    table.session.name(new_id, "the brick")
    table.edits.undo(edit.id)
    assert table.session.names(table.box) == ["the brick", "the lego box", "ana's snack"]


def test_a_name_that_has_moved_on_since_is_not_undone(table):
    edit = table.edits.name(table.ball, "Fizzy")
    assert edit.summary.endswith(f"Object {table.can} no longer has that name.")
    table.session.name(table.box, "Fizzy")
    assert table.edits.last is None


def test_an_edit_that_makes_no_sense_changes_nothing(table):
    before, edits = content(table), table.edits
    for wrong in (
        lambda: edits.name(table.ball, "it"),
        lambda: edits.name(table.ball, "Rollo", "", first_name(table)),
        lambda: edits.forget(table.ball, first_name(table)),
        lambda: edits.merge(table.ball, table.box),
        lambda: edits.merge(table.can, table.can),
        lambda: edits.part(table.box, []),
        lambda: edits.part(table.box, table.session.inventory.thumbnails(table.box)),
        lambda: edits.part(table.can, [PRESENT_VIEW]),
        lambda: edits.undo(0),
    ):
        with pytest.raises((InputError, UnknownIdError)):
            wrong()
    assert content(table) == before


@pytest.mark.parametrize(
    ("taught", "written"),
    [
        ("my USB stick!", "Ana's USB stick"),
        ("The round one", "the round one"),
        ("The Boss", "The Boss"),
        ("ok, it's Mr Roll", "Mr Roll"),
        ("İpek's ball", "İpek's ball"),
    ],
)
def test_a_name_keeps_its_capitals(table, taught, written):
    table.session.name(table.ball, taught, "Ana")
    assert table.session.traits(table.ball).name == table.session.known_names()[0] == written
