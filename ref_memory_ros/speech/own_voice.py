"""Tells the robot's own replies, as its microphone hears them, from what people say.

All times are those of `time.monotonic`.
"""

import math
import re
import threading
from collections import deque
from dataclasses import dataclass
from difflib import SequenceMatcher

from ref_memory_ros.language.catalogue import LANGUAGES, catalogue
from ref_memory_ros.language.stop_words import is_stop
from ref_memory_ros.speech.audio import Samples
from ref_memory_ros.speech.name_bias import count_refusals
from ref_memory_ros.speech.written_words import find_words, folded_words, is_chinese, spoken_length

_KEPT_LINES = 50
_FAST_LETTERS_A_SECOND, _SLOW_LETTERS_A_SECOND = 18, 7
_MOST_DELAY_S = 2.0
"""How late a line may come back: a synthesiser takes time to start, and sound to arrive."""
_RING_S = 0.1
"""For how long the room repeats a sound."""
_LEAST_SHARE, _LEAST_SHARE_WHILE_SPEAKING = 0.7, 0.5
"""How much of what was heard must be in a line, for it to be a piece of that line."""
_NEARLY_ALL, _MOST, _MUCH, _A_GOOD_PART = 0.9, 0.8, 0.6, 0.4
_EDGE_LETTERS = 3
_LEAST_RUN_WORDS, _WORDS_A_CHARACTER = 3, 0.6
"""So many of a line's words in a row are the robot's. Fewer may be a person's "stop it"."""
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=。)|(?<=[?!])(?=[\u3400-\u9fff])")


@dataclass(eq=False)
class Line:
    """Something that the robot says.

    Attributes:
        text: Its words.
        start_s: The earliest time at which its sound starts.
        end_s: The earliest time at which its sound ends.
        heard_until_s: After this time, nothing that starts is taken for it.
        sound: Its samples at 16 kHz if this process plays it, so that the times are exact.
        heard_letters: How far into the line the microphone has heard it.
    """

    text: str
    start_s: float
    end_s: float = math.inf
    heard_until_s: float = math.inf
    sound: Samples | None = None
    heard_letters: int = 0

    @property
    def says_stopped(self) -> bool:
        """Whether it is the reply to a stop, in any of the languages."""
        words = folded_words(self.text)
        return any(words == folded_words(catalogue(each).say("stopped")) for each in LANGUAGES)

    def end(self, now_s: float) -> None:
        """Note that the sound of a played line has ended."""
        self.end_s, self.heard_until_s = now_s + _RING_S, now_s + _MOST_DELAY_S


class OwnVoice:
    """Remembers what the robot said lately. Any thread may add a line, and one thread may ask."""

    def __init__(self) -> None:
        self._lines: deque[Line] = deque(maxlen=_KEPT_LINES)
        self._lock = threading.Lock()
        self._is_audible = False
        for language in LANGUAGES:  # They are read now, so that no stop waits for them.
            catalogue(language)

    def expect(self, text: str, now_s: float) -> None:
        """Note a line that another program may speak, at once or after the lines before it."""
        letters = spoken_length(text)
        with self._lock:
            start_s = max([now_s + _MOST_DELAY_S, *(each.heard_until_s for each in self._lines)])
            end_s = now_s + letters / _FAST_LETTERS_A_SECOND
            self._lines.append(Line(text, now_s, end_s, start_s + letters / _SLOW_LETTERS_A_SECOND))

    def play(self, text: str, sound: Samples, now_s: float) -> Line:
        """Note a line whose sound, at 16 kHz, starts to play now. The caller must `end` it."""
        with self._lock:
            self._lines.append(line := Line(text, now_s, sound=sound))
        return line

    def played(self, start_s: float, end_s: float) -> list[Line]:
        """The lines that this process was playing between these times, the oldest first."""
        lines = self._around(start_s, end_s)
        return [each for each in lines if each.sound is not None and each.end_s > start_s]

    def said(self, start_s: float, end_s: float) -> str:
        """All the robot's words that may have been heard between these times."""
        return " ".join(each.text for each in self._around(start_s, end_s))

    def stop_in(self, text: str, start_s: float, end_s: float) -> str:
        """The words of a person's stop in what was heard between these times, or "" if none.

        A stop word is the robot's only if it comes with the words that the robot said around it.
        The one exception ends a loop: "Stopped" may be misheard as "stop", so after the robot has
        said it twice running, the next stop is taken for its echo.
        """
        lines, rest = self._around(start_s, end_s), text
        for line in lines:
            rest = _without_runs(rest, line.text)
        if is_stop(text) and not is_stop(rest) and not any(is_stop(each.text) for each in lines):
            rest = text
        if not is_stop(rest):
            return ""
        with self._lock:
            last_two = list(self._lines)[-2:]
        is_loop = sum(each.says_stopped for each in last_two) == 2
        if is_loop and last_two[1] in lines and start_s < last_two[0].heard_until_s + _MOST_DELAY_S:
            last_two[1].heard_until_s = -math.inf
            return ""
        return rest

    def without_echo(self, text: str, start_s: float, end_s: float) -> str:
        """What a person said, of the words that were heard between these times; "" if nothing."""
        for line in self._around(start_s, end_s):
            text = text and _after_echo(text, line, start_s, self._is_audible)
            self._is_audible |= line.heard_letters > 0
        return text

    def _around(self, start_s: float, end_s: float) -> list[Line]:
        with self._lock:
            return [e for e in self._lines if e.start_s < end_s and start_s < e.heard_until_s]


