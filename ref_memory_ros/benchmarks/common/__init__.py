"""What several benchmarks share: the episode format, cached embeddings and intervals."""
