"""The settings of hearing and speaking."""

from typing import Literal

from pydantic import Field

from ref_memory_ros.core.settings.base import SettingsGroup

SampleFormat = Literal["U8", "S8", "S16LE", "S16BE", "S24LE", "S32LE", "F32LE"]


class SpeechSettings(SettingsGroup):
    """Where sound comes from, how it is cut into utterances and recognised, and who speaks."""

    audio_source: str = Field(
        "microphone",
        min_length=1,
        description="`microphone`, `topic` for the `audio` topic, or a sound file to hear once.",
    )
    microphone: str = Field(
        "", description="Part of the input device's name. Empty: the system's default."
    )
    audio_rate_hz: int = Field(
        16000, ge=4000, le=384000, description="For audio messages that do not give their rate."
    )
    audio_channels: int = Field(
        1, ge=1, le=64, description="For audio messages that do not give their channels."
    )
    audio_format: SampleFormat = Field(
        "S16LE", description="For audio messages of bytes that do not give their format."
    )
    whisper_model: str = Field(
        "openai/whisper-base",
        min_length=1,
        description="A hub name or folder. A larger model hears better and answers later.",
    )
    speech_language: Literal["auto", "en", "it", "de", "es", "fr", "zh"] = Field(
        "auto", description="The language that people speak. `auto` chooses for each utterance."
    )
    voice_threshold: float = Field(
        0.5, gt=0, lt=1, description="Higher ignores more noise and misses more quiet speech."
    )
    speech_pause_s: float = Field(
        0.6,
        ge=0.1,
        le=5,
        description="The silence that ends an utterance. Higher allows hesitation and acts later.",
    )
    speech_max_age_s: float = Field(
        10.0, gt=0, description='Speech that has waited longer is dropped, unless it is "stop".'
    )
    bias_names: bool = Field(True, description="Favour the taught names of what is in view.")
    wake_word: str = Field(
        "", description='Words that must open or close an utterance. "Stop" never needs them.'
    )
    wake_window_s: float = Field(
        8.0, ge=0, description="How long after the wake word it need not be said again."
    )
    speaker_name: str = Field("", description="Who is at the microphone. Empty: anonymous.")
    speak_replies: bool = Field(
        False, description="The speech node reads `say` aloud. It needs `espeak-ng`."
    )
    loudspeaker: str = Field(
        "", description="Part of the output device's name. Empty: the system's default."
    )
