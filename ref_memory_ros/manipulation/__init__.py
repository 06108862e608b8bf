"""Grasps, motion planning, picking, placing and the arms' drivers, in the arm's base frame."""
