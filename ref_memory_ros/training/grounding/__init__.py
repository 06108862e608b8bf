"""Fits the default ranker and the glossary."""
