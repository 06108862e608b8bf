"""Completes a request to place: finds where the thing is to go, and says what the arm will do."""

import re
from dataclasses import replace

from ref_memory_ros.conversation.finder import Finder
from ref_memory_ros.conversation.reply import PlaceRelation, Reply
from ref_memory_ros.conversation.wording import Wording
from ref_memory_ros.core.types import Box3D, SeenObject
from ref_memory_ros.core.upright import upright_frame
from ref_memory_ros.grounding.dialogue.command import Command, Placement
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.manipulation.footprint import is_hollow
from ref_memory_ros.session import Session

_NUMBER = re.compile(r"(?:(?:object|oggetto|objekt|objeto|objet|number) )?(\d{1,9})(?:号物体)?")
_FLAT = 0.3
"""A thing whose height is less than this share of its width is like a plate or a tray."""


class Placing:
    """Words the replies to the placements of the dialogue in `session`."""

    def __init__(self, session: Session, finder: Finder) -> None:
        self._session, self._state, self._finder = session, session.dialogue, finder

    def complete(self, reply: Reply, placement: Placement) -> Reply:
        """Give the reply to a placement whose thing is known.

        It moves an arm only if the destination is known too. If not, the latest command is the
        question about that.
        """
        command, wording = placement.thing, Wording(self._session, reply)
        assert command.object_id is not None
        intent = command.intent.going(placement.intent)
        reply = replace(reply, intent=intent, answer=command.answer, object_id=command.object_id)
        reply = replace(reply, places=True, is_held=command.object_id == self._state.held_id)
        self._state.reopen_command(command.answer)
        thing = self._finder.seen(command.object_id)
        if reply.is_held:
            box = self._session.traits(command.object_id).place.box
            thing = thing or SeenObject(command.object_id, box)
            reply = reply.saying("holding", id=thing.id)
        elif thing is None:
            return reply.saying("gone")
        elif thing.solid is None:
            return reply.saying("no_position", thing=wording.described(thing))
        else:
            reply = reply.saying("found", thing=wording.described(thing))
        reply = self._with_destination(reply, placement, thing)
        self._state.focus_on(thing.id)
        return reply

    def change(
        self, reply: Reply, placement: Placement, where: Intent, object_id: int | None = None
    ) -> Reply:
        """Send the thing elsewhere, and with it the later things that were to go to the same place.

        Args:
            reply: The turn that asks for this. It teaches nothing.
            placement: What is changed.
            where: Has the new relation, and the destination's words or spot.
            object_id: The destination, if it is known already.
        """
        self._state.redirect_steps(placement.intent, where)
        placement.intent, placement.destination, placement.point_m = where, None, None
        if object_id is not None:
            self._open(reply, placement, object_id)
        return replace(self.complete(reply, placement), halts=True)

    def _with_destination(self, reply: Reply, placement: Placement, thing: SeenObject) -> Reply:
        intent, command = placement.intent, placement.destination
        if command and command.object_id == thing.id:
            command = placement.destination = None
        if command is None and intent.spot:
            if placement.awaits_click:
                return reply.adding("show_where")
            reply = replace(reply, target=thing, point_m=placement.point_m)
            return self._going(reply, intent.spot)
        command = command or self._open(reply, placement)
        if command.object_id is None:
            self._state.reopen_command(command.answer)
            question = self._finder.unsettled(reply, command).say
            say = Wording(self._session, reply).words.sentences(reply.say, question)
            return replace(reply, say=say, answer=command.answer, object_id=None)
        self._state.reopen_command(placement.thing.answer)
        if (place := self._finder.seen(command.object_id)) is None:
            return reply.adding("no_such_number", id=command.object_id)
        reply = replace(reply, target=thing, destination=place)
        described = Wording(self._session, reply).described(place)
        if place.solid is None:
            return reply.adding("no_position", thing=described)
        reply = reply.adding("destination", thing=described)
        return self._going(reply, _relation(intent, place.solid))

    def _going(self, reply: Reply, relation: PlaceRelation) -> Reply:
        if reply.intent.direction:
            return reply.adding("cannot_do_all", words=reply.intent.direction)
        reply = replace(reply, relation=relation).adding(f"put_{relation}")
        waits = relation == "person" and self._state.has_steps  # The gripper stays full.
        return reply.adding("more_to_come") if waits else reply

    def _open(self, reply: Reply, placement: Placement, object_id: int | None = None) -> Command:
        """Open the command about the destination: this object, or else what the words mean."""
        thing, words = placement.thing, placement.intent.destination
        others = [each for each in self._session.candidates if each != thing.object_id]
        number = _NUMBER.fullmatch(words.lower())
        if object_id is None and number and int(number[1]) in others:
            object_id = int(number[1])
        if object_id is None:
            answer = self._finder.ground(words, reply, [] if number else others)
        else:
            answer = self._finder.point_at(object_id, reply.speaker)
        intent = thing.intent.going(placement.intent)
        command = self._state.open_command(reply.text, reply.speaker, intent, answer)
        command.placement, command.is_destination = placement, True
        placement.destination = command
        return command


def _relation(intent: Intent, place: Box3D) -> PlaceRelation:
    """The relation that was said or, after a click or a mere "to", the one that the shape asks."""
    if intent.relation in ("on", "in", "by"):
        return intent.relation
    if is_hollow(place.transformed(upright_frame(place.rotation))):
        return "in"
    is_flat = place.size_m[2] < _FLAT * place.size_m[:2].min()
    return "on" if is_flat or intent.spot == "at" or intent.language == "es" else "by"
