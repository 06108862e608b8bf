"""Forget, merge and reset for the services and the command line, with a sentence as the result.

Their requests have no None, so an ID of 0 or an empty text means "not given".
"""

from typing import Protocol

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.text import clean
from ref_memory_ros.memory.study_log import StudyLog


class Editable(Protocol):
    """What these requests need of a `Session`."""

    study_log: StudyLog

    def reset(self) -> int:
        """Erase every object and expression, and count the objects."""

    def forget(self, object_id: int | None, text: str | None, speaker: str | None) -> int:
        """Erase an object, or the expressions that fit all that is given; count the expressions."""

    def merge(self, keep_id: int, drop_id: int) -> None:
        """Make one object, `keep_id`, of two that are the same thing."""


def forget(memory: Editable, object_id: int, text: str, speaker: str) -> str:
    """Erase an object, some of its expressions, or a speaker's expressions and study log lines.

    Args:
        memory: The memory to change.
        object_id: The object, or 0. Given alone, the object itself is erased.
        text: The wording to erase from that object, or empty for any.
        speaker: Whose expressions to erase, or empty for anyone's.

    Returns:
        A sentence that says what was forgotten.

    Raises:
        InputError: Too little is given, or nothing fits, which is most likely a misspelling.
        UnknownIdError: There is no such object.
    """
    if speaker and not clean(speaker):
        raise InputError("The speaker is blank, so nothing has changed.")
    is_whole_speaker = speaker and not object_id and not text
    lines = memory.study_log.forget(clean(speaker)) if is_whole_speaker else 0
    count = memory.forget(object_id or None, text or None, speaker or None)
    expressions = _counted(count, "expression")
    if not text and not speaker:
        return f"Forgot object {object_id} and its {expressions}."
    if lines:
        return f"Forgot {expressions} and {_counted(lines, 'line')} of the study log."
    if not count:
        raise InputError("No stored expression fits that, so nothing has changed.")
    return f"Forgot {expressions}."


def reset(memory: Editable) -> str:
    """Erase everything, and give a sentence that says how many objects that was."""
    return (
        f"Forgot {_counted(memory.reset(), 'object')} and all that was said. The memory is empty."
    )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def merge(memory: Editable, keep_id: int, drop_id: int) -> str:
    """Merge the object `drop_id` into `keep_id`, and give a sentence that says so.

    Raises:
        UnknownIdError: Either object does not exist.
        InputError: The two IDs are equal.
    """
    memory.merge(keep_id, drop_id)
    return f"Object {drop_id} is now a part of object {keep_id}."
