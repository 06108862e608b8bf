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
    """Turns one stream of sound into the utterances that are meant for the robot.

    Args:
        detector: A voice detector that no other stream uses.
        model: Transcribes the speech.
        settings: Tune the endpointing, the wake word and the bias towards names.
        names: Gives the names to favour. It is called for each segment.

    Attributes:
        segmenter: Cuts the stream into the segments that `understand` takes.

    Raises:
        SettingsError: The wake word has no letters or digits.
    """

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
        """Give the utterances in a recording. For live sound, use `StreamingListener`."""
        return filter(None, map(self.understand, self.segmenter.split(recording)))

    def understand(self, segment: Segment, waited_s: float = 0.0) -> str:
        """Transcribe a segment, and decide whether the robot should act on it.

        Args:
            segment: A stretch of speech.
            waited_s: How long it has waited since it ended.

        Returns:
            The words without the wake word. They are "" for speech that is unclear, not meant for
            the robot, older than `speech_max_age_s` or not whole. A stop needs only to be clear.
        """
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
