"""Scores whole commands on real tables, from the words to the arm's target.

The commands in `table_commands.jsonl` are model-written and model-labelled. Their writer saw the
frames and nothing of the code, and a quarter of them ask for a thing that is not there.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from pydantic import BaseModel

from ref_memory_ros.benchmarks.detection import MIN_IOU
from ref_memory_ros.benchmarks.tables import read_tables
from ref_memory_ros.conversation import Conversation, Reply
from ref_memory_ros.core.box_overlap import iou
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Box
from ref_memory_ros.session import Session

SHIPPED = Path(__file__).with_suffix(".jsonl")
_LOOKS, _LOOK_GAP_S = 2, 0.3


class TableCommand(BaseModel):
    """A command for the frame with the picture `rgb`, and the name of the thing meant, if any."""

    rgb: str
    text: str
    target: str | None


def run(
    folder: Path, commands: Sequence[TableCommand], new_session: Callable[[], Session]
) -> dict[str, float]:
    """Give each frame's commands to an empty session, one after another and with no corrections.

    Args:
        folder: Has the frames, as for `benchmark tables`.
        commands: The commands, with those of one frame together.
        new_session: Opens a session for a frame.

    Returns:
        Of the commands for things that are there, the shares that got the `right` target, were
        `asked` about, `refused`, or `unheard` as requests; and of all, the share with a `wrong`.

    Raises:
        InputError: A command names a frame or a thing that the folder does not have.
    """
    tables, counts = {each.rgb: each for each in read_tables(folder)}, Counter[str]()
    for rgb, own in groupby(commands, lambda each: each.rgb):
        if rgb not in tables:
            raise InputError(f"{folder} has no frame {rgb}, which the commands are for.")
        frame, boxes = tables[rgb].read(folder), {it.name: it.box for it in tables[rgb].objects}
        with new_session() as session:
            for look in range(_LOOKS):
                session.observe(frame.rgb, frame.depth_m, frame.intrinsics, look * _LOOK_GAP_S)
            conversation = Conversation(session)
            for command in own:
                if command.target and command.target not in boxes:
                    raise InputError(f"The frame {rgb} has no thing {command.target}.")
                outcome = _outcome(
                    conversation.respond(command.text), boxes.get(command.target or "")
                )
                counts.update([outcome, "present"] if command.target else [f"absent_{outcome}"])
                conversation.stop()
    present = max(counts["present"], 1)
    shares = {key: counts[key] / present for key in ("right", "asked", "refused", "unheard")}
    wrong = (counts["wrong"] + counts["absent_wrong"]) / len(commands)
    return shares | {"wrong": wrong, "commands": len(commands), "present": counts["present"]}


def _outcome(reply: Reply, box: Box | None) -> str:
    if reply.target:
        return "right" if box and iou(reply.target.box, box) >= MIN_IOU else "wrong"
    if reply.answer is None:
        return "unheard"
    return "asked" if reply.answer.status == "ambiguous" else "refused"
