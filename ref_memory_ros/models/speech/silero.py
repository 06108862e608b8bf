"""Silero's voice activity detector. Its weights come with its package."""

import warnings

import torch

from ref_memory_ros.models.hub import loading
from ref_memory_ros.speech.audio import RATE_HZ, Samples


class Silero:
    """It remembers what it has heard, so each stream needs its own."""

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
        with torch.no_grad():
            return float(self._model(torch.from_numpy(samples), RATE_HZ))

    def reset(self) -> None:
        self._model.reset_states()
