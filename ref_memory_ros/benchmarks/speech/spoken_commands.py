"""Synthesised commands, from a WAV file through `Conversation` to an object on a simulated table.

Each table has five objects. Two are taught a name, and are asked for by it; three are asked for by
their looks. Each voice gives the five commands to a new robot, which knows only the names.
"""

import random
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from ref_memory_ros.benchmarks.speech.synthetic_voices import VOICES, speak
from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.text import words
from ref_memory_ros.core.types import Box, Frame
from ref_memory_ros.models.speech.loader import HearingSettings, load_listener
from ref_memory_ros.session import Session
from ref_memory_ros.sim.generated import generate_items
from ref_memory_ros.sim.world import World
from ref_memory_ros.speech.audio import read_sound
from ref_memory_ros.speech.name_bias import says_name

_OBJECTS, _NAMED = 5, 2
_REQUESTS: tuple[str, ...]
_REQUESTS = ("Pick up {}.", "Please hand me {}.", "Can you get {}?", "Bring me {}, please.")
_REQUESTS += ("Grab {}.", "I need {}.", "Could you pass me {}?", "Give me {}.")
_NAMES: tuple[str, ...]
_NAMES = ("my tea {}", "the gym {}", "the loaner {}", "Niamh's {}", "the Kyoto {}", "my desk {}")
_NAMES += ("the raffle {}", "Joaquin's {}", "the gizmo", "the thingamabob", "the Tuesday {}")
_NAMES += ("my lab {}", "the Oaxaca {}", "the doohickey", "the spare {}", "Grandpa's {}")


@dataclass(frozen=True)
class LaidTable:
    """A simulated table, and what is said about its items.

    Attributes:
        frame: What the camera sees.
        masks: The pixels of each visible item, by the item's name.
        names: The name that is taught, for those items that get one.
        commands: The command that asks for each item.
    """

    frame: Frame
    masks: dict[str, NDArray[np.bool_]]
    names: dict[str, str]
    commands: dict[str, str]


@dataclass(frozen=True)
class SpokenTrial:
    """One command in one voice.

    Attributes:
        voice: The Piper voice that spoke.
        said: The command's text.
        heard: The transcript, from a recogniser that was given the taught names.
        outcome: `right`, `wrong`, `question` or `nothing`.
        typed_outcome: The outcome when the same command is typed.
        name: The taught name that the command uses. It is empty for a description.
        heard_unbiased: The transcript without the taught names. It is empty for a description.
        has_false_name: Whether the transcript has a taught name that was not said.
        hearing_s: The CPU time that the transcript took.
    """

    voice: str
    said: str
    heard: str
    outcome: str
    typed_outcome: str
    name: str
    heard_unbiased: str
    has_false_name: bool
    hearing_s: float


def run(settings: HearingSettings, scenes: int, seed: int) -> dict[str, object]:
    """Speak the commands of `scenes` seeded tables in every voice, and summarise the trials."""
    with tempfile.TemporaryDirectory() as folder:
        tables = (lay_table(seed * scenes + number) for number in range(scenes))
        each = (trial for table in tables for trial in _play(table, settings, Path(folder)))
        total = scenes * _OBJECTS * len(VOICES)
        return summarise(list(tqdm(each, "commands", total, leave=False, disable=None)))


def summarise(trials: list[SpokenTrial]) -> dict[str, object]:
    """The shares of commands that reached the right object, counts of errors, and each failure."""

    def share(outcomes: list[str]) -> float:
        return outcomes.count("right") / len(outcomes)

    outcomes, named = [each.outcome for each in trials], [each for each in trials if each.name]
    return {
        "commands": len(trials),
        "success": share(outcomes),
        "success_by_voice": {
            voice: share([each.outcome for each in trials if each.voice == voice])
            for voice in dict.fromkeys(each.voice for each in trials)
        },
        "success_typed": share([each.typed_outcome for each in trials]),
        "wrong_objects": outcomes.count("wrong"),
        "questions": outcomes.count("question"),
        "named_commands": len(named),
        "name_errors_biased": sum(not _has(each.heard, each.name) for each in named),
        "name_errors_unbiased": sum(not _has(each.heard_unbiased, each.name) for each in named),
        "false_names": sum(each.has_false_name for each in trials),
        "median_hearing_cpu_s": float(np.median([each.hearing_s for each in trials])),
        "failures": [
            f"{each.voice}: {each.said} -> {each.heard} ({each.outcome})"
            for each in trials
            if each.outcome != "right"
        ],
    }


def lay_table(seed: int) -> LaidTable:
    """Render a table of five generated objects, name two, and write a command for each."""
    rng, items = random.Random(seed), generate_items(seed, _OBJECTS)
    with World(items, seed, depth_noise_m=0.002) as world:
        frame, masks = world.frame(), world.masks()
    names = {
        item.name: name.format(item.category)
        for item, name in zip(items, rng.sample(_NAMES, _NAMED), strict=False)
    }
    commands = {
        item.name: rng.choice(_REQUESTS).format(names.get(item.name, item.description))
        for item in items
    }
    return LaidTable(frame, masks, names, commands)


def _play(table: LaidTable, settings: HearingSettings, folder: Path) -> Iterator[SpokenTrial]:
    with _taught(table) as session:
        names = [name for each in session.in_view for name in session.names(each.id)]
        typed = {
            item: _outcome(table, session, [said], item) for item, said in table.commands.items()
        }
    biased, unbiased = load_listener(settings, lambda: names), load_listener(settings)
    for voice in VOICES:
        with _taught(table) as session:
            for item, said in table.commands.items():
                name, path = table.names.get(item, ""), speak(said, voice, folder / "command.wav")
                start_s = time.process_time()
                utterances = list(biased.hear(read_sound(path)))
                hearing_s, heard = time.process_time() - start_s, " ".join(utterances)
                yield SpokenTrial(
                    voice,
                    said,
                    heard,
                    _outcome(table, session, utterances, item),
                    typed[item],
                    name,
                    " ".join(unbiased.hear(read_sound(path))) if name else "",
                    any(says_name(heard, each) and not says_name(said, each) for each in names),
                    hearing_s,
                )


def _taught(table: LaidTable) -> Session:
    """A new robot, so that one voice's commands cannot teach it the next one's."""
    session, frame = Session.open(None, detector="none"), table.frame
    for seen in session.observe(frame.rgb, frame.depth_m, frame.intrinsics):
        if name := table.names.get(_item_in(table, seen.box)):
            session.correct(session.ground(name, among=[seen.id], learn=False).id, seen.id)
    return session


def _outcome(table: LaidTable, session: Session, utterances: list[str], item: str) -> str:
    conversation = Conversation(session)
    replies = [conversation.respond(text) for text in utterances]
    if targets := {_item_in(table, reply.target.box) for reply in replies if reply.target}:
        return "right" if targets == {item} else "wrong"
    is_asked = any(reply.answer and reply.answer.status == "ambiguous" for reply in replies)
    return "question" if is_asked else "nothing"


def _item_in(table: LaidTable, box: Box) -> str:
    """The item that fills most of the box, or "" if there is none in it."""
    left, top, right, bottom = (max(0, round(edge)) for edge in box)
    pixels = {name: int(mask[top:bottom, left:right].sum()) for name, mask in table.masks.items()}
    return max(pixels, key=pixels.__getitem__) if any(pixels.values()) else ""


def _has(text: str, name: str) -> bool:
    """Stricter than `says_name`, since the owner is the hard part of "Niamh's mug"."""
    owners = {word for word in words(name) if word.endswith("'s")}
    return says_name(text, name) and owners <= set(words(text))
