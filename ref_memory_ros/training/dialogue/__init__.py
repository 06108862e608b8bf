"""Trains what resolves mentions in dialogue."""
