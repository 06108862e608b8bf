"""Sound to an output device, through PortAudio."""

import threading

import soxr

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.speech.audio import Chunk

_BLOCK_S = 0.05


class Loudspeaker:
    """An output device, which is open only while it plays.

    Args:
        name: A part of the device's name, or empty for the default device.

    Raises:
        InputError: PortAudio is missing, or there is no such device.
    """

    def __init__(self, name: str) -> None:
        try:
            import sounddevice
        except OSError as error:
            raise InputError(f"No sound can be played: {error}. Install libportaudio2.") from error
        self._name, self._portaudio = name, sounddevice
        try:
            self._device = sounddevice.query_devices(name or None, "output")
        except (ValueError, sounddevice.PortAudioError) as error:
            raise self._refusal(error) from error

    def play(self, sound: Chunk, cut: threading.Event) -> None:
        """Play a sound, and return when it has ended or soon after `cut` is set.

        Raises:
            InputError: The device cannot be opened or has gone.
        """
        # Many devices refuse any rate but their own.
        rate_hz = round(self._device["default_samplerate"])
        samples, size = (
            soxr.resample(sound.samples, sound.rate_hz, rate_hz),
            int(rate_hz * _BLOCK_S),
        )
        try:
            with self._portaudio.OutputStream(
                rate_hz, size, self._device["index"], 1, "float32"
            ) as stream:
                for start in range(0, len(samples), size):
                    if cut.is_set():
                        break
                    stream.write(samples[start : start + size])
        except self._portaudio.PortAudioError as error:
            raise self._refusal(error) from error

    def _refusal(self, error: Exception) -> InputError:
        devices = self._portaudio.query_devices()
        outputs = ", ".join(each["name"] for each in devices if each["max_output_channels"])
        return InputError(
            f"Cannot open the loudspeaker '{self._name or 'default'}': {error}. Turn "
            f"'speak_replies' off, or set 'loudspeaker' to one of the outputs: {outputs or 'none'}."
        )
