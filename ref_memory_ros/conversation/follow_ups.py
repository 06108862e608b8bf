"""Turns about the latest command: corrections, answers to its question, "yes" and "no"."""

from dataclasses import replace

from ref_memory_ros.conversation.lessons import lesson_of
from ref_memory_ros.conversation.narrowing import narrow
from ref_memory_ros.conversation.place_parts import fits
from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.conversation.requests import Requests, as_request
from ref_memory_ros.conversation.wording import Wording
from ref_memory_ros.core.errors import InputError, UnknownIdError
from ref_memory_ros.core.text import words
from ref_memory_ros.grounding.dialogue.command import Command
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.language.destination_words import spot_of
from ref_memory_ros.language.references.cues import points_back
from ref_memory_ros.language.stop_words import thanks
from ref_memory_ros.session import Session


class FollowUps:
    """Applies follow-ups to the dialogue in `session`. `requests` words what they lead to."""

    def __init__(self, session: Session, requests: Requests) -> None:
        self._session, self._state, self._requests = session, session.dialogue, requests
        self._finder = requests.finder

    def correct(self, object_id: int, grounding_id: int = 0, anew: bool = False) -> Reply:
        """Teach that a command meant this object. See `Conversation.correct`."""
        command = self._state.command(grounding_id) if grounding_id else self._state.latest
        if command is None and grounding_id:
            raise UnknownIdError(f"There is no recent command {grounding_id} to correct.")
        if command is None:
            raise InputError(catalogue().say("nothing_to_correct"))
        placement = self._state.latest.placement if self._state.latest else None
        if placement and any(command is each for each in placement.parts):
            self._state.reopen_command(command.answer)
        is_change, command.lesson = command.object_id != object_id, None
        command.object_id = object_id = self._session.correct(command.answer.id, object_id, anew)
        self._note_side(command, object_id)
        language = self._state.language_of(command.speaker)
        reply = Reply(command.text, command.speaker, command.intent, language=language)
        reply = replace(reply, answer=command.answer, object_id=object_id, corrected=True)
        wording = Wording(self._session, reply)
        is_stored = not points_back(command.answer.text)
        learned = wording.learned(command.words, object_id) if is_stored else ""
        if command is not self._state.latest:
            self._session.drop_focus()
            return replace(reply, say=learned or wording.words.say("all_right"))
        reply = self._requests.with_object(reply, command, object_id)
        return replace(reply, say=wording.words.sentences(learned, reply.say), halts=is_change)

    def answer(self, reply: Reply) -> Reply | None:
        """Take an utterance with no verb as the answer to an open question. None if it is none."""
        command, intent = self._state.latest, reply.intent
        if not intent.is_bare or intent.then or command is None or command.object_id is not None:
            return None
        if reply.speaker != command.speaker:
            return None
        if intent.choice is not None:
            if not -len(command.choices) <= intent.choice < len(command.choices):
                return self._finder.ask(reply, command)
            return self._teach(reply, command.choices[intent.choice])
        if intent.object_id is not None:
            is_there = intent.object_id in self._session.candidates
            return self._redirect(reply, command, intent.object_id) if is_there else None
        offered = command.offered(self._session.candidates)
        meant_id = narrow(command, self._session, self._finder, reply) if offered else None
        if meant_id and meant_id in offered:
            return self._teach(reply, meant_id)
        # In a request to place, other words still answer the question, and are no fetch.
        return self._change_mind(reply, command) if command.placement else None

    def rule_out(self, reply: Reply) -> Reply | None:
        """Take "not the red one" as ruling out a choice of an open question, and ask again."""
        command, text = self._state.latest, reply.intent.reference
        if command is None or command.object_id is not None:
            return None
        if (choice := reply.intent.choice) is not None:
            out = set(command.choices[choice:][:1])
        else:
            out = set(
                self._session.match(text, reply.speaker, reply.language).likely if text else ()
            )
        if out.isdisjoint(command.choices) or out.issuperset(command.choices):
            return None
        command.rejected |= out
        return replace(self._finder.ask(reply, command), halts=True)

    def take(self, reply: Reply) -> Reply:
        """Carry out a `confirm`, `reject`, `other` or `correct` intent."""
        command, intent, kind = self._state.latest, reply.intent, reply.intent.kind
        is_placed_anew = command and command.placement and intent.destination
        if intent.is_instead or (kind == "correct" and (intent.besides or is_placed_anew)):
            return self._change_mind(reply, command)
        if command is None:
            return (
                reply
                if kind == "confirm"
                else replace(reply.saying("nothing_to_correct"), halts=True)
            )
        if command.lesson and (settled := self._settle_lesson(reply, command)):
            return settled
        if kind == "correct" and intent.then:
            first = command.placement.intent if command.placement else None
            steps = tuple(as_request(each, first) for each in intent.then)
            self._state.queue_steps(steps, reply.speaker)
        if kind == "confirm" and command.object_id is not None:
            # The arm is already on its way, or was never asked to go.
            confirmed = replace(self._teach(reply, command.object_id), target=None)
            return confirmed.saying("confirmed" if self._session.learns else "good")
        offered, meant_id = command.offered(self._session.candidates), None
        if kind == "correct":
            meant_id = narrow(command, self._session, self._finder, reply)
        elif len(offered) == 1 and kind == ("other" if command.object_id else "confirm"):
            meant_id = offered[0]
        if meant_id is not None:
            return self._redirect(reply, command, meant_id)
        if kind == "other" and not offered and (twin_id := self._other_of_its_kind(command)):
            return self._change_mind(reply, command, twin_id)
        if kind == "correct" and self._lesson(reply, command, None) == "nothing":
            return self._change_mind(reply, command)
        if kind != "confirm":
            self._reject(command, reply, offered if kind == "reject" else [])
        return replace(self._finder.ask(reply, command), halts=kind != "confirm")

    def _redirect(self, reply: Reply, command: Command, object_id: int) -> Reply:
        """Go for another object, and teach the first words only if they could have meant it."""
        self._note_side(command, object_id)
        lesson = self._lesson(reply, command, object_id)
        placement = command.placement
        if placement and command.is_destination and object_id == placement.thing.object_id:
            return replace(self._finder.ask(reply, command), halts=True)
        if lesson == "teach":
            return self._teach(reply, object_id)
        fresh = self._change_mind(reply, command, object_id)
        new = placement.destination if placement and command.is_destination else self._state.latest
        is_same_part = new and new.is_destination == command.is_destination
        if lesson == "ask" and self._session.learns and new and is_same_part:
            new.lesson = command
            self._state.reopen_command(new.answer)
            return fresh.adding("ask_to_learn", words=command.words)
        return fresh

    def _other_of_its_kind(self, command: Command) -> int | None:
        """What "the other one" means after "the red mug": the other mug, if there is just one."""
        out = {*command.rejected, command.object_id}
        others = [each for each in self._session.candidates if each not in out]
        alike = [
            each for each in others if command.object_id and fits(self._session, command, each)
        ]
        return alike[0] if len(alike) == 1 else None

    def _lesson(self, reply: Reply, command: Command, object_id: int | None) -> str:
        second = reply.intent.reference if reply.intent.object_id is None else ""
        return lesson_of(self._session, command, second, object_id, reply.language)

    def _change_mind(
        self, reply: Reply, command: Command | None, object_id: int | None = None
    ) -> Reply:
        """Ask for what the follow-up says, or for this object, in place of the command's."""
        said, first = reply.intent, command.intent if command else None
        placement = command.placement if command else None
        if placement and command and not (said.destination or said.besides):
            if command.is_destination:
                text = said.reference or f"{object_id}"
                where = replace(placement.intent, destination=text, spot=spot_of(text))
                return self._requests.placing.change(reply, placement, where, object_id)
            first = placement.intent
        else:
            placement = None
        if object_id is None:
            fresh = self._requests.start(replace(reply, intent=as_request(said, first)), placement)
        else:
            # The words have been read as this object's, so none of them is a destination.
            intent = as_request(replace(said, relation="", destination=""), first)
            fresh = self._requests.for_object(replace(reply, intent=intent), object_id, placement)
        return replace(fresh, halts=command is not None)

    def _settle_lesson(self, reply: Reply, command: Command) -> Reply | None:
        """Take "yes" or a plain "no" as the answer to "Should those words mean that one?"."""
        first, command.lesson = command.lesson, None
        if first and command.object_id and reply.intent.kind == "confirm":
            object_id = self._session.correct(first.answer.id, command.object_id, anew=True)
            first.object_id = command.object_id = object_id
            say = Wording(self._session, reply).learned(first.words, object_id)
            return replace(reply, say=say, answer=first.answer, object_id=object_id, corrected=True)
        if first and reply.intent.kind == "correct":  # The first words are corrected once more.
            self._state.reopen_command(first.answer)
            return replace(self.take(reply), halts=True)
        is_plain_no = reply.intent.kind == "reject" and len(words(reply.text)) == 1
        return reply.saying("all_right") if is_plain_no else None

    def _note_side(self, command: Command, object_id: int) -> None:
        """Whoever meant the object of one reading of "left" stands on that reading's side."""
        for is_facing, each in command.answer.by_side.items():
            if each == object_id:
                self._state.learn_side(command.speaker, is_facing)

    def _reject(self, command: Command, reply: Reply, offered: list[int]) -> None:
        """Rule out the chosen object or, if there is only a question, those that it offered."""
        if command.object_id is None:
            command.rejected.update(offered)
            for each in offered if reply.speaker == command.speaker else []:
                self._session.rule_out(command.answer.id, each)
            return
        # A denial lasts, so it takes a plain "not that one" from whoever asked.
        text = reply.intent.reference
        is_about_it = (
            not text
            or command.object_id in self._session.match(text, reply.speaker, reply.language).likely
        )
        is_denial = reply.intent.kind == "reject" and not thanks(reply.text)
        if is_denial and reply.speaker == command.speaker and is_about_it:
            self._session.deny(command.answer.id, command.object_id)
        self._session.drop_focus()
        command.rejected.add(command.object_id)
        command.object_id = None

    def _teach(self, reply: Reply, object_id: int) -> Reply:
        """Correct the latest command, and report that under the words that made the correction."""
        corrected = replace(
            self.correct(object_id, anew=True), text=reply.text, speaker=reply.speaker
        )
        return corrected if corrected.places else replace(corrected, intent=reply.intent)
