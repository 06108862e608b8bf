"""Decides whether a spoken correction teaches anything, or is only a change of mind."""

from typing import Literal

from ref_memory_ros.grounding.dialogue.command import Command
from ref_memory_ros.grounding.scores.glossary_words import ALSO_CALLED, COLOURS, THINGS
from ref_memory_ros.language.lexicon import in_english
from ref_memory_ros.language.references.cues import points_back
from ref_memory_ros.language.references.inflection import singular
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.session import Session

Lesson = Literal["teach", "ask", "nothing"]
_KINDS = frozenset(singular(each.split(" of ")[0].split()[-1]) for each in THINGS) - set(COLOURS)
_EVERYDAY = _KINDS | set(COLOURS)
_UNLIKELY = 0.1


def lesson_of(
    session: Session, command: Command, second: str, meant_id: int | None, language: str
) -> Lesson:
    """Whether the words of `command` could have meant the object of a follow-up.

    Args:
        session: Judges what the words fit by looks and place alone.
        command: What was asked first.
        second: The follow-up's description; empty for "the other one".
        meant_id: The object that the follow-up means, if that is clear.
        language: The speaker's language.

    Returns:
        `teach` if they could, `nothing` if they plainly could not, and otherwise `ask`.
    """
    first = command.answer.text
    if points_back(first) or (meant_id and meant_id == command.object_id):
        return "teach"
    said, now = (_looks(session, each, language) for each in (first, second))
    is_description = said <= _EVERYDAY and parse_mention(first).owner is None
    if _differ(said & set(COLOURS), now & set(COLOURS)):
        return "nothing"
    if meant_id and _names_another(session, command, second, meant_id):
        return "ask"
    match = session.match(first, command.speaker, language)
    fit = match.fits.get(meant_id or 0, 0.0)
    if _differ(_kinds(said), now & _KINDS):
        if meant_id in match.sure:
            return "ask"
        return "nothing" if is_description or meant_id is None else "ask"
    is_offered = command.object_id is None and meant_id in command.choices
    if meant_id is None or is_offered or meant_id in match.likely:
        return "teach"
    if not is_description:
        return "teach"
    return "nothing" if match.likely and fit < _UNLIKELY else "ask"


def _names_another(session: Session, command: Command, second: str, meant_id: int) -> bool:
    """Whether the two are different people's things, or the taught names of two objects."""
    first, other = (parse_mention(each, command.speaker) for each in (command.answer.text, second))
    if first.owner is not None and other.owner not in (None, first.owner):
        return True
    return all(
        object_id
        and any(parse_mention(name).content == said.content for name in session.names(object_id))
        for object_id, said in ((command.object_id, first), (meant_id, other))
    )


def _looks(session: Session, text: str, language: str) -> frozenset[str]:
    """The words that say what a thing looks like, in English as far as they are everyday ones."""
    head = session.description(text).head if text else ""
    return parse_mention(in_english(head, language)).content


def _kinds(said: frozenset[str]) -> set[str]:
    return {also for each in said & _KINDS for also in (each, *ALSO_CALLED.get(each, "").split())}


def _differ(first: frozenset[str] | set[str], second: frozenset[str] | set[str]) -> bool:
    return bool(first and second) and first.isdisjoint(second)
