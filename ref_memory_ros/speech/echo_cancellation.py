"""Takes a known sound out of a recording, so that a voice under it can be heard."""

import numpy as np
from scipy import signal

from ref_memory_ros.speech.audio import Samples

_FRAME, _HOP = 512, 256
_LAGS = range(-1, 9)
"""In hops. The filter spans the first 130 ms of the room's echo."""
_LEAST_SECOND_VOICE = 0.1
"""The power that is left in the loudest frames, as a share of that of the recording's loudest."""
_LOUDEST_FRAMES = 8
_LEFT_OVER = 0.5
"""How much of the echo's power is assumed to survive. Higher damps both it and the voice more."""


def voice_under(recording: Samples, played: Samples) -> Samples | None:
    """What a recording holds besides a sound that was played; None if that is next to nothing.

    Cross-correlation finds the delay. For each frequency, least squares then fits a short filter
    from the loudspeaker to the microphone, and its output is subtracted. A Wiener gain damps the
    rest of the echo.

    Args:
        recording: What the microphone heard, at 16 kHz.
        played: What the loudspeaker was given, at 16 kHz. The recording may hold only a part.
    """
    if min(len(recording), len(played)) < _FRAME:
        return None
    delay = int(np.abs(signal.correlate(recording, played)).argmax()) - len(played) + 1
    aligned = np.pad(played, (max(delay, 0), len(recording)))[max(-delay, 0) :][: len(recording)]
    heard, source = (
        signal.stft(each, nperseg=_FRAME, noverlap=_FRAME - _HOP)[2].astype(complex)
        for each in (recording, aligned)
    )
    delayed = np.stack([np.roll(source, lag, axis=1) for lag in _LAGS], axis=2)
    left = heard - (delayed @ (np.linalg.pinv(delayed) @ heard[..., None]))[..., 0]
    left_power, heard_power = (
        np.sort((np.abs(each) ** 2).sum(axis=0))[-_LOUDEST_FRAMES:].sum() for each in (left, heard)
    )
    if left_power <= _LEAST_SECOND_VOICE * heard_power:
        return None
    left_over = _LEFT_OVER * (np.abs(heard - left) ** 2)
    left *= np.abs(left) ** 2 / (np.abs(left) ** 2 + left_over + 1e-12)
    samples = signal.istft(left, nperseg=_FRAME, noverlap=_FRAME - _HOP)[1]
    return np.asarray(samples[: len(recording)], np.float32)
