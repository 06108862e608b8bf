"""Chooses the positions that the text tower works out, and regresses the others on them."""

from collections.abc import Sequence

import torch
from torch import Tensor
from tqdm import tqdm

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.models.encoders.padding import POSITIONS, Padding
from ref_memory_ros.models.encoders.siglip import CaptionTokens
from ref_memory_ros.models.graphs.siglip import HEADS
from ref_memory_ros.models.library_modules import TextTower

WORKED_OUT = {4: 13, 9: 28}
"""For texts of up to so many tokens, the end mark among them, how many positions are worked out."""
_WEIGHED_EVERY, _RIDGE = 6, 1e-2


def train(texts: Sequence[str], count: int, seed: int) -> dict[int, Padding]:
    """Fit a padding for each length of `WORKED_OUT`, on the first `count` texts that it is for.

    Raises:
        InputError: There is no text of one of the lengths.
    """
    torch.manual_seed(seed)
    tokens, tower, paddings = CaptionTokens(), TextTower().requires_grad_(False), {}
    all_ids = [tokens.ids(text) for text in texts]
    for shortest, (length, size) in zip([0, *WORKED_OUT], WORKED_OUT.items(), strict=False):
        if not (own := [ids for ids in all_ids if shortest < len(ids) <= length][:count]):
            raise InputError(f"No text has from {shortest + 1} to {length} tokens.")
        means, covariances, weights = _statistics(
            tower, [torch.tensor(tokens.rows(ids)) for ids in own]
        )
        known = _choose(covariances, weights, [*range(length), POSITIONS - 1], size)
        paddings[length] = _regress(means, covariances, known)
    return paddings


def _statistics(tower: TextTower, texts: Sequence[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    """Of the keys and values: the means, the covariances of positions, and how much each matters.

    The last is the mean squared gradient of the embedding, along a random direction.
    """
    outputs: list[Tensor] = []
    hooks = [
        each.register_forward_hook(lambda _, __, output: outputs.append(output))
        for name, each in tower.named_modules()
        if name.endswith(("k_proj", "v_proj"))
    ]
    total = products = weights = torch.zeros((), dtype=torch.float64)
    for index, rows in enumerate(tqdm(texts, "Texts", leave=False, disable=None)):
        outputs.clear()
        embedding = tower(rows[None].requires_grad_(index % _WEIGHED_EVERY == 0))
        if embedding.requires_grad:
            along = (embedding / embedding.norm() * torch.randn(embedding.shape)).sum()
            weights = weights + _by_head(torch.autograd.grad(along, outputs)).square().sum(-1)
        seen = _by_head(outputs)
        total, products = total + seen, products + seen @ seen.mT
    for hook in hooks:
        hook.remove()
    means = total / len(texts)
    return means, products / len(texts) - means @ means.mT, weights


def _by_head(outputs: Sequence[Tensor]) -> Tensor:
    rows = torch.cat(list(outputs)).detach().double()
    return rows.view(len(rows), POSITIONS, HEADS, -1).transpose(1, 2)


def _choose(covariances: Tensor, weights: Tensor, needed: Sequence[int], size: int) -> list[int]:
    """Add to the `needed` positions, one at a time, that which explains most of what is left."""
    known: list[int] = []
    left = covariances
    while len(known) < size:
        variances = left.diagonal(dim1=-1, dim2=-2) + _RIDGE
        gains = ((left.square() * weights[..., None]).sum(-2) / variances).sum((0, 1))
        gains[known] = -1
        known.append(at := needed[len(known)] if len(known) < len(needed) else int(gains.argmax()))
        left = left - left[..., at, None] * left[..., at, None].mT / variances[..., at, None, None]
    return sorted(known)


def _regress(means: Tensor, covariances: Tensor, known: list[int]) -> Padding:
    guessed, rows = sorted({*range(POSITIONS)} - {*known}), covariances[:, :, known]
    mixes = torch.linalg.solve(
        rows[..., known] + _RIDGE * torch.eye(len(known)), rows[..., guessed]
    )
    offsets = means[:, :, guessed] - mixes.mT @ means[:, :, known]
    return Padding.of(torch.tensor(known).numpy(), mixes.numpy(), offsets.numpy())
