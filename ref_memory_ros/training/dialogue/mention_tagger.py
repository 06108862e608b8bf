"""Fits the mention tagger."""

import random
import re
from collections.abc import Sequence
from itertools import groupby

import torch
from torch import Tensor, nn
from tqdm import tqdm, trange

from ref_memory_ros.benchmarks.dialogue.dataset import Dialogue, Message
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.grounding.scores.vocabulary import COLOURS, KINDS
from ref_memory_ros.language.transcript import Span
from ref_memory_ros.models.dialogue.mention_finder import (
    BEGINS,
    INSIDE,
    OUTSIDE,
    WIDTH,
    WordEncoder,
)
from ref_memory_ros.training.dialogue.generator import topic

_BATCH, _EPOCHS, _VARIANTS, _HIDDEN = 16, 8, 2, 48
# The dog dialogues are the test, so their noun is kept out.
_NOUNS = tuple(kind for kind in KINDS if kind != "dog")
# The game has no commands. These frames are model-written.
_COMMANDS = (
    "pick up {}",
    "please bring me {}",
    "where is {}?",
    "put {} next to {}",
    "put {} down",
    "can you hand me {} and {}?",
    "{} is dirty",
    "I left {} behind {}",
    "move {} and then give me {}",
)
_THINGS = (
    *("the {noun}", "the {colour} {noun}", "my {noun}", "the {colour} one", "it", "that {noun}"),
    *("both {noun}s", "all the {colour} {noun}s", "the {colour} {noun} on the left", "them"),
)

Labelled = tuple[str, list[Span]]


class Tagger(nn.Module):
    """A bidirectional LSTM that tags each word as `OUTSIDE`, `BEGINS` or `INSIDE` a mention."""

    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout(0.3), nn.Linear(WIDTH, 2 * _HIDDEN), nn.GELU())
        self.recurrent = nn.LSTM(2 * _HIDDEN, _HIDDEN, batch_first=True, bidirectional=True)
        self.tags = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * _HIDDEN, 3))

    def forward(self, states: Tensor) -> Tensor:
        """Turn messages x words x features from `WordEncoder` into messages x words x 3 logits."""
        logits: Tensor = self.tags(self.recurrent(self.narrow(states))[0])
        return logits


def fit_tagger(dialogues: Sequence[Dialogue], encoder: WordEncoder, seed: int) -> Tagger:
    """Train a tagger to find the marked mentions, from the word states that `encoder` gives.

    It also learns from copies of the messages with other nouns, and from templated commands.

    Raises:
        InputError: The dialogues have no marked mention.
    """
    rng = random.Random(seed)
    texts: list[Labelled] = []
    for dialogue in dialogues:
        kind = topic(dialogue)
        for turn in dialogue.turns:
            texts.append((turn.text, [each.span for each in turn.mentions]))
            texts += [_vary(turn, kind, rng) for _ in range(_VARIANTS if turn.mentions else 0)]
    if not any(spans for _, spans in texts):
        raise InputError("The dialogues have no marked mention to learn from.")
    texts += [_command(rng) for _ in range(len(texts) // 10)]
    examples = [_tag(text, spans, encoder) for text, spans in tqdm(texts, "Encoding", leave=False)]
    examples = [each for each in examples if len(each[1])]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        tagger = Tagger()
        optimiser = torch.optim.AdamW(tagger.parameters(), 3e-3, weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, _EPOCHS)
        for _ in trange(_EPOCHS, desc="Mention tagger", unit="epoch"):
            for states, tags in _batches(examples, rng):
                logits = tagger(states).flatten(0, 1)
                loss = torch.nn.functional.cross_entropy(logits, tags.flatten(), reduction="sum")
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            schedule.step()
    return tagger


def _vary(turn: Message, kind: str, rng: random.Random) -> Labelled:
    """The same message about some other kind of thing."""
    noun, pronoun = rng.choice(_NOUNS), rng.choice(("it", "it", "he", "she", "him"))
    text, spans, done = "", [], 0
    for start, end in sorted(each.span for each in turn.mentions):
        if start < done:
            continue
        mention = turn.text[start:end]
        if mention.lower() == "it":
            mention = pronoun
        elif rng.random() < 0.7:
            mention = re.sub(rf"(?<= )(?:one|{re.escape(kind)})(?=s?\b)", noun, mention, count=1)
        text += turn.text[done:start]
        spans.append((len(text), len(text) + len(mention)))
        text, done = text + mention, end
    return text + turn.text[done:], spans


def _command(rng: random.Random) -> Labelled:
    text, *rest = rng.choice(_COMMANDS).split("{}")
    spans = []
    for after in rest:
        thing = rng.choice(_THINGS).format(noun=rng.choice(_NOUNS), colour=rng.choice(COLOURS))
        spans.append((len(text), len(text) + len(thing)))
        text += thing + after
    return text, spans


def _tag(text: str, spans: Sequence[Span], encoder: WordEncoder) -> tuple[Tensor, Tensor]:
    pieces, states = encoder.encode(text)
    tags = torch.full((len(pieces),), OUTSIDE)
    # Of two nested mentions the longer is written last, and wins.
    for start, end in sorted(spans, key=lambda span: span[1] - span[0]):
        within = [at for at, piece in enumerate(pieces) if piece[0] < end and start < piece[1]]
        tags[within], tags[within[:1]] = INSIDE, BEGINS
    return torch.tensor(states), tags


def _batches(
    examples: Sequence[tuple[Tensor, Tensor]], rng: random.Random
) -> list[tuple[Tensor, Tensor]]:
    """Messages of one length go together, so that the backward LSTM reads no padding."""
    ordered = sorted(rng.sample(examples, len(examples)), key=lambda each: len(each[1]))
    batches = []
    for _, group in groupby(ordered, key=lambda each: len(each[1])):
        states, tags = (torch.stack(part) for part in zip(*group, strict=True))
        batches += list(zip(states.split(_BATCH), tags.split(_BATCH), strict=True))
    return rng.sample(batches, len(batches))
