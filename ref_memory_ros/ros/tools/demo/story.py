"""The demo's story, after Figure 5 of Roy et al. It raises as soon as anything goes otherwise."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ref_memory_ros.core.errors import RefMemoryError
from ref_memory_ros.manipulation.footprint import Footprint
from ref_memory_ros.ros.bringup.node_choice import NODES
from ref_memory_ros.ros.bringup.processes import running
from ref_memory_ros.ros.tools.demo.actors import Actors
from ref_memory_ros.sim.demo_table import MUG_PATTERNS, PLATE

_REST_S = 0.1


def play(actors: Actors, arguments: Sequence[str]) -> None:
    """Play the story. It starts the pick, perception and grounding nodes with these ROS arguments.

    Raises:
        RefMemoryError: The robot did not do what the story says.
    """
    mugs = list(actors.world.items)[: len(MUG_PATTERNS)]
    with _started(actors, ["pick"], arguments):
        with _started(actors, NODES, arguments):
            mug = _teach(actors, mugs)
        actors.narrate("(Perception and grounding are shut down, and the table is shuffled.)")
        actors.world.shuffle()
        with _started(actors, NODES, arguments):
            _ask_again(actors, mugs, mug)
            _serve(actors, mug)


def _teach(actors: Actors, mugs: list[str]) -> str:
    actors.look(mugs)
    ids = {name: actors.id_of(name) for name in mugs}
    actors.narrate(f"({len(mugs)} mugs look alike. Nothing shows whose is whose.)")
    actors.shoot()
    guess = actors.say("Ana", "Bring me my tea mug.")
    # A lucky guess would leave nothing to learn, so hers is not the one that the robot favours.
    favourite = guess.ranking[0].object_id if guess.ranking else 0
    mug = next(name for name in mugs if ids[name] != favourite)
    actors.shoot()
    actors.narrate(f"(Ana clicks {actors.world.items[mug].description}.)")
    _require(actors.click(mug).object_id == ids[mug], "The click did not select Ana's mug.")
    _see_it_lifted(actors, mug)
    actors.say("Ana", "Put it down.")
    actors.watch_arm()
    _require(not actors.world.lifted(), "The mug was not put down.")
    return mug


def _ask_again(actors: Actors, mugs: list[str], mug: str) -> None:
    actors.look([*mugs, PLATE])
    actors.narrate("(Both have started again, from the memory file.)")
    actors.shoot()
    mug_id = actors.id_of(mug)
    answer = actors.say("Bo", "Can you get the mug for tea?")
    if not answer.object_id and [each.object_id for each in answer.ranking[:1]] == [mug_id]:
        # A mug that shows a new side may be a look-alike, and the robot then asks.
        answer = actors.say("Bo", "The first one.")
    _require(answer.object_id == mug_id, "The robot did not know Ana's mug by Bo's words.")
    _see_it_lifted(actors, mug)


def _serve(actors: Actors, mug: str) -> None:
    world = actors.world
    actors.say("Bo", f"Put it on {world.items[PLATE].description}.")
    actors.watch_arm()
    actors.shoot()
    world.contacts.clear()
    world.step(_REST_S)
    touched = {name for pair in world.contacts.pairs if mug in pair for name in pair} - {mug}
    is_over = Footprint(world.corners_m(PLATE)).outside_m(world.center_m(mug)[None])[0] < 0
    _require(bool(is_over) and touched == {PLATE}, "The mug does not stand on the plate.")


def _see_it_lifted(actors: Actors, mug: str) -> None:
    actors.shoot()
    actors.watch_arm()
    actors.shoot()
    lifted = actors.world.lifted()
    _require(lifted == [mug], f"The arm should hold {mug}, and holds {lifted or 'nothing'}.")


@contextmanager
def _started(actors: Actors, names: Sequence[str], arguments: Sequence[str]) -> Iterator[None]:
    with running(names, arguments) as children:
        before, actors.watched = actors.watched, [*actors.watched, *children]
        yield
        actors.watched = before


def _require(has_happened: bool, otherwise: str) -> None:
    if not has_happened:
        raise RefMemoryError(otherwise)
