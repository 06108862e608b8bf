"""The memory file, and what has been said of each object in it. Start at `memory.Memory`."""
