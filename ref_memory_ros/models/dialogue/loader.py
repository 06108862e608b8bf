"""Loads the models that only dialogue needs, on first use and once a process."""

from functools import cache
from pathlib import Path

from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.language.transcript import Describer, MentionFinder
from ref_memory_ros.models.dialogue.mention_finder import TaggingFinder, WordEncoder
from ref_memory_ros.models.engines.runtime import Runtime, choose_runtime
from ref_memory_ros.models.hub import loading


class LazyDialogueModels:
    """The `DialogueModels` that `settings` ask for. One that cannot load raises `ModelError`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def finder(self) -> MentionFinder:
        """The shipped tagger, which finds the mentions in a message."""
        return _finder(self._runtime())

    def describer(self) -> Describer | None:
        """The model that the `describer` setting names, or None if that is empty."""
        if not self._settings.describer:
            return None
        with loading("the describer", "Leave the describer setting empty."):
            from ref_memory_ros.models.dialogue.describer import adapter_path

        return _describer(self._runtime(), adapter_path(self._settings.describer))

    def _runtime(self) -> Runtime:
        return choose_runtime(self._settings)


@cache
def _finder(runtime: Runtime) -> MentionFinder:
    return TaggingFinder(WordEncoder(runtime))


@cache
def _describer(runtime: Runtime, adapter: Path) -> Describer:
    from ref_memory_ros.models.dialogue.describer import LoraDescriber

    return LoraDescriber(runtime, adapter)
