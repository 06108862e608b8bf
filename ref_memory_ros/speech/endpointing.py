"""Cuts a stream of sound into stretches of speech."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ref_memory_ros.core.settings.speech import SpeechSettings
from ref_memory_ros.speech.audio import NO_SAMPLES, RATE_HZ, Chunk, Resampler, Samples
from ref_memory_ros.speech.interfaces import VoiceDetector

LONGEST_S = 15.0
_LEAD_S = 0.4  # The detector is late for soft first sounds, such as the s of "stop".
_LEAST_VOICE_S = 0.12
_HOLD = 0.7  # Of the threshold: it takes less to go on than to start.


@dataclass(frozen=True, eq=False)
class Segment:
    """One stretch of speech.

    Attributes:
        samples: The sound at `RATE_HZ`, with a little of the quiet around it.
        end_s: When it ends, counted from the start of the stream.
        is_whole: False for a piece of speech that went on for longer than `LONGEST_S`.
        onsets_s: Each time at which a voice starts or starts again, counted from the first sample.
    """

    samples: Samples
    end_s: float
    is_whole: bool = True
    onsets_s: tuple[float, ...] = (0.0,)

    @property
    def start_s(self) -> float:
        """When it starts, counted from the start of the stream."""
        return self.end_s - len(self.samples) / RATE_HZ


class Endpointer:
    """Finds where speech starts and ends in one stream of sound.

    Args:
        detector: A voice detector that no other stream uses.
        settings: Give `voice_threshold`, and the `speech_pause_s` that ends a segment.
    """

    def __init__(self, detector: VoiceDetector, settings: SpeechSettings) -> None:
        self._detector, self.settings = detector, settings
        self._window_s = detector.window / RATE_HZ
        self._resampler = Resampler()
        self._unread = NO_SAMPLES
        self._windows: list[Samples] = []
        self._onsets_s: list[float] = []
        self._now_s = self._voice_s = self._quiet_s = 0.0
        self._is_whole = True

    def split(self, chunks: Iterable[Chunk]) -> Iterator[Segment]:
        """Give the segments of speech in one whole recording."""
        for chunk in chunks:
            yield from self.feed(chunk)
        yield from self.flush()

    def feed(self, chunk: Chunk) -> list[Segment]:
        """Take the stream's next chunk, and give the segments that it completes."""
        return self._read(self._resampler.convert(chunk))

    def flush(self, gap_s: float = 0.0) -> list[Segment]:
        """End the speech in progress, and give the segments that were still open.

        Args:
            gap_s: How long the sound has been away, which is added to the stream's time.
        """
        segments = self._read(self._resampler.flush()) + self._cut(is_over=True)
        self._unread = NO_SAMPLES
        self._now_s += gap_s
        self._detector.reset()
        return segments

    def _read(self, samples: Samples) -> list[Segment]:
        samples, size = np.concatenate([self._unread, samples]), self._detector.window
        end = len(samples) - len(samples) % size
        self._unread = samples[end:]
        return [each for window in samples[:end].reshape(-1, size) for each in self._step(window)]

    def _step(self, window: Samples) -> list[Segment]:
        self._now_s += self._window_s
        self._windows.append(window)
        is_open = self._voice_s > 0 or not self._is_whole
        threshold = self.settings.voice_threshold * (_HOLD if is_open else 1)
        if self._detector.probability(window) >= threshold:
            if self._quiet_s or not self._onsets_s:
                self._onsets_s.append((len(self._windows) - 1) * self._window_s)
            self._voice_s, self._quiet_s = self._voice_s + self._window_s, 0.0
        elif is_open:
            self._quiet_s += self._window_s
        else:
            del self._windows[: -round(_LEAD_S / self._window_s)]
        is_over = self._quiet_s >= self.settings.speech_pause_s
        is_full = len(self._windows) * self._window_s >= LONGEST_S
        return self._cut(is_over) if is_over or is_full else []

    def _cut(self, is_over: bool) -> list[Segment]:
        segments = []
        if self._voice_s >= _LEAST_VOICE_S:
            samples = np.concatenate(self._windows)
            is_whole = self._is_whole and is_over
            segments.append(Segment(samples, self._now_s, is_whole, tuple(self._onsets_s)))
        self._windows, self._onsets_s, self._is_whole = [], [], is_over
        self._voice_s = self._quiet_s = 0.0
        return segments
