"""Fits a `TaggerNetwork` to labelled texts. The encoder under it stays as it is."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from ref_memory_ros.core.tagging import OUTSIDE, Span
from ref_memory_ros.models.encoders.multilingual import MultilingualEncoder
from ref_memory_ros.training.tagger_network import Heads, TaggerNetwork

_UNKNOWN = -100  # The target that `cross_entropy` passes over.
_TOKENS_A_BATCH, _MOST_TEXTS = 768, 64


@dataclass(frozen=True)
class LabelledText:
    """One training example. A head that it does not name learns nothing from it.

    Attributes:
        text: The text.
        labels: The label of the whole text, by head.
        spans: The labelled spans, by head. Every other token is `OUTSIDE`.
    """

    text: str
    labels: Mapping[str, str] = field(default_factory=dict)
    spans: Mapping[str, Sequence[tuple[str, Span]]] = field(default_factory=dict)


def fit_tagger(
    examples: Sequence[LabelledText],
    encoder: MultilingualEncoder,
    epochs: int,
    seed: int,
    hidden: int = 128,
) -> TaggerNetwork:
    """Train a network whose heads and labels are those that the examples have.

    Args:
        examples: The labelled texts. Their states are held in RAM, at 3 kB a token.
        encoder: Gives the states.
        epochs: How often each example is seen.
        seed: Fixes the first weights and the order of the examples.
        hidden: The size of the network's state in each direction.
    """
    torch.manual_seed(seed)
    dice, network = random.Random(seed), TaggerNetwork(*_heads(examples), hidden)
    by_length: dict[int, list[tuple[Tensor, dict[str, Tensor]]]] = defaultdict(list)
    encoded = encoder.encode_all([each.text for each in examples])
    for index, tokens in tqdm(encoded, "encoding", len(examples), leave=False, disable=None):
        targets = _targets(examples[index], tokens.spans, network)
        by_length[len(tokens.states)].append((torch.tensor(tokens.states).half(), targets))
    batches = [
        (length, at, size)
        for length, group in by_length.items()
        for size in [min(_TOKENS_A_BATCH // length, _MOST_TEXTS)]
        for at in range(0, len(group), size)
    ]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 2e-3, epochs * len(batches), pct_start=0.1
    )
    is_quick_in_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    for _ in tqdm(range(epochs), "tagger", leave=False, disable=None):
        for group in by_length.values():
            dice.shuffle(group)
        for length, at, size in dice.sample(batches, len(batches)):
            states, wanted = zip(*by_length[length][at : at + size], strict=True)
            noisy = _with_noise(torch.stack(states).float())
            with torch.autocast("cpu", torch.bfloat16, is_quick_in_bfloat16):
                logits = network(noisy)
            losses = [
                _loss(each.float(), torch.stack([one[name] for one in wanted]))
                for name, each in logits.items()
            ]
            optimiser.zero_grad()
            (torch.stack(losses).sum() / size).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
    return network.eval()


def _heads(examples: Sequence[LabelledText]) -> tuple[Heads, Heads]:
    of_text: dict[str, set[str]] = defaultdict(set)
    of_token: dict[str, set[str]] = defaultdict(lambda: {OUTSIDE})
    for example in examples:
        for name, label in example.labels.items():
            of_text[name].add(label)
        for name, spans in example.spans.items():
            of_token[name].update(label for label, _ in spans)
    return {k: sorted(v) for k, v in of_text.items()}, {k: sorted(v) for k, v in of_token.items()}


def _targets(
    example: LabelledText, tokens: Sequence[Span], network: TaggerNetwork
) -> dict[str, Tensor]:
    targets = {
        name: torch.tensor(
            labels.index(example.labels[name]) if name in example.labels else _UNKNOWN
        )
        for name, labels in network.text_heads.items()
    }
    for name, labels in network.token_heads.items():
        row = [0 if name in example.spans else _UNKNOWN] * len(tokens)
        for label, (start, end) in example.spans.get(name, ()):
            for at, (first, last) in enumerate(tokens):
                row[at] = labels.index(label) if first < end and last > start else row[at]
        targets[name] = torch.tensor(row, dtype=torch.long)
    return targets


def _with_noise(states: Tensor) -> Tensor:
    """Each text loses some of its features, the same ones at every token."""
    return states * (torch.rand(len(states), 1, states.shape[2]) > 0.2) / 0.8


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Summed over the texts. A token counts for a part of a text, or long texts would rule."""
    total = cross_entropy(
        logits.flatten(0, -2), targets.flatten(), reduction="sum", label_smoothing=0.02
    )
    return total if targets.dim() == 1 else total / max(targets.shape[1], 1) ** 0.5
