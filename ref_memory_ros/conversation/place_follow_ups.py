"""Turns about the latest placement, which may correct the thing or say where it is to go."""

from dataclasses import replace

import numpy as np

from ref_memory_ros.conversation.follow_ups import FollowUps
from ref_memory_ros.conversation.place_parts import fits, part_for_object, part_for_words
from ref_memory_ros.conversation.placing import Placing
from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.core.text import words
from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.dialogue.command import Command, Placement
from ref_memory_ros.language.destination_words import (
    only_destination,
    part_named,
    says_other,
    spot_of,
)
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.language.references.cues import points_back
from ref_memory_ros.language.stop_words import is_objection
from ref_memory_ros.session import Session

_CORRECTIONS = ("correct", "other", "reject")
_HIT_M = 0.01
"""Far less than `click_radius_m`, since a click just beside a thing means the table there."""


class PlaceFollowUps:
    """Finds the part of a placement that a turn is about, and has `follow_ups` apply it there.

    Each method gives None for a turn that needs no such choice.
    """

    def __init__(self, session: Session, follow_ups: FollowUps, placing: Placing) -> None:
        self._session, self._state = session, session.dialogue
        self._follow_ups, self._placing = follow_ups, placing

    def respond(self, reply: Reply) -> Reply | None:
        """Take an utterance as a new destination, or as a correction of either part."""
        placement, latest, intent = self._placement, self._state.latest, reply.intent
        if placement is None or latest is None or intent.besides or intent.then:
            return None
        if placement.undecided is not None and (decided := self._decide(reply, placement)):
            return decided
        if where := self._destination_in(reply, placement):
            placement.undecided = None
            return self._redirect(reply, placement, where)
        is_about_lesson = latest.lesson and len(words(reply.text)) == 1
        is_whole_request = intent.kind == "correct" and intent.destination
        if intent.kind not in _CORRECTIONS or is_about_lesson or is_whole_request:
            return None
        if (part := part_for_words(self._session, placement, reply)) is None:
            return self._ask_which(reply, placement, intent)
        self._turn_to(part, placement)
        return None

    def click(self, point_m: Floats) -> Reply | None:
        """Take a click as the "there" of the request. It teaches nothing, and adds no object."""
        placement = self._placement
        if placement is None or placement.intent.spot != "at":
            return None
        object_id = self._session.object_at(point_m)
        solid = next((each.solid for each in self._session.in_view if each.id == object_id), None)
        if object_id and solid and solid.distance_m(point_m) <= _HIT_M:
            return self.point_at(object_id)
        placement.destination = placement.undecided = None
        placement.point_m = np.array(point_m, float)
        reply = self._placing.complete(self._silent_turn(placement), placement)
        return replace(reply, halts=True, corrected=True)

    def point_at(self, object_id: int) -> Reply | None:
        """Take a click on an object as the destination, or as a correction of either part."""
        if (placement := self._placement) is None:
            return None
        self._session.names(object_id)  # An unknown ID is refused before anything changes.
        reply, thing = self._silent_turn(placement), placement.thing
        if placement.intent.spot == "at" and (
            placement.awaits_click or not fits(self._session, thing, object_id)
        ):
            pointed = self._placing.change(reply, placement, placement.intent, object_id)
            return replace(pointed, corrected=True)
        place = placement.destination
        if place and place.object_id is None and object_id != thing.object_id:
            part: Command | None = place
        else:
            part = part_for_object(self._session, placement, object_id)
        if part is None:
            return self._ask_which(reply, placement, object_id)
        self._turn_to(part, placement)
        return self._follow_ups.correct(object_id, anew=True)

    @property
    def _placement(self) -> Placement | None:
        """The latest placement. While its thing is in question, every turn is about that."""
        placement = self._state.latest.placement if self._state.latest else None
        return placement if placement and placement.thing.object_id is not None else None

    def _destination_in(self, reply: Reply, placement: Placement) -> Intent | None:
        intent = reply.intent
        if intent.kind == "place":
            is_same_thing = points_back(intent.reference) and not says_other(intent.mention)
            return intent if is_same_thing and intent.object_id is None else None
        if intent.is_bare and placement.awaits_click and intent.kind == "fetch" and intent.mention:
            named = Intent("place", relation="to", destination=intent.reference)
            return only_destination(reply.text) or replace(named, spot=spot_of(intent.reference))
        # Other talk may open with "in" or "on" too.
        is_about_it = intent.kind in _CORRECTIONS or intent.is_bare or is_objection(reply.text)
        may_be = is_about_it and intent.kind not in ("stop", "cancel", "unsupported")
        return only_destination(reply.text) if may_be else None

    def _redirect(self, reply: Reply, placement: Placement, where: Intent) -> Reply:
        """Change the destination. Only a correction of its words, or an answer, may teach them."""
        command, text = placement.destination, where.destination
        where = replace(where, language=reply.language)
        if command is None or where.spot or where.direction:
            return self._placing.change(reply, placement, where)
        is_other = says_other(text)
        if points_back(text) and not is_other and command.object_id:  # "No, next to it."
            same = replace(where, destination=placement.intent.destination or text)
            return self._placing.change(reply, placement, same, command.object_id)
        is_correction = where.relation == placement.intent.relation and is_objection(reply.text)
        if not (is_other or is_correction or command.object_id is None):
            return self._placing.change(reply, placement, where)
        turned = replace(placement.intent, relation=where.relation, direction="")
        self._state.redirect_steps(placement.intent, turned)
        placement.intent = turned
        self._turn_to(command, placement)
        follow_up = Intent("other" if is_other else "correct", text, reference=text)
        return replace(self._follow_ups.take(replace(reply, intent=follow_up)), halts=True)

    def _ask_which(self, reply: Reply, placement: Placement, correction: Intent | int) -> Reply:
        placement.undecided = correction
        return replace(reply, halts=True).saying("thing_or_place")

    def _decide(self, reply: Reply, placement: Placement) -> Reply | None:
        """Take the answer to "the thing or the place?", and apply the correction that waited."""
        correction, choice = placement.undecided, reply.intent.choice
        name = part_named(reply.text) if choice is None else "thing" if choice == 0 else "place"
        part = placement.thing if name == "thing" else placement.destination if name else None
        if part is None or correction is None:
            # A "yes" or a description settles nothing, and must not act on either part.
            is_attempt = reply.intent.kind == "confirm" or reply.intent.is_bare
            return reply.saying("thing_or_place") if is_attempt else None
        self._turn_to(part, placement)
        if isinstance(correction, Intent):
            return self._follow_ups.take(replace(reply, intent=correction))
        corrected = self._follow_ups.correct(correction, anew=True)
        return replace(corrected, text=reply.text, speaker=reply.speaker)

    def _turn_to(self, part: Command, placement: Placement) -> None:
        placement.undecided = None
        if (latest := self._state.latest) and latest is not part:
            latest.lesson = None
        self._state.reopen_command(part.answer)

    def _silent_turn(self, placement: Placement) -> Reply:
        thing = placement.thing
        language = self._state.language_of(thing.speaker)
        return Reply(thing.text, thing.speaker, thing.intent, language=language)
