"""The English patterns that say what an utterance asks for."""
