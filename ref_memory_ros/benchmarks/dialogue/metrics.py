"""The measures of Willemsen et al. (2023), and F1 for what they leave open."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from math import log2
from statistics import fmean

from ref_memory_ros.core.interfaces import TextEncoder
from ref_memory_ros.core.text import words

Figures = dict[str, float]


def retrieval(ranks: Sequence[int | None]) -> Figures:
    """Accuracy, mean reciprocal rank and NDCG, from the true object's rank for each mention.

    Ranks start at 1. None stands for an object that was no candidate, and scores 0. Only one object
    is relevant, so NDCG is 1 / log2(rank + 1).
    """
    return {
        "accuracy": fmean(rank == 1 for rank in ranks),
        "mrr": fmean(1 / rank if rank else 0 for rank in ranks),
        "ndcg": fmean(1 / log2(rank + 1) if rank else 0 for rank in ranks),
    }


def text_similarity(made: Sequence[str], gold: Sequence[str], sentences: TextEncoder) -> Figures:
    """The mean BLEU, ROUGE-L, Jaccard index and cosine of each `made` text and its `gold` one.

    Each is 1 for equal texts. The cosine is of the embeddings that `sentences` gives.
    """
    from rouge_score.rouge_scorer import RougeScorer
    from sacrebleu import BLEU

    bleu, rouge = BLEU(lowercase=True, effective_order=True), RougeScorer(["rougeL"])
    pairs = list(zip(made, gold, strict=True))
    sets = [(set(words(ours)), set(words(theirs))) for ours, theirs in pairs]
    return {
        "bleu": fmean(bleu.sentence_score(ours, [theirs]).score / 100 for ours, theirs in pairs),
        "rouge_l": fmean(rouge.score(theirs, ours)["rougeL"].fmeasure for ours, theirs in pairs),
        "jaccard": fmean(len(a & b) / max(len(a | b), 1) for a, b in sets),
        "cosine": float((sentences.embed(made) * sentences.embed(gold)).sum(1).mean()),
    }


def set_f1(pairs: Iterable[tuple[Collection[Hashable], Collection[Hashable]]]) -> Figures:
    """Precision, recall and F1, micro-averaged over pairs of a found set and the true set."""
    sets = [(set(found), set(true)) for found, true in pairs]
    right = sum(len(found & true) for found, true in sets)
    given, wanted = sum(len(found) for found, _ in sets), sum(len(true) for _, true in sets)
    return {
        "precision": right / max(given, 1),
        "recall": right / max(wanted, 1),
        "f1": 2 * right / max(given + wanted, 1),
    }
