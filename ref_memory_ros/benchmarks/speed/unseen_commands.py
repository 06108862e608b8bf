"""Commands that no cache has seen."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from ref_memory_ros.sim.items import Item

KINDS = ("mug", "can", "box", "ball")
_COLOURS = ("red", "green", "blue", "yellow", "white", "black")
OWNERS = ("Ana", "Bo", "Chen", "Dara", "Eli", "Femi", "Gus", "Hana", "Ivo", "Jo")
USES = ("tea", "soup", "old", "new", "lucky", "spare", "desk", "gift", "party", "work")
_WORDINGS = (
    ("Pick up {}", "the {colour} {kind}"),
    ("Bring me {}, please", "the striped {colour} {kind}"),
    ("Can you get {}?", "{owner}'s {use} {kind}"),
    ("{}", "the {kind} for {use}"),
    ("Hand me {}", "the {colour} {kind} on the left"),
    ("Grab {}", "the {kind} next to the {colour} one"),
)


def new_commands(count: int, seed: int) -> dict[str, str]:
    """Make `count` commands that all differ, each under the referring phrase that it holds.

    Plain, descriptive, remembered and spatial references take turns.
    """
    random, made = np.random.default_rng(seed), dict[str, str]()
    words = {"kind": KINDS, "colour": _COLOURS, "owner": OWNERS, "use": USES}
    for request, wording in itertools.islice(itertools.cycle(_WORDINGS), count):
        fills = (dict(zip(words, each, strict=True)) for each in itertools.product(*words.values()))
        unused = sorted({wording.format(**fill) for fill in fills} - made.keys())
        reference = str(random.choice(unused))
        made[reference] = request.format(reference)
    return made


def endless_requests(items: Sequence[Item]) -> Iterator[str]:
    """Ask for each item in turn by its description, with a number that makes the words new."""
    for number, item in enumerate(itertools.cycle(items)):
        yield f"Pick up {item.description} for order {number}"
