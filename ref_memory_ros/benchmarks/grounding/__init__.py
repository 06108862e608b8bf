"""`benchmark grounding` and `benchmark hard`: how often people's expressions find their object."""
