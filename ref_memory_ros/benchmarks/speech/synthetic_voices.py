"""Synthetic speakers. Piper is GPL-3.0, so only the speech benchmark and the tests may use it."""

import os
import wave
from functools import cache
from pathlib import Path
from typing import Any

from ref_memory_ros.models.hub import hub_file, loading

_REPOSITORY = "rhasspy/piper-voices"
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")


def download_voice(voice: str) -> tuple[Path, Path]:
    """The paths of a voice's model and configuration. They are fetched unless they are cached."""
    stem = f"en/{voice.replace('-', '/')}/{voice}"
    return hub_file(_REPOSITORY, f"{stem}.onnx"), hub_file(_REPOSITORY, f"{stem}.onnx.json")


def speak(text: str, voice: str, path: Path) -> Path:
    """Write `text` in one of the `VOICES` as a WAV file, and give its `path` back.

    The voice's random variation is off, so the same text sounds the same.

    Raises:
        ModelError: Piper is not installed, or the voice cannot be loaded.
    """
    speaker = _load(voice)
    from piper import SynthesisConfig

    with wave.open(str(path), "wb") as file:
        speaker.synthesize_wav(text, file, SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0))
    return path


@cache
def _load(voice: str) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    with loading(f"the voice {voice}", "Install the 'benchmark' extra."):
        from piper import PiperVoice

        return PiperVoice.load(*download_voice(voice))
