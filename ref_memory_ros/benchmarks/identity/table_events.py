"""Things that happen on the simulated table, each ending in a frame that can be scored."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.geometry import box_of
from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.types import Box, Frame
from ref_memory_ros.manipulation.baxter import BaxterArm
from ref_memory_ros.manipulation.pick import Picker
from ref_memory_ros.manipulation.sighting import Sighting
from ref_memory_ros.perception.proposals import propose
from ref_memory_ros.sim import shapes
from ref_memory_ros.sim.generated import make_item
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.link import SimulatedLink
from ref_memory_ros.sim.placement import TablePose, corners_at_m, gap_m
from ref_memory_ros.sim.world import World

DEPTH_NOISE_M = 0.002
ON_TABLE = 4
_HIDDEN_S = 10.0
_FRAME_S = 0.5


@dataclass(frozen=True, eq=False)
class EventFrame:
    """One frame of an event. All but `frame` is for scoring, and never reaches the product.

    Attributes:
        frame: What the camera sees.
        boxes: The true box of each visible item, by name, in pixels. Only an event's last frame has
            them.
        event: The event that this frame ends. It is empty while the event is still going on.
        subjects: The names of the items that the event was about.
    """

    frame: Frame
    boxes: Mapping[str, Box] = field(default_factory=dict)
    event: str = ""
    subjects: Sequence[str] = ()


def _screen() -> Item:
    surface, hulls_m = shapes.box((0.025, 0.12, 0.17))
    return replace(make_item("box", "white"), name="screen", surface=surface, hulls_m=hulls_m)


class TableEvents:
    """A simulated table on which things happen. Each event is a method that yields its frames.

    Args:
        items: The first `ON_TABLE` start on the table, and the others can arrive later.
        seed: Seeds the places and every random choice.

    Raises:
        InputError: The first items do not fit on the table.
    """

    def __init__(self, items: Sequence[Item], seed: int) -> None:
        spares = [*items[ON_TABLE:], _screen()]
        self.world = World(items[:ON_TABLE], seed, spares=spares, depth_noise_m=DEPTH_NOISE_M)
        self._random = np.random.default_rng(seed)
        self._to_come = [item.name for item in items[ON_TABLE:]]
        self._away: list[str] = []
        self._stamp_s = 0.0

    def play(self, events: Sequence[str]) -> Iterator[EventFrame]:
        """Yield a `start` frame and the frames of each named event, and then close the world.

        An event for which the table has no room is left out.
        """
        with self.world:
            yield self._step("start", self.world.shown())
            for event in events:
                happen: Callable[[], Iterator[EventFrame]] = getattr(self, event)
                with suppress(InputError):
                    yield from happen()

    def arrival(self) -> Iterator[EventFrame]:
        """A new thing arrives. Another leaves first, so that there is always a known ID to take."""
        if self._to_come:
            yield from self._replace(self._to_come.pop(0), "arrival")

    def long_absence(self) -> Iterator[EventFrame]:
        """A thing that left to make room for another comes back, and one leaves in its turn."""
        if self._away:
            name = self._away.pop(int(self._random.integers(len(self._away))))
            yield from self._replace(name, "long_absence")

    def leave_and_return(self) -> Iterator[EventFrame]:
        """One thing is taken away, and put back where it was."""
        name = self._any()
        yield from self._hide([name])
        self.world.show(name)
        yield self._step("leave_and_return", [name])

    def move_while_hidden(self) -> Iterator[EventFrame]:
        """One thing is taken away, and put back somewhere else."""
        name = self._any()
        yield from self._hide([name])
        self.world.move(name)
        yield self._step("move_while_hidden", [name])

    def swap_while_hidden(self) -> Iterator[EventFrame]:
        """Two things are taken away, and put back in each other's places."""
        names = self._random.permutation(self.world.shown())[:2].tolist()
        yield from self._hide(names)
        for name in names:
            self.world.show(name)
        self.world.swap(*names)
        yield self._step("swap_while_hidden", names)

    def shuffle_while_hidden(self) -> Iterator[EventFrame]:
        """Everything is taken away, and put back in new places."""
        names = self.world.shown()
        yield from self._hide(names)
        for name in names:
            self.world.move(name)
        yield self._step("shuffle_while_hidden", names)

    def turn(self) -> Iterator[EventFrame]:
        """One thing is turned about the vertical by 45 degrees or more."""
        name = self._any()
        self.world.turn(name, self._random.uniform(0.25, 1.75) * np.pi)
        yield self._step("turn", [name])

    def light(self) -> Iterator[EventFrame]:
        """The light changes its direction, brightness and colour."""
        self.world.change_light()
        yield self._step("light", self.world.shown())

    def camera(self) -> Iterator[EventFrame]:
        """The camera moves by a few centimetres."""
        self.world.move_camera()
        yield self._step("camera", self.world.shown())

    def restart_perception(self) -> Iterator[EventFrame]:
        """Everything moves unseen. The caller is to restart perception before this frame."""
        yield self._rearranged("restart_perception")

    def restart_grounding(self) -> Iterator[EventFrame]:
        """Everything moves unseen. The caller is to reopen the memory before this frame."""
        yield self._rearranged("restart_grounding")

    def occlusion(self) -> Iterator[EventFrame]:
        """A carton is stood close in front of one thing, and taken away again."""
        world = self.world
        for name in self._random.permutation(world.shown()).tolist():
            place = TablePose(world.corners_m(name)[:, 0].min() - 0.03, world.center_m(name)[1])
            corners_m = corners_at_m(world.items["screen"], place)
            if all(gap_m(corners_m, world.corners_m(each)) > 0.005 for each in world.shown()):
                world.arrange({"screen": place})
                yield self._step()
                self._stamp_s += _HIDDEN_S
                world.hide("screen")
                yield self._step("occlusion", [name])
                return

    def pick(self) -> Iterator[EventFrame]:
        """Baxter lifts one thing, is seen holding it, and puts it back."""
        link, settings = SimulatedLink(self.world), PickSettings()
        picker = Picker(BaxterArm(link, link, settings), link, settings)
        names = [name for name in self.world.shown() if self.world.items[name].fits(settings)]
        if not names:
            return
        name = str(self._random.choice(names))
        if picker.pick(lambda: self._sighting(name)).holding:
            self._stamp_s += _HIDDEN_S
            yield self._step()
            if not picker.put_down().ok:
                picker.release()
            self._stamp_s += _HIDDEN_S
            yield self._step("pick", [name])

    def _sighting(self, name: str) -> Sighting | None:
        frame = self.world.frame()
        solids = [
            thing.solid.transformed(frame.target_from_camera)
            for thing in propose(frame, [])
            if thing.solid
        ]
        solids.sort(key=lambda each: np.linalg.norm(each.center_m - self.world.center_m(name)))
        return Sighting(solids[0], solids[1:], frame.stamp_s) if solids else None

    def _rearranged(self, event: str) -> EventFrame:
        self.world.shuffle()
        self._stamp_s += _HIDDEN_S
        return self._step(event, self.world.shown())

    def _replace(self, name: str, event: str) -> Iterator[EventFrame]:
        self._away.append(self._any())
        yield from self._hide(self._away[-1:])
        self.world.move(name)
        yield self._step(event, [name])

    def _hide(self, names: Sequence[str]) -> Iterator[EventFrame]:
        for name in names:
            self.world.hide(name)
        yield self._step()
        self._stamp_s += _HIDDEN_S

    def _any(self) -> str:
        return str(self._random.choice(self.world.shown()))

    def _step(self, event: str = "", subjects: Sequence[str] = ()) -> EventFrame:
        self._stamp_s += _FRAME_S
        frame = replace(self.world.frame(), stamp_s=self._stamp_s)
        if not event:
            return EventFrame(frame)
        boxes = {name: box_of(mask) for name, mask in self.world.masks().items()}
        return EventFrame(frame, boxes, event, subjects)
