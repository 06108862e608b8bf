"""After any run of changes, the file, the name index and what is held in RAM agree."""

from contextlib import closing, suppress

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ref_memory_ros.core.errors import InputError, UnknownIdError
from ref_memory_ros.core.pictures import to_jpeg
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import View
from ref_memory_ros.identity.records import Sighting
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.memory.corrections import Asked
from ref_memory_ros.memory.memory import Memory
from ref_memory_ros.memory.records import Expression
from ref_memory_ros.memory.store import Store

SIGHTING = Sighting("", 0.0, (0.0, 0.0, 1.0, 1.0), (4, 4))
VIEW = View({"model": np.array([1.0, 0.0], np.float32)}, to_jpeg(np.zeros((4, 4, 3), np.uint8)))
TEXTS, SPEAKERS = ["my mug", "Ana's mug", "the mug", "tea mug", "mug for tea", "杯"], ["ana", ""]
KINDS = ["correct", "correct", "deny", "name", "unname", "undo", "speaker", "forget", "merge"]
IDS = st.integers(1, 4)
STEPS = st.tuples(*map(st.sampled_from, (KINDS, TEXTS, SPEAKERS)), IDS, IDS)


def take(memory, kind, text, speaker, first, second):
    first, second, answers = memory.known(first), memory.known(second), memory.corrections
    if kind in ("correct", "deny"):
        answers.add(answer_id := answers.next_id(), Asked(text, speaker, None, first), learn=True)
    {
        "correct": lambda: answers.correct(answer_id, second, anew=False),
        "deny": lambda: answers.deny(answer_id, first),
        "name": lambda: answers.name(first, parse_mention(text, speaker), speaker),
        "unname": lambda: answers.unname(parse_mention(text, speaker)),
        "undo": answers.undo,
        "speaker": lambda: memory.maintenance.forget(None, None, speaker),
        "forget": lambda: memory.maintenance.forget(first, None, None),
        "merge": lambda: memory.maintenance.merge(first, second),
    }[kind]()
    if kind in ("correct", "name"):
        bearer = second if kind == "correct" else first
        assert memory.expressions.last_bearer(parse_mention(text, speaker)) == bearer


@given(st.lists(STEPS, min_size=3, max_size=15))
def test_the_file_the_index_and_the_histories_agree(steps):
    with closing(
        Memory(None, Settings(), parse_mention, lambda _: VIEW.embeddings, lambda: 0.0)
    ) as memory:
        for _ in range(4):
            memory.registry.add(VIEW, SIGHTING)
        for step in steps:
            with suppress(UnknownIdError, InputError):
                take(memory, *step)
            for each in memory.store.sightings():
                assert list(memory.expressions.of(each)) == [
                    *map(memory.expressions.parsed, memory.store.expressions(each))
                ]
                assert memory.expressions.is_called(each) == memory.store.is_called(each)
        for mention in (parse_mention(text, who) for text in TEXTS for who in SPEAKERS):
            histories = {each: memory.expressions.history(each) for each in range(1, 5)}
            bearers = {each for each, history in histories.items() if history.bears(mention)}
            assert set(memory.expressions.bearers(mention)) == bearers
        assert memory.registry.add(VIEW, SIGHTING) == 5


@given(
    st.text(), st.text(), st.floats(allow_nan=False), st.lists(st.floats(-0.125, 0.125, width=32))
)
def test_any_expression_is_read_back_as_it_was_written(text, speaker, time_s, rest):
    vector = [1.0, *rest[:50]]
    with closing(Store(None)) as store:
        embeddings = {"model": np.array(vector, np.float32)}
        said = Expression(store.add_object(SIGHTING), text, speaker, "taught", time_s, id=1)
        store.add_expression(Expression(**vars(said) | {"embeddings": embeddings}))
        (read,) = store.expressions(said.object_id)
    assert read == said and read.embeddings["model"].tolist() == vector
