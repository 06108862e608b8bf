"""Decides whether a correction of a placement is about its thing or about its destination."""

from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.grounding.dialogue.command import Command, Placement
from ref_memory_ros.grounding.scores.glossary_words import COLOURS
from ref_memory_ros.language.lexicon import in_english
from ref_memory_ros.language.references.cues import describing_words, points_back
from ref_memory_ros.session import Session

_ROOMY = 1.25
"""What is not this much wider than the thing is hardly meant as the place to put it on or in."""


def part_for_object(session: Session, placement: Placement, object_id: int) -> Command | None:
    """The part that a click on this object corrects; None if that is not clear."""
    parts = placement.parts
    if own := [each for each in parts if each.object_id == object_id]:
        return own[0]
    if fitting := [each for each in parts if fits(session, each, object_id)]:
        return _only(fitting)
    solids = {each.id: each.solid for each in session.in_view}
    thing, other = solids.get(placement.thing.object_id or 0), solids.get(object_id)
    if thing and other and placement.intent.relation in ("on", "in"):
        is_small = other.size_m[:2].max() < _ROOMY * thing.size_m[:2].max()
        return placement.thing if is_small else None
    return _only(parts)


def part_for_words(session: Session, placement: Placement, reply: Reply) -> Command | None:
    """The part that "no, the other bowl" or "not that one" is about; None if that is not clear."""
    parts, intent = placement.parts, reply.intent
    if len(parts) == 1:
        return placement.thing
    place, text = placement.destination, intent.reference
    if place and place.object_id is None and intent.kind == "correct":
        # Naming the same thing again corrects nothing, and leaves the question open.
        likely = session.match(text, reply.speaker, reply.language).likely
        if list(likely) == [placement.thing.object_id]:
            return place
    said = _nouns(reply.text, reply.language)
    if named := _only([it for it in parts if said & _nouns_of(session, it, reply.language)]):
        return named
    if unsettled := _only([each for each in parts if each.object_id is None]):
        return unsettled
    if intent.object_id in session.candidates:
        return part_for_object(session, placement, intent.object_id)
    if points_back(intent.reference):
        return _only([each for each in parts if each.offered(session.candidates)])
    likely = session.match(intent.reference, reply.speaker, reply.language).likely
    if intent.kind == "correct":  # It asks for another object, where a "not" names the same.
        likely = [it for it in likely if all(it != each.object_id for each in parts)]
    found = [part_for_object(session, placement, each) for each in likely]
    return found[0] if found and all(each is found[0] for each in found) else None


def fits(session: Session, part: Command, object_id: int) -> bool:
    """Whether an object is of the kind that a part's words name, or of that of its object."""
    kind = session.traits(object_id).kind
    if kind and part.object_id and kind == session.traits(part.object_id).kind:
        return True
    if points_back(text := part.answer.text):
        return False
    # A correction often changes the colour or the place: "the red mug" fits any mug.
    head = in_english(session.description(text).head, session.dialogue.language_of(part.speaker))
    noun = " ".join(each for each in head.split() if each not in COLOURS)
    return object_id in session.match(text if points_back(noun) else noun, part.speaker).likely


def _nouns_of(session: Session, part: Command, language: str) -> frozenset[str]:
    kind = session.traits(part.object_id).kind if part.object_id else ""
    return _nouns(part.words, language) | _nouns(kind, "en")


def _nouns(text: str, language: str) -> frozenset[str]:
    return describing_words(in_english(text, language)) - set(COLOURS)


def _only(parts: list[Command]) -> Command | None:
    return parts[0] if len(parts) == 1 else None
