"""The paper's four ways to embed an expression (section 2.1)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from ref_memory_ros.training.roy.vectors import Vectors, tokens

# Small enough to train on one CPU core in well under a minute.
_WORD_WIDTH, _WIDTH, _MAX_WORDS = 64, 128, 24


class Encoder(nn.Module):
    """A module that gives each phrase a row of `width` numbers of about unit size."""

    width: int


class Pretrained(Encoder):
    """The sentence model, frozen."""

    def __init__(self, vectors: Vectors) -> None:
        super().__init__()
        self._sentences = vectors.sentences
        self.width = vectors.sentences.width

    def forward(self, phrases: Sequence[str]) -> Tensor:
        """The sentence embedding of each phrase, scaled so that its numbers are about unit size."""
        return self._sentences.tensor(phrases).mul(self.width**0.5)


class _Recurrent(Encoder, ABC):
    width = _WIDTH

    def __init__(self, vectors: Vectors, both_ways: bool) -> None:
        super().__init__()
        self._words = vectors.words
        self.narrow = nn.Linear(vectors.words.width, _WORD_WIDTH)
        self.lstm = nn.LSTM(_WORD_WIDTH, _WIDTH // (1 + both_ways), bidirectional=both_ways)
        self.norm = nn.LayerNorm(_WIDTH)

    def forward(self, phrases: Sequence[str]) -> Tensor:
        said = [tokens(phrase)[:_MAX_WORDS] for phrase in phrases]
        lengths = [len(each) for each in said]
        row_of: dict[str, int] = {}
        rows = [[row_of.setdefault(word, len(row_of)) for word in each] for each in said]
        padded = torch.tensor([each + [0] * (max(lengths) - len(each)) for each in rows])
        packed = pack_padded_sequence(padded, lengths, batch_first=True, enforce_sorted=False)
        table = self.narrow(self._words.tensor(list(row_of)) * self.narrow.in_features**0.5)
        inputs = PackedSequence(nn.functional.embedding(packed.data, table), *packed[1:])
        outputs, (final, _) = self.lstm(inputs)
        encoded: Tensor = self.norm(self.pool(outputs, final))
        return encoded

    @abstractmethod
    def pool(self, outputs: PackedSequence, final: Tensor) -> Tensor:
        """A row for each phrase, from the outputs at its words and the last states."""


class Lstm(_Recurrent):
    """The last state of an LSTM."""

    def __init__(self, vectors: Vectors) -> None:
        super().__init__(vectors, both_ways=False)

    def pool(self, outputs: PackedSequence, final: Tensor) -> Tensor:
        """The state after each phrase's last word."""
        return final[0]


class BiLstmMax(_Recurrent):
    """The maximum over the words, in each dimension of a BiLSTM's outputs."""

    def __init__(self, vectors: Vectors) -> None:
        super().__init__(vectors, both_ways=True)

    def pool(self, outputs: PackedSequence, final: Tensor) -> Tensor:
        """The largest of each phrase's outputs, in each dimension."""
        return pad_packed_sequence(outputs, padding_value=-torch.inf)[0].max(0).values


class Attention(_Recurrent):
    """A learned weighted average of a BiLSTM's outputs."""

    def __init__(self, vectors: Vectors) -> None:
        super().__init__(vectors, both_ways=True)
        self.attend = nn.Sequential(nn.Linear(_WIDTH, 32), nn.Tanh(), nn.Linear(32, 1, bias=False))

    def pool(self, outputs: PackedSequence, final: Tensor) -> Tensor:
        """The mean of each phrase's outputs, weighted by a softmax over its words."""
        scores = PackedSequence(self.attend(outputs.data), *outputs[1:])
        weights = pad_packed_sequence(scores, padding_value=-torch.inf)[0].softmax(0)
        return (weights * pad_packed_sequence(outputs)[0]).sum(0)