def sentences(text: str) -> list[str]:
    """The sentences of a text that has been through `core.text.clean`."""
    return [each for each in _SENTENCE_END.split(text) if find_words(each)]


def _after_echo(text: str, line: Line, start_s: float, is_audible: bool) -> str:
    """`text` if it is no echo of the line, and otherwise any sentences that follow the echo.

    An answer repeats a piece of its question. So a mere piece is an echo only if it goes on from a
    piece that was heard before, or while the robot must still be speaking. Even then it must be
    much of the line, unless the microphone is known to hear the robot (`is_audible`).
    """
    said, parts = _letters(line.text), sentences(text)
    if not said:
        return text
    # The echo is as many of the first sentences as are most like the line.
    count = max(
        range(1, len(parts) + 1),
        key=lambda n: len(_shared(heard := _letters("".join(parts[:n])), said)) - len(heard) / 3,
    )
    heard = _letters(echo := " ".join(parts[:count]))
    shared, is_speaking = _shared(heard, said), start_s < line.end_s
    if len(shared) < len(heard) * (_LEAST_SHARE_WHILE_SPEAKING if is_speaking else _LEAST_SHARE):
        return text
    is_sentence = any(_is_sentence(heard, _letters(each)) for each in sentences(line.text))
    goes_on = 0 < line.heard_letters <= shared[0] + _EDGE_LETTERS and line.sound is None
    is_objection = count_refusals(echo) > count_refusals(line.text)
    is_piece = is_speaking and (is_audible or len(shared) >= len(said) * _MUCH)
    if not is_sentence and (is_objection or not (is_piece or goes_on)):
        return text
    line.heard_letters = max(line.heard_letters, shared[-1] + 1)
    if len(said) - line.heard_letters > _EDGE_LETTERS:
        return ""  # What follows may be the rest of the line, misheard.
    line.heard_until_s = -math.inf  # It is over, and a person may now say the same.
    return " ".join(parts[count:])


def _is_sentence(heard: str, sentence: str) -> bool:
    """Whether `heard` is a sentence's start, which no answer has, or most of it and little else."""
    shared = _shared(heard, sentence)
    if shared[:_EDGE_LETTERS] == list(range(min(_EDGE_LETTERS, len(sentence)))):
        return len(shared) >= len(sentence) * _A_GOOD_PART
    return len(shared) >= max(len(sentence) * _MOST, len(heard) * _NEARLY_ALL)


def _letters(text: str) -> str:
    return "".join(folded_words(text))


def _shared(heard: str, said: str) -> list[int]:
    """The places of the letters of `said` that `heard` has too, in order and not one by one."""
    blocks = SequenceMatcher(None, heard, said, autojunk=False).get_matching_blocks()
    runs = [each for each in blocks if each.size > 1 or is_chinese(said[each.b :][: each.size])]
    return [each.b + step for each in runs for step in range(each.size)]


def _without_runs(text: str, said: str) -> str:
    """`text` with a full stop in the place of each long run of the words of `said`."""
    found = find_words(text)
    matcher = SequenceMatcher(None, folded_words(text), folded_words(said), autojunk=False)
    for block in reversed(matcher.get_matching_blocks()):
        run = found[block.a : block.a + block.size]
        if (
            sum(_WORDS_A_CHARACTER if is_chinese(each[0]) else 1 for each in run)
            >= _LEAST_RUN_WORDS
        ):
            text = f"{text[: run[0].start()].rstrip()}. {text[run[-1].end() :].lstrip(' ,.?!。')}"
    return text.lstrip(". ").rstrip()
