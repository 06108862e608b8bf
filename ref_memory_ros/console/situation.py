"""Reads from a session what the page shows of the dialogue. It runs where the session is.

Nothing is pieced together from earlier replies, so no mark can outlive what it stands for.
"""

from dataclasses import replace

from ref_memory_ros.console.explanation import Explainer
from ref_memory_ros.console.memory_view import MemoryView
from ref_memory_ros.console.records import Question, Situation
from ref_memory_ros.grounding.dialogue.command import Command
from ref_memory_ros.session import Session


def situation_of(session: Session, view: MemoryView) -> Situation:
    """Where the dialogue and the memory of `session` stand now. `view` gives the titles."""
    inventory, edit = session.inventory, session.edits.last
    situation = Situation(inventory.epoch, inventory.revision)
    if edit:
        situation = replace(situation, edit_id=edit.id, edit=edit.summary)
    trial = session.study_log.trial  # A wizard's condition holds the robot's own choice back.
    if (command := session.dialogue.latest) and not (trial and trial.wizard):
        situation = _with_command(situation, session, view, command)
    ids = {each.id for each in session.in_view} | {*situation.choices}
    ids |= {it.object_id for each in situation.explanations for it in each.reasons}
    return replace(situation, titles=[view.title(each) for each in sorted(ids)])


def _with_command(
    situation: Situation, session: Session, view: MemoryView, command: Command
) -> Situation:
    placement, question = command.placement, _question(command)
    parts = placement.parts if placement else [command]
    is_halted = session.dialogue.stopped is not None or question == "part"
    meant_ids = [
        each.object_id if each.object_id and each.object_id in session.inventory else 0
        for each in ([] if is_halted else parts)
    ]
    object_id, destination_id = [*meant_ids, 0, 0][:2]
    offered = command.choices if question == "which" else ()
    return replace(
        situation,
        grounding_id=command.answer.id,
        object_id=object_id,
        destination_id=destination_id,
        question=question,
        choices=[each for each in offered if each in session.candidates],
        takes_place=bool(placement and placement.thing.object_id and placement.intent.spot == "at"),
        explanations=[Explainer(session, view, each).explanation() for each in parts],
    )


def _question(command: Command) -> Question:
    placement = command.placement
    if placement and placement.undecided is not None:
        return "part"
    if command.object_id is None:
        return "which"
    if placement and placement.awaits_click:
        return "where"
    return "lesson" if command.lesson else ""
