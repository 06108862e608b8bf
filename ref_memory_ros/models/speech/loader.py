"""Gives a listener its models."""

from functools import cache

from ref_memory_ros.core.errors import SettingsError
from ref_memory_ros.core.settings.session import RuntimeSettings
from ref_memory_ros.core.settings.speech import SpeechSettings
from ref_memory_ros.models.engines.runtime import choose_runtime
from ref_memory_ros.models.speech.silero import Silero
from ref_memory_ros.models.speech.whisper import Whisper
from ref_memory_ros.speech.listener import Listener, Names

_whisper = cache(Whisper)


class HearingSettings(RuntimeSettings, SpeechSettings):
    """All the settings that `load_listener` reads."""


def load_listener(settings: HearingSettings, names: Names = tuple) -> Listener:
    """Make a listener for one stream. Whisper loads once a process, so further ones are cheap.

    Args:
        settings: Choose the runtime and the Whisper model, and tune the listener.
        names: Gives the names that transcription favours.

    Raises:
        ModelError: A model cannot be loaded.
        SettingsError: The wake word has no letters or digits, or the model lacks the language.
    """
    whisper = _whisper(choose_runtime(settings), settings.whisper_model)
    if settings.speech_language not in ("auto", "en") and not whisper.is_multilingual:
        raise SettingsError(
            f"Setting 'speech_language' is '{settings.speech_language}', but "
            f"{settings.whisper_model} knows only English. Choose another 'whisper_model'."
        )
    return Listener(Silero(), whisper, settings, names)
