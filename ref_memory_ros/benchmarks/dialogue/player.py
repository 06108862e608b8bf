"""Plays a dialogue through a Session, one marked mention at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ref_memory_ros.benchmarks.dialogue.dataset import Dialogue, Marked, Message
from ref_memory_ros.core.interfaces import ModelSet
from ref_memory_ros.core.pictures import read_picture
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.types import Answer, Ranker
from ref_memory_ros.language.transcript import DialogueModels
from ref_memory_ros.session import Session


@dataclass(frozen=True)
class Resolved:
    rank: int | None
    """Of the true object, from 1; None if it was no candidate."""
    acted: bool = False
    chain: Sequence[tuple[int, str]] = ()
    """The mentions so far that are believed to share its object: (message number, words)."""


class DialoguePlayer:
    """A fresh memory that holds one dialogue's pictures."""

    def __init__(
        self,
        folder: Path,
        dialogue: Dialogue,
        models: ModelSet,
        settings: Settings,
        ranker: Ranker | None = None,
        dialogue_models: DialogueModels | None = None,
    ) -> None:
        # The data has no times, and a slow machine must not make the context expire.
        self.session = Session(
            None, settings, models, ranker, clock=lambda: 0.0, dialogue_models=dialogue_models
        )
        self.dialogue = dialogue
        self.ids = {
            thing.id: self.session.add_object(read_picture(folder / str(thing.image)), thing.box)
            for thing in dialogue.objects
        }

    def __enter__(self) -> "DialoguePlayer":
        return self

    def __exit__(self, *_: object) -> None:
        self.session.close()

    def among(self, turn: Message, reduced: bool) -> list[int]:
        in_play = turn.candidates if reduced and turn.candidates is not None else self.ids
        return [self.ids[each] for each in in_play]

    def play(self, reduced: bool, taught: bool) -> Iterator[Resolved]:
        """Mentions of one object are grounded in order. Any other message is only heard."""
        for number, turn in enumerate(self.dialogue.turns):
            if not (marked := singles(turn)):
                self.session.hear(turn.text, turn.speaker)
            for each in marked:
                among, chains = self.among(turn, reduced), self.session.discourse.chains()
                answer = self.session.ground(turn.text, turn.speaker, among, each.span)
                earlier = chains.get(answer.ranking[0][0], []) if answer.ranking else []
                chain = [*((old.moment.line, old.text) for old in earlier), (number, answer.text)]
                yield Resolved(self._rank(answer, each), answer.status == "grounded", chain)
                if taught:
                    self.session.correct(answer.id, self.ids[each.targets[0]])

    def retrieve(self, descriptions: Sequence[str], reduced: bool) -> Iterator[Resolved]:
        """The paper's protocol: a description for each mention, each grounded on its own."""
        marked = [(turn, each) for turn in self.dialogue.turns for each in singles(turn)]
        for (turn, each), text in zip(marked, descriptions, strict=True):
            answer = self.session.ground(text, among=self.among(turn, reduced), learn=False)
            yield Resolved(self._rank(answer, each))

    def _rank(self, answer: Answer, marked: Marked) -> int | None:
        order, target = [each for each, _ in answer.ranking], self.ids[marked.targets[0]]
        return order.index(target) + 1 if target in order else None


def singles(turn: Message) -> list[Marked]:
    return [each for each in turn.mentions if len(each.targets) == 1]
