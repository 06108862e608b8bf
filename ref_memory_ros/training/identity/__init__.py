"""Fits the models that know a thing again."""
