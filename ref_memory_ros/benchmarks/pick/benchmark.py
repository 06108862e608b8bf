"""Runs the trials, and sums them up."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from statistics import median

import numpy as np
from scipy.stats import binomtest
from tqdm import tqdm

from ref_memory_ros.benchmarks.pick.tables import draw_task
from ref_memory_ros.benchmarks.pick.trial import play
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.session import Session
from ref_memory_ros.sim.items import Item

_RELATIONS = {"pick": ("",), "place": ("in", "on", "by")}


def run(
    open_session: Callable[[], Session],
    seed: int,
    trials: int,
    scans: Sequence[Item] | None = None,
    count: int = 6,
    robot: str = "baxter",
    task: str = "pick",
) -> dict[str, object]:
    """Give one command at each of several tables, and count how often it is carried out.

    Args:
        open_session: Gives a session with an empty memory. It is called once a trial.
        seed: Seeds the tables and the commands.
        trials: How many tables there are.
        scans: The items to draw from. With None, items are generated.
        count: How many objects stand on each table.
        robot: "baxter", "panda" or "ur5".
        task: "pick", or "place", whose trials are in turn in a bowl, on a plate and by a thing.

    Returns:
        The rates of the outcomes, a 95% Wilson interval for success, the success of the arm where
        it was given the right goal, the median CPU time of all the planning in a trial, and each
        trial that failed or had a collision.

    Raises:
        InputError: The robot or the task is unknown, or `draw_task` can set no table.
    """
    if task not in _RELATIONS:
        raise InputError(f"The task is '{task}'; it may be {' or '.join(_RELATIONS)}.")
    done, relations = [], _RELATIONS[task]
    for index in tqdm(range(trials), task, disable=None):
        random = np.random.default_rng([seed, index])
        drawn = draw_task(random, scans, count, robot, relations[index % len(relations)])
        with drawn.world, open_session() as session:
            done.append(play(drawn, session))
    outcomes = Counter(trial.outcome for trial in done)
    interval = binomtest(outcomes["success"], trials).proportion_ci(method="wilson")
    planning_s = [trial.planning_s for trial in done if trial.planning_s is not None]
    understood = len(planning_s) - outcomes["wrong_object"]
    return {
        "robot": robot,
        "task": task,
        "trials": trials,
        "objects_on_table": count,
        "success_rate": outcomes["success"] / trials,
        "success_rate_interval": [float(interval.low), float(interval.high)],
        "arm_success_rate": outcomes["success"] / understood if understood else None,
        "wrong_object_rate": outcomes["wrong_object"] / trials,
        "collision_rate": sum(bool(trial.collisions) for trial in done) / trials,
        "question_rate": outcomes["question"] / trials,
        "median_plan_s": median(planning_s) if planning_s else None,
        "outcomes": dict(outcomes),
        "failures": [
            {"trial": index, **asdict(trial)}
            for index, trial in enumerate(done)
            if trial.outcome != "success" or trial.collisions
        ],
    }
