"""Follows things from one frame to the next, under short-lived track IDs."""
