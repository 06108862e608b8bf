"""`benchmark intents`: whether utterances are read as they were meant."""
