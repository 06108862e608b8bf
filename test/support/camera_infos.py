"""A stand-in for the `CameraInfo` of the ray caster's camera at 640 x 480."""

from types import SimpleNamespace

K = [525.0, 0, 319.5, 0, 525.0, 239.5, 0, 0, 1]
P = [525.0, 0, 319.5, 0, 0, 525.0, 239.5, 0, 0, 0, 1, 0]


def info(**fields):
    roi = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
    usual = {"width": 640, "height": 480, "k": K, "p": P, "d": [], "distortion_model": "plumb_bob"}
    return SimpleNamespace(**usual | {"binning_x": 0, "binning_y": 0, "roi": roi} | fields)
