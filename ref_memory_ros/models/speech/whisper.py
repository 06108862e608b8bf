"""OpenAI's Whisper, for English."""

from dataclasses import dataclass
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

_PROMPT_TOKENS = 200
# Twice what fast speech needs. It bounds the time lost when decoding falls into a loop.
_TOKENS_A_SECOND = 10


class Whisper:
    """A `SpeechModel` that transcribes English.

    Args:
        runtime: Gives the device and the precision. torch runs the model, whatever the engine.
        name: A Whisper model on the Hugging Face hub, or a folder.

    Attributes:
        opening: The tokens with which every transcript starts.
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
        if getattr(model.generation_config, "is_multilingual", False):
            self.tokenizer.set_prefix_tokens(language="english", task="transcribe")
        self.opening: list[int] = self.tokenizer.prefix_tokens
        self.silence: Recording = self.encode(np.zeros(RATE_HZ, np.float32))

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

    def transcribe(self, prompt: str = "") -> Transcript:
        """Decode the words. `prompt` stands for earlier speech, and makes its words likelier."""
        model, tokenizer = self.whisper.model, self.whisper.tokenizer
        before = [tokenizer.convert_tokens_to_ids("<|startofprev|>"), *self._tokens(prompt)]
        opening = (before[:_PROMPT_TOKENS] if prompt else []) + self.whisper.opening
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
        no_speech = self.whisper.tokenizer.convert_tokens_to_ids("<|notimestamps|>") - 1
        return float(self._logits(self.whisper.opening[:1])[0].softmax(-1)[no_speech])

    def log_probability(self, text: str) -> float:
        """The natural logarithm of the probability that `text` was said, with no prompt."""
        tokens = [*self._tokens(text), self.whisper.tokenizer.eos_token_id]
        logits = self._logits(self.whisper.opening + tokens[:-1])[-len(tokens) :]
        cross_entropy = torch.nn.functional.cross_entropy(
            logits, self._batch(tokens)[0], reduction="sum"
        )
        return -float(cross_entropy)

    def _logits(self, tokens: list[int]) -> torch.Tensor:
        with torch.inference_mode():
            result = self.whisper.model(
                encoder_outputs=self.encoded, decoder_input_ids=self._batch(tokens)
            )
        return torch.as_tensor(result.logits[0]).float()

    def _tokens(self, text: str) -> list[int]:
        options = {"add_special_tokens": False, "split_special_tokens": True}
        return list(self.whisper.tokenizer.encode(f" {text}", **options))

    def _batch(self, tokens: list[int]) -> torch.Tensor:
        return torch.tensor([tokens], device=self.whisper.runtime.device)
