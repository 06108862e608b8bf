"""What the page asks of a robot."""

from collections.abc import Sequence
from typing import Any, Protocol

Json = dict[str, Any]


class Robot(Protocol):
    """The robot behind the page. A refused or unanswered request raises `RefMemoryError`.

    What the robot says and sees does not come back this way, but goes to a `ConsoleState`.
    """

    async def say(self, text: str, speaker: str) -> None:
        """Give the robot an utterance, without waiting for the reply."""

    async def correct(self, object_id: int) -> None:
        """Say which object the latest command meant, which corrects, confirms or answers it."""

    async def add(self, where: Sequence[float]) -> int:
        """Add the thing at a pixel (x, y) or in a box (x1, y1, x2, y2), and give its ID."""

    async def place(self, pixel: Sequence[float]) -> None:
        """Say that the "there" of the latest command is what this pixel (x, y) shows."""

    async def list_objects(self, request: Json) -> Json:
        """Give the response to a request, both with the fields of srv/ListObjects.srv."""

    async def edit(self, request: Json) -> str:
        """Carry out a request with the fields of srv/EditMemory.srv, and say what it did."""

    async def stop(self) -> None:
        """Halt the arm. Raises in under a second if that is not confirmed."""
