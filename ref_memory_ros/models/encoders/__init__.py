"""Pretrained models that turn pictures and texts into embeddings."""
