"""Benchmarks. They run the same code as the robot."""
