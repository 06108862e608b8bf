import pytest

from ref_memory_ros.benchmarks.identity.benchmark import PerceivedFrame, Tally
from ref_memory_ros.core.types import SeenObject, TrackedFrame


def test_a_new_id_a_miss_and_another_things_id_all_count_against_keeping():
    tally = Tally()
    for event, subjects, ids in (
        ("start", "abcd", {"a": 1, "b": 2, "c": 3, "d": 4}),
        ("light", "abcd", {"a": 1, "b": 5, "c": 4}),
        ("arrival", "e", {"e": 2}),
        ("arrival", "f", {"f": 6}),
    ):
        found = {name: SeenObject(number, (0, 0, 1, 1)) for name, number in ids.items()}
        tally.add(PerceivedFrame(TrackedFrame([], (1, 1)), {}, event, subjects), found)
    figures = tally.figures()
    rates = [figures[f"{key}_rate"] for key in ("kept", "wrong", "new_id", "unseen", "new_taken")]
    assert rates == pytest.approx([0.25, 0.25, 0.25, 0.25, 0.5])
