"""From a URDF and obstacles to timed, collision-free joint paths."""

from ref_memory_ros.core.mujoco_backend import choose_renderer

choose_renderer()
