"""Starts the nodes, for both the launch files and `ref-memory run`."""
