"""Requests for kinds of thing that an episode does not hold."""

import random
from collections.abc import Sequence

from ref_memory_ros.benchmarks.common.episodes import Episode, Turn
from ref_memory_ros.core.text import words
from ref_memory_ros.grounding.scores.vocabulary import COLOURS, KINDS
from ref_memory_ros.language.references.inflection import singular
from ref_memory_ros.language.references.mentions import parse_mention

# Each list has kinds that the vocabulary knows and kinds that it does not. They share none.
TRAINING_KINDS = tuple(
    words(
        "hammer scissors kettle sponge wallet lemon carrot toothbrush battery sock pliers candle "
        "violin trumpet cactus pineapple compass calculator whistle paintbrush padlock seashell "
        "thermometer stethoscope corkscrew walnut microscope harmonica"
    )
)
TEST_KINDS = tuple(
    words(
        "stapler screwdriver wrench drill strawberry broccoli giraffe airplane headphones ruler "
        "spatula dice saxophone binoculars coconut pumpkin hourglass flashlight mousetrap joystick "
        "telescope avocado teapot chisel"
    )
)
_FORMS = ("the {kind}", "{kind}", "the {colour} {kind}", "my {kind}", "the {kind} on the left")
_ANYWHERE = frozenset(words("person man woman child hand table wall room kitchen street field"))


def made_up(episode: Episode, kinds: Sequence[str], count: int, rng: random.Random) -> list[Turn]:
    """Make `count` short requests for those `kinds` that no label or turn of the episode names.

    There are none if the episode names every kind.
    """
    absent = [kind for kind in kinds if singular(kind) not in _words_of(episode)]
    return [
        Turn(text=rng.choice(_FORMS).format(kind=rng.choice(absent), colour=rng.choice(COLOURS)))
        for _ in range(count if absent else 0)
    ]


def borrowed(
    episode: Episode, others: Sequence[Episode], count: int, rng: random.Random
) -> list[Turn]:
    """Draw up to `count` real expressions from `others` that name only kinds this episode lacks."""
    known, own = frozenset(map(singular, KINDS)), _words_of(episode) | _ANYWHERE
    turns = [
        Turn(text=turn.text)
        for other in others
        for turn in other.turns
        if turn.target
        and (kinds := parse_mention(turn.text).content & known)
        and kinds.isdisjoint(own)
    ]
    return rng.sample(turns, min(count, len(turns)))


def _words_of(episode: Episode) -> frozenset[str]:
    texts = [turn.text for turn in episode.turns] + [
        each.category or "" for each in episode.objects
    ]
    return frozenset(singular(word) for text in texts for word in words(text))
