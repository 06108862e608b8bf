"""Rendered tables for the tests that use the real models."""

import numpy as np
from rendering import BLUE, GREEN, RED, YELLOW, ball, box, cylinder, mug, render

from ref_memory_ros.core.types import View
from ref_memory_ros.identity.model import APPEARANCE, COLOURS, PRINT

RED_BALL = ball(-0.18, 0.0, 0.08, RED)
BLUE_BOX = box(0.0, 0.04, (0.1, 0.07, 0.08), BLUE, yaw_deg=30)
GREEN_CAN = cylinder(0.18, 0.0, 0.07, 0.11, GREEN)
YELLOW_BALL = ball(0.05, -0.14, 0.07, YELLOW)
TABLE = (RED_BALL, BLUE_BOX, GREEN_CAN)


def photograph(shapes, **camera):
    """`render`, lit from one side, so that a model can tell a ball from a disc."""
    view = render(shapes, **camera)
    fx, fy, cx, cy = view.frame.intrinsics
    depth_m = render(shapes, **camera | {"noise_m": 0.0}).frame.depth_m
    rows, columns = np.indices(depth_m.shape)
    rays = np.dstack([(columns - cx) / fx, (rows - cy) / fy, np.ones(rows.shape)])
    normals = np.cross(*np.gradient(rays * depth_m[..., None], axis=(0, 1)))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    light = np.nan_to_num(normals @ [-0.45, -0.7, -0.55]).clip(0)
    view.frame.rgb[:] = (view.frame.rgb * (0.4 + 0.7 * light[..., None])).clip(0, 255)
    return view


def look(session, *shapes, **camera):
    """Show the session a table. Gives each shape's object ID; a list of shapes is one thing."""
    things = [shape if isinstance(shape, list) else [shape] for shape in shapes]
    view = photograph([part for thing in things for part in thing], **camera)
    seen = session.observe(view.frame.rgb, view.frame.depth_m, view.frame.intrinsics)
    assert len(seen) == len(things)
    return [
        min(seen, key=lambda each: np.linalg.norm(each.position - in_camera(view, thing[0]))).id
        for thing in things
    ]


def in_camera(view, shape):
    return (np.linalg.inv(view.world_from_camera) @ [*shape.center, 1])[:3]


def made_up_view(vector):
    """A camera's view that has this one vector for each of its embeddings."""
    return View(dict.fromkeys((APPEARANCE, COLOURS, PRINT), vector), b"")


def mugs(*colours):
    """A row of mugs, from left to right."""
    places = np.linspace(-0.085, 0.085, len(colours)) * (len(colours) - 1)
    return [mug(x, 0.0, colour) for x, colour in zip(places, colours, strict=True)]
