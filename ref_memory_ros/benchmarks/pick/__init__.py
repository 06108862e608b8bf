"""`benchmark pick`: from a typed command to a lifted or placed object, on simulated tables."""
