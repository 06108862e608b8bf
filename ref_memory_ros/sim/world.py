"""The simulated world: physics, the camera, and what a person might do to the table."""

from collections.abc import Mapping, Sequence

import mujoco
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.errors import InputError, UnknownIdError
from ref_memory_ros.core.pick_settings import PickSettings
from ref_memory_ros.core.settings.arm import Side
from ref_memory_ros.core.settings.arm_presets import cell_parameters
from ref_memory_ros.core.types import Floats, Frame, Mask, Picture
from ref_memory_ros.sim.arm_models import MOUNT_M
from ref_memory_ros.sim.baxter import SimulatedBaxter
from ref_memory_ros.sim.camera import (
    ARM_SPECTATOR_VIEW,
    CHEST_VIEW,
    SPECTATOR_VIEW,
    Renderer,
    Viewpoint,
    add_depth_noise,
)
from ref_memory_ros.sim.contacts import ContactLog
from ref_memory_ros.sim.controllers import SimulatedArm
from ref_memory_ros.sim.items import Item
from ref_memory_ros.sim.placement import (
    Reach,
    TablePose,
    corners_at_m,
    find_place,
    gap_m,
    lay_out,
)
from ref_memory_ros.sim.room import (
    FLOOR_Z_M,
    OUT_OF_THE_ROOM_M,
    TABLE_Z_M,
    TIMESTEP_S,
    body_name,
    build_model,
)
from ref_memory_ros.sim.urdf_model import HIDDEN_GROUP

_SETTLE_S = 0.3
_LIFTED_M = 0.05


