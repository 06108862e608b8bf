"""A sentence model trained on paraphrases. Only a baseline of the benchmarks uses it."""

from dataclasses import replace

from ref_memory_ros.models.encoders.sentences import Sentences
from ref_memory_ros.models.engines.runtime import Runtime

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Paraphrases(Sentences):
    """A `TextEncoder` like `Sentences`, which torch runs whatever the runtime's engine."""

    def __init__(self, runtime: Runtime) -> None:
        # Its table of tokens would make a conversion 240 MB, for little gain.
        super().__init__(replace(runtime, engine="torch"), NAME)
