"""Sound as files and devices give it, and as the models take it: one channel at 16 kHz."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from ref_memory_ros.core.errors import InputError

RATE_HZ = 16000
Samples = NDArray[np.float32]
"""Sound in one channel, from -1 to 1."""
NO_SAMPLES: Samples = np.zeros(0, np.float32)

_RATES_HZ = range(4000, 384001)
_DTYPES = {"U8": "u1", "S8": "i1", "S16LE": "<i2", "S16BE": ">i2", "S32LE": "<i4", "F32LE": "<f4"}


@dataclass(frozen=True, eq=False)
class Chunk:
    """A piece of sound in one channel, at the sample rate that it came with."""

    samples: Samples
    rate_hz: int = RATE_HZ


def make_chunk(interleaved: NDArray[Any], channels: int, rate_hz: int) -> Chunk:
    """Scale samples to the range -1 to 1, and average their channels.

    Args:
        interleaved: Integers of any width, or floats, with the channels of each instant together.
        channels: How many channels there are.
        rate_hz: The sample rate, from 4,000 to 384,000.

    Raises:
        InputError: The rate is out of range, or the samples do not divide into the channels.
    """
    if rate_hz not in _RATES_HZ:
        raise InputError(f"The rate is {rate_hz} Hz; it must be {_RATES_HZ[0]} to {_RATES_HZ[-1]}.")
    if channels < 1 or interleaved.size % channels:
        raise InputError(f"{interleaved.size} samples do not divide into {channels} channels.")
    samples = interleaved.astype(np.float32)
    if interleaved.dtype.kind in "iu":
        half_range = 2.0 ** (8 * interleaved.dtype.itemsize - 1)
        samples = samples / half_range - (interleaved.dtype.kind == "u")
    # One NaN would stay in the voice detector's state, and leave it deaf.
    samples = np.nan_to_num(samples).clip(-1, 1)
    return Chunk(samples.reshape(-1, channels).mean(axis=1, dtype=np.float32), rate_hz)


def decode_pcm(data: bytes, sample_format: str, channels: int, rate_hz: int) -> Chunk:
    """Decode raw PCM.

    Args:
        data: The interleaved samples.
        sample_format: Their type as GStreamer names it, such as "S16LE".
        channels: How many channels there are.
        rate_hz: The sample rate.

    Raises:
        InputError: The format is unknown, the bytes do not fit it, or `make_chunk` refuses them.
    """
    if sample_format not in (known := [*_DTYPES, "S24LE"]):
        raise InputError(f"The sample format is '{sample_format}'; it may be {', '.join(known)}.")
    width = 3 if sample_format == "S24LE" else np.dtype(_DTYPES[sample_format]).itemsize
    if len(data) % width:
        raise InputError(f"{len(data)} bytes are no whole number of {sample_format} samples.")
    if width == 3:
        triples = np.frombuffer(data, np.uint8).reshape(-1, 3)
        data, sample_format = np.pad(triples, ((0, 0), (1, 0))).tobytes(), "S32LE"
    return make_chunk(np.frombuffer(data, _DTYPES[sample_format]), channels, rate_hz)


def read_sound(path: Path) -> Iterator[Chunk]:
    """Read a sound file a second at a time, so that a long recording need not fit in memory.

    Raises:
        InputError: During iteration, if the file is missing or libsndfile cannot read it.
    """
    try:
        with path.expanduser().open("rb") as file, soundfile.SoundFile(file) as sound:
            while len(block := sound.read(sound.samplerate, dtype="float32")):
                yield make_chunk(block, sound.channels, sound.samplerate)
    except soundfile.LibsndfileError as error:
        raise InputError(f"Cannot read {path} as sound: {error.error_string}") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except TypeError as error:  # For the ending .raw, soundfile wants to be told the format.
        raise InputError(f"Cannot read {path}: it has no header. Convert it to WAV.") from error
    except (InputError, RuntimeError) as error:
        raise InputError(f"Cannot read {path}. {error}") from error


class Resampler:
    """Brings one stream of chunks to `RATE_HZ`.

    It keeps its filter's state, since chunks that are resampled one by one click at the joins.
    """

    def __init__(self) -> None:
        self._rate_hz = RATE_HZ
        self._stream: soxr.ResampleStream | None = None

    def convert(self, chunk: Chunk) -> Samples:
        """Resample the next chunk, whose rate may differ from the last. Its end is held back."""
        before = self.flush() if chunk.rate_hz != self._rate_hz else NO_SAMPLES
        self._rate_hz = chunk.rate_hz
        self._stream = self._stream or soxr.ResampleStream(chunk.rate_hz, RATE_HZ, 1)
        return np.concatenate([before, self._stream.resample_chunk(chunk.samples)])

    def flush(self) -> Samples:
        """Give the samples that were held back, and start afresh."""
        stream, self._stream = self._stream, None
        return np.asarray(stream.resample_chunk(NO_SAMPLES, last=True)) if stream else NO_SAMPLES
