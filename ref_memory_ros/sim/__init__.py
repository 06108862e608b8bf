"""A MuJoCo robot at a table, with an RGB-D camera. The world frame is `base`."""

from ref_memory_ros.core.mujoco_backend import choose_renderer

choose_renderer()
