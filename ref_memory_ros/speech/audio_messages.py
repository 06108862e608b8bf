"""Reads ROS audio messages by their fields, so that none of their packages has to be installed.

Two packages are named audio_common_msgs. That of ros-drivers sends bytes, and describes them on
another topic. That of mgonzs13 sends typed samples together with their description.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.speech.audio import Chunk, decode_pcm, make_chunk

INFO_TYPE = "audio_common_msgs/msg/AudioInfo"
AUDIO_TYPES = (
    "audio_common_msgs/msg/AudioStamped",
    "audio_common_msgs/msg/AudioDataStamped",
    "audio_common_msgs/msg/AudioData",
    "std_msgs/msg/Int16MultiArray",
    "std_msgs/msg/UInt8MultiArray",
)
_SAMPLE_TYPES = ("float32", "int32", "int16", "int8", "uint8")


@dataclass(frozen=True)
class StreamFormat:
    """The format that is assumed for messages that do not describe themselves.

    Attributes:
        rate_hz: The sample rate.
        channels: How many channels are interleaved.
        sample_format: The samples' type as GStreamer names it, such as "S16LE".
        coding: The codec as audio_capture names it. Only uncompressed sound can be read.
    """

    rate_hz: int
    channels: int
    sample_format: str
    coding: str = "wave"


def format_from(info: Any) -> StreamFormat:
    """The format that an AudioInfo message of either package describes."""
    if not hasattr(info, "coding_format"):
        return StreamFormat(info.rate, info.channels, "S16LE")
    return StreamFormat(info.sample_rate, info.channels, info.sample_format, info.coding_format)


def chunk_from(message: Any, stream: StreamFormat) -> Chunk:
    """Decode a message of one of the `AUDIO_TYPES`. `stream` supplies what it does not say.

    Raises:
        InputError: The sound is compressed, or does not fit its format.
    """
    audio = getattr(message, "audio", message)
    if hasattr(audio, "info"):
        return _typed(audio.audio_data, audio.info.channels, audio.info.rate)
    if not hasattr(audio, "data"):
        return _typed(audio, stream.channels, stream.rate_hz)
    if stream.coding.lower() not in ("wave", "wav", "pcm", "raw", ""):
        raise InputError(f"It is {stream.coding}, not PCM. Start audio_capture with format:=wave.")
    data = np.asarray(memoryview(audio.data))
    if data.dtype == np.int16:
        return make_chunk(data, stream.channels, stream.rate_hz)
    return decode_pcm(data.tobytes(), stream.sample_format, stream.channels, stream.rate_hz)


def _typed(arrays: Any, channels: int, rate_hz: int) -> Chunk:
    """The sender fills one of its five arrays."""
    each = (np.asarray(getattr(arrays, f"{name}_data"), name) for name in _SAMPLE_TYPES)
    return make_chunk(max(each, key=len), channels, rate_hz)
