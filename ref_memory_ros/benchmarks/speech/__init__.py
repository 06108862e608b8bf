"""`benchmark speech`: from sound to words, and on to the right object."""
