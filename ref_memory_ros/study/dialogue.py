"""Retells lines of a study log as a dialogue."""

from collections.abc import Iterable, Iterator

from ref_memory_ros.memory.study_log import LogLine
from ref_memory_ros.study.trials import is_utterance


def spoken_turns(lines: Iterable[LogLine]) -> Iterator[tuple[str, str]]:
    """Give who said or did something, and what, for each turn in these lines."""
    for line in lines:
        if line.source == "experimenter" and line.outcome == "refused":
            continue  # The participant heard nothing of it.
        person = line.participant or line.speaker or "Someone"
        if is_utterance(line):
            yield person, line.text
        elif line.source == "pointing" and line.object_id:
            yield person, f"(points at object {line.object_id})"
        elif line.outcome == "overridden":
            place = f", to go to object {line.destination_id}" if line.destination_id else ""
            yield "Experimenter", f"(chooses object {line.object_id}{place})"
        elif line.event == "stop":
            yield "Someone", "(stops the robot)"
        if line.event == "arm":
            yield "Arm", f"{line.outcome}. {line.reply}".strip()
        elif line.reply:
            yield "Robot, for the experimenter" if line.event == "announce" else "Robot", line.reply
