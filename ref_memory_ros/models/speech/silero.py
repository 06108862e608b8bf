"""Silero's voice activity detector. Its weights come with its package."""

import warnings

import torch

from ref_memory_ros.models.hub import loading
from ref_memory_ros.speech.audio import RATE_HZ, Samples


class Silero:
    """A `VoiceDetector`. It remembers what it has heard, so each stream needs its own.

    Raises:
        ModelError: silero-vad is missing or cannot be loaded.
    """

    window = 512

    def __init__(self) -> None:
        threads = torch.get_num_threads()
        with loading("the voice detector", "Reinstall silero-vad."), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # It is TorchScript, which torch has deprecated.
            from silero_vad import load_silero_vad

            self._model = load_silero_vad()
        # Importing it holds the whole process to one thread, Whisper included.
        torch.set_num_threads(threads)

    def probability(self, samples: Samples) -> float:
        """The probability that the next `window` samples, at 16 kHz, hold a voice."""
        with torch.no_grad():
            return float(self._model(torch.from_numpy(samples), RATE_HZ))

    def reset(self) -> None:
        """Forget the sound so far."""
        self._model.reset_states()
