"""The simulator node, which stands in for a robot and its camera."""
