"""Takes each utterance, correction or click in turn."""

from dataclasses import replace

import numpy as np

from ref_memory_ros.conversation.follow_ups import FollowUps
from ref_memory_ros.conversation.logged_turns import note_reply
from ref_memory_ros.conversation.name_turns import about_names
from ref_memory_ros.conversation.overrides import Overrides, held_back
from ref_memory_ros.conversation.place_follow_ups import PlaceFollowUps
from ref_memory_ros.conversation.queries import answer_query
from ref_memory_ros.conversation.reply import Reply
from ref_memory_ros.conversation.requests import Requests
from ref_memory_ros.core.errors import InputError, UnknownIdError
from ref_memory_ros.core.settings.study import Trial
from ref_memory_ros.core.text import MAX_CHARACTERS, clean
from ref_memory_ros.core.types import Floats
from ref_memory_ros.grounding.dialogue.state import ArmRequest
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.language.parser import LONGEST_REQUEST
from ref_memory_ros.language.stop_words import is_objection
from ref_memory_ros.memory.study_log import LogLine
from ref_memory_ros.session import Session

# The reply to each kind of intent that needs no more than that.
_STOCK = {
    "stop": "stopped",
    "cancel": "all_right",
    "decline": "declined",
    "release": "all_right",
    "home": "all_right",
    "several": "one_at_a_time",
    "unsupported": "unsupported",
}


