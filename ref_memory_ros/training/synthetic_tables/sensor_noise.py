"""What real cameras do to a perfect picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ref_memory_ros.core.types import Floats, Picture

Random = np.random.Generator


def spoil_colour(rgb: Picture, random: Random) -> Picture:
    """A copy of the picture with a real camera's faults, each of a random strength.

    They are automatic exposure, uneven light, glare, a colour cast, blur, sharpening, noise and
    JPEG compression.
    """
    shape = rgb.shape[:2]
    light = np.exp(random.uniform(0, 0.22) * _smooth_noise(random, shape, random.integers(2, 6)))
    exposure = min((random.uniform(105, 190) / (rgb.mean() + 1)) ** 0.8, 3)
    cast = (exposure * np.exp(random.normal(0, 0.06, 3))).astype(np.float32)
    picture = (rgb / np.float32(255) * light[..., None] * cast) ** random.uniform(0.75, 1.3)
    if random.random() < 0.4:
        glare = _smooth_noise(random, shape, 4).clip(0.7) - 0.7
        picture += random.uniform(0.05, 0.3) * glare[..., None]
    soft = cv2.GaussianBlur(picture.clip(0, 1), (0, 0), random.uniform(0.5, 1.2))
    sharpened = soft + random.uniform(0, 0.8) * (soft - cv2.GaussianBlur(soft, (0, 0), 2))
    sharpened += random.uniform(0, 0.02) * random.standard_normal(rgb.shape, np.float32)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(60, 98))]
    packed = cv2.imencode(".jpg", (255 * sharpened).clip(0, 255).astype(np.uint8), quality)[1]
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR), np.uint8)


def spoil_depth(
    depth_m: Floats, surfaces: NDArray[np.int64], loss: Floats, random: Random
) -> Floats:
    """A copy of the depth with a real sensor's faults. NaN marks a lost reading.

    They are ragged and shifted outlines, ripples, steps, shadows, holes and blank margins.

    Args:
        depth_m: The exact depth.
        surfaces: For each pixel, the index into `loss` of what it shows.
        loss: For each surface, roughly the share of its readings that are lost.
        random: Draws the faults.
    """
    shape = depth_m.shape
    inverse = np.nan_to_num(1 / depth_m)
    holes = _smooth_noise(random, shape, 12) + 0.6 * _smooth_noise(random, shape, 70)
    inverse[holes < 5.0 * loss[surfaces] - 2.5 - 9 * (loss[surfaces] == 0)] = 0
    # The projector stands beside the camera, so a nearer thing casts a blank strip.
    beside = np.roll(inverse, int(random.integers(-9, 10)), axis=1)
    inverse[beside - inverse > random.uniform(0.04, 0.3)] = 0
    rows, columns = np.indices(shape, np.float32)
    ragged, scale = random.uniform(0.3, 1.8), random.normal(1, 0.004)
    maps = [
        (each - each.mean()) * scale
        + each.mean()
        + random.normal(0, 1.8)
        + ragged * _smooth_noise(random, shape, 120)
        for each in (columns, rows)
    ]
    warped = cv2.remap(inverse, maps[0].astype("f4"), maps[1].astype("f4"), cv2.INTER_NEAREST)
    is_read = np.asarray(warped > 0)
    if random.random() < 0.3:  # Stereo matching rounds outlines off.
        sigma = random.uniform(1, 3)
        cover = cv2.GaussianBlur(is_read.astype("f4"), (0, 0), sigma)
        warped = cv2.GaussianBlur(warped, (0, 0), sigma) / (cover + 1e-6)
    ripples = sum(random.uniform(0, 0.0016) * _smooth_noise(random, shape, n) for n in (4, 30, 160))
    step = random.uniform(0.0003, 0.003)
    spoiled_m = 1 / np.maximum(np.round((warped + ripples) / step) * step, 0.05)
    if random.random() < 0.5:
        top, bottom, left, right = random.integers(1, 45, 4)
        is_read[:top] = is_read[-bottom // 3 :] = is_read[:, :left] = is_read[:, -right:] = False
    return np.where(is_read, np.round(spoiled_m, 3), np.nan).astype(np.float32)


def _smooth_noise(random: Random, shape: tuple[int, ...], cells: int | np.integer) -> Floats:
    coarse = random.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)
