"""Lens distortion, between a camera's pixels and the directions that they look in."""

from dataclasses import dataclass

import cv2
import numpy as np

from ref_memory_ros.core.errors import InputError

Array = np.ndarray


@dataclass(frozen=True)
class Lens:
    """How a raw picture is distorted.

    Attributes:
        coefficients: OpenCV's distortion coefficients. With none the camera is a pinhole.
        is_fisheye: Whether they are the four of OpenCV's fisheye model.

    Raises:
        InputError: The model takes another number of coefficients, or one is not finite.
    """

    coefficients: tuple[float, ...] = ()
    is_fisheye: bool = False

    def __post_init__(self) -> None:
        counts = (4,) if self.is_fisheye else (0, 4, 5, 8, 12, 14)
        if len(self.coefficients) not in counts or not np.isfinite(self.coefficients).all():
            raise InputError(f"{self.coefficients} is no lens's distortion. Calibrate the camera.")

    def straightened(self, seen: Array) -> Array:
        """Undistort places in the picture.

        Args:
            seen: ... x 2, each (pixel - centre) / focal length.

        Returns:
            The (x / z, y / z) of the ray through each, in the optical frame and in the same shape.
        """
        if not self.coefficients or not seen.size:
            return seen
        given = seen.reshape(-1, 1, 2).astype(float), np.eye(3), np.array(self.coefficients)
        undistort = cv2.fisheye.undistortPoints if self.is_fisheye else cv2.undistortPoints
        return np.reshape(undistort(*given), seen.shape)

    def bent(self, rays: Array) -> Array:
        """Distort rays (x / z, y / z) of shape ... x 2. This is the reverse of `straightened`."""
        if not self.coefficients or not rays.size:
            return rays
        points = np.dstack([rays.reshape(-1, 1, 2), np.ones((rays.size // 2, 1))])
        project = cv2.fisheye.projectPoints if self.is_fisheye else cv2.projectPoints
        seen = project(points, np.zeros(3), np.zeros(3), np.eye(3), np.array(self.coefficients))[0]
        return np.reshape(seen, rays.shape)


PINHOLE = Lens()
