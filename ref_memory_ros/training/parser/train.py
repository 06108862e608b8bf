"""Gathers the parser's examples, and fits its tagger."""

from pathlib import Path
from random import Random

from ref_memory_ros.benchmarks.intents.public_sets import fingerprint
from ref_memory_ros.models.encoders.multilingual import MultilingualEncoder
from ref_memory_ros.training.parser.public import public_examples
from ref_memory_ros.training.parser.written import written_examples
from ref_memory_ros.training.tagger import fit_tagger


def train(
    data: Path, encoder: MultilingualEncoder, output: Path, epochs: int, variants: int, seed: int
) -> None:
    """Fit the tagger, and write it to `output` with a fingerprint of each sentence that it saw.

    Args:
        data: The folder with `alfred.jsonl` and `clinc.jsonl`.
        encoder: The encoder that the tagger reads.
        output: The weights file.
        epochs: How often each example is seen.
        variants: How many variants are made of each model-written utterance.
        seed: Fixes the sample, the variants and the training.
    """
    public, written = [*public_examples(data, Random(seed))], [*written_examples(variants, seed)]
    seen = {fingerprint(each.text) for each in (*public, *written)}
    fit_tagger([*public, *written], encoder, epochs, seed).save(output, seen)
