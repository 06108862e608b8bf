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
    """What became of one mention.

    Attributes:
        rank: The true object's place in the ranking, from 1. None if it was no candidate.
        acted: Whether the robot was sure enough to act.
        chain: The mentions so far that are believed to share its object, ending with this one. Each
            is a message number and the mention's words.
    """

    rank: int | None
    acted: bool = False
    chain: Sequence[tuple[int, str]] = ()


class DialoguePlayer:
    """A new session that holds one dialogue's pictures. Use it in a `with` block.

    Args:
        folder: The folder that the pictures' paths start from.
        dialogue: The dialogue to play. Each of its objects needs a picture.
        models: The encoders.
        settings: The session's settings.
        ranker: Takes the place of the default ranker.
        dialogue_models: Take the place of the mention finder and describer that the settings name.

    Attributes:
        ids: The session's ID for each of the dialogue's object IDs.
    """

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
        """The session's IDs of the candidates: with `reduced` those of `turn`, otherwise all."""
        in_play = turn.candidates if reduced and turn.candidates is not None else self.ids
        return [self.ids[each] for each in in_play]

    def play(self, reduced: bool, taught: bool) -> Iterator[Resolved]:
        """Ground each mention of one object, in order. A message with none is only heard.

        Args:
            reduced: Offer only each turn's own candidates.
            taught: Tell the session the true object after each mention.
        """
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
        """Ground one description for each mention of one object, on its own, as the paper does.

        No guess is stored. With `reduced`, only each turn's own candidates are offered.
        """
        marked = [(turn, each) for turn in self.dialogue.turns for each in singles(turn)]
        for (turn, each), text in zip(marked, descriptions, strict=True):
            answer = self.session.ground(text, among=self.among(turn, reduced), learn=False)
            yield Resolved(self._rank(answer, each))

    def _rank(self, answer: Answer, marked: Marked) -> int | None:
        order, target = [each for each, _ in answer.ranking], self.ids[marked.targets[0]]
        return order.index(target) + 1 if target in order else None


def singles(turn: Message) -> list[Marked]:
    """The message's mentions that refer to exactly one object."""
    return [each for each in turn.mentions if len(each.targets) == 1]
