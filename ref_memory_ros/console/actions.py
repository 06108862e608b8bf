"""Passes what people do on the page to the robot, and notes in the dialogue who did it."""

import time
from collections.abc import Sequence

from ref_memory_ros.console import requests
from ref_memory_ros.console.robot import Json, Robot
from ref_memory_ros.console.state import ConsoleState
from ref_memory_ros.conversation.stop_requests import stop_reply
from ref_memory_ros.core.errors import RefMemoryError

LATE_S = 5.0
"""A request that took longer to arrive is ignored. By then the page has said that it failed."""
# These leave out the names, which would otherwise stay on the page after they were forgotten.
_EDITS = {
    "name": "gave object {object_id} a name.",
    "forget": "made the robot forget object {object_id}.",
    "forget_words": "made the robot forget some words for object {object_id}.",
    "merge": "merged object {other_id} into object {object_id}.",
    "part": "parted object {object_id} in two.",
    "undo": "undid the last change to the memory.",
}


class Actions:
    """What each of the page's requests does. One that is refused raises RefMemoryError.

    Args:
        robot: Carries them out.
        state: Says what the page was showing, and holds the dialogue.
    """

    def __init__(self, robot: Robot, state: ConsoleState) -> None:
        self._robot, self._state, self._dialogue = robot, state, state.dialogue

    async def stop(self, deed: requests.Deed) -> None:
        """Halt the arm, however late the request is."""
        self._dialogue.note_deed(deed.speaker, "pressed Stop.")
        await self._robot.stop()

    async def say(self, said: requests.Utterance) -> None:
        """Pass on an utterance or, if it asks for a stop, halt the arm at once."""
        is_stop = stop_reply(said.text, said.speaker) is not None
        if not is_stop:
            _refuse_if_late(said)
        self._dialogue.note_words(said.speaker, said.text)
        try:
            await (self._robot.stop() if is_stop else self._robot.say(said.text, said.speaker))
        except RefMemoryError:
            self._dialogue.note("That did not reach the robot.")
            raise

    async def correct(self, click: requests.Click) -> None:
        """Say which object the latest command meant."""
        _refuse_if_late(click)
        self._refuse_unless_latest(click.grounding_id)
        self._dialogue.note_deed(click.speaker, f"clicked {self._state.called(click.object_id)}.")
        await self._robot.correct(click.object_id)

    async def add(self, shown: requests.Addition) -> Json:
        """Add a thing that the robot has missed, and give its `object_id`."""
        _refuse_if_late(shown)
        object_id = await self._robot.add(self._in_pixels(shown.where))
        self._dialogue.note_deed(shown.speaker, f"pointed out a thing. It is object {object_id}.")
        return {"object_id": object_id}

    async def place(self, spot: requests.Spot) -> None:
        """Say where the thing of the latest command is to go."""
        _refuse_if_late(spot)
        self._refuse_unless_latest(spot.grounding_id)
        if not self._state.situation["takes_place"]:
            raise RefMemoryError('The robot is not waiting for a place. Say "put it there" first.')
        pixel = self._in_pixels(spot.where)
        self._dialogue.note_deed(spot.speaker, "clicked a place in the picture.")
        await self._robot.place(pixel)

    async def list_objects(self, listing: requests.Listing) -> Json:
        """Give a page of the memory."""
        return await self._robot.list_objects(listing.model_dump())

    async def edit(self, change: requests.Change) -> Json:
        """Change the memory, and give a `message` that says how."""
        _refuse_if_late(change)
        fields = change.model_dump(exclude={"sent_s"})
        message = await self._robot.edit(fields)
        is_words = change.action == "forget" and change.expression_ids
        deed = _EDITS["forget_words" if is_words else change.action]
        self._dialogue.note_deed(change.speaker, deed.format(**fields))
        return {"message": message}

    def _refuse_unless_latest(self, grounding_id: int | None) -> None:
        if grounding_id not in (None, self._state.situation["grounding_id"]):
            raise RefMemoryError("That click was about an earlier request, so it was ignored.")

    def _in_pixels(self, shares: Sequence[float]) -> list[float]:
        if self._state.old_picture_s is not None or not self._state.picture_jpeg:
            raise RefMemoryError("The camera shows no fresh picture, so that click was ignored.")
        sides = self._state.size * 2
        return [min(share * side, side - 1.0) for share, side in zip(shares, sides, strict=False)]


def _refuse_if_late(deed: requests.Deed) -> None:
    """Otherwise an arm could start by itself, when a connection that had stalled comes back."""
    if deed.sent_s is not None and time.time() - deed.sent_s > LATE_S:
        raise RefMemoryError("That took too long to arrive, so it was ignored. Try again.")
