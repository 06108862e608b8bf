"""Gives a listener its models."""

from functools import cache

from ref_memory_ros.core.settings.session import RuntimeSettings
from ref_memory_ros.core.settings.speech import SpeechSettings
from ref_memory_ros.models.engines.runtime import choose_runtime
from ref_memory_ros.models.speech.silero import Silero
from ref_memory_ros.models.speech.whisper import Whisper
from ref_memory_ros.speech.listener import Listener, Names

_whisper = cache(Whisper)


class HearingSettings(RuntimeSettings, SpeechSettings):
    """All that `load_listener` reads."""


def load_listener(settings: HearingSettings, names: Names = tuple) -> Listener:
    """Whisper loads once a process, so further listeners are cheap."""
    runtime = choose_runtime(settings)
    return Listener(Silero(), _whisper(runtime, settings.whisper_model), settings, names)
