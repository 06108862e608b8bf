"""What hearing needs of its two models."""

from dataclasses import dataclass
from typing import Protocol

from ref_memory_ros.speech.audio import Samples


class VoiceDetector(Protocol):
    window: int
    """The samples that `probability` takes."""

    def probability(self, samples: Samples) -> float:
        """That this window, which follows the last, holds a voice."""

    def reset(self) -> None: ...


@dataclass(frozen=True)
class Transcript:
    text: str
    mean_log_probability: float
    """Of its tokens."""
    is_finished: bool = True
    """False if decoding ran on until it was cut off."""


class Recording(Protocol):
    """Sound that has been encoded once, and can be read several times."""

    def transcribe(self, prompt: str = "") -> Transcript:
        """`prompt` stands for what was said before, and makes its words likelier."""

    def no_speech_probability(self) -> float: ...

    def log_probability(self, text: str) -> float:
        """That these are the words, with no prompt."""


class SpeechModel(Protocol):
    silence: Recording

    def encode(self, samples: Samples) -> Recording: ...
