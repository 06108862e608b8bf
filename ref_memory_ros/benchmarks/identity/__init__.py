"""`benchmark identity`: whether objects keep their IDs on a simulated table."""
