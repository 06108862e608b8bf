"""Takes each utterance, correction or click in turn."""

from dataclasses import replace

import numpy as np

from ref_memory_ros.conversation.name_turns import about_names
from ref_memory_ros.conversation.narrowing import narrow
from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.conversation.wording import STOCK, Wording
from ref_memory_ros.core.errors import InputError, UnknownIdError
from ref_memory_ros.core.text import clean, words
from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.dialogue.command import Command
from ref_memory_ros.grounding.dialogue.state import ArmRequest
from ref_memory_ros.grounding.scores.vocabulary import is_generic, kinds_and_colours
from ref_memory_ros.language.grammar.requests import LONGEST_REQUEST
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.memory.study_log import LogLine
from ref_memory_ros.session import Session

_OBJECTIONS = frozenset({"no", "nope", "don't", "dont", "wait"})
_NOTHING_TO_CORRECT = "There is nothing to correct. Ask for something first."
_TOO_LONG = f"That is too long for me. Please ask in at most {LONGEST_REQUEST} characters."


class Conversation:
    """Turns utterances, corrections and clicks into replies. Use it from one thread at a time.

    It moves no arm itself: each reply says what to say, and what an arm may do. A *command* is a
    request to fetch or to locate an object. The *latest* command is the one that "yes", "no, the
    blue one" or a click is about, until a stop or `context_timeout_s` ends that.

    Any method passes on the errors of `Session`, such as MemoryFileError.

    Args:
        session: The memory and the things in view. It also holds the state of the dialogue.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._wording = Wording(session)
        self._state = session.dialogue

    def warm_up(self) -> None:
        """Load and fit now the models that the first utterances would otherwise wait for."""
        self._session.load_language_models()
        self._session.read("the mug")

    def respond(self, text: str, speaker: str = "") -> Reply:
        """Read an utterance, and do what it asks of the memory.

        Args:
            text: Anything that was said: a command, a correction, an answer, a name or small talk.
            speaker: Who said it, which is whom "my" stands for. Empty if that is not known.

        Returns:
            What to say, and what an arm should do.

        Raises:
            InputError: The text is no string or has over 2,000 characters, or it would change a
                name in a frozen memory.
        """
        with self._session.study_log.line("utterance") as line:
            line.speaker = speaker = clean(speaker or "")
            line.text = text = clean(text)
            reply = Reply(text, speaker, self._session.read(text, speaker))
            line.event = reply.intent.kind
            # Whatever follows a "no", it is first of all about what the arm is doing.
            is_objection = self._state.latest is not None and not _OBJECTIONS.isdisjoint(
                words(text)[:1]
            )
            reply = self._dispatch(reply)
            return self._record(replace(reply, halts=reply.halts or is_objection), line)

    def _dispatch(self, reply: Reply) -> Reply:
        match reply.intent.kind:
            case "fetch" | "locate":
                if answered := self._as_answer(reply):
                    return answered
                if reply.intent.is_bare and words(reply.intent.mention)[:1] == ["not"]:
                    # "Not the red one" may answer a question. Alone, it asks for nothing.
                    return self._dispatch(replace(reply, intent=Intent("decline")))
                return self._command(reply)
            case "correct" if reply.intent.is_instead:
                halts, intent = self._state.latest is not None, replace(reply.intent, kind="fetch")
                return replace(self._command(replace(reply, intent=intent)), halts=halts)
            case "confirm" | "reject" | "other" | "correct":
                return self._follow_up(reply)
            case "teach" | "forget" | "ask_name":
                # "Forget the mug" may also mean "never mind the mug".
                halts = reply.intent.kind == "forget" and self._state.latest is not None
                self._state.close_command()
                return replace(about_names(self._session, reply), halts=halts)
            case "resume":
                return self._resume(reply)
            case "undo":
                self.stop()
                say = "Undone." if self._session.undo() else "There is nothing to undo."
                return replace(reply, say=say, halts=True)
            case kind:
                if kind != "chat":
                    self.stop()
                self._session.hear(reply.text, reply.speaker)
                is_unread = kind == "chat" and len(reply.text) > LONGEST_REQUEST
                say = _TOO_LONG if is_unread else STOCK[kind]
                return replace(reply, say=say, halts=kind in ("stop", "cancel", "decline"))

    def stop(self) -> None:
        """Note that the arm has been stopped, which ends the latest command and what "it" means.

        After this, no click or correction can set an arm going for an earlier command. Only
        "continue" can.
        """
        with self._session.study_log.line("stop"):
            self._state.close_command()
            self._session.drop_focus()
            self._state.note_stop()

    def correct(self, object_id: int, grounding_id: int = 0, anew: bool = False) -> Reply:
        """Tell the robot which object a command should have meant.

        Args:
            object_id: The object that was meant.
            grounding_id: The `id` of the command's answer, or 0 for the latest command.
            anew: Matters only where an earlier correction has exchanged the IDs of look-alikes.
                `object_id` then means the thing that has it now, and not the one that had it then.

        Returns:
            A reply with the command's own text and intent. It has a target only if the command is
            the latest; correcting an older one only teaches.

        Raises:
            InputError: `grounding_id` is 0, and no command is the latest.
            UnknownIdError: There is no such object, or no such command among the last 1,000.
        """
        with self._session.study_log.line("correct") as line:
            return self._record(self._correct(object_id, grounding_id, anew), line)

    def click(self, point_m: Floats) -> Reply:
        """Correct the latest command to the object at a point.

        A thing there that perception missed is added first, also when there is no command to
        correct.

        Args:
            point_m: (x, y, z) in metres, in the frame of the positions of `Session.in_view`.

        Returns:
            The reply of `correct` or, with no command, one that gives the added object's ID.

        Raises:
            InputError: The point is not finite, nothing is there, or a known object is there and no
                command is the latest.
            LimitError: A thing has to be added, and the memory is full.
        """
        with self._session.study_log.line("click") as line:
            if (object_id := self._session.object_at(point_m)) is None:
                object_id = self._session.add_missed(np.asarray(point_m).tolist())
                if self._state.latest is None:
                    say = f"That is now object {object_id}. To name it, say 'call it' and a name."
                    return Reply("", "", Intent("chat"), say, object_id=object_id).noted_in(line)
            return self._record(self._correct(object_id, anew=True), line)

    @property
    def _in_view(self) -> list[int]:
        return [each.id for each in self._session.in_view]

    def _record(self, reply: Reply, line: LogLine) -> Reply:
        """Note in the dialogue's state what the reply asks of the arm, and fill in the log line."""
        if reply.intent.kind in ("stop", "chat"):
            return reply.noted_in(line)
        if reply.moves:
            self._state.note_request(ArmRequest(reply.intent, reply.answer, reply.target))
        elif reply.resumes:  # An arm that holds the object goes on unseen.
            self._state.note_resumed()
        elif reply.halts:
            self._state.note_request(None)
        else:
            self._state.note_other_turn()
        return reply.noted_in(line)

    def _resume(self, reply: Reply) -> Reply:
        """Ask again for the stopped object, if it is in view and sure. Nothing is grounded anew."""
        stopped = self._state.stopped
        if stopped is None:
            return replace(reply, say=STOCK["resume"])
        reply = replace(reply, answer=stopped.answer, resumes=True)
        if stopped.target is None:
            return replace(reply, intent=stopped.intent, say=STOCK[stopped.intent.kind])
        reply = self._with_object(reply, stopped.target.id)
        if reply.target and reply.target.uncertain and not stopped.target.uncertain:
            return replace(reply, target=None, say="I am no longer sure which it is. Ask again.")
        self._state.reopen_command(stopped.answer)
        return reply

    def _correct(self, object_id: int, grounding_id: int = 0, anew: bool = False) -> Reply:
        command = self._state.command(grounding_id) if grounding_id else self._state.latest
        if command is None and grounding_id:
            raise UnknownIdError(f"There is no recent command {grounding_id} to correct.")
        if command is None:
            raise InputError(_NOTHING_TO_CORRECT)
        is_change = command.object_id != object_id
        object_id = self._session.correct(command.answer.id, object_id, anew)
        command.object_id = object_id
        reply = Reply(command.text, command.speaker, command.intent, answer=command.answer)
        reply = replace(reply, object_id=object_id, corrected=True)
        learned = self._wording.learned(command.answer.text, object_id)
        if command is not self._state.latest:
            self._session.drop_focus()
            return replace(reply, say=learned)
        reply = self._with_object(reply, object_id)
        return replace(reply, say=f"{learned} {reply.say}", halts=is_change)

    def _command(self, reply: Reply) -> Reply:
        in_view, is_fetch = self._in_view, reply.intent.kind == "fetch"
        answer = self._session.ground(reply.intent.mention, reply.speaker, in_view, learn=is_fetch)
        reply = replace(reply, answer=answer)
        command = self._state.open_command(reply.text, reply.speaker, reply.intent, answer)
        if answer.object_id is not None:
            return self._with_object(reply, answer.object_id)
        if answer.status == "ambiguous":
            offered = command.offered(self._in_view)
            if answer.doubts_identity and offered:
                return replace(reply, say=self._wording.doubt(answer.text, offered))
            return replace(reply, say=self._wording.question(offered))
        return replace(reply, say=self._wording.absence(answer))

    def _as_answer(self, reply: Reply) -> Reply | None:
        """Take a bare description as the answer to an open question, if it picks one offered."""
        command = self._state.latest
        if not reply.intent.is_bare or command is None or command.object_id is not None:
            return None
        offered = command.offered(self._in_view)
        if reply.speaker != command.speaker or not offered:
            return None
        meant_id = narrow(command, self._session, reply.intent.mention, reply.speaker)
        return self._corrected(reply, meant_id) if meant_id and meant_id in offered else None

    def _follow_up(self, reply: Reply) -> Reply:
        command, kind = self._state.latest, reply.intent.kind
        if command is None:
            say = "" if kind == "confirm" else _NOTHING_TO_CORRECT
            return replace(reply, say=say, halts=kind != "confirm")
        offered = command.offered(self._in_view)
        if kind == "confirm" and command.object_id is not None:
            # The arm is already on its way, or was never asked to go.
            confirmed = self._corrected(reply, command.object_id)
            return replace(confirmed, target=None, say=self._wording.confirmed())
        meant_id = None
        if kind == "correct":
            meant_id = narrow(command, self._session, reply.intent.mention, reply.speaker)
        elif len(offered) == 1 and kind == ("other" if command.object_id else "confirm"):
            meant_id = offered[0]
        if kind == "correct" and self._is_a_change_of_mind(command, reply, meant_id):
            asked = command.intent.kind if reply.intent.is_bare else "fetch"
            fresh = self._command(replace(reply, intent=replace(reply.intent, kind=asked)))
            return replace(fresh, halts=True)
        if meant_id is not None:
            return self._corrected(reply, meant_id)
        if kind != "confirm":
            self._reject(command, reply, offered if kind == "reject" else [])
        say = self._wording.question(command.offered(self._in_view))
        return replace(reply, say=say, halts=kind != "confirm")

    def _is_a_change_of_mind(self, command: Command, reply: Reply, meant_id: int | None) -> bool:
        """Whether it is a new request: nobody calls one thing a box and a ball, or red and blue."""
        first, second = parse_mention(command.answer.text), parse_mention(reply.intent.mention)
        if not is_generic(first):
            return False
        kinds, colours = zip(kinds_and_colours(first), kinds_and_colours(second), strict=True)
        is_other_kind = all(kinds) and kinds[0] != kinds[1]
        is_other_colour = all(colours) and colours[0].isdisjoint(colours[1])
        if is_other_colour and command.object_id is not None:
            return meant_id != command.object_id
        return is_other_kind and meant_id not in command.in_the_running(self._in_view)

    def _reject(self, command: Command, reply: Reply, offered: list[int]) -> None:
        """Rule out the chosen object or, if there is only a question, those that it offered."""
        if command.object_id is None:
            command.rejected.update(offered)
            for each in offered if reply.speaker == command.speaker else []:
                self._session.rule_out(command.answer.id, each)
            return
        # A denial lasts, so it takes a plain "not that one" from whoever asked.
        if reply.intent.kind == "reject" and reply.speaker == command.speaker:
            self._session.deny(command.answer.id, command.object_id)
        self._session.drop_focus()
        command.rejected.add(command.object_id)
        command.object_id = None

    def _corrected(self, reply: Reply, object_id: int) -> Reply:
        """Correct the latest command, and report that under the words that made the correction."""
        corrected = self._correct(object_id, anew=True)
        return replace(corrected, text=reply.text, speaker=reply.speaker, intent=reply.intent)

    def _with_object(self, reply: Reply, object_id: int) -> Reply:
        """Complete a reply whose object is known: say where it is, and set it as a target."""
        reply = replace(reply, object_id=object_id)
        seen = next((each for each in self._session.in_view if each.id == object_id), None)
        if seen is None:
            return replace(reply, say="I cannot see it now.")
        found = self._wording.found(seen)
        if reply.intent.kind == "locate":
            return replace(reply, say=f"{found}.")
        if seen.solid is None:
            return replace(reply, say=f"{found}, but I have no 3D position for it.")
        return replace(reply, say=f"{found}.", target=seen)
