"""OpenAI's Whisper, which transcribes speech and tells its language."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from transformers import (
    GenerationConfig,
    GenerationMixin,
    WhisperForConditionalGeneration,
    WhisperProcessor,
)

from ref_memory_ros.models.engines.runtime import Runtime
from ref_memory_ros.models.hub import from_hub
from ref_memory_ros.speech.audio import RATE_HZ, Samples
from ref_memory_ros.speech.interfaces import Recording, Transcript

_PROMPT_TOKENS, _PROMPT_END_TOKENS = 200, 50
# Twice what fast speech needs. It bounds the time lost when decoding falls into a loop.
_TOKENS_A_SECOND = 10


class Whisper:
    """A `SpeechModel` that transcribes many languages, or English alone if its name ends in `.en`.

    Args:
        runtime: Gives the device and the precision. torch runs the model, whatever the engine.
        name: A Whisper model on the Hugging Face hub, or a folder.

    Attributes:
        is_multilingual: Whether the model knows other languages than English.
        silence: A second of silence, encoded.

    Raises:
        ModelError: The model cannot be loaded.
    """

    def __init__(self, runtime: Runtime, name: str) -> None:
        self.runtime = runtime
        processor: Any = from_hub(WhisperProcessor.from_pretrained, name)
        self._features, self.tokenizer = processor.feature_extractor, processor.tokenizer
        model: Any = from_hub(
            WhisperForConditionalGeneration.from_pretrained, name, dtype=runtime.dtype
        )
        self.model = model.to(runtime.device).eval()
        self.is_multilingual: bool = getattr(model.generation_config, "is_multilingual", False)
        self.silence: Recording = self.encode(np.zeros(RATE_HZ, np.float32))

    def opening(self, language: str) -> list[int]:
        """The tokens with which a transcript in the language with this code starts."""
        task = [language, "transcribe"] if self.is_multilingual else []
        return [self.token(each) for each in ("startoftranscript", *task, "notimestamps")]

    def token(self, name: str) -> int:
        """The ID of the special token `<|name|>`."""
        return int(self.tokenizer.convert_tokens_to_ids(f"<|{name}|>"))

    def encode(self, samples: Samples) -> "WhisperRecording":
        """Run the encoder on sound at 16 kHz, of which it hears the first 30 seconds."""
        features = self._features(samples, sampling_rate=RATE_HZ, return_tensors="pt")
        with torch.inference_mode():
            mel = features.input_features.to(self.runtime.device, self.runtime.dtype)
            return WhisperRecording(self, self.model.get_encoder()(mel), len(samples) / RATE_HZ)


@dataclass(frozen=True)
class WhisperRecording:
    """A `Recording` that Whisper's decoder reads.

    Attributes:
        whisper: The model that encoded it.
        encoded: The encoder's output.
        duration_s: The length of the sound, which bounds that of a transcript.
    """

    whisper: Whisper
    encoded: Any
    duration_s: float

    def transcribe(self, language: str, prompt: str = "") -> Transcript:
        """Decode the words in the language with this code.

        `prompt` stands for earlier speech, and makes its words likelier. Of a long one, the middle
        is left out.
        """
        model, tokenizer = self.whisper.model, self.whisper.tokenizer
        before = [self.whisper.token("startofprev"), *self._tokens(prompt, language)]
        del before[_PROMPT_TOKENS - _PROMPT_END_TOKENS : -_PROMPT_END_TOKENS]
        opening = (before if prompt else []) + self.whisper.opening(language)
        end = tokenizer.eos_token_id
        config = GenerationConfig(
            max_new_tokens=10 + round(_TOKENS_A_SECOND * self.duration_s),
            # No symbols are forbidden: "[Music]" is easier to refuse than words in its place.
            suppress_tokens=list(range(end + 1, model.config.vocab_size)),
            begin_suppress_tokens=[],
            return_dict_in_generate=True,
            output_scores=True,
        )
        with torch.inference_mode():
            # Whisper's own `generate` is for long recordings, and retries and splits as it likes.
            result: Any = GenerationMixin.generate(
                model,
                encoder_outputs=self.encoded,
                decoder_input_ids=self._batch(opening),
                generation_config=config,
            )
            tokens = result.sequences[0, len(opening) :]
            cross_entropy = torch.nn.functional.cross_entropy(
                torch.cat(result.scores).float(), tokens
            )
        text = tokenizer.decode(tokens, skip_special_tokens=True).strip()
        return Transcript(text, -float(cross_entropy), int(tokens[-1]) == end)

    def no_speech_probability(self) -> float:
        """The probability that the sound holds no speech."""
        # The token is spelt in two ways across checkpoints, but always has this place.
        return float(self._first_logits.softmax(-1)[self.whisper.token("notimestamps") - 1])

    def language_log_probabilities(self, languages: Sequence[str]) -> dict[str, float]:
        """The natural logarithm of the probability of each language, if it is one of these.

        A model for English alone gives only "en".
        """
        if not self.whisper.is_multilingual:
            return {"en": 0.0}
        logits = self._first_logits[[self.whisper.token(each) for each in languages]]
        return dict(zip(languages, logits.log_softmax(-1).tolist(), strict=True))

    def log_probabilities(self, text: str, language: str) -> list[float]:
        """The log probability in nats of each token of `text` and of its end, with no prompt."""
        tokens = [*self._tokens(text, language), self.whisper.tokenizer.eos_token_id]
        logits = self._logits(self.whisper.opening(language) + tokens[:-1])[-len(tokens) :]
        cross_entropy = torch.nn.functional.cross_entropy(
            logits, self._batch(tokens)[0], reduction="none"
        )
        return list((-cross_entropy).tolist())

    @cached_property
    def _first_logits(self) -> torch.Tensor:
        return self._logits([self.whisper.token("startoftranscript")])[0]

    def _logits(self, tokens: list[int]) -> torch.Tensor:
        with torch.inference_mode():
            result = self.whisper.model(
                encoder_outputs=self.encoded, decoder_input_ids=self._batch(tokens)
            )
        return torch.as_tensor(result.logits[0]).float()

    def _tokens(self, text: str, language: str) -> list[int]:
        options = {"add_special_tokens": False, "split_special_tokens": True}
        spaced = text if language == "zh" else f" {text}"
        return list(self.whisper.tokenizer.encode(spaced, **options))

    def _batch(self, tokens: list[int]) -> torch.Tensor:
        return torch.tensor([tokens], device=self.whisper.runtime.device)
