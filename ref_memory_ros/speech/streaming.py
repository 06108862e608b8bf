"""Hears sound that keeps coming while the last utterance is still being transcribed."""

import queue
import threading
import time
from collections.abc import Iterator

from ref_memory_ros.speech.audio import Chunk
from ref_memory_ros.speech.endpointing import Segment
from ref_memory_ros.speech.listener import Listener

_LEAST_GAP_S = 2.0  # Longer than any usual chunk, so that a slow sender is not cut mid-sentence.


class StreamingListener:
    """Runs a `Listener` on live sound. A thread of its own finds the speech until `close`.

    Any thread may `put`, and one thread reads `utterances`.
    """

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._chunks: queue.SimpleQueue[tuple[Chunk, float] | None] = queue.SimpleQueue()
        self._segments: queue.Queue[tuple[Segment, float] | Exception | None] = queue.Queue()
        self._last_sound_s = time.monotonic()
        self._thread = threading.Thread(target=self._run, name="voice", daemon=True)
        self._thread.start()

    @property
    def silent_for_s(self) -> float:
        """The time since the last chunk that was not all zeros, as a muted microphone's are."""
        return time.monotonic() - self._last_sound_s

    def put(self, chunk: Chunk) -> None:
        """Queue the stream's next chunk, without waiting."""
        if chunk.samples.any():
            self._last_sound_s = time.monotonic()
        self._chunks.put((chunk, time.monotonic()))

    def close(self) -> None:
        """End the stream. `utterances` ends once it has given what was put before this."""
        self._chunks.put(None)
        self._thread.join()

    def utterances(self) -> Iterator[str]:
        """Wait for each utterance and give it, transcribing on the caller's thread.

        Raises:
            Exception: Whatever stopped the thread that finds the speech.
        """
        while (waiting := self._segments.get()) is not None:
            if isinstance(waiting, Exception):
                raise waiting
            segment, ended_s = waiting
            # However late it is, it may be a stop. The listener drops anything else that is late.
            if text := self._listener.understand(segment, time.monotonic() - ended_s):
                yield text

    def _run(self) -> None:
        try:
            for segments, ended_s in self._find_speech():
                for segment in segments:
                    self._segments.put((segment, ended_s))
        except Exception as error:  # Raised to the reader, or the robot would go deaf unnoticed.
            self._segments.put(error)
        self._segments.put(None)

    def _find_speech(self) -> Iterator[tuple[list[Segment], float]]:
        """Give the segments that each chunk completes, with the time at which the chunk came."""
        endpointer, came_s = self._listener.segmenter, time.monotonic()
        gap_s = max(_LEAST_GAP_S, self._listener.settings.speech_pause_s)
        while True:
            try:
                waiting = self._chunks.get(timeout=gap_s)
            except queue.Empty:  # Push-to-talk senders stop without sending any silence.
                yield endpointer.flush(gap_s), came_s
                continue
            if waiting is None:
                break
            chunk, came_s = waiting
            yield endpointer.feed(chunk), came_s
        yield endpointer.flush(), came_s
