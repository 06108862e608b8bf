"""Tells words that are meant for the robot from other talk."""

import math
import re
from difflib import SequenceMatcher

from ref_memory_ros.core.errors import SettingsError
from ref_memory_ros.speech.written_words import find_words, folded_words

_GREETING = re.compile(
    r"\W*(?:(?:he[iy]|hi|h[ae]llo|ok|okay|ehi|ciao|senti|he|hola|oye|eh|hé|salut|bonjour)\b"
    r"|[你您]好|[嘿喂嗨])",
    re.IGNORECASE,
)
_LEAST_SIMILARITY = 0.85


class WakeWord:
    """Admits speech that starts or ends with the wake word, and what soon follows it.

    Args:
        phrase: The wake word, which may be slightly misheard. If it is empty, all is admitted.
        window_s: For how long after such an utterance the next ones need no wake word.

    Raises:
        SettingsError: The phrase is not empty but has no letters or digits.
    """

    def __init__(self, phrase: str, window_s: float) -> None:
        self._letters = "".join(folded_words(phrase))
        if phrase and not self._letters:
            raise SettingsError(f"Setting 'wake_word' is {phrase!r}. Give a word, or nothing.")
        self._most_words = len(find_words(phrase)) + 1  # It may be heard in two, as "Bax ter".
        self._window_s = window_s
        self._awake_until_s = -math.inf

    def admit(self, text: str, start_s: float, end_s: float) -> str:
        """Give an utterance without its wake word, or "" if it was not meant for the robot.

        Args:
            text: What was said.
            start_s: When it started, in the stream's time.
            end_s: When it ended. If it has the wake word, the window opens then.
        """
        if not self._letters:
            return text
        rest = self._without(text)
        if rest is None:
            return text if start_s <= self._awake_until_s else ""
        self._awake_until_s = end_s + self._window_s
        return rest if find_words(rest) else ""

    def _without(self, text: str) -> str | None:
        found, greeting = find_words(text), _GREETING.match(text)
        greeted = [each for each in found if greeting and each.start() >= greeting.end()] or found
        readings = []
        for count in range(1, min(self._most_words, len(found)) + 1):
            for said in (found[:count], greeted[:count]):
                readings.append(
                    (self._similarity(said), text[said[-1].end() :].lstrip(" ,.!?:;-。、"))
                )
            said = found[-count:]
            readings.append((self._similarity(said), text[: said[0].start()].rstrip(" ,、¡¿")))
        similarity, rest = max(readings, key=lambda reading: reading[0], default=(0.0, ""))
        return rest if similarity >= _LEAST_SIMILARITY else None

    def _similarity(self, said: list[re.Match[str]]) -> float:
        letters = ["".join(w[0] for w in part).casefold() for part in (said, said[1:], said[:-1])]
        is_owner = letters[0].endswith(("'s", "的")) and letters[0] != self._letters
        if is_owner or said[-1].string.startswith("的", said[-1].end()):
            return 0.0  # It is about the robot, and not to it.
        whole, *shorter = (SequenceMatcher(None, each, self._letters).ratio() for each in letters)
        # "No, Baxter" is much like "Baxter", but its "no" is no piece of the wake word.
        return whole if whole >= max(shorter) else 0.0
