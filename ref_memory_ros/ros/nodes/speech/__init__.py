"""The speech node: sound in, utterances out."""