class World:
    """A robot at a table with `items` on it. Use it from one thread, and close it.

    Positions are in the frame `base`. A method that takes an item's name raises UnknownIdError
    if there is no such item.

    Args:
        items: What stands on the table, at seeded places.
        seed: Fixes the places, the noise, and every random change.
        spares: Objects that start hidden; `show` makes one arrive.
        robot: "baxter", "panda" or "ur5".
        side: Baxter's arm that must reach every object.
        least_gap_m: The least level distance between objects.
        depth_noise_m: The depth's standard deviation at 1 m; 0 gives exact depth.
        finger_slot: 4, 3 or 2: each step in makes Baxter's gripper 19 mm narrower.

    Attributes:
        items: Every item, shown or hidden, by name.
        view: The RGB-D camera. Assign another to move it.
        settings: The settings with which a pick drives this robot.
        contacts: What has touched what, for scoring.

    Raises:
        InputError: Names repeat, the items do not fit on the table, or there is no such robot or
            slot.
    """

    def __init__(
        self,
        items: Sequence[Item],
        seed: int = 0,
        *,
        spares: Sequence[Item] = (),
        robot: str = "baxter",
        side: Side = "left",
        least_gap_m: float = 0.02,
        depth_noise_m: float = 0.0,
        finger_slot: int = 4,
    ) -> None:
        everything = [*items, *spares]
        self.items = {item.name: item for item in everything}
        if len(self.items) < len(everything):
            names = [item.name for item in everything]
            raise InputError(f"Names repeat in {names}. Make copies with twin_of.")
        self.side = side
        self.settings = PickSettings.model_validate(cell_parameters(robot) | {"side": side})
        self._reach = Reach(0.064, 0.259 if side == "left" else -0.259, 0.76)
        if robot != "baxter":
            self._reach = Reach(*MOUNT_M[:2], 0.72)
        self.view = CHEST_VIEW
        self.depth_noise_m = depth_noise_m
        self._least_gap_m = least_gap_m
        # Apart, so that the number of pictures taken does not change where things go.
        self._random, self._noise = np.random.default_rng(seed).spawn(2)
        self._model = build_model(everything, robot, finger_slot)
        self._data = mujoco.MjData(self._model)
        self._renderer: Renderer | None = None
        self._pending_s = 0.0
        self._hidden: dict[str, TablePose | None] = {}
        self.contacts = ContactLog(self._model)
        self._robot = (
            SimulatedBaxter(self._model, self._data)
            if robot == "baxter"
            else SimulatedArm(self._model, self._data, self.settings)
        )
        for item in spares:
            self._stow(item.name, None)
        self.arrange(lay_out(items, self.view, self._reach, least_gap_m, self._random))

    def __enter__(self) -> "World":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the renderer."""
        if self._renderer is not None:
            self._renderer.close()
            self._renderer = None

    @property
    def robot(self) -> SimulatedBaxter:
        """Baxter's controllers. Raises InputError if the robot is another."""
        if not isinstance(self._robot, SimulatedBaxter):
            raise InputError(f"The robot is a {self.settings.robot}. Use `controllers`.")
        return self._robot

    @property
    def controllers(self) -> SimulatedArm:
        """The Panda's or the UR5's controllers. Raises InputError if the robot is Baxter."""
        if not isinstance(self._robot, SimulatedArm):
            raise InputError("The robot is Baxter, which has no ros2_control. Use `robot`.")
        return self._robot

    @property
    def time_s(self) -> float:
        """The simulated time since the world was made."""
        return float(self._data.time)

    def step(self, duration_s: float) -> None:
        """Run the controllers and the physics for this much simulated time."""
        self._pending_s += duration_s
        while self._pending_s > TIMESTEP_S / 2:
            self._robot.control(TIMESTEP_S)
            mujoco.mj_step(self._model, self._data)
            self.contacts.note(self._data)
            self._pending_s -= TIMESTEP_S

    def frame(self) -> Frame:
        """What the RGB-D camera sees now, with its pose. Raises ModelError if rendering fails."""
        rgb, depth_m = self._open_renderer().draw(self.view)
        if self.depth_noise_m:
            depth_m = add_depth_noise(depth_m, self.depth_noise_m, self._noise)
        return Frame(rgb, depth_m, self.view.intrinsics, self.time_s, self.view.base_from_camera)

    def spectator_picture(self) -> Picture:
        """The robot and the table from across the room, 640 x 480."""
        view = SPECTATOR_VIEW if self.settings.robot == "baxter" else ARM_SPECTATOR_VIEW
        large = Viewpoint(view.position_m, view.target_m, view.field_of_view_deg, 1280, 960)
        return np.asarray(Image.fromarray(self._open_renderer().draw(large, True)[0]).reduce(2))

    def shown(self) -> list[str]:
        """The names of the items that are not hidden."""
        return [name for name in self.items if name not in self._hidden]

    def masks(self) -> dict[str, Mask]:
        """The true pixels of each item that the camera sees, by name, for scoring."""
        geoms = self._open_renderer().geom_ids(self.view)
        masks = {name: geoms == self._model.geom(body_name(name)).id for name in self.shown()}
        return {name: mask for name, mask in masks.items() if mask.any()}

    def corners_m(self, name: str) -> Floats:
        """The N x 3 corners of the item's hull, where it truly is, for scoring."""
        pose = self._joint(name).qpos
        turned_m = Rotation.from_quat(np.roll(pose[3:], -1)).apply(self.items[name].corners_m)
        return np.asarray(turned_m + pose[:3])

    def center_m(self, name: str) -> Floats:
        """The middle of the item's true extent, for scoring."""
        corners_m = self.corners_m(name)
        return np.asarray((corners_m.min(axis=0) + corners_m.max(axis=0)) / 2)

    def place(self, name: str) -> TablePose:
        """Where the item truly stands, for scoring and scripts."""
        pose = self._joint(name).qpos
        x_axis = Rotation.from_quat(np.roll(pose[3:], -1)).apply((1, 0, 0))
        return TablePose(float(pose[0]), float(pose[1]), float(np.arctan2(x_axis[1], x_axis[0])))

    def fingertips_m(self) -> Floats:
        """Where the point between the working arm's fingertips truly is, for scoring."""
        is_baxter = self.settings.robot == "baxter"
        return np.array(self._data.site(f"{self.side}_endpoint" if is_baxter else "endpoint").xpos)

    def lifted(self) -> list[str]:
        """The names of the items that are wholly 5 cm or more above the table, for scoring."""
        least_m = TABLE_Z_M + _LIFTED_M
        return [name for name in self.shown() if self.corners_m(name)[:, 2].min() >= least_m]

    def arrange(self, places: Mapping[str, TablePose]) -> None:
        """Stand these items upright at these places, free or not, and let them settle."""
        for name, (x_m, y_m, yaw_rad) in places.items():
            self._set_pose(name, (x_m, y_m, TABLE_Z_M), yaw_rad)
            self._model.geom(body_name(name)).group = 0
            self._hidden.pop(name, None)
        self.step(_SETTLE_S)

    def shuffle(self) -> None:
        """Give every shown item a new place. Raises InputError if no layout is found."""
        items = [self.items[name] for name in self.shown()]
        self.arrange(lay_out(items, self.view, self._reach, self._least_gap_m, self._random))

    def move(self, name: str) -> None:
        """Put the item at a random free place. A hidden one reappears there.

        Raises:
            InputError: The table has no room for it.
        """
        self._joint(name)
        others_m = [self.corners_m(other) for other in self.shown() if other != name]
        item, gap = self.items[name], self._least_gap_m
        place = find_place(item, others_m, self.view, self._reach, gap, self._random)
        if place is None:
            raise InputError(f"The table has no room for {name}. Hide something first.")
        self.arrange({name: place})

    def turn(self, name: str, angle_rad: float) -> None:
        """Turn the item about the vertical where it stands, or move it if it would touch another.

        Raises:
            InputError: It has to move, and the table has no room for it.
        """
        place = self.place(name)
        self._stand_at_or_move(name, place._replace(yaw_rad=place.yaw_rad + angle_rad))

    def swap(self, first: str, second: str) -> None:
        """Exchange two items' places. One that does not fit its new place goes elsewhere.

        Raises:
            InputError: One has to go elsewhere, and the table has no room for it.
        """
        places = {first: self.place(second), second: self.place(first)}
        for name in places:
            self._stow(name, None)
        for name, place in places.items():
            self._stand_at_or_move(name, place)

    def hide(self, name: str) -> None:
        """Take the item out of the scene."""
        if name not in self._hidden:
            self._stow(name, self.place(name))
            self.step(TIMESTEP_S)

    def show(self, name: str) -> None:
        """Bring the item back where it was. A spare, or one whose place is taken, goes anywhere.

        Raises:
            InputError: The table has no room for it.
        """
        self._joint(name)
        if name in self._hidden:
            self._stand_at_or_move(name, self._hidden[name])

    def reach_in(self, point_m: Sequence[float] | None) -> None:
        """Put a person's hand at a point, coming from the nearer side. None takes it away."""
        at_m = OUT_OF_THE_ROOM_M if point_m is None else point_m
        half_turn_rad = np.copysign(np.pi / 4, at_m[1])
        self._data.mocap_pos[0] = at_m
        self._data.mocap_quat[0] = np.cos(half_turn_rad), 0, 0, np.sin(half_turn_rad)
        mujoco.mj_kinematics(self._model, self._data)

    def change_light(self) -> None:
        """Light the room from a random side, 0.6 to 1.2 times as bright, and warmer or colder."""
        warmth = self._random.uniform(-0.12, 0.12)
        gain = self._random.uniform(0.6, 1.2) * np.array([1 + warmth, 1, 1 - warmth])
        direction = np.array([*self._random.uniform(-0.7, 0.7, 2), -1.0])
        sun, headlight = self._model.light("sun"), self._model.vis.headlight
        sun.dir, sun.diffuse = direction / np.linalg.norm(direction), 0.4 * gain
        headlight.ambient, headlight.diffuse = 0.38 * gain, 0.33 * gain

    def move_camera(self, reach_m: float = 0.08) -> None:
        """Shift the camera up to this far from its mount on each axis. It keeps its aim."""
        x_m, y_m, z_m = CHEST_VIEW.position_m + self._random.uniform(-reach_m, reach_m, 3)
        self.view = Viewpoint((x_m, y_m, z_m), CHEST_VIEW.target_m)

    def _stand_at_or_move(self, name: str, place: TablePose | None) -> None:
        if place is not None:
            corners_m = corners_at_m(self.items[name], place)
            others_m = (self.corners_m(other) for other in self.shown() if other != name)
            on_table = corners_m[:, 0].min() > 0
            if on_table and all(gap_m(corners_m, other_m) > 0.002 for other_m in others_m):
                self.arrange({name: place})
                return
        self.move(name)

    def _stow(self, name: str, last_place: TablePose | None) -> None:
        """Stand the item on the floor far behind the robot, undrawn."""
        self._set_pose(name, (-3.0, 0.5 * list(self.items).index(name), FLOOR_Z_M), 0.0)
        self._model.geom(body_name(name)).group = HIDDEN_GROUP
        self._hidden[name] = last_place

    def _set_pose(self, name: str, position_m: tuple[float, float, float], yaw_rad: float) -> None:
        joint = self._joint(name)
        joint.qpos = (*position_m, np.cos(yaw_rad / 2), 0, 0, np.sin(yaw_rad / 2))
        joint.qvel = 0

    def _joint(self, name: str) -> "mujoco._structs._MjDataJointViews":
        if name not in self.items:
            raise UnknownIdError(f"No item is named {name!r}; there are {list(self.items)}.")
        return self._data.joint(body_name(name))

    def _open_renderer(self) -> Renderer:
        if self._renderer is None:
            self._renderer = Renderer(self._model, self._data)
        return self._renderer
