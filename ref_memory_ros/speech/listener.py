"""Decides which speech reaches the robot."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from ref_memory_ros.core.settings.speech import SpeechSettings
from ref_memory_ros.language.stop_words import is_stop
from ref_memory_ros.speech.audio import RATE_HZ, Chunk, Samples
from ref_memory_ros.speech.echo_cancellation import voice_under
from ref_memory_ros.speech.endpointing import LONGEST_S, Endpointer, Segment
from ref_memory_ros.speech.interfaces import SpeechModel, VoiceDetector
from ref_memory_ros.speech.name_bias import count_refusals
from ref_memory_ros.speech.own_voice import OwnVoice
from ref_memory_ros.speech.recogniser import Heard, recognise
from ref_memory_ros.speech.wake_word import WakeWord

log = logging.getLogger(__name__)
_ONSET_LEAD_S = 0.15  # The detector is late for soft first sounds.
Names = Callable[[], Sequence[str]]
"""Gives the names to favour now, the most wanted first."""


class Listener:
    """Turns one stream of sound into the utterances that are meant for the robot.

    Args:
        detector: A voice detector that no other stream uses.
        model: Transcribes the speech.
        settings: Tune the endpointing, the language, the wake word and the bias towards names.
        names: Gives the names to favour. It is called for each segment.

    Attributes:
        segmenter: Cuts the stream into the segments that `understand` takes.
        own_voice: Must be told what the robot says, so that this is not taken for a person's words.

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
        self.own_voice = OwnVoice()
        self._is_fixed = settings.speech_language != "auto"
        self._language: str = settings.speech_language if self._is_fixed else "en"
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
            The words without the wake word. They are "" for speech that is unclear, the robot's
            own, not meant for the robot, older than `speech_max_age_s` or not whole. A person's
            stop needs only to be clear.
        """
        is_late = waited_s > self.settings.speech_max_age_s
        text, language = self._from_a_person(
            segment, time.monotonic() - waited_s, favours_names=segment.is_whole and not is_late
        )
        if not text:
            return ""
        meant = self._wake.admit(text, segment.start_s, segment.end_s)
        for wording in (meant, text):
            if is_stop(wording):
                return wording
        if meant and not self._is_fixed:
            self._language = language
        if meant and is_late:
            log.warning("Dropped speech that waited %.1f s. Try a smaller whisper_model.", waited_s)
            return ""
        if meant and not segment.is_whole:
            # The piece that is missing may be the one that says "don't".
            log.warning("Dropped speech that ran for over %g s with no pause.", LONGEST_S)
            return ""
        return meant

    def _from_a_person(self, segment: Segment, end_s: float, favours_names: bool) -> Heard:
        """The words in a segment that are not the robot's. `end_s` is by `time.monotonic`."""
        names = list(self._names()) if self.settings.bias_names else []
        names = [self.settings.wake_word, *names] if favours_names else []
        zero_s = end_s - len(segment.samples) / RATE_HZ
        start_s = zero_s + segment.onsets_s[0]
        # A reply that starts in the pause at the segment's end did not speak over it.
        voice_end_s = max(end_s - self.settings.speech_pause_s, start_s)
        played = self.own_voice.played(start_s, voice_end_s)
        sound = played[-1].sound if played else None
        under = None if sound is None else voice_under(segment.samples, sound)
        if played and under is None and (played[-1].says_stopped or is_stop(played[-1].text)):
            return Heard("", self._language)  # There is no other voice, so the stop is our own.
        text, language = self._recognise(segment.samples, () if played else names)
        if stop := self.own_voice.stop_in(text, start_s, end_s):
            return Heard(stop, language)
        if not played:
            rest = self.own_voice.without_echo(text, start_s, end_s)
            return Heard("" if is_stop(text) and rest == text else rest, language)
        # Of two voices at once, Whisper writes down only one.
        if under is not None:
            heard = self._recognise(under, ())
            if stop := self.own_voice.stop_in(heard.text, start_s, end_s):
                return Heard(stop, heard.language)
        # Whisper may make anything of our synthesiser, so only a voice that starts after it counts.
        onset_s = next(
            (each for each in segment.onsets_s if zero_s + each > played[-1].end_s), None
        )
        if onset_s is None:
            return Heard("", language)
        first = round(max(onset_s - _ONSET_LEAD_S, 0) * RATE_HZ)
        answer = self._recognise(segment.samples[first:], names)
        said = self.own_voice.said(start_s, end_s)
        # The part that is cut off may be a person's "don't".
        is_cut = count_refusals(text) > count_refusals(f"{said} {answer.text}")
        return Heard("", language) if is_cut and not is_stop(answer.text) else answer

    def _recognise(self, samples: Samples, names: Sequence[str]) -> Heard:
        return recognise(self._model, samples, names, self._language, self._is_fixed)
