import pytest

from ref_memory_ros.core.types import Place
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.language.object_descriptions import Traits, tell_apart
from ref_memory_ros.language.references.printed_text import split_print


def test_a_thing_of_no_clear_kind_is_told_by_colour_and_place():
    left, right = (Place((x, 0, x + 50, 50), (640, 480)) for x in (10, 500))
    things = [Traits("", "yellow", "", left), Traits("", "orange", "orange", right)]
    assert tell_apart(things, False, catalogue()) == ["the yellow one on the left", "the orange"]


@pytest.mark.parametrize(
    ("phrase", "parts"),
    [
        ('the can that says "dr pepper" on it', ("the can", "dr pepper")),
        ("the jar labelled salt", ("the jar", "salt")),
        ("the mug with the word tea", ("the mug", "tea")),
        ("the mug with a handle", ("the mug with a handle", "")),
    ],
)
def test_print_is_told_from_the_thing(phrase, parts):
    assert split_print(phrase) == parts
