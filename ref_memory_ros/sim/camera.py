"""Pictures of the simulated world."""

import weakref
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.types import Floats, Intrinsics, Picture
from ref_memory_ros.sim.urdf_model import BODY_GROUP


@dataclass(frozen=True)
class Viewpoint:
    """A level pinhole camera.

    Attributes:
        position_m: Where it is, in the base frame.
        target_m: The point that it looks at, in the base frame.
        field_of_view_deg: The angle from the top of the picture to the bottom.
        width: The picture's width in pixels.
        height: The picture's height in pixels.
    """

    position_m: tuple[float, float, float]
    target_m: tuple[float, float, float]
    field_of_view_deg: float = 45.0
    width: int = 640
    height: int = 480

    @property
    def intrinsics(self) -> Intrinsics:
        """The focal lengths and principal point. Pixel centres are whole numbers, as in ROS."""
        focal = self.height / 2 / float(np.tan(np.radians(self.field_of_view_deg) / 2))
        return Intrinsics(focal, focal, (self.width - 1) / 2, (self.height - 1) / 2)

    @property
    def base_from_camera(self) -> Floats:
        """The 4x4 pose of the optical frame (x right, y down, z forward) in the base frame."""
        forward = np.subtract(self.target_m, self.position_m)
        right = np.cross(forward, (0.0, 0.0, 1.0)) if forward[:2].any() else np.array([0, -1.0, 0])
        axes = np.stack([right, np.cross(forward, right), forward], axis=1)
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = axes / np.linalg.norm(axes, axis=0), self.position_m
        return pose

    def project(self, points_m: Floats) -> Floats:
        """The N x 2 pixel coordinates of N x 3 points in the base frame."""
        local_m = (points_m - np.array(self.position_m)) @ self.base_from_camera[:3, :3]
        fx, fy, cx, cy = self.intrinsics
        return np.asarray(local_m[:, :2] / local_m[:, 2:] * (fx, fy) + (cx, cy))


CHEST_VIEW = Viewpoint((0.23, 0.0, 0.4), (0.62, 0.0, -0.14))
"""The RGB-D camera. It is below the elbows, so that only the hand can hide the table."""
SPECTATOR_VIEW = Viewpoint((1.95, -0.55, 0.65), (0.45, 0.1, 0.27), 44.0)
ARM_SPECTATOR_VIEW = Viewpoint((-0.05, -1.05, 0.55), (0.85, 0.0, 0.08), 40.0)
"""For the Panda and the UR5, which stand where the first one looks from."""


class Renderer:
    """Draws a MuJoCo model in its own OpenGL context. Use it only from the thread that made it.

    Args:
        model: The model. Its first camera is moved to each viewpoint that is drawn.
        data: The state to draw, which is read anew for each picture.

    Raises:
        ModelError: No OpenGL back end works.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._model, self._data = model, data
        try:
            self._gl = mujoco.GLContext(model.vis.global_.offwidth, model.vis.global_.offheight)
            self._gl.make_current()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        except Exception as error:  # Each OpenGL back end fails in a way of its own.
            raise ModelError(
                f"MuJoCo cannot render ({error}). Install libosmesa6, or set MUJOCO_GL=egl."
            ) from error
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        self._scene = mujoco.MjvScene(model, maxgeom=1000)
        # Left to the garbage collector, MuJoCo would free textures in whichever context is current.
        self._free = weakref.finalize(self, _free, self._gl, self._context)

    def draw(self, view: Viewpoint, whole_room: bool = False) -> tuple[Picture, Floats]:
        """Render the colour picture, and the depth in metres, which is NaN where nothing is hit.

        `whole_room` adds the robot's body and shadows, which are slow.
        """
        rgb, buffer = self._render(view, whole_room, by_geom=False)
        near_m, far_m = self._model.vis.map.znear, self._model.vis.map.zfar
        depth_m = near_m * far_m / (near_m + buffer * np.float32(far_m - near_m))
        return rgb, np.where(buffer > 0, depth_m, np.nan).astype(np.float32)

    def geom_ids(self, view: Viewpoint) -> NDArray[np.int64]:
        """The ID of the geom at each pixel, or -1 where there is none."""
        rgb, _ = self._render(view, whole_room=False, by_geom=True)
        table = np.full(self._scene.ngeom + 1, -1)
        for geom in self._scene.geoms[: self._scene.ngeom]:
            table[geom.segid + 1] = geom.objid if geom.segid >= 0 else -1
        return np.asarray(table[rgb @ np.array([1, 1 << 8, 1 << 16])])

    def close(self) -> None:
        """Free the context."""
        self._free()

    def _render(self, view: Viewpoint, whole_room: bool, by_geom: bool) -> tuple[Picture, Floats]:
        model, data, scene = self._model, self._data, self._scene
        # OpenGL's camera looks along -z with y up.
        turn = Rotation.from_matrix(view.base_from_camera[:3, :3] * (1, -1, -1))
        model.cam_pos[0], model.cam_quat[0] = view.position_m, np.roll(turn.as_quat(), 1)
        model.cam_fovy[0] = view.field_of_view_deg
        mujoco.mj_camlight(model, data)
        camera, option = mujoco.MjvCamera(), mujoco.MjvOption()
        camera.type, camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        option.geomgroup[BODY_GROUP] = whole_room
        mujoco.mjv_updateScene(model, data, option, None, camera, mujoco.mjtCatBit.mjCAT_ALL, scene)
        flags = mujoco.mjtRndFlag
        scene.flags[flags.mjRND_SHADOW] = scene.flags[flags.mjRND_SKYBOX] = whole_room
        scene.flags[flags.mjRND_SEGMENT] = scene.flags[flags.mjRND_IDCOLOR] = by_geom
        scene.flags[flags.mjRND_REFLECTION] = False
        rgb = np.empty((view.height, view.width, 3), np.uint8)
        buffer = np.empty((view.height, view.width), np.float32)
        viewport = mujoco.MjrRect(0, 0, view.width, view.height)
        self._gl.make_current()
        mujoco.mjr_render(viewport, scene, self._context)
        mujoco.mjr_readPixels(rgb, buffer, viewport, self._context)
        return rgb[::-1].copy(), buffer[::-1]


def _free(gl: "mujoco.GLContext", context: mujoco.MjrContext) -> None:
    gl.make_current()
    context.free()
    gl.free()


def add_depth_noise(depth_m: Floats, sigma_at_1m: float, random: np.random.Generator) -> Floats:
    """A copy of the depth with a stereo camera's noise, rounded to millimetres.

    The standard deviation is `sigma_at_1m` metres at 1 m, and grows with the distance squared. Half
    of the pixels on edges, and a few others, become NaN.
    """
    noise = random.standard_normal(depth_m.shape, dtype=np.float32)
    noisy_m = np.round(depth_m + sigma_at_1m * depth_m**2 * noise, 3)
    rows, columns = np.gradient(depth_m)
    on_edge = np.abs(rows) + np.abs(columns) > 0.015
    noisy_m[random.random(depth_m.shape, dtype=np.float32) < np.where(on_edge, 0.5, 0.002)] = np.nan
    return np.asarray(noisy_m)
