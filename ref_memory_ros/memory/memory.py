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
from ref_memory_ros.memory.inventory import Inventory
from ref_memory_ros.memory.maintenance import Maintenance
from ref_memory_ros.memory.store import Store
from ref_memory_ros.memory.study_log import StudyLog


class Memory:
    """An open memory file, and the parts that read and change it.

    Args:
        path: The file, which is created if need be. With None, nothing is kept.
        settings: Gives `identity_weights`, `study_log` and `frozen_memory`.
        parse: Parses the words of an expression.
        embed: Gives a phrase's embeddings, by model name.
        clock: Gives the time in seconds.

    Attributes:
        reid_model: The re-identification model.
        store: The file's tables.
        registry: The objects, and which of them are in view.
        expressions: What has been said of each object.
        scene: The objects that a reference can mean just now.
        corrections: This run's answers, and how they are corrected.
        maintenance: Forgetting, merging and expiry.
        inventory: Lists and searches all objects, in view or not.
        study_log: The log of a user study.

    Raises:
        MemoryFileError: The file cannot be used, or is in use (MemoryInUseError).
        ModelError: The identity weights cannot be loaded.
        SettingsError: The study log cannot be written.
    """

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
        self.inventory = Inventory(self.store, self.registry, self.expressions, clock)

    def known(self, object_id: int) -> int:
        """Check an object ID that a caller gave, and give it as a plain int.

        Raises:
            UnknownIdError: There is no such object.
        """
        if not isinstance(object_id, int | Integral) or object_id not in self.registry:
            raise UnknownIdError(f"There is no object {object_id!r}.")
        return int(object_id)

    def close(self) -> None:
        """Save where things were last seen, and release the file even if that fails."""
        try:
            self.registry.save()
        finally:
            self.store.close()
