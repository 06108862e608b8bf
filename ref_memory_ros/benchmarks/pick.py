"""From a typed command to a lifted object, on simulated tables. The robot has only its camera."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from scipy.stats import binomtest
from tqdm import tqdm

from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Box3D
from ref_memory_ros.manipulation.baxter import BaxterArm
from ref_memory_ros.manipulation.pick import Picker
from ref_memory_ros.manipulation.sighting import Sighting
from ref_memory_ros.session import Session
from ref_memory_ros.sim.generated import generate_items
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.link import SimulatedLink
from ref_memory_ros.sim.world import World

_REQUESTS = ("pick up {}", "bring me {}", "could you hand me {}?", "grab {}, please")
_DEPTH_NOISE_M = 0.002
_HELD_S = 1.0
_DRAWS = 100


@dataclass(frozen=True)
class PickTrial:
    """What happened at one table.

    Attributes:
        command: What was typed.
        others: The descriptions of the other objects on the table.
        ranking: The robot's first choices, by their true descriptions, with its probabilities.
        say: The robot's reply, and then the pick's message if there was a pick.
        outcome: `lifted`, `wrong_object`, `question`, `not_found`, `no_target`, or the pick's code.
    """

    command: str
    others: list[str]
    ranking: list[tuple[str, float]]
    say: str
    outcome: str


def run(
    open_session: Callable[[], Session],
    seed: int,
    trials: int,
    scans: Sequence[Item] | None = None,
    count: int = 6,
) -> dict[str, object]:
    """Ask for one object on each of several tables, and count how often it is lifted.

    Args:
        open_session: Gives a session with an empty memory. It is called once a trial.
        seed: Seeds the tables and the commands.
        trials: How many tables there are.
        scans: The items to draw from. With None, items are generated.
        count: How many objects stand on each table.

    Returns:
        The rates of the outcomes, a 95% Wilson interval for success, and each failed trial.

    Raises:
        InputError: There are too few scans, or no table can be set with a target that fits the
            gripper and has a description of its own.
    """
    settings, done = PickSettings(), []
    for index in tqdm(range(trials), "Picking", disable=None):
        random = np.random.default_rng([seed, index])
        world, target = _set_table(random, scans, count, settings)
        with world, open_session() as session:
            command = str(random.choice(_REQUESTS)).format(target.description)
            done.append(_run_trial(world, session, settings, target, command))
    outcomes = Counter(trial.outcome for trial in done)
    interval = binomtest(outcomes["lifted"], trials).proportion_ci(method="wilson")
    return {
        "trials": trials,
        "objects_on_table": count,
        "success_rate": outcomes["lifted"] / trials,
        "success_rate_interval": [float(interval.low), float(interval.high)],
        "wrong_object_rate": outcomes["wrong_object"] / trials,
        "question_rate": outcomes["question"] / trials,
        "outcomes": dict(outcomes),
        "failures": [
            {"trial": index, **asdict(trial)}
            for index, trial in enumerate(done)
            if trial.outcome != "lifted"
        ],
    }


def _set_table(
    random: np.random.Generator, scans: Sequence[Item] | None, count: int, settings: PickSettings
) -> tuple[World, Item]:
    """The target fits the gripper, and nothing else on the table has its description."""
    if scans is not None and len(scans) < count:
        raise InputError(f"There are {len(scans)} scans, and a table needs {count}.")
    reason = "None of the objects both fits the gripper and has a description of its own."
    for _ in range(_DRAWS):
        seed = int(random.integers(2**31))
        if scans is None:
            items = generate_items(seed, count, look_alikes=1)
        else:
            items = [scans[index] for index in random.permutation(len(scans))[:count]]
        described = Counter(item.description for item in items)
        targets = [
            each for each in items if each.fits(settings) and described[each.description] < 2
        ]
        if targets:
            try:
                world = World(items, seed, side=settings.side, depth_noise_m=_DEPTH_NOISE_M)
                return world, targets[random.integers(len(targets))]
            except InputError as error:
                reason = str(error)
    raise InputError(reason)


def _run_trial(
    world: World, session: Session, settings: PickSettings, target: Item, command: str
) -> PickTrial:
    def observe() -> dict[int, Box3D]:
        frame = world.frame()
        seen = session.observe(frame.rgb, frame.depth_m, frame.intrinsics, frame.stamp_s)
        return {
            each.id: each.solid.transformed(frame.target_from_camera) for each in seen if each.solid
        }

    def truth(solid: Box3D) -> Item:
        name = min(world.shown(), key=lambda n: np.linalg.norm(world.center_m(n) - solid.center_m))
        return world.items[name]

    views = {world.time_s: observe()}
    truths = {each: truth(solid) for each, solid in views[world.time_s].items()}
    reply = Conversation(session).respond(command)

    def look() -> Sighting | None:
        if world.time_s not in views:
            views[world.time_s] = observe()
        solids = dict(views[world.time_s])
        solid = solids.pop(reply.object_id or 0, None)
        return Sighting(solid, list(solids.values()), world.time_s) if solid else None

    others = [item.description for item in world.items.values() if item is not target]
    ranking = [
        (truths[each].description if each in truths else "", round(chance, 3))
        for each, chance in (reply.answer.ranking[:3] if reply.answer else [])
    ]
    if reply.target is None:
        status = reply.answer.status if reply.answer else ""
        outcome = {"ambiguous": "question", "not_found": "not_found"}.get(status, "no_target")
        return PickTrial(command, others, ranking, reply.say, outcome)

    # Going for another object is wrong even if the gripper then fails to lift it.
    is_wrong = truths[reply.target.id] is not target
    link = SimulatedLink(world)
    result = Picker(BaxterArm(link, link, settings), link, settings).pick(look)
    world.step(_HELD_S)
    if is_wrong or set(world.lifted()) - {target.name}:
        outcome = "wrong_object"
    elif result.ok:
        outcome = "lifted" if world.lifted() else "grasp_missed"
    else:
        outcome = result.code.value
    return PickTrial(command, others, ranking, f"{reply.say} {result.message}", outcome)
