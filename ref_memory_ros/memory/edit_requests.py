"""Forget, merge and reset for the services and the command line: empty means not given."""

from typing import Protocol

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.text import clean
from ref_memory_ros.memory.study_log import StudyLog


class Editable(Protocol):
    study_log: StudyLog

    def reset(self) -> int: ...

    def forget(self, object_id: int | None, text: str | None, speaker: str | None) -> int: ...

    def merge(self, keep_id: int, drop_id: int) -> None: ...


def forget(memory: Editable, object_id: int, text: str, speaker: str) -> str:
    """Says what was forgotten. Raises if nothing fits, since that is most likely a misspelling."""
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
    return (
        f"Forgot {_counted(memory.reset(), 'object')} and all that was said. The memory is empty."
    )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def merge(memory: Editable, keep_id: int, drop_id: int) -> str:
    memory.merge(keep_id, drop_id)
    return f"Object {drop_id} is now a part of object {keep_id}."
