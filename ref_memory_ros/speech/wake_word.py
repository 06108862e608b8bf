"""Tells words that are meant for the robot from other talk."""

import math
import re
from difflib import SequenceMatcher

from ref_memory_ros.core.errors import SettingsError
from ref_memory_ros.core.text import words

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_GREETINGS = ("hey", "hi", "hello", "ok", "okay")
_LEAST_LIKENESS = 0.85


class WakeWord:
    def __init__(self, phrase: str, window_s: float) -> None:
        self._letters = "".join(_WORD.findall(phrase.casefold()))
        if phrase and not self._letters:
            raise SettingsError(f"Setting 'wake_word' is {phrase!r}. Give a word, or nothing.")
        self._most_words = len(words(phrase)) + 1  # It may be heard in two, as "Bax ter".
        self._window_s = window_s
        self._awake_until_s = -math.inf

    def admit(self, text: str, start_s: float, end_s: float) -> str:
        """The text without the wake word, or "" if it was not meant for the robot."""
        if not self._letters:
            return text
        rest = self._without(text)
        if rest is None:
            return text if start_s <= self._awake_until_s else ""
        self._awake_until_s = end_s + self._window_s
        return rest if words(rest) else ""

    def _without(self, text: str) -> str | None:
        found = list(_WORD.finditer(text))
        has_greeting = len(found) > 1 and found[0][0].casefold() in _GREETINGS
        readings = []
        for count in range(1, min(self._most_words, len(found)) + 1):
            for said in (found[:count], found[has_greeting:][:count]):
                readings.append((self._reid_model(said), text[said[-1].end() :].lstrip(" ,.!?:;-")))
            said = found[-count:]
            readings.append((self._reid_model(said), text[: said[0].start()].rstrip(" ,")))
        reid_model, rest = max(readings, key=lambda reading: reading[0], default=(0.0, ""))
        return rest if reid_model >= _LEAST_LIKENESS else None

    def _reid_model(self, said: list[re.Match[str]]) -> float:
        letters = ["".join(w[0] for w in part).casefold() for part in (said, said[1:], said[:-1])]
        if letters[0].endswith("'s") and letters[0] != self._letters:  # About the robot, not to it.
            return 0.0
        whole, *shorter = (SequenceMatcher(None, each, self._letters).ratio() for each in letters)
        # "No, Baxter" is much like "Baxter", but its "no" is no piece of the wake word.
        return whole if whole >= max(shorter) else 0.0
