"""The demo's story, after Figure 5 of Roy et al. It raises as soon as anything goes otherwise."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.ros.bringup.processes import running
from ref_memory_ros.ros.common.topics import NODES
from ref_memory_ros.ros.tools.demo.actors import Actors
from ref_memory_ros.sim.demo_table import MUG_PATTERNS


def play(stage: Actors, arguments: Sequence[str]) -> None:
    mugs = list(stage.world.items)[: len(MUG_PATTERNS)]
    with _started(stage, ["pick"], arguments):
        with _started(stage, NODES, arguments):
            mug = _teach(stage, mugs)
        stage.narrate("(Perception and grounding are shut down, and the table is shuffled.)")
        stage.world.shuffle()
        with _started(stage, NODES, arguments):
            _ask_again(stage, mugs, mug)


def _teach(stage: Actors, mugs: list[str]) -> str:
    stage.look(mugs)
    ids = {name: stage.id_of(name) for name in mugs}
    stage.narrate(f"({len(mugs)} mugs look alike. Nothing shows whose is whose.)")
    stage.shoot()
    guess = stage.say("Ana", "Bring me my tea mug.")
    # A lucky guess would leave nothing to learn, so hers is not the one that the robot favours.
    favourite = guess.ranking[0].object_id if guess.ranking else 0
    mug = next(name for name in mugs if ids[name] != favourite)
    stage.shoot()
    stage.narrate(f"(Ana clicks {stage.world.items[mug].description}.)")
    _require(stage.click(mug).object_id == ids[mug], "The click did not select Ana's mug.")
    _see_it_lifted(stage, mug)
    stage.say("Ana", "Put it down.")
    stage.watch_arm()
    _require(not stage.world.lifted(), "The mug was not put down.")
    return mug


def _ask_again(stage: Actors, mugs: list[str], mug: str) -> None:
    stage.look(mugs)
    stage.narrate("(Both have started again, from the memory file.)")
    stage.shoot()
    mug_id = stage.id_of(mug)
    answer = stage.say("Bo", "Can you get the mug for tea?")
    _require(answer.object_id == mug_id, "The robot did not know Ana's mug by Bo's words.")
    _see_it_lifted(stage, mug)


def _see_it_lifted(stage: Actors, mug: str) -> None:
    stage.shoot()
    stage.watch_arm()
    stage.shoot()
    lifted = stage.world.lifted()
    _require(lifted == [mug], f"The arm should hold {mug}, and holds {lifted or 'nothing'}.")


@contextmanager
def _started(stage: Actors, names: Sequence[str], arguments: Sequence[str]) -> Iterator[None]:
    with running(names, arguments) as children:
        before, stage.watched = stage.watched, [*stage.watched, *children]
        yield
        stage.watched = before


def _require(has_happened: bool, otherwise: str) -> None:
    if not has_happened:
        raise RefMemoryError(otherwise)
