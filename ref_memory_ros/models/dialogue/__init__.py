"""The models that find mentions in a message and describe what they refer to."""
