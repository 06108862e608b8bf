"""The parts of a referring expression: its owner, relations, number and printed words."""
