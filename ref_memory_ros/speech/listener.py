"""Decides which speech reaches the robot."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence

from ref_memory_ros.core.settings.speech import SpeechSettings
from ref_memory_ros.language.grammar.requests import parse_intent
from ref_memory_ros.speech.audio import Chunk
from ref_memory_ros.speech.endpointing import LONGEST_S, Endpointer, Segment
from ref_memory_ros.speech.interfaces import SpeechModel, VoiceDetector
from ref_memory_ros.speech.recogniser import recognise
from ref_memory_ros.speech.wake_word import WakeWord

log = logging.getLogger(__name__)
Names = Callable[[], Sequence[str]]
"""Gives the names to favour now, the most wanted first."""


class Listener:
    """Hears one stream of sound."""

    def __init__(
        self,
        detector: VoiceDetector,
        model: SpeechModel,
        settings: SpeechSettings,
        names: Names = tuple,
    ) -> None:
        self.settings, self._model, self._names = settings, model, names
        self.segmenter = Endpointer(detector, settings)
        self._wake = WakeWord(settings.wake_word, settings.wake_window_s)

    def hear(self, recording: Iterable[Chunk]) -> Iterator[str]:
        """The utterances in a recording. `Live` does this for sound that cannot wait."""
        return filter(None, map(self.understand, self.segmenter.split(recording)))

    def understand(self, segment: Segment, waited_s: float = 0.0) -> str:
        """The words to act on, or "". Nothing here holds back a stop."""
        is_late = waited_s > self.settings.speech_max_age_s
        names = list(self._names()) if self.settings.bias_names else []
        names = [self.settings.wake_word, *names] if segment.is_whole and not is_late else []
        text = recognise(self._model, segment.samples, names)
        if not text:
            return ""
        meant = self._wake.admit(text, segment.start_s, segment.end_s)
        for wording in (meant, text):
            if parse_intent(wording).kind == "stop":
                return wording
        if meant and is_late:
            log.warning("Dropped speech that waited %.1f s. Try a smaller whisper_model.", waited_s)
            return ""
        if meant and not segment.is_whole:
            # The piece that is missing may be the one that says "don't".
            log.warning("Dropped speech that ran for over %g s with no pause.", LONGEST_S)
            return ""
        return meant
