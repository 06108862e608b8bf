"""`ref-memory demo`: its story, and the simulated people who play it."""
