"""The answers of one run, and what correcting one does to the memory."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral

from ref_memory_ros.core.errors import InputError, MemoryFileError, UnknownIdError
from ref_memory_ros.core.mention import Mention
from ref_memory_ros.core.types import Floats
from ref_memory_ros.identity.corrections import IdentityCorrection, IdentityCorrector
from ref_memory_ros.identity.registry import ObjectRegistry
from ref_memory_ros.memory.expressions import Expressions
from ref_memory_ros.memory.records import Expression, Layout, Origin, ParsedExpression
from ref_memory_ros.memory.store import Store

log = logging.getLogger(__name__)
MAX_CORRECTABLE = 100_000
"""So many answers of a run, the newest, can be corrected."""
_IDS_PER_RESERVATION = 1000


@dataclass(slots=True)
class Asked:
    """What a correction needs to know of an answer.

    Attributes:
        text: The referring expression.
        speaker: Who said it.
        layout: Where each candidate stood, if the words depend on that.
        chosen_id: The object that the robot chose; None if it chose none.
        bearers: The objects that were taught these words as a name. None if the words are no name.
        points_back: Whether the words are like "it" or "the other one", and so teach nothing.
        corrected_id: The object that a correction has chosen since, if any.
        settled: Set while a correction of this answer decides which object a thing is.
    """

    text: str
    speaker: str
    layout: Layout | None
    chosen_id: int | None
    bearers: Sequence[int] | None = None
    points_back: bool = False
    corrected_id: int | None = None
    settled: IdentityCorrection | None = None


class Corrections:
    """Remembers this run's answers, and turns corrections into expressions and identities.

    A method that takes an answer's ID raises as `get` does. One that stores an expression or makes
    an object raises LimitError if there is no room for it.

    Args:
        store: Gives out the IDs of answers.
        registry: The objects, whose identity a correction may settle.
        expressions: What has been said of the objects.
        embed: Gives a phrase's embeddings, by model name.
        clock: Gives the time in seconds.
        frozen: Whether to add and remove no expression. It is kept as `is_frozen`.
    """

    def __init__(
        self,
        store: Store,
        registry: ObjectRegistry,
        expressions: Expressions,
        embed: Callable[[str], Mapping[str, Floats]],
        clock: Callable[[], float],
        frozen: bool = False,
    ) -> None:
        self.is_frozen = frozen
        self._store = store
        self._registry = registry
        self._expressions = expressions
        self._identity_corrector = IdentityCorrector(registry, expressions)
        self._embed = embed
        self._clock = clock
        self._asked: OrderedDict[int, Asked] = OrderedDict()
        self._last_correction: tuple[Asked, int | None] | None = None
        """The answer that `undo` concerns, and what it had been corrected to before."""
        self._ids: Iterator[int] = iter(())

    def next_id(self) -> int:
        """Give out an ID for a new answer, which no run with this memory has used."""
        while (answer_id := next(self._ids, None)) is None:
            self._ids = iter(self._store.reserve_answer_ids(_IDS_PER_RESERVATION))
        return answer_id

    def add(self, answer_id: int, asked: Asked, learn: bool) -> None:
        """Remember an answer so that it can be corrected.

        With `learn`, its words are stored as assumed for the object that was chosen. If the file
        cannot be written, that is only a warning.
        """
        if learn and asked.chosen_id is not None and self._learns_from(asked):
            try:
                self._expressions.assume(self._expression(asked, asked.chosen_id, "assumed"))
            except MemoryFileError as error:
                log.warning("%s The answer stands, but is not remembered.", error)
        self._asked[answer_id] = asked
        if len(self._asked) > MAX_CORRECTABLE:
            self._asked.popitem(last=False)

    def clear(self) -> None:
        """Forget all answers, so that none can be corrected."""
        self._asked.clear()
        self._last_correction = None

    def correct(self, answer_id: int, object_id: int, anew: bool) -> int:
        """Teach that an answer's words mean `object_id`, in place of any earlier correction of it.

        `anew` is as in `Session.correct`.

        Returns:
            The object's ID afterwards, which differs if the thing proves to be another object.
        """
        asked = self.get(answer_id)
        object_id = self._settle(asked, object_id, anew)
        if asked.corrected_id == object_id:
            return object_id
        if self._learns_from(asked):
            taught = self._expression(asked, object_id, "taught")
            self._expressions.teach(taught, asked.chosen_id, asked.corrected_id)
        else:
            self._expressions.keep_last_change()
        self._last_correction, asked.corrected_id = (asked, asked.corrected_id), object_id
        return object_id

    def deny(self, answer_id: int, object_id: int) -> None:
        """Apply a "no" to `object_id` as the meaning of an answer.

        If the question was which thing bears a name, this changes the thing's identity and leaves
        the name alone. Otherwise the words are stored as denied for the object.
        """
        asked = self.get(answer_id)
        if asked.settled and asked.corrected_id == object_id:
            self._unsettle(asked)  # The name was right. It is the thing that was wrong.
            self._expressions.keep_last_change()
        elif self.asks_which(asked, object_id):
            self._identity_corrector.part(object_id, asked.bearers or ())
            self._expressions.keep_last_change()
        elif self._learns_from(asked):
            self._expressions.deny(self._expression(asked, object_id, "denied"))
        else:
            self._expressions.keep_last_change()
        self._last_correction = asked, asked.corrected_id
        if asked.corrected_id == object_id:
            asked.corrected_id = None

    def name(
        self,
        object_id: int,
        mention: Mention,
        speaker: str,
        instead_of: Sequence[ParsedExpression] = (),
    ) -> int:
        """Make an object the only bearer of the name `mention`, which `speaker` gives it.

        If the name replaces the expressions `instead_of`, it says nothing about the thing in view.

        Returns:
            The object's ID afterwards, which is a new one if the thing may not have been that
            object.

        Raises:
            InputError: The memory is frozen.
        """
        self._refuse_if_frozen()
        if not instead_of:
            object_id = self._identity_corrector.vouch(object_id)
        said = self._expression(Asked(mention.text, speaker, None, None), object_id, "taught")
        self._expressions.name(said, instead_of)
        self._last_correction = None
        return object_id

    def asks_which(self, asked: Asked, object_id: int) -> bool:
        """Whether the answer left open if this uncertain thing in view bears the name asked for."""
        doubt = self._registry.doubts.get(object_id)
        if doubt is None or object_id not in self._registry.tracks:
            return False
        return asked.chosen_id != object_id and not doubt.chances.keys().isdisjoint(
            asked.bearers or ()
        )

    def unname(self, mention: Mention) -> bool:
        """Take a name off every object that was taught it. False if none was.

        Raises:
            InputError: The memory is frozen.
        """
        self._refuse_if_frozen()
        if had_bearer := self._expressions.unname(mention):
            self._last_correction = None
        return had_bearer

    def undo(self) -> bool:
        """Take back the last change to the expressions, and any identity that it settled.

        Returns:
            Whether there was a change to the expressions to take back.
        """
        is_undone = self._expressions.undo()
        if self._last_correction:
            (asked, before_id), self._last_correction = self._last_correction, None
            self._unsettle(asked)
            if is_undone:
                asked.corrected_id = before_id
        return is_undone

    def note_forgotten(self, object_id: int | None, speaker: str | None) -> None:
        """Note that expressions of an object, or with no object all of a speaker's, were erased.

        That speaker's answers hold the words too, so they are dropped as well.
        """
        self._last_correction = None
        for answer_id, asked in list(self._asked.items()):
            if object_id is None and asked.speaker.casefold() == (speaker or "").casefold():
                del self._asked[answer_id]
            elif asked.corrected_id == object_id:
                asked.corrected_id = None

    def note_gone(self, object_ids: Collection[int], heir_id: int | None = None) -> None:
        """Update the answers after these objects have been removed, or merged into `heir_id`."""
        for asked in self._asked.values():
            if asked.chosen_id in object_ids:
                asked.chosen_id = heir_id
            if asked.corrected_id in object_ids:
                asked.corrected_id = heir_id
            if asked.settled and asked.settled.object_id in object_ids:
                asked.settled = None

    def _learns_from(self, asked: Asked) -> bool:
        return not self.is_frozen and not asked.points_back

    def _refuse_if_frozen(self) -> None:
        if self.is_frozen:
            raise InputError("The memory is frozen (frozen_memory), so no name can change.")

    def _settle(self, asked: Asked, object_id: int, anew: bool) -> int:
        """Give the ID of the object meant: a thing that is called by a name may be its bearer."""
        settled, tracks = asked.settled, self._registry.tracks
        if settled and object_id == settled.object_id:
            return object_id
        if settled and object_id == settled.pointed_id and not anew:
            return settled.object_id
        self._unsettle(asked)
        if asked.bearers is None or object_id not in tracks:
            return object_id
        bearer_id = self._identity_corrector.bearer_for(object_id, asked.bearers)
        if bearer_id is None:
            return (
                self._identity_corrector.vouch(object_id) if self._learns_from(asked) else object_id
            )
        if bearer_id != object_id or object_id in self._registry.doubts:
            asked.settled = self._identity_corrector.settle(object_id, bearer_id)
        return bearer_id

    def _unsettle(self, asked: Asked) -> None:
        if asked.settled:
            self._identity_corrector.unsettle(asked.settled)
            asked.settled = None

    def get(self, answer_id: int) -> Asked:
        """What is remembered of an answer.

        Raises:
            InputError: `answer_id` is no integer.
            UnknownIdError: It is not among the last `MAX_CORRECTABLE` since the start or a reset.
        """
        if not isinstance(answer_id, Integral):
            raise InputError(f"Give an answer's .id, not a {type(answer_id).__name__}.")
        if answer_id not in self._asked:
            raise UnknownIdError(
                f"There is no answer {answer_id!r} among the last {MAX_CORRECTABLE} since the "
                "last start or reset."
            )
        return self._asked[answer_id]

    def _expression(self, asked: Asked, object_id: int, origin: Origin) -> ParsedExpression:
        said = self._expressions.parsed(
            Expression(object_id, asked.text, asked.speaker, origin, self._clock(), asked.layout)
        )
        return replace(said, embeddings=self._embed(said.mention.phrase))
