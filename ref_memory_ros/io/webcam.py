"""Takes single pictures with a webcam."""

import cv2
import numpy as np

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.types import Picture

# A webcam's first frames are dark or tinted, until its exposure and white balance settle.
_SETTLING_FRAMES = 20


def take_picture(device: str) -> Picture:
    """Take one picture. The webcam is off between calls, so no old frame waits in its buffer.

    Args:
        device: The webcam's number, such as "0", or its path, such as "/dev/video2".

    Raises:
        InputError: It cannot be opened, or gives no picture.
    """
    # OpenCV would print a warning for each of its back ends that fails.
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    webcam = cv2.VideoCapture(int(device) if device.isdecimal() else device)
    try:
        bgr = None
        for _ in range(_SETTLING_FRAMES):
            is_read, frame = webcam.read()
            if not is_read:
                break
            bgr = frame
    finally:
        webcam.release()
        cv2.utils.logging.setLogLevel(level)
    if bgr is None:
        raise InputError(
            f"Webcam {device} gives no picture. Plug it in and close other programs that use it, "
            "choose another with --webcam-device, or give photos instead."
        )
    return np.ascontiguousarray(bgr[..., ::-1], np.uint8)
