"""The topics and services of particular robots, real and simulated."""
