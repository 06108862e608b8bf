"""Reads the robot's replies aloud."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import soxr

from ref_memory_ros.speech.audio import RATE_HZ, Chunk
from ref_memory_ros.speech.own_voice import OwnVoice, sentences
from ref_memory_ros.speech.synthesiser import synthesise

log = logging.getLogger(__name__)
_LANGUAGE_WAIT_S = 0.1  # A reply's language comes on another topic, perhaps just after its words.
_EXTRA_PAUSE_S = 0.3


class ReplyReader:
    """Speaks the newest line, on a thread of its own, until `close`.

    It pauses after each sentence for long enough that the listener hears each by itself. Otherwise
    a stop that is said during a long reply would wait for the reply's end.

    Args:
        play: Plays a sound, and returns when it has ended or the event is set.
        own_voice: Is told what is played, and when.
        pause_s: The silence after which the listener ends an utterance.

    Attributes:
        language: The code of the language in which the next line is read.

    Raises:
        ModelError: espeak-ng is not installed.
    """

    def __init__(
        self, play: Callable[[Chunk, threading.Event], None], own_voice: OwnVoice, pause_s: float
    ) -> None:
        self.language = "en"
        synthesise("", self.language)
        self._play, self._own_voice, self._pause_s = play, own_voice, pause_s + _EXTRA_PAUSE_S
        self._cut = threading.Event()
        self._thread = ThreadPoolExecutor(1, "replies")

    def say(self, text: str) -> Future[None]:
        """Cut short what is being said, and start on a text that has been through `clean`.

        Returns:
            A future that is done when the line is over. A failure to speak is logged and not
            raised, since the robot must go on hearing.
        """
        self.hush()
        self._cut = threading.Event()
        return self._thread.submit(self._read, text, self._cut)

    def hush(self) -> None:
        """Cut short what is being said. Any thread may call it."""
        self._cut.set()

    def close(self) -> None:
        """Fall silent, and end the thread."""
        self.hush()
        self._thread.shutdown()

    def _read(self, text: str, cut: threading.Event) -> None:
        try:
            for number, sentence in enumerate(sentences(text)):
                if cut.wait(self._pause_s if number else _LANGUAGE_WAIT_S):
                    return
                sound = synthesise(sentence, self.language)
                samples = soxr.resample(sound.samples, sound.rate_hz, RATE_HZ)
                line = self._own_voice.play(sentence, samples, time.monotonic())
                try:
                    self._play(sound, cut)
                finally:
                    line.end(time.monotonic())
        except Exception as error:
            log.error("A reply was not spoken. %s", error)
