"""The models that find speech in sound and transcribe it."""
