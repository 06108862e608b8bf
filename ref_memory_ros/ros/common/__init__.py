"""What several nodes share: base classes, topic names, transforms and message conversions."""
