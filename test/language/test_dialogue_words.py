import pytest

from ref_memory_ros.language.references.cues import points_back, with_kind
from ref_memory_ros.language.references.plurals import Plural, parse_plural
from ref_memory_ros.language.transcript import Excerpt, Line


@pytest.mark.parametrize("text", ["It", "she", "that guy", "the other one", "the one you meant"])
def test_some_mentions_describe_nothing(text):
    assert points_back(text)


@pytest.mark.parametrize(
    "text", ["the red one", "mine", "Bob's", "the photo", "the guy", "her mug"]
)
def test_anything_that_could_be_a_name_is_kept(text):
    assert not points_back(text)


def test_the_kind_replaces_one_only_where_that_is_the_noun():
    assert with_kind("the shiny one", "apple") == "the shiny apple"
    assert with_kind("the apple with one leaf", "apple") == "the apple with one leaf"


@pytest.mark.parametrize(
    ("text", "plural"),
    [
        ("both mugs", Plural("described", 2, "the mug")),
        ("all of the red boxes", Plural("described", None, "the red box")),
        ("the ones with lids", Plural("described", None, "the one with lids")),
        ("both of them", Plural("discussed", 2, "the")),
        ("the rest of them", Plural("others", None, "the")),
        ("the one with two boats", None),
        ("the scissors", None),
        ("the glass", None),
        ("Bob's", None),
    ],
)
def test_plurals_are_told_from_single_things(text, plural):
    assert parse_plural(text) == plural


def test_the_prompt_marks_the_mention_hides_names_and_is_bounded():
    prompt = Excerpt([Line("ana", "x" * 2000)], Line("bo", "take it now"), (5, 7), "mug").prompt()
    assert prompt.endswith("\nB: take >> it << now\nit ->")
    assert "ana" not in prompt
    assert len(prompt) < 300
