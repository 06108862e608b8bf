"""What hearing needs of its two models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ref_memory_ros.speech.audio import Samples


class VoiceDetector(Protocol):
    """A model that tells a voice from other sound, one window of a stream after another.

    Attributes:
        window: The number of samples that `probability` takes.
    """

    window: int

    def probability(self, samples: Samples) -> float:
        """The probability that the next window, at 16 kHz, holds a voice."""

    def reset(self) -> None:
        """Forget the sound so far."""


@dataclass(frozen=True)
class Transcript:
    """One reading of a recording.

    Attributes:
        text: What the model wrote, which may include notes such as "[Music]".
        mean_log_probability: The mean over its tokens, in nats.
        is_finished: False if decoding ran on until it was cut off.
    """

    text: str
    mean_log_probability: float
    is_finished: bool = True


class Recording(Protocol):
    """Sound that has been encoded once, and can be read several times."""

    def transcribe(self, language: str, prompt: str = "") -> Transcript:
        """Decode the words in the language with this code.

        `prompt` stands for earlier speech, and makes its words likelier.
        """

    def language_log_probabilities(self, languages: Sequence[str]) -> dict[str, float]:
        """The natural logarithm of the probability of each language, if it is one of these.

        A model for English alone gives only "en".
        """

    def no_speech_probability(self) -> float:
        """The probability that the sound holds no speech."""

    def log_probabilities(self, text: str, language: str) -> list[float]:
        """The log probability in nats of each token of `text` and of its end, with no prompt."""


class SpeechModel(Protocol):
    """A model that turns speech into text.

    Attributes:
        silence: A recording of nothing, which shows how likely a text is whatever the sound.
    """

    silence: Recording

    def encode(self, samples: Samples) -> Recording:
        """Encode a stretch of sound at 16 kHz, so that it can be read."""
