"""`tracks`, commands and corrections in; groundings, words, the target pose and goals out.

The worker does all that touches the session, in order of arrival. The executor only receives, so a
stop takes effect even while a model runs or loads.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from geometry_msgs.msg import PointStamped
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from ref_memory_ros.conversation import Conversation, Reply
from ref_memory_ros.conversation.stop_requests import stop_reply
from ref_memory_ros.core.errors import InputError, LimitError, MemoryFileError, RefMemoryError
from ref_memory_ros.core.settings.nodes import GroundingNodeSettings
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.settings.study import Trial, under_condition
from ref_memory_ros.models.loader import Models
from ref_memory_ros.msg import Correction, Grounding, Tracks, Utterance
from ref_memory_ros.ros.common.futures import finished, ready
from ref_memory_ros.ros.common.lifecycle_node import ManagedNode
from ref_memory_ros.ros.common.topics import CLICKS, TRACKS
from ref_memory_ros.ros.nodes.grounding.dispatcher import Dispatcher
from ref_memory_ros.ros.nodes.grounding.rate_limit import RateLimit
from ref_memory_ros.ros.nodes.grounding.reply_messages import grounding_message
from ref_memory_ros.ros.nodes.grounding.session_services import SessionServices
from ref_memory_ros.ros.nodes.grounding.study_services import StudyServices
from ref_memory_ros.ros.nodes.grounding.track_input import TrackInput
from ref_memory_ros.ros.nodes.grounding.view_publishers import ViewPublishers
from ref_memory_ros.session import Session
from ref_memory_ros.srv import Correct, Ground

_Turn = Callable[[Conversation], Reply | None]
_FRESH_S = 0.1
"""A command takes a view this young as it is, and does not wait for a newer one to be bound."""
_WORDS_QUEUED = 200
"""Deep enough that a flood of commands does not push a stop out of the queue."""


class GroundingNode(ManagedNode[GroundingNodeSettings]):
    """The lifecycle node that owns the memory, answers people and tells the arm what to do."""

    def __init__(self) -> None:
        super().__init__("grounding", GroundingNodeSettings)
        self._session: Session | None = None
        self._conversation: Conversation | None = None
        self._track_input = TrackInput(self)
        self._view_publishers = ViewPublishers(self, self._look_soon)
        self._session_services = SessionServices(self)
        self._study = StudyServices(self, self._start_trial, self._take_hidden_turn)
        self._arm = Dispatcher(self, self._speak, self._study.note_arm_result)
        self._session_settings = self.settings.as_group(Settings)
        self._rate_limit = RateLimit(self.settings.max_commands_a_second)
        self._stops, self._stop_lock = 0, threading.Lock()
        self._is_look_queued = self._is_serving = False

        self._grounding = self.create_publisher(Grounding, "grounding", 10)
        self._say = self.create_publisher(String, "say", 10)
        self.create_subscription(Tracks, TRACKS, self._on_tracks, 1, raw=True)
        for kind, topic, callback in (
            (String, "command", lambda m: self._respond(m.data, "")),
            (Utterance, "utterance", lambda m: self._respond(m.text, m.speaker)),
            (Correction, "correction", self._correct),
            (PointStamped, CLICKS, self._on_click),
        ):
            self.create_subscription(kind, topic, callback, _WORDS_QUEUED)
        self.create_service(Trigger, "stop", self._serve_stop)

    def load(self) -> None:
        """Open the memory, load the language models, and serve the memory's edits."""
        self._open(self.settings.as_group(Settings))
        self.get_logger().info(f"The memory is {self.settings.memory_file}.")

    def _open(self, settings: Settings) -> None:
        self._session_settings = settings
        self._session = Session(
            self.settings.memory_file,
            settings,
            Models(settings),
            ask_perception=self._track_input.ask_perception,
        )
        self._conversation = Conversation(self._session)
        self._conversation.warm_up()
        self._session_services.open(self._session)
        self._study.open(self._session.study_log)

    def unload(self) -> None:
        """Save and close the memory, if it is open."""
        session, self._session, self._conversation = self._session, None, None
        self._session_services.close()
        self._study.close()
        if session:
            session.close()

    def on_activate(self, state: object) -> Any:
        """Begin to take commands. The first time, create the `ground` and `correct` services."""
        result = super().on_activate(state)
        if not self._is_serving:  # Not sooner: a client that waits for these waits out the loading.
            self._is_serving = True
            self.create_service(Ground, "ground", self._serve_ground, callback_group=self.waiting)
            self.create_service(
                Correct, "correct", self._serve_correct, callback_group=self.waiting
            )
        return result

    def on_deactivate(self, state: object) -> Any:
        """Halt the arm, end the latest command, and publish an empty view."""
        result = super().on_deactivate(state)
        if self._session and self._conversation:
            self._conversation.stop()
            self._track_input.empty(self._session)
            self._show(self._session, at_once=True)
        return result

    def pause(self) -> None:
        """Halt the arm, and keep every command that came before now from moving it."""
        with self._stop_lock:
            self._stops += 1
            self._arm.halt()

    def watch(self) -> dict[str, object]:
        """Have the view brought up to date, and give the number of things in it and its age."""
        self._view_publishers.follow_subscribers()
        self._look_soon()
        return {
            "objects": len(self._track_input.tracked.tracks),
            "view_age_s": f"{self._track_input.age_s:.2f}",
        }

    def _start_trial(self, trial: Trial | None, reset: bool) -> None:
        """Begin a trial of a study, and open the memory anew if its condition needs that."""
        if not self.is_active:
            raise InputError(self._not_now())
        if trial and not self._arm.is_idle:
            raise InputError("The arm is still moving. Wait for it, or stop it.")
        settings = under_condition(self.settings.as_group(Settings), trial)
        if settings != self._session_settings:
            self.unload()
            try:
                self._open(settings)
            except RefMemoryError as error:  # It cannot work without a memory, so the node ends.
                raise RuntimeError(f"The memory cannot be opened again. {error}") from error
        assert self._session and self._conversation
        self._conversation.start_trial(trial, reset)
        self._view_publishers.target_id = None
        if not self._session.in_view:  # A request may come before the next frame does.
            self._session.see(self._track_input.tracked)
        self._show(self._session, at_once=True)

    def _on_tracks(self, serialised: bytes) -> None:
        self._track_input.hear(serialised)
        self._look_soon()

    def _look_soon(self) -> None:
        if self.is_active and not self._is_look_queued:
            self._is_look_queued = True
            self.submit(self._look)

    def _look(self) -> None:
        self._is_look_queued = False
        if self.is_active and self._session and not self._rate_limit.waiting:
            if self._track_input.update(self._session):
                self._show(self._session)
            self._view_publishers.draw(self._session, self._track_input.tracked)

    def _show(self, session: Session, at_once: bool = False) -> None:
        self._view_publishers.show(
            session, self._track_input.header, self._track_input.tracked, at_once
        )

    def _respond(self, text: str, speaker: str, is_said: bool = True) -> Future[Grounding]:
        session, language = self._session, "en"
        if session:
            speaker = session.study_log.credited(speaker)
            language = session.dialogue.language_of(speaker)
        if (stop := stop_reply(text, speaker, language)) is None:
            return self._take_turn(lambda talk: talk.respond(text, speaker))
        self.pause()
        self.submit(lambda: self._note_stop(stop if is_said else None))
        return ready(self._report(stop))

    def _note_stop(self, said: Reply | None) -> None:
        if self._conversation:
            self._conversation.stop(said)

    def _correct(self, asked: Correction | Correct.Request) -> Future[Grounding]:
        return self._take_turn(lambda talk: talk.correct(asked.object_id, asked.grounding_id))

    def _on_click(self, click: PointStamped) -> None:
        self._take_turn(lambda talk: talk.click(self._track_input.point_of(click)))

    async def _serve_ground(self, request: Ground.Request, response: Ground.Response) -> Any:
        response.grounding = await finished(self, self._respond(request.text, request.speaker))
        return response

    async def _serve_correct(self, request: Correct.Request, response: Correct.Response) -> Any:
        grounding = await finished(self, self._correct(request))
        response.success, response.message = grounding.corrected, grounding.say
        return response

    def _serve_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        stopped = self._respond("stop", "", is_said=False).result()
        response.success, response.message = True, stopped.say
        return response

    def _take_hidden_turn(self, turn: _Turn) -> Future[Grounding]:
        """Take an experimenter's turn, whose refusal the participant must not hear."""
        return self._take_turn(turn, is_hidden=True)

    def _take_turn(self, turn: _Turn, is_hidden: bool = False) -> Future[Grounding]:
        if refusal := self._rate_limit.enter() if self.is_active else self._not_now():
            return ready(self._refuse(refusal, is_hidden))
        stops = self._stops

        def act() -> Grounding:
            self._rate_limit.leave()
            return self._act(turn, stops, is_hidden)

        return self.submit(act)

    def _act(self, turn: _Turn, stops_before: int, is_hidden: bool = False) -> Grounding:
        """Publish what comes of one turn, if anything does."""
        if not (self.is_active and self._session and self._conversation):
            return self._refuse(self._not_now(), is_hidden)
        # The study log is written once the reply is out, and so has what was really said.
        with self._session.study_log.deferred() as lines:
            grounding, moves = self._play(turn, stops_before, is_hidden)
            for line in lines:
                line.reply, line.has_target = grounding.say, line.has_target and moves
        return grounding

    def _play(self, turn: _Turn, stops_before: int, is_hidden: bool) -> tuple[Grounding, bool]:
        """Give the grounding that was published, and whether its target was passed on."""
        session, conversation = self._session, self._conversation
        assert session and conversation
        has_changed = moves = False
        try:
            if self._track_input.age_s > min(_FRESH_S, self.settings.stale_after_s):
                has_changed = self._track_input.update(session)
            has_changed |= self._track_input.catch_up(session)
            age_s = self._track_input.picture_age_s
            conversation.note_held(self._arm.held_id)
            reply = turn(conversation)
            if reply and reply.target and not age_s <= self.settings.stale_after_s:
                reply = replace(reply, target=None).adding("old_picture", count=f"{age_s:.0f}")
            grounding = Grounding()
            if reply:
                grounding, moves = self._answer(reply, session, stops_before)
        except RefMemoryError as error:
            if isinstance(error, MemoryFileError | LimitError):
                self._arm.halt()  # It may have been a correction, which could not be stored.
            grounding = self._refuse(str(error), is_hidden)
        if grounding.say or has_changed:
            self._show(session, at_once=True)
        self.submit(self._look)
        return grounding, moves

    def _answer(self, reply: Reply, session: Session, stops_before: int) -> tuple[Grounding, bool]:
        def go_on(grounding_id: int) -> None:
            # The next step belongs to this turn, so that any stop since then holds it back.
            self.submit(lambda: self._act(lambda it: it.note_placed(grounding_id), stops_before))

        with self._stop_lock:
            if self._stops == stops_before:
                reply = self._arm.dispatch(reply, self._track_input.header, session.in_view, go_on)
            elif reply.target:
                reply = replace(reply, target=None).adding("told_to_stop")
            return self._report(reply), reply.target is not None

    def _report(self, reply: Reply) -> Grounding:
        grounding = grounding_message(reply, self._header())
        self._grounding.publish(grounding)
        if reply.say:
            self._speak(reply.say)
            self._view_publishers.target_id = reply.object_id
        return grounding

    def _not_now(self) -> str:
        return f"I cannot do that now. {self.idle}"

    def _refuse(self, reason: str, is_hidden: bool = False) -> Grounding:
        """A refusal goes out on `say` alone or, if it is hidden, only to the caller."""
        if not is_hidden:
            self._speak(reason)
        return Grounding(header=self._header(), say=reason)

    def _header(self) -> Header:
        return Header(stamp=self.get_clock().now().to_msg())

    def _speak(self, words: str) -> None:
        self.get_logger().debug(words)  # A log outlives the forgetting of a speaker.
        self._say.publish(String(data=words))


NODE = GroundingNode
