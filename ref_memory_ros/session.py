"""The library's front door: see things, resolve references to them, and be corrected."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ref_memory_ros.core.clock import OnwardClock
from ref_memory_ros.core.errors import LimitError
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.pictures import (
    check_box,
    check_picture,
    check_point,
    check_pose,
    make_frame,
)
from ref_memory_ros.core.settings.session import Settings, parse_settings
from ref_memory_ros.core.text import clean
from ref_memory_ros.core.types import Box, Floats, Picture, SeenObject, TrackedFrame
from ref_memory_ros.grounding.dialogue.plural_references import Reference
from ref_memory_ros.grounding.resolver import Resolver
from ref_memory_ros.grounding.types import Answer, Ranker
from ref_memory_ros.identity.recognition import recognise
from ref_memory_ros.language.object_descriptions import Traits
from ref_memory_ros.language.references.mentions import marked_span, parse_mention
from ref_memory_ros.memory.memory import Memory
from ref_memory_ros.memory.records import Expression
from ref_memory_ros.memory.study_log import LogLine
from ref_memory_ros.models.loader import Models
from ref_memory_ros.perception.multi_crop import with_details
from ref_memory_ros.perception.view_encoder import ViewEncoder

if TYPE_CHECKING:
    from ref_memory_ros.perception.pipeline import Perceiver


class Session:
    """One memory and what is in view. Make it with `open`, and use it from one thread at a time."""

    def __init__(
        self,
        path: str | Path | None,
        settings: Settings,
        models: ModelSet,
        ranker: Ranker | None = None,
        clock: Callable[[], float] | None = None,
    ) -> None:
        self.settings = settings
        self.clock = clock or OnwardClock()
        self.models = models
        self._memory = Memory(path, settings, self._embed_words, self.clock)
        self._viewer = ViewEncoder(models, self._memory.likeness)
        self._resolver = Resolver(
            self._memory, settings, models, self._viewer.embed_photo, ranker, lambda: self.clock()
        )
        self._own_frame: Floats | None = None
        """After `observe`: takes the memory's positions to the optical frame."""
        self.ask_perception: Callable[[Sequence[float]], tuple[TrackedFrame, int]] | None = None
        """Stands in for `Perceiver.add_missed` where frames are perceived elsewhere."""
        self.study_log = self._memory.study_log
        self.discourse = self._resolver.discourse

    @classmethod
    def open(cls, path: str | Path | None = None, **settings: Any) -> "Session":
        """Open or create a memory file; with None, nothing is kept. Keywords are settings."""
        checked = parse_settings(Settings, settings)
        models = Models(checked)
        if checked.detector != "auto":
            models.detector()  # One that was asked for by name fails now, not at the first frame.
        return cls(path, checked, models)

    def close(self) -> None:
        self._memory.close()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_object(self, rgb: Picture, box: Sequence[float] | None = None) -> int:
        """Make a new object of the thing in `box`, or of the whole picture, and give its ID."""
        rgb = check_picture(rgb)
        region = check_box(box, rgb)
        view = self._viewer.of_photo(rgb, region)
        if box is None:
            view = with_details(view, rgb, self.models.pictures())
        self._memory.upkeep.note_added()
        return self._memory.surroundings.add(rgb, region, view)

    def recognise(self, rgb: Picture, box: Box | None = None) -> list[tuple[int, float]]:
        """The known objects most like a photo, best first. Log odds above 0 mean "the same"."""
        rgb = check_picture(rgb)
        return recognise(self._memory, self._viewer, rgb, check_box(box, rgb))

    def observe(
        self,
        rgb: Picture,
        depth_m: Floats | None = None,
        intrinsics: Sequence[float] | None = None,
        stamp_s: float = 0.0,
        world_from_camera: Floats | None = None,
    ) -> list[SeenObject]:
        """Look at a camera frame, and give what is in view, with positions in the optical frame.

        With `world_from_camera`, the camera's 4x4 pose, still things keep their IDs as it moves.
        """
        frame = make_frame(rgb, depth_m, intrinsics, stamp_s)
        if world_from_camera is not None:
            frame = replace(frame, target_from_camera=check_pose(world_from_camera))
        self.see(self._perceiver.perceive(frame))
        self._own_frame = np.linalg.inv(frame.target_from_camera)
        return self.in_view

    def see(self, sight: TrackedFrame) -> list[SeenObject]:
        """`observe`, for a frame that was perceived elsewhere. Positions stay in its frame."""
        self._own_frame = None
        for track in sight.tracks[:1]:
            self._memory.upkeep.refresh_views(
                track.view.embeddings, lambda crop: self._viewer.of_thumbnail(crop).embeddings
            )
        self._memory.surroundings.see(sight)
        self._memory.upkeep.expire(
            self.settings.unnamed_lifetime_s, self._memory.surroundings.candidates
        )
        return self.in_view

    def add_missed(self, where: Sequence[float]) -> int:
        """Track a thing that was missed in the last frame, and give its ID.

        `where` is a pixel (x, y), a box (x1, y1, x2, y2), or a point (x, y, z) in the frame of the
        positions. A thing that is already tracked keeps its ID. Raises InputError if nothing is
        there.
        """
        own_frame = self._own_frame
        if own_frame is not None and np.shape(where) == (3,):
            where = (np.linalg.inv(own_frame) @ [*check_point(where), 1])[:3].tolist()
        sight, track_id = (self.ask_perception or self._perceiver.add_missed)(where)
        self.see(sight)
        self._own_frame, tracks = own_frame, self._memory.identities.tracks
        object_id = next((key for key, track in tracks.items() if track.id == track_id), None)
        if object_id is None:
            raise LimitError(self._memory.identities.refusal)
        self._resolver.context.settle(object_id, self.clock())
        return object_id

    @property
    def in_view(self) -> list[SeenObject]:
        seen, matrix = self._memory.identities.in_view, self._own_frame
        if matrix is None:
            return seen
        return [replace(each, solid=each.solid and each.solid.transformed(matrix)) for each in seen]

    def ground(
        self,
        text: str,
        speaker: str | None = None,
        among: Iterable[int] | None = None,
        span: tuple[int, int] | None = None,
        learn: bool = True,
    ) -> Answer:
        """Resolve a reference. With `learn`, a grounded answer is stored as assumed."""
        with self.study_log.line("ground") as line:
            line.speaker = speaker = clean(speaker or "")
            mention = parse_mention(marked_span(text, span), speaker)
            line.text = mention.text
            answer, asked = self._resolver.resolve(mention, speaker, among, text, span)
            self._memory.answers.add(answer.id, asked, learn)
            line.answer_id, line.ranking = answer.id, answer.ranking
            line.object_id, line.outcome = answer.object_id, answer.status
        return answer

    def ground_all(
        self,
        text: str,
        speaker: str | None = None,
        among: Collection[int] | None = None,
        learn: bool = True,
    ) -> list[Reference]:
        """Find the mentions in a message and ground each. A plural gives several objects."""
        if not (spans := self.discourse.find(text)):
            self.hear(text, speaker)
        refer = self.discourse.reference
        return [refer(span, self.ground(text, speaker, among, span, learn)) for span in spans]

    def correct(self, answer_id: int, object_id: int, anew: bool = False) -> int:
        """Teach, or confirm, that an answer's words mean this object. On disk when it returns.

        Gives the object's ID, which has changed if this settled which object it is. The same
        call again changes nothing; with `anew` it means whichever thing has that ID now.
        """
        with self.study_log.line("correct") as line:
            self._credit(line, answer_id)
            object_id = self._memory.answers.correct(answer_id, self._known(object_id), anew)
            line.object_id, line.correction, line.outcome = object_id, object_id, "corrected"
        self._resolver.context.settle(object_id, self.clock())
        self.discourse.correct(answer_id, object_id)
        return object_id

    def deny(self, answer_id: int, object_id: int) -> None:
        """Teach that an answer's words do not mean this object."""
        with self.study_log.line("reject") as line:
            self._credit(line, answer_id)
            line.object_id = object_id = self._known(object_id)
            self._memory.answers.deny(answer_id, object_id)
        self.discourse.deny(answer_id, object_id)
        self._resolver.context.settle(None, self.clock())

    def rule_out(self, answer_id: int, object_id: int) -> None:
        """The answer asked whether this uncertain thing is the one of that name, and it is not."""
        answers = self._memory.answers
        if answers.asks_which(answers.get(answer_id), object_id):
            self.deny(answer_id, object_id)

    def name(self, object_id: int, text: str, speaker: str | None = None) -> int:
        """Give an object a name outright, taking it off any other. Places in it are just words.

        Gives its ID, which is a new one if the thing may not have been that object.
        """
        speaker = clean(speaker or "")
        mention = parse_mention(marked_span(text, None), speaker)
        object_id = self._memory.answers.name(self._known(object_id), mention, speaker)
        self._resolver.context.settle(object_id, self.clock())
        return object_id

    def unname(self, text: str, speaker: str | None = None) -> bool:
        """Take a taught name off whatever bears it. False if nothing does."""
        return self._memory.answers.unname(parse_mention(clean(text), clean(speaker or "")))

    def undo(self) -> bool:
        """Take back the last change to any object's expressions. False if there is none."""
        return self._memory.answers.undo()

    def forget(
        self, object_id: int | None = None, text: str | None = None, speaker: str | None = None
    ) -> int:
        """Erase an object, its expression `text`, or all `speaker` said. Counts expressions."""
        self.discourse.reset()
        object_id = None if object_id is None else self._known(object_id)
        count = self._memory.upkeep.forget(object_id, text, speaker)
        if object_id is None and speaker is not None:
            self.study_log.forget(clean(speaker))
        self._memory.store.check_erased()
        return count

    def forget_expression(self, object_id: int, expression_id: int) -> None:
        """Erase exactly one of an object's `expressions`, by its `id`. This can be undone."""
        self._memory.upkeep.forget_expression(self._known(object_id), expression_id)
        self.discourse.reset()
        self._memory.store.check_erased()

    def restore_expression(self, expression_id: int) -> None:
        """Undo `forget_expression`. Raises UnknownIdError if any name has changed since."""
        self._memory.expressions.restore(expression_id)

    def reset(self) -> int:
        """Erase every object and expression. No ID is used again. Counts objects."""
        with self.study_log.line("reset"):
            self.drop_focus()
            count = self._memory.upkeep.reset()
        self._memory.store.check_erased()
        return count

    def merge(self, keep_id: int, drop_id: int) -> None:
        """Make one object of two that are the same thing. `drop_id` is never used again."""
        keep_id, drop_id = self._known(keep_id), self._known(drop_id)
        self._memory.upkeep.merge(keep_id, drop_id)
        self._memory.surroundings.note_merged(keep_id, drop_id)
        self.discourse.reset()

    def hear(self, text: str, speaker: str | None = None) -> None:
        """Note an utterance that asks for nothing. It is context, and is not stored."""
        if clean(text):
            self._resolver.context.hear()
            self.discourse.hear(text, clean(speaker or ""))

    def drop_focus(self) -> None:
        """From now on "it" means nothing, until another object is talked about."""
        self.discourse.reset()
        self._resolver.context.settle(None, self.clock())

    def expressions(self, object_id: int) -> list[Expression]:
        """All that has been said of an object, oldest first."""
        return list(self._memory.expressions.of(self._known(object_id)))

    def names(self, object_id: int) -> list[str]:
        """What people have taught that it is called, newest first; "my" becomes the speaker."""
        names = self._memory.expressions.names(self._known(object_id))
        return [name.mention.shared_form for name in names]

    def traits(self, object_id: int) -> Traits:
        """What the robot can say of an object."""
        return self._resolver.traits(self._known(object_id))

    def load_language_models(self) -> None:
        """Load and warm now what the first `ground` would otherwise wait for."""
        self._embed_words("the mug")
        self._memory.store.index_names()

    @cached_property
    def _perceiver(self) -> "Perceiver":
        # The grounding node never looks for itself, so it need not import all this.
        from ref_memory_ros.perception.pipeline import Perceiver

        return Perceiver(self.settings, self.models)

    def _embed_words(self, phrase: str) -> dict[str, Floats]:
        return {texts.name: texts.of(phrase) for texts in self._resolver.texts}

    def _credit(self, line: LogLine, answer_id: int) -> None:
        asked = self._memory.answers.get(answer_id)
        line.answer_id, line.speaker, line.text = int(answer_id), asked.speaker, asked.text

    def _known(self, object_id: int) -> int:
        return self._memory.known(object_id)
