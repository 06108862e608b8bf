"""Trains the tagger that reads descriptions, on phrases that are generated in six languages."""
