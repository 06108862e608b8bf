"""One open memory: its parts, put together."""

from collections.abc import Callable, Mapping
from numbers import Integral
from pathlib import Path

from ref_memory_ros.core.errors import UnknownIdError
from ref_memory_ros.core.mention import MentionParser
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Floats
from ref_memory_ros.identity.model import load_reid_model
from ref_memory_ros.identity.registry import ObjectRegistry
from ref_memory_ros.memory.corrections import Corrections
from ref_memory_ros.memory.current_scene import CurrentScene
from ref_memory_ros.memory.expressions import Expressions
from ref_memory_ros.memory.maintenance import Maintenance
from ref_memory_ros.memory.store import Store
from ref_memory_ros.memory.study_log import StudyLog


class Memory:
    def __init__(
        self,
        path: str | Path | None,
        settings: Settings,
        parse: MentionParser,
        embed: Callable[[str], Mapping[str, Floats]],
        clock: Callable[[], float],
    ) -> None:
        self.reid_model = load_reid_model(settings.identity_weights)
        self.store = Store(path)
        try:
            self.registry = ObjectRegistry(self.store, self.reid_model, clock)
            self.study_log = StudyLog(settings.study_log, self.store.file, clock)
        except BaseException:
            self.store.close()
            raise
        self.expressions = Expressions(self.store, parse)
        self.scene = CurrentScene(self.registry, clock)
        self.corrections = Corrections(
            self.store, self.registry, self.expressions, embed, clock, settings.frozen_memory
        )
        self.maintenance = Maintenance(self.registry, self.expressions, self.corrections, clock)

    def known(self, object_id: int) -> int:
        """A caller's ID as a plain int, if there is such an object."""
        if not isinstance(object_id, int | Integral) or object_id not in self.registry:
            raise UnknownIdError(f"There is no object {object_id!r}.")
        return int(object_id)

    def close(self) -> None:
        try:
            self.registry.save()
        finally:
            self.store.close()
