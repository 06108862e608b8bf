"""How well a mention fits each candidate, by looks, place and memory, and their fusion."""
