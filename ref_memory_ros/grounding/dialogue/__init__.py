"""Resolves a mention in the light of the conversation around it (Willemsen et al. 2023)."""
