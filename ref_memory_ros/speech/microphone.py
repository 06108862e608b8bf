"""Sound from an input device, through PortAudio."""

import logging
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.speech.audio import Chunk, Samples, make_chunk

log = logging.getLogger(__name__)
_BLOCK_S = 0.1


@contextmanager
def microphone(name: str, put: Callable[[Chunk], None]) -> Iterator[str]:
    """Record one channel from an input device while the `with` block runs.

    Args:
        name: A part of the device's name, or empty for the default device.
        put: Is called from another thread with each tenth of a second of sound.

    Yields:
        The device's full name.

    Raises:
        InputError: PortAudio is missing, or the device cannot be found or opened.
    """
    try:
        import sounddevice
    except OSError as error:
        raise InputError(f"No microphone can be used: {error}. Install libportaudio2.") from error

    def on_block(block: Samples, _frames: int, _time: Any, status: Any) -> None:
        if status.input_overflow:
            log.warning("Some of the microphone's sound was lost, as the computer is too busy.")
        put(make_chunk(block, 1, rate_hz))

    try:
        device = sounddevice.query_devices(name or None, "input")
        # Many devices refuse any rate but their own.
        rate_hz = round(device["default_samplerate"])
        stream = sounddevice.InputStream(
            rate_hz, round(rate_hz * _BLOCK_S), device["index"], 1, "float32", callback=on_block
        )
        stream.start()
    except (ValueError, sounddevice.PortAudioError) as error:
        inputs = [
            each["name"] for each in sounddevice.query_devices() if each["max_input_channels"]
        ]
        raise InputError(
            f"Cannot open the microphone '{name or 'default'}': {error}. "
            f"The setting 'microphone' chooses among the inputs: {', '.join(inputs) or 'none'}."
        ) from error
    with closing(stream):
        yield device["name"]
