"""Episodes at simulated tables.

The public sets are of people talking about photos. These add what a robot hears: short requests,
nicknames and exact places, among look-alikes. Their turns come from templates, not from people.
"""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image
from tqdm import trange

from ref_memory_ros.benchmarks.common.episodes import Episode, EpisodeObject, Turn
from ref_memory_ros.core.geometry import box_of
from ref_memory_ros.sim.generated import generate_items
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.world import World

# Far from the seeds that anyone gives a benchmark, so that none is scored on these scenes.
_FIRST_SEED = 10**9
_TURNS = 16
_USES = ("tea", "coffee", "travel", "kitchen", "work", "spare", "lucky", "old", "new", "party")
_NICKNAMES = (
    "the {use} {kind}",
    "my {use} {kind}",
    "the {use} one",
    "the {kind} for {use}",
    "my favourite {use} {kind}",
    "the {kind} we use for {use}",
    "that {use} thing",
)


def write_episodes(folder: Path, scenes: int, seed: int) -> None:
    """Write episodes.jsonl into `folder`, with an episode and a picture for each of `scenes`."""
    folder.mkdir(parents=True, exist_ok=True)
    lines: list[Episode] = []
    for number in trange(scenes, desc="simulated tables", leave=False, disable=None):
        scene_seed = _FIRST_SEED + seed * scenes + number
        rng = random.Random(scene_seed)
        count = rng.choice((2, 3, 5, 6, 7, 8))
        items = generate_items(scene_seed, count, rng.randint(0, count // 3), int(count == 8))
        with World(items, scene_seed) as world:
            world.change_light()
            Image.fromarray(world.frame().rgb).save(folder / f"{number}.png")
            boxes = {name: box_of(mask) for name, mask in world.masks().items()}
        shown = [item for item in items if item.name in boxes]
        objects = [
            EpisodeObject(
                id=item.name,
                image=f"{number}.png",
                box=boxes[item.name],
                category=f"{_colour(item)} {item.category}",
            )
            for item in shown
        ]
        turns = _turns(shown, boxes, rng)
        lines.append(Episode(id=f"table-{scene_seed}", objects=objects, turns=turns))
    text = "".join(f"{line.model_dump_json(exclude_none=True)}\n" for line in lines)
    (folder / "episodes.jsonl").write_text(text, encoding="utf-8")


def _colour(item: Item) -> str:
    return item.description.split()[1]


def _turns(
    items: Sequence[Item], boxes: Mapping[str, Sequence[float]], rng: random.Random
) -> list[Turn]:
    uses = dict(zip(boxes, rng.sample(_USES, len(boxes)), strict=True))
    named = rng.sample(items, min(2, len(items)))
    turns = []
    for _ in range(_TURNS):
        item, style = rng.choice(items), rng.random()
        if style < 0.25:
            item = rng.choice(named)
            text = rng.choice(_NICKNAMES).format(use=uses[item.name], kind=item.category)
        elif style < 0.5 and (placed := _by_place(item, items, boxes)):
            text = rng.choice(placed)
        else:
            text = rng.choice(_by_looks(item, items))
        turns.append(Turn(text=text, speaker=rng.choice("AB"), target=item.name))
    return turns


def _by_looks(item: Item, items: Sequence[Item]) -> list[str]:
    """A speaker says no less than sets it apart, unless nothing does."""
    colour, kind = _colour(item), item.category
    rivals = [other for other in items if other is not item]
    texts = [item.description, item.description.removeprefix("the ")]
    if all(other.category != kind for other in rivals):
        texts += [f"the {kind}", kind]
    if all(_colour(other) != colour for other in rivals):
        texts += [f"the {colour} one"]
    if all((_colour(other), other.category) != (colour, kind) for other in rivals):
        texts += [f"the {colour} {kind}"]
    return texts


def _by_place(item: Item, items: Sequence[Item], boxes: Mapping[str, Sequence[float]]) -> list[str]:
    def across(each: Item) -> float:
        return (boxes[each.name][0] + boxes[each.name][2]) / 2

    texts = []
    for noun, peers in (("one", items), (item.category, _same_kind(item, items))):
        gaps = [across(other) - across(item) for other in peers if other is not item]
        if not gaps or min(map(abs, gaps)) < 25:
            continue
        for side, before in (
            ("left", sum(g < 0 for g in gaps)),
            ("right", sum(g > 0 for g in gaps)),
        ):
            if before == 0:
                texts += [f"the {side} {noun}", f"the {noun} on the {side}"]
            elif before == 1 and len(gaps) > 1:
                texts += [f"the second {noun} from the {side}"]
    others = [other for other in _same_kind(item, items) if other is not item]
    if len(others) == 1 and _colour(others[0]) != _colour(item):
        texts += [f"the {item.category}, not the {_colour(others[0])} one"]
    return texts


def _same_kind(item: Item, items: Sequence[Item]) -> list[Item]:
    return [other for other in items if other.category == item.category]
