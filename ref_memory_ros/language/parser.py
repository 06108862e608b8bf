"""The grammar's reading of an utterance, with a second opinion where the grammar cannot know.

No word list can tell "the wifi keeps dropping" from "the mug with dots". A ridge classifier over
sentence embeddings, fitted to examples.yaml when it is first needed, can. It may veto a fetch, and
it never makes one.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import cast
from zlib import crc32

import numpy as np
import yaml

from ref_memory_ros.core.interfaces import TextEncoder
from ref_memory_ros.core.text import clean, words
from ref_memory_ros.core.types import Floats
from ref_memory_ros.language.grammar.courtesies import OPENERS, POLITE, pattern, trim
from ref_memory_ros.language.grammar.requests import parse_intent
from ref_memory_ros.language.intent import Intent, Kind
from ref_memory_ros.language.references.mentions import parse_mention

_BUCKETS, _RIDGE = 2048, 0.3
_HARMLESS: tuple[Kind, ...] = ("chat", "decline", "unsupported")
_MAY_NAME_A_THING: tuple[Kind, ...] = ("fetch", "several", "decline", "chat", "correct")
_SURE = 0.45  # The score that any other intent needs.
_HOLDS_BACK = pattern(
    r"n'?t\b|\b(?:no|not|never|nobody|nothing|cannot|leave|off|out of|away|clear|alone|avoid"
    r"|refrain|skip"
    r"|ignore|stays?|remains?|but|except|without|forbid\w*|prohibited|untouched|unnecessary|be\W*$"
    r"|careful|hold|resist|spare|actually|kidding|later|if|when|myself)\b"
)
_NO_ORDER = pattern(
    r"(?:i|we|you|he|she|they|it|that|this|the|my|did|is|are|was|were"
    r"|who|what|why|how|where|when)\b"
    r"(?! (?:need|want|would like) (?:the|my|this|that|an?|some) \w+ \w+ed\b| (?:can|should|must) )"
)
_NAMED = pattern(r"\b(?:the (?!name)|my )[\w ]+?(?= go| got| ha[sv]| is| for me|\W*$)")


class IntentReader:
    """Reads utterances by the grammar, and checks doubtful ones with the `sentences` encoder."""

    def __init__(self, sentences: TextEncoder) -> None:
        self._sentences = sentences

    @cached_property
    def _classifier(self) -> tuple[list[Kind], Floats]:
        """The kinds, and a column of weights for each."""
        from sklearn.linear_model import ridge_regression  # It takes a second to import.

        listed = yaml.safe_load(Path(__file__).with_name("examples.yaml").read_bytes())
        pairs = [(text, kind) for kind, texts in listed.items() for text in texts.split("|")]
        rows = self._features([text for text, _ in pairs])
        targets = np.array([[kind == each for each in listed] for _, kind in pairs], float)
        return list(listed), ridge_regression(rows, targets, _RIDGE).T

    def read(self, text: str, speaker: str = "", names: Iterable[str] = ()) -> Intent:
        """What `speaker` asks for with `text`.

        `names` are the taught names of what is in view. A request for one of them needs no second
        opinion, however little it sounds like a thing.
        """
        intent = parse_intent(text)
        is_sure = intent.kind == "fetch" and not (intent.is_bare or intent.is_doubtful)
        if intent.kind in _MAY_NAME_A_THING and intent.mention and not is_sure:
            asked = parse_mention(intent.mention, speaker).key
            if any(parse_mention(name).key == asked for name in names):
                return intent if intent.kind == "correct" else replace(intent, kind="fetch")
        return self._second_opinion(text, intent)

    def _second_opinion(self, text: str, intent: Intent) -> Intent:
        is_bare = intent.is_bare and intent.kind != "correct"
        if intent.kind == "several" or not (intent.is_doubtful or is_bare):
            return intent
        core = trim(re.sub(f"(?i)^{OPENERS}{POLITE}", "", clean(text)))
        kinds, weights = self._classifier
        features = self._features([core if words(core) else text])[0]
        scores = dict(zip(kinds, features @ weights, strict=True))
        own: Kind = "fetch" if intent.kind == "correct" else intent.kind
        if own == "locate":  # "The mug?" has the words of a fetch.
            scores["locate"] += scores["fetch"] * intent.is_bare
        if own == "teach":  # A name that sounds like a thing is no saying.
            scores["teach"] += max(scores["fetch"], 0)
        if own == "decline" or _HOLDS_BACK.search(text):
            del scores["other"], scores["confirm"]  # Either could start a pick.
        else:
            del scores["decline"]
        if own == "locate" or (own != "unsupported" and _NO_ORDER.match(core)):
            del scores["unsupported"]
        allowed = [
            kind
            for kind, score in scores.items()
            if kind in (*_HARMLESS, own) or (score > _SURE and kind not in ("fetch", "teach"))
        ]
        kind = max(allowed, key=scores.__getitem__)
        if kind == own:
            return intent
        if kind in ("ask_name", "locate"):
            named = _NAMED.search(text)
            return Intent(kind, named[0] if named else "it")
        return Intent(kind)

    def _features(self, texts: Sequence[str]) -> Floats:
        """The sentence embedding, which knows topics, beside hashed words, which know grammar."""
        said = [words(clean(text)) for text in texts]
        hashed = np.zeros((len(said), _BUCKETS))
        for row, each in zip(hashed, said, strict=True):
            endings = [f"-{word[-2:]}" for word in each[1:]]
            for term in (*each, *endings, *map(" ".join, pairwise(["^", *each, "$"]))):
                row[crc32(term.encode()) % _BUCKETS] = 1
        hashed *= 0.7 / np.linalg.norm(hashed, axis=1, keepdims=True)
        return np.hstack([self._sentences.embed([" ".join(each) for each in said]), hashed])


reader_for = cast(Callable[[TextEncoder], IntentReader], cache(IntentReader))
"""One reader for each encoder."""