class Conversation:
    """Turns utterances, corrections and clicks into replies. Use it from one thread at a time.

    It moves no arm itself: each reply says what to say, and what an arm may do. A *command* is a
    request to fetch, place or locate an object. The *latest* command is the one that "yes", "no,
    the blue one" or a click is about, until a stop or `context_timeout_s` ends that.

    Any method passes on the errors of `Session`, such as MemoryFileError.

    Args:
        session: The memory and the things in view. It also holds the state of the dialogue.
    """

    def __init__(self, session: Session) -> None:
        self._session, self._state = session, session.dialogue
        self._requests = Requests(session)
        self._follow_ups = FollowUps(session, self._requests)
        self._place_follow_ups = PlaceFollowUps(session, self._follow_ups, self._requests.placing)
        self._overrides = Overrides(session, self._follow_ups, self._requests)
        self._log = session.study_log

    def warm_up(self) -> None:
        """Load now the models that the first utterances would otherwise wait for."""
        self._session.load_language_models()
        self._session.read("the mug")

    def respond(self, text: str, speaker: str = "") -> Reply:
        """Read an utterance, and do what it asks of the memory.

        Args:
            text: Anything that was said: a command, a correction, an answer, a name or small talk.
            speaker: Who said it, which is whom "my" stands for. Empty if that is not known.
                During a trial of a study, the participant takes their place.

        Returns:
            What to say, and what an arm should do.

        Raises:
            InputError: The text is no string or has over 2,000 characters, or it would change a
                name in a frozen memory.
        """
        with self._log.line("utterance", "words") as line:
            line.speaker = speaker = self._log.credited(clean(speaker or ""))
            line.text = text[:MAX_CHARACTERS] if isinstance(text, str) else ""
            text = clean(text)
            intent = self._session.read(text)
            line.event = intent.kind
            if intent.kind != "chat":
                self._state.note_language(speaker, intent.language)
            language = intent.language or self._state.language_of(speaker)
            # Whatever follows a "no", it is first of all about what the arm is doing.
            latest = self._state.latest
            objects = latest is not None and latest.lesson is None and is_objection(text)
            reply = self._dispatch(Reply(text, speaker, intent, language=language))
            if objects and reply.intent.kind == "chat":
                self._state.note_stop()
                reply = reply.saying("stopped")
            return self._record_own(replace(reply, halts=reply.halts or objects), line)

    def _dispatch(self, reply: Reply) -> Reply:
        intent = reply.intent
        if about_the_place := self._place_follow_ups.respond(reply):
            return about_the_place
        if intent.kind in ("decline", "reject") and (again := self._follow_ups.rule_out(reply)):
            return again
        match intent.kind:
            case "fetch" | "place" | "locate":
                if answered := self._follow_ups.answer(reply):
                    return answered
                if intent.choice is not None:
                    return reply.saying("not_sure")
                return self._requests.start(reply)
            case "confirm" | "reject" | "other" | "correct":
                return self._follow_ups.take(reply)
            case "teach" | "forget" | "ask_name":
                # "Forget the mug" may also mean "never mind the mug".
                halts = intent.kind == "forget" and self._state.latest is not None
                self._state.close_command()
                named = about_names(self._session, self._requests.finder, reply)
                return replace(named, halts=halts)
            case "ask_view" | "ask_known" | "count" | "help":
                return answer_query(self._session, reply)
            case "resume":
                return self._resume(reply)
            case "undo":
                self.stop()
                key = "undone" if self._session.undo() else "nothing_to_undo"
                return replace(reply.saying(key), halts=True)
            case "chat":
                self._session.hear(reply.text, reply.speaker)
                return (
                    reply.saying(intent.refusal, count=LONGEST_REQUEST) if intent.refusal else reply
                )
            case kind:
                self.stop()
                self._session.hear(reply.text, reply.speaker)
                if kind in ("cancel", "decline"):
                    self._state.queue_steps((), "")
                return replace(
                    reply.saying(_STOCK[kind]), halts=kind in ("stop", "cancel", "decline")
                )

    def stop(self, said: Reply | None = None) -> None:
        """Note that the arm has been stopped, which ends the latest command and what "it" means.

        After this, no click or correction can set an arm going for an earlier command. Only
        "continue" can.

        Args:
            said: For the study log, the words that asked for the stop and the reply to them.
        """
        with self._log.line("stop", "words" if said else "program") as line:
            if said:
                line.speaker = self._log.credited(said.speaker)
                line.text, line.reply = said.text, said.say
            self._state.close_command()
            self._session.drop_focus()
            self._state.note_stop()

    def note_held(self, object_id: int | None) -> None:
        """Note which object the arm holds, or None. "Put it on the plate" then means that one."""
        try:
            self._state.held_id = (
                object_id if object_id and self._session.traits(object_id) else None
            )
        except UnknownIdError:  # It has been forgotten since it was picked.
            self._state.held_id = None

    def note_placed(self, grounding_id: int) -> Reply | None:
        """Note that the arm has put a thing in its place, and go on with any sequence.

        Args:
            grounding_id: The `id` of the answer in the reply that asked for it.

        Returns:
            The reply to the next step, which is grounded now. None if no step is left, or if a
            stop or another request has come since.
        """
        self._state.held_id = None
        if not self._state.note_done(grounding_id) or (step := self._state.next_step()) is None:
            return None
        intent, speaker = step
        reply = Reply(intent.mention, speaker, intent, language=self._state.language_of(speaker))
        with self._log.line(intent.kind) as line:
            return self._record_own(self._requests.step(reply), line)

    def correct(self, object_id: int, grounding_id: int = 0, anew: bool = False) -> Reply:
        """Tell the robot which object a command should have meant.

        In a request to place, that is the thing or the destination, whichever the object fits.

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
        with self._log.line("correct", "pointing") as line:
            placed = None if grounding_id else self._place_follow_ups.point_at(object_id)
            reply = placed or self._follow_ups.correct(object_id, grounding_id, anew)
            return self._record(reply, line)

    def click(self, point_m: Floats) -> Reply:
        """Correct the latest command to the object at a point.

        A thing there that perception missed is added first, also when there is no command to
        correct. After "put it there", the point is the destination, and nothing is added.

        Args:
            point_m: (x, y, z) in metres, in the frame of the positions of `Session.in_view`.

        Returns:
            The reply of `correct` or, with no command, one that gives the added object's ID.

        Raises:
            InputError: The point is not finite, nothing is there, or a known object is there and no
                command is the latest.
            LimitError: A thing has to be added, and the memory is full.
        """
        with self._log.line("click", "pointing") as line:
            if there := self._place_follow_ups.click(point_m):
                return self._record(there, line)
            if (object_id := self._session.object_at(point_m)) is None:
                object_id = self._session.add_missed(np.asarray(point_m).tolist())
                if self._state.latest is None:
                    language = self._state.language_of("")
                    reply = Reply("", "", Intent("chat"), object_id=object_id, language=language)
                    return note_reply(line, reply.saying("added", id=object_id), self._session)
            placed = self._place_follow_ups.point_at(object_id)
            return self._record(placed or self._follow_ups.correct(object_id, anew=True), line)

    def start_trial(self, trial: Trial | None, reset: bool = False) -> None:
        """Begin a trial of a study or, with None, leave the study. No earlier command carries over.

        It does not change the session's settings. A study's `LocalRobot` does that as well.

        Args:
            trial: Labels each line of the study log from now on.
            reset: Whether to erase the whole memory first.
        """
        self._state.close_command()
        self._state.note_request(None)
        self._state.queue_steps((), "")
        self._session.drop_focus()
        if reset:
            self._log.set_trial(None)
            self._session.reset()
        self._log.set_trial(trial)

    def override(self, object_id: int, as_destination: bool = False) -> Reply:
        """Choose an object in the robot's place, as the experimenter of a study does.

        The memory learns from it as from a correction, but the reply is worded as the robot's own
        choice. With no latest command, the object is fetched and nothing is learned.

        Args:
            object_id: The object to take.
            as_destination: It is instead the object that the latest command's thing is to go to.

        Raises:
            InputError: The object is not in view, or there is no thing for it to be a place for.
        """
        with self._log.line("override", "experimenter") as line:
            reply = self._overrides.choose(object_id, self._log.credited(""), as_destination)
            self._record(reply, line)
            line.text, line.outcome = "", "overridden"
            return replace(reply, corrected=False)

    def announce(self, words: str) -> Reply:
        """Give a reply in which the robot says an experimenter's words, and does nothing.

        Raises:
            InputError: The words are blank, or over 2,000 characters.
        """
        with self._log.line("announce", "experimenter") as line:
            if not (words := clean(words)):
                raise InputError("Give the words that the robot is to say.")
            language = self._state.language_of(self._log.credited(""))
            reply = Reply("", "", Intent("chat"), say=words, language=language)
            return note_reply(line, reply, self._session)

    def _record_own(self, reply: Reply, line: LogLine) -> Reply:
        """`_record` a choice of the robot's own, which a wizard's condition logs and holds back."""
        if not (self._log.trial and self._log.trial.wizard):
            return self._record(reply, line)
        note_reply(line, reply, self._session)
        reply = held_back(reply)
        line.reply, line.has_target, line.quotes = reply.say, False, {}
        self._note_request(reply)
        return reply

    def _record(self, reply: Reply, line: LogLine) -> Reply:
        self._note_request(reply)
        return note_reply(line, reply, self._session)

    def _note_request(self, reply: Reply) -> None:
        """Note in the dialogue's state what the reply asks of the arm."""
        if reply.intent.kind in ("stop", "chat", "ask_view", "ask_known", "count", "help"):
            return
        if reply.moves:
            self._state.note_request(ArmRequest(reply.intent, reply.answer, reply.target))
        elif reply.resumes:  # An arm that holds the object goes on unseen.
            self._state.note_resumed()
        elif reply.halts:
            self._state.note_request(None)
        else:
            self._state.note_other_turn()

    def _resume(self, reply: Reply) -> Reply:
        """Ask again for the stopped object if it is in view and sure, or else take the next."""
        stopped = self._state.stopped
        if stopped is None:
            if step := self._state.next_step():
                return self._requests.step(replace(reply, intent=step[0], speaker=step[1]))
            return reply.saying("nothing_to_continue")
        reply = replace(reply, answer=stopped.answer, resumes=True)
        command = self._state.command(stopped.answer.id) if stopped.answer else None
        if stopped.target is None or command is None:
            return replace(reply, intent=stopped.intent).saying("all_right")
        reply = self._requests.with_object(reply, command, stopped.target.id)
        if reply.target and reply.target.uncertain and not stopped.target.uncertain:
            return replace(reply, target=None).saying("no_longer_sure")
        self._state.reopen_command(stopped.answer)
        return reply
