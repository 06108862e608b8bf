"""What a learned tagger makes of a text: labels for the whole of it, and for each of its tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, Protocol

import numpy as np

from ref_memory_ros.core.types import Floats

Span = tuple[int, int]
"""The start and the end of a part of a text, in characters."""
TaggerName = Literal["commands", "descriptions"]
"""The shipped taggers. Each is the files in `weights/` whose names start so."""
OUTSIDE = ""
"""The label of a token that is in no span."""
_FIRST_UNSPACED = "\u2e80"  # From here on, scripts put no spaces between their words.


@dataclass(frozen=True, eq=False)
class Tagging:
    """A tagger's reading of one text. Each of its heads answers one question about it.

    Attributes:
        text: The text.
        tokens: Where each token is in it.
        labels: The labels that each head chooses among, by the head's name.
        chances: By the head's name, a chance for each label. A token head has a row a token.
    """

    text: str
    tokens: Sequence[Span]
    labels: Mapping[str, Sequence[str]]
    chances: Mapping[str, Floats]

    def of_text(self, head: str) -> dict[str, float]:
        """The chance of each label of a head that judges the whole text."""
        return dict(zip(self.labels[head], self.chances[head].tolist(), strict=True))

    def of_tokens(self, head: str, whole_words: bool = True) -> list[str]:
        """The likeliest label of each token. With `whole_words`, a word's tokens share one."""
        starts = [at for at in range(len(self.tokens)) if not (whole_words and self._continues(at))]
        if not starts:
            return []
        best = np.add.reduceat(self.chances[head], starts).argmax(1)
        return [self.labels[head][at] for at in best.repeat(np.diff([*starts, len(self.tokens)]))]

    def spans(self, head: str, whole_words: bool = True) -> list[tuple[str, Span]]:
        """Each run of tokens that have one label, with that label, in order. None is `OUTSIDE`."""
        pairs = zip(self.of_tokens(head, whole_words), self.tokens, strict=True)
        runs = ((label, [span for _, span in run]) for label, run in groupby(pairs, lambda p: p[0]))
        return [(label, (run[0][0], run[-1][1])) for label, run in runs if label != OUTSIDE]

    def _continues(self, at: int) -> bool:
        start = self.tokens[at][0]
        seam = self.text[start - 1 : start + 1] if at else ""
        return seam.isalnum() and max(seam) < _FIRST_UNSPACED


class TextTagger(Protocol):
    """A trained model that labels texts and their tokens."""

    def tag(self, text: str) -> Tagging:
        """Read a text, which has been through `core.text.clean`."""
