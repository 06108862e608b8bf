"""The library's front door: see things, resolve references to them, and be corrected."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ref_memory_ros.core.clock import OnwardClock
from ref_memory_ros.core.errors import InputError, LimitError
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.pictures import (
    check_box,
    check_picture,
    check_point,
    check_pose,
    make_frame,
    to_jpeg,
)
from ref_memory_ros.core.settings.session import Settings, parse_settings
from ref_memory_ros.core.text import clean, marked_span
from ref_memory_ros.core.types import Box, Floats, Picture, SeenObject, TrackedFrame
from ref_memory_ros.grounding.dialogue.plural_references import Reference
from ref_memory_ros.grounding.resolver import Resolver
from ref_memory_ros.grounding.scores.vocabulary import is_generic
from ref_memory_ros.grounding.translated_names import NameTranslator, Translation
from ref_memory_ros.grounding.types import Answer, Match, Ranker
from ref_memory_ros.identity.recognition import recognise
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.language.lexicon import in_english
from ref_memory_ros.language.object_descriptions import Traits
from ref_memory_ros.language.parser import CommandParser
from ref_memory_ros.language.references.cues import points_back
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.language.references.relations import Description
from ref_memory_ros.language.transcript import DialogueModels
from ref_memory_ros.memory.edits import Edits
from ref_memory_ros.memory.memory import Memory
from ref_memory_ros.memory.records import Expression, written_form
from ref_memory_ros.memory.study_log import LogLine
from ref_memory_ros.models.dialogue.loader import LazyDialogueModels
from ref_memory_ros.models.loader import Models
from ref_memory_ros.perception.multi_crop import with_details
from ref_memory_ros.perception.view_encoder import ViewEncoder

if TYPE_CHECKING:
    from ref_memory_ros.perception.pipeline import Perceiver


class Session:
    """One memory and what is in view. Make it with `open`, and use it from one thread at a time.

    A picture is a `uint8` RGB array of height x width x 3, and a box is (x1, y1, x2, y2) in pixels.
    Every method raises InputError for a picture, box or text that it cannot use, UnknownIdError
    for an ID that no object or answer has, and MemoryFileError if the file cannot be used.

    Args:
        path: The memory file. With None, nothing is kept.
        settings: The checked settings.
        models: Gives the pretrained models.
        ranker: Replaces the default ranker.
        clock: Gives the time in seconds, in place of the wall clock.
        dialogue_models: Replaces the models that find and describe mentions.
        ask_perception: Stands in for `Perceiver.add_missed` where frames are perceived elsewhere.

    Attributes:
        dialogue: What "it", "the last command" and "continue" refer to.
        discourse: Which object each mention of the dialogue is believed to have meant.
        edits: Renames, forgets, merges and parts, in a way that can be undone for a short time.
        inventory: Lists and searches all objects, in view or not.
        study_log: The log of a user study. It writes nothing unless the settings name a file.
    """

    def __init__(
        self,
        path: str | Path | None,
        settings: Settings,
        models: ModelSet,
        ranker: Ranker | None = None,
        clock: Callable[[], float] | None = None,
        *,
        dialogue_models: DialogueModels | None = None,
        ask_perception: Callable[[Sequence[float]], tuple[TrackedFrame, int]] | None = None,
    ) -> None:
        self._settings, self._models, self._ask_perception = settings, models, ask_perception
        clock, dialogue_models = (
            clock or OnwardClock(),
            dialogue_models or LazyDialogueModels(settings),
        )
        self._memory = Memory(path, settings, parse_mention, self._embed_words, clock)
        self._encoder = ViewEncoder(models, self._memory.reid_model)
        self._resolver = Resolver(
            self._memory,
            settings,
            models,
            dialogue_models,
            self._encoder.embed_photo,
            ranker,
            clock,
        )
        self._own_frame: Floats | None = None
        """After `observe`: takes the memory's positions to the optical frame."""
        self.dialogue, self.discourse = self._resolver.dialogue, self._resolver.discourse
        self.study_log, self.inventory = self._memory.study_log, self._memory.inventory
        self.study_log.watch(self)
        self.edits = Edits(self._memory, _as_name, self.discourse.reset, clock)

    @classmethod
    def open(cls, path: str | Path | None = None, **settings: Any) -> "Session":
        """Open the memory file at `path`, or create it. With None, nothing is kept.

        The keywords are the settings that docs/parameters.md lists.

        Raises:
            SettingsError: A setting is unknown or out of range.
            ModelError: A detector that was asked for cannot be loaded.
            MemoryInUseError: Another session or node has the file.
        """
        checked = parse_settings(Settings, settings)
        models = Models(checked)
        if checked.detector != "auto":
            models.detector()  # One that was asked for by name fails now, not at the first frame.
        return cls(path, checked, models)

    def close(self) -> None:
        """Save where things were last seen, and give the memory file back."""
        self._memory.close()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_object(self, rgb: Picture, box: Sequence[float] | None = None) -> int:
        """Make a new object of the thing in `box`, or of the whole picture, and give its ID.

        Raises:
            LimitError: The memory is full.
        """
        rgb = check_picture(rgb)
        region = check_box(box, rgb)
        view = self._encoder.of_photo(rgb, region)
        if box is None:
            view = with_details(view, rgb, self._models.pictures())
        self._memory.maintenance.note_added()
        return self._memory.scene.add(rgb, region, view)

    def recognise(self, rgb: Picture, box: Box | None = None) -> list[tuple[int, float]]:
        """Find the known objects that are most like the thing in `box`, or the whole picture.

        Returns:
            Pairs of an object's ID and log odds, best first. Above 0 means "the same thing".
        """
        rgb, memory = check_picture(rgb), self._memory
        box = check_box(box, rgb)
        photo, as_seen = self._encoder.of_photo(rgb, box), None
        if memory.registry.scorer.gallery.has(memory.reid_model.names[0]):
            as_seen = self._encoder.of_box(rgb, box)
        else:
            memory.maintenance.refresh_views(photo.embeddings, self._encoder.embed_photo)
        return recognise(memory.registry.scorer, photo, as_seen, box)

    def observe(
        self,
        rgb: Picture,
        depth_m: Floats | None = None,
        intrinsics: Sequence[float] | None = None,
        stamp_s: float = 0.0,
        world_from_camera: Floats | None = None,
    ) -> list[SeenObject]:
        """Look at a camera frame, and give what is in view, with positions in the optical frame.

        Args:
            rgb: The colour picture.
            depth_m: Depth in metres, aligned with `rgb`. Without it, nothing has a position.
            intrinsics: The camera's (fx, fy, cx, cy) in pixels, which depth needs.
            stamp_s: When the frame was taken, in seconds.
            world_from_camera: The camera's 4x4 pose. With it, things keep their IDs as it moves.
        """
        frame = make_frame(rgb, depth_m, intrinsics, stamp_s)
        if world_from_camera is not None:
            frame = replace(frame, target_from_camera=check_pose(world_from_camera))
        self.see(self._perceiver.perceive(frame))
        self._own_frame = np.linalg.inv(frame.target_from_camera)
        if self.study_log.path and self._settings.study_pictures:
            # A copy, since a camera may fill the same array again.
            self.study_log.camera = partial(to_jpeg, frame.rgb.copy(), 640)
        return self.in_view

    def see(self, tracked: TrackedFrame) -> list[SeenObject]:
        """`observe`, for a frame that was perceived elsewhere. Positions stay in its frame."""
        self._own_frame, memory = None, self._memory
        for track in tracked.tracks[:1]:
            memory.maintenance.refresh_views(
                track.view.embeddings, lambda crop: self._encoder.of_thumbnail(crop).embeddings
            )
        memory.scene.see(tracked)
        memory.maintenance.expire(self._settings.unnamed_lifetime_s, memory.scene.candidates)
        self.edits.expire()
        return self.in_view

    def add_missed(self, where: Sequence[float]) -> int:
        """Track a thing that was missed in the last frame, and give its ID.

        `where` is a pixel (x, y), a box, or a point (x, y, z) in metres in the frame of the
        positions. A thing that is already tracked keeps its ID.

        Raises:
            InputError: Nothing is there.
            LimitError: The memory is full.
        """
        own_frame = self._own_frame
        if own_frame is not None and np.shape(where) == (3,):
            where = (np.linalg.inv(own_frame) @ [*check_point(where), 1])[:3].tolist()
        tracked, track_id = (self._ask_perception or self._perceiver.add_missed)(where)
        self.see(tracked)
        self._own_frame, tracks = own_frame, self._memory.registry.tracks
        object_id = next((key for key, track in tracks.items() if track.id == track_id), None)
        if object_id is None:
            raise LimitError(self._memory.registry.refusal)
        self.dialogue.focus_on(object_id)
        return object_id

    @property
    def in_view(self) -> list[SeenObject]:
        """The objects in the last frame."""
        seen, matrix = self._memory.registry.in_view, self._own_frame
        if matrix is None:
            return seen
        return [replace(each, solid=each.solid and each.solid.transformed(matrix)) for each in seen]

    def object_at(self, point_m: Floats) -> int | None:
        """The object in view within `click_radius_m` of a point in the frame of the positions.

        Raises:
            InputError: The point is not finite.
        """
        if not np.isfinite(point_m).all():
            raise InputError("That click has no finite position, so nothing has changed.")
        # Where boxes overlap, the point is in both; the nearer centre then decides.
        near = [
            (each.solid.distance_m(point_m), np.linalg.norm(each.solid.center_m - point_m), each.id)
            for each in self.in_view
            if each.solid
        ]
        return min(near)[2] if near and min(near)[0] <= self._settings.click_radius_m else None

    @property
    def candidates(self) -> list[int]:
        """The IDs of the objects in view or, with none in view, of those that have been added."""
        return [each.id for each in self.in_view] or list(self._memory.scene.candidates)

    def read(self, text: str) -> Intent:
        """What an utterance asks for, given the names of what is in view. It changes nothing."""
        return self._parser.read(text, self._names_in_view())

    def description(self, text: str) -> Description:
        """The parts of a referring expression: what the thing looks like, and where it stands."""
        return self._resolver.description(parse_mention(text))

    def match(self, text: str, speaker: str = "", language: str = "en") -> Match:
        """Which `candidates` a description in `language` is true of. It changes nothing."""
        english = in_english(text, language)
        mention = parse_mention(english if is_generic(parse_mention(english)) else text, speaker)
        return self._resolver.match(mention, speaker, self.candidates)

    def translation(self, text: str, speaker: str, language: str) -> Translation | None:
        """The name of an object in view that `text`, which is in `language`, may translate."""
        if not (names := set(self._names_in_view())):
            return None
        return self._translator.taught_form(parse_mention(text, speaker), language, names)

    def ground(
        self,
        text: str,
        speaker: str | None = None,
        among: Iterable[int] | None = None,
        span: tuple[int, int] | None = None,
        learn: bool = True,
    ) -> Answer:
        """Work out which object a referring expression means.

        Args:
            text: The expression, or a message that holds it.
            speaker: Who said it, which is whom "my" stands for.
            among: The IDs of the candidates. None: what is in view, and what has been added.
            span: The start and end of the expression in `text`, in characters. None: all of it.
            learn: Whether a grounded answer is stored, as an assumed name of its object.

        Returns:
            The ranking, and whether to act on it. `correct` and `deny` take its `id`.
        """
        with self.study_log.line("ground") as line:
            line.speaker = speaker = clean(speaker or "")
            mention = parse_mention(marked_span(text, span), speaker)
            line.text = mention.text
            answer, asked = self._resolver.resolve(mention, speaker, among, text, span)
            self._memory.corrections.add(answer.id, asked, learn)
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
        """Find the mentions in a message, and `ground` each with these arguments.

        Returns:
            A reference for each mention, in order. That of a plural has several objects.
        """
        if not (spans := self.discourse.find(text)):
            self.hear(text, speaker)
        refer = self.discourse.reference
        return [refer(span, self.ground(text, speaker, among, span, learn)) for span in spans]

    def correct(self, answer_id: int, object_id: int, anew: bool = False) -> int:
        """Tell the robot which object an answer should have meant. It is on disk on return.

        Calling it again with another object replaces the first correction.

        Args:
            answer_id: The `id` of the answer.
            object_id: The object that was meant. The answer's own object confirms it.
            anew: Matters only where an earlier correction has exchanged the IDs of look-alikes.
                The ID then means the thing that has it now, and not the one that had it then.

        Returns:
            The object's ID. It differs from `object_id` if the thing proves to be another object.
        """
        with self.study_log.line("correct") as line:
            self._credit(line, answer_id)
            object_id = self._memory.corrections.correct(answer_id, self._known(object_id), anew)
            line.object_id, line.correction, line.outcome = object_id, object_id, "corrected"
        self.dialogue.focus_on(object_id)
        self.discourse.correct(answer_id, object_id)
        return object_id

    def deny(self, answer_id: int, object_id: int) -> None:
        """Teach that the words of an answer do not mean this object."""
        with self.study_log.line("reject") as line:
            self._credit(line, answer_id)
            line.object_id = object_id = self._known(object_id)
            self._memory.corrections.deny(answer_id, object_id)
        self.discourse.deny(answer_id, object_id)
        self.dialogue.focus_on(None)

    def rule_out(self, answer_id: int, object_id: int) -> None:
        """`deny`, only if the answer asked whether this uncertain thing is the one of that name."""
        corrections = self._memory.corrections
        if corrections.asks_which(corrections.get(answer_id), object_id):
            self.deny(answer_id, object_id)

    def name(self, object_id: int, text: str, speaker: str | None = None) -> int:
        """Give an object the name `text`, and take it off any other. Places in it are just words.

        Returns:
            The object's ID, which is a new one if the thing may not have been that object.

        Raises:
            InputError: The words are like "it" and name nothing, or the memory is frozen.
        """
        speaker = clean(speaker or "")
        mention = _as_name(text, speaker)
        object_id = self._memory.corrections.name(self._known(object_id), mention, speaker)
        self.dialogue.focus_on(object_id)
        return object_id

    def unname(self, text: str, speaker: str | None = None) -> bool:
        """Take the taught name `text` off whatever bears it. False if nothing does."""
        return self._memory.corrections.unname(parse_mention(clean(text), clean(speaker or "")))

    def undo(self) -> bool:
        """Take back the last change to any object's expressions. False if there is none."""
        return self._memory.corrections.undo()

    @property
    def learns(self) -> bool:
        """Whether corrections and names are stored. A frozen memory stores none."""
        return not self._memory.corrections.is_frozen

    def forget(
        self, object_id: int | None = None, text: str | None = None, speaker: str | None = None
    ) -> int:
        """Erase for good an object, its expression `text`, or all that `speaker` has said.

        Returns:
            How many expressions were erased.
        """
        self.discourse.reset()
        object_id = None if object_id is None else self._known(object_id)
        self.edits.make_final()
        count = self._memory.maintenance.forget(object_id, text, speaker)
        if object_id is None and speaker is not None:
            self.inventory.start_epoch()
            self.dialogue.forget_speaker(clean(speaker))
            self.study_log.forget(clean(speaker))
        self._memory.store.check_erased()
        return count

    def forget_expression(self, object_id: int, expression_id: int) -> None:
        """Erase exactly one of an object's `expressions`, by its `id`. This can be undone."""
        self._memory.maintenance.forget_expression(self._known(object_id), expression_id)
        self.discourse.reset()
        self._memory.store.check_erased()

    def restore_expression(self, expression_id: int) -> None:
        """Undo `forget_expression`. Raises UnknownIdError if any name has changed since."""
        self._memory.expressions.restore(expression_id)

    def reset(self) -> int:
        """Erase every object and expression, and count the objects. No ID is used again."""
        with self.study_log.line("reset"):
            self.drop_focus()
            self.dialogue.forget_speaker(None)
            self.edits.make_final()
            self.inventory.start_epoch()
            count = self._memory.maintenance.reset()
        self._memory.store.check_erased()
        return count

    def merge(self, keep_id: int, drop_id: int) -> None:
        """Make one object of two that are the same thing. `drop_id` is never used again."""
        keep_id, drop_id = self._known(keep_id), self._known(drop_id)
        self._memory.maintenance.merge(keep_id, drop_id)
        self._memory.scene.note_merged(keep_id, drop_id)
        self.discourse.reset()

    def hear(self, text: str, speaker: str | None = None) -> None:
        """Note an utterance that asks for nothing. It is context, and is not stored."""
        if clean(text):
            self.dialogue.hear()
            self.discourse.hear(text, clean(speaker or ""))

    def drop_focus(self) -> None:
        """From now on "it" means nothing, until another object is talked about."""
        self.discourse.reset()
        self.dialogue.focus_on(None)

    def expressions(self, object_id: int) -> list[Expression]:
        """All that has been said of an object, oldest first."""
        return list(self._memory.expressions.of(self._known(object_id)))

    def names(self, object_id: int) -> list[str]:
        """What people have taught that it is called, newest first; "my" becomes the speaker."""
        names = self._memory.expressions.names(self._known(object_id))
        return [name.mention.shared_form for name in names]

    def written_names(self, object_id: int) -> list[str]:
        """`names`, with the capitals that they were taught with, for people to read."""
        return [name.written for name in self._memory.expressions.names(self._known(object_id))]

    def known_names(self) -> list[str]:
        """Every taught name in the memory, in view or not, as it was written and newest first."""
        names: dict[str, str] = {}
        for text, speaker in self._memory.store.taught_names():
            mention = parse_mention(text, speaker)
            names.setdefault(mention.shared_form, written_form(mention, speaker))
        return list(names.values())

    def traits(self, object_id: int) -> Traits:
        """What the robot can say of an object: its name, kind, colour and place."""
        traits = self._resolver.traits(self._known(object_id))
        return replace(traits, name=self.written_names(object_id)[0]) if traits.name else traits

    def load_language_models(self) -> None:
        """Load and warm now what the first `ground` would otherwise wait for."""
        self._embed_words("the mug")
        self._memory.expressions.index_names()

    @cached_property
    def _perceiver(self) -> "Perceiver":
        # The grounding node never looks for itself, so it need not import all this.
        from ref_memory_ros.perception.pipeline import Perceiver

        return Perceiver(self._settings, self._models)

    @cached_property
    def _parser(self) -> CommandParser:
        return CommandParser(self._models.tagger("commands"))

    @cached_property
    def _translator(self) -> NameTranslator:
        return NameTranslator(self._parser.language_of, self._models)

    def _names_in_view(self) -> list[str]:
        in_view = () if self._settings.vision_only else self.in_view
        return [name for each in in_view for name in self.names(each.id)]

    def _embed_words(self, phrase: str) -> dict[str, Floats]:
        sentences = self._resolver.texts[1]
        return {sentences.name: sentences.of(phrase)}

    def _credit(self, line: LogLine, answer_id: int) -> None:
        asked = self._memory.corrections.get(answer_id)
        line.answer_id, line.speaker, line.text = int(answer_id), asked.speaker, asked.text

    def _known(self, object_id: int) -> int:
        return self._memory.known(object_id)


def _as_name(text: str, speaker: str) -> Mention:
    mention = parse_mention(marked_span(text, None), speaker)
    if points_back(mention.text):
        raise InputError(f'"{mention.text}" is no name, so nothing has changed.')
    return mention
