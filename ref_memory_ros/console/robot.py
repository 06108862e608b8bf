"""What the page needs from a robot."""

from typing import Any, Protocol

Json = dict[str, Any]


class Robot(Protocol):
    """A request that is refused, or gets no answer, raises a `RefMemoryError`."""

    def state(self) -> Json:
        """The objects in view, the last grounding, the dialogue, the arm and the warnings."""

    def picture_jpeg(self) -> bytes:
        """The newest camera picture; empty before the first."""

    async def say(self, text: str, speaker: str) -> None:
        """Give an utterance."""

    async def correct(self, object_id: int) -> None:
        """Correct, confirm or answer the latest command."""

    async def expressions(self, object_id: int) -> list[Json]:
        """All that the object has been called."""

    async def forget(self, object_id: int, expression_id: int) -> None:
        """Forget one expression or, with 0 for its ID, the whole object."""

    async def restore(self, expression_id: int) -> None:
        """Bring back the expression that was just forgotten."""

    async def stop(self) -> None:
        """Halt the arm. Raises in under a second if that is not confirmed."""
