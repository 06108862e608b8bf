"""Episodes whose messages have marked mentions, as in A Game Of Sorts."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ref_memory_ros.benchmarks.common.episodes import Episode, Turn, episode_file
from ref_memory_ros.io.json_lines import read_json_lines
from ref_memory_ros.language.transcript import Excerpt, Line, Span


class Marked(BaseModel):
    """A mention that is marked in a message, with the objects that it refers to.

    Attributes:
        start: The index of its first character in the message's text.
        end: The index after its last character.
        targets: The IDs of the objects that it means. A plural has several.
        descriptions: The paper's descriptions of the referent, by method and window, such as
            `gpt3_7` and `gt_manual_3`.
    """

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    start: int
    end: int
    targets: tuple[str, ...] = Field(min_length=1)
    descriptions: dict[str, str] = {}

    @property
    def span(self) -> Span:
        """The mention's start and end, in characters."""
        return self.start, self.end


class Message(Turn):
    """A turn with its marked mentions. Validation fails if one lies outside the text."""

    mentions: tuple[Marked, ...] = ()

    @property
    def line(self) -> Line:
        """The speaker and the text as a line of a transcript. An unknown speaker is empty."""
        return Line(self.speaker or "", self.text)

    @model_validator(mode="after")
    def _spans_fit(self) -> "Message":
        for each in self.mentions:
            if not 0 <= each.start < each.end <= len(self.text):
                raise ValueError(f"the span {each.span} is not within the text")
        return self


class Dialogue(Episode):
    """An episode of messages. Validation fails if a mention means an object that is not listed."""

    turns: tuple[Message, ...]

    @property
    def has_pictures(self) -> bool:
        """Whether every object names an image."""
        return all(thing.image for thing in self.objects)

    def excerpts(self, window: int, kind: str = "one") -> Iterator[tuple[Excerpt, Marked]]:
        """Yield every mention, with an excerpt that has the `window` messages before its own.

        `kind` is the noun for the things that the dialogue is about.
        """
        lines = [turn.line for turn in self.turns]
        for index, turn in enumerate(self.turns):
            earlier = lines[max(index - window, 0) : index]
            for marked in turn.mentions:
                yield Excerpt(earlier, turn.line, marked.span, kind), marked

    @model_validator(mode="after")
    def _targets_exist(self) -> "Dialogue":
        meant = {t for turn in self.turns for each in turn.mentions for t in each.targets}
        if unknown := meant - {thing.id for thing in self.objects}:
            raise ValueError(f"a mention means {min(unknown)!r}, which is no object's id")
        return self


def read_dialogues(folder: Path) -> Sequence[Dialogue]:
    """Read `folder`/episodes.jsonl. Raises InputError if it is missing, empty or malformed."""
    return read_json_lines(episode_file(folder), Dialogue)
