"""Fits the segmenter on random simulated tables."""
