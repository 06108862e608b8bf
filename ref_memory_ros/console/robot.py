"""What the page needs from a robot."""

from typing import Any, Protocol

Json = dict[str, Any]


class Robot(Protocol):
    """The robot behind the page. A refused or unanswered request raises `RefMemoryError`."""

    def state(self) -> Json:
        """The objects in view, the last grounding, the dialogue, the arm and the warnings."""

    def picture_jpeg(self) -> bytes:
        """The newest camera picture, or no bytes before the first."""

    async def say(self, text: str, speaker: str) -> None:
        """Give the robot an utterance. `speaker` is who said it, or empty if that is unknown."""

    async def correct(self, object_id: int) -> None:
        """Say which object the latest command meant, which corrects, confirms or answers it."""

    async def expressions(self, object_id: int) -> list[Json]:
        """All that the object has been called, each with `id`, `text`, `speaker` and `origin`."""

    async def forget(self, object_id: int, expression_id: int) -> None:
        """Forget one expression or, with 0 for its ID, the whole object."""

    async def restore(self, expression_id: int) -> None:
        """Bring back the expression that was just forgotten."""

    async def stop(self) -> None:
        """Halt the arm. Raises in under a second if that is not confirmed."""
