"""Fits the tagger that reads utterances, on model-written and on public sentences."""
