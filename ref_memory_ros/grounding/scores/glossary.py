"""The calibrated chance that words fit a thing which a camera sees, and the robot's own words."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import expit, logsumexp, softmax

from ref_memory_ros.core.mlp import Mlp
from ref_memory_ros.core.text import words
from ref_memory_ros.core.types import Floats
from ref_memory_ros.core.weight_files import WEIGHTS_FOLDER
from ref_memory_ros.grounding.scores.glossary_words import (
    ALSO_CALLED,
    COLOURS,
    NOUNS,
    THINGS,
    WIDER_WORDS,
    print_of,
)
from ref_memory_ros.grounding.text_embeddings import TextVectors
from ref_memory_ros.identity.colour_histogram import named_shares
from ref_memory_ros.language.references.inflection import singular
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.language.references.printed_text import split_print

SHIPPED = WEIGHTS_FOLDER / "glossary.safetensors"
PARTS = ("kind", "colour", "print")
"""What a description can say of a thing. Each has a calibration of its own."""
_SCALE = 100.0
"""Logits for each unit of cosine: about SigLIP2's own."""
_PLAIN_FIT = -0.7
"""Things that score this well for a kind are all of that kind, and none more so than another."""
_ON_REAL_TABLES = {"kind": (2.6, -2.2), "colour": (2.7, 3.2), "print": (1.0, 0.0)}
"""A gain and a shift of each log odds, chosen to keep wrong targets on real tables under 2%."""
_COLOUR_REACH = -1.5, 1.0
"""How far a colour word may lower and raise the score for the kind, in logits."""
_SAYS_KIND, _SAYS_COLOUR = 0.7, 0.7
_NOUN_WORDS = [
    frozenset(
        map(singular, words(f"{noun} {ALSO_CALLED.get(noun, '')} {WIDER_WORDS.get(noun, '')}"))
    )
    for noun in NOUNS
]
_SAME_COLOUR = {"gray": "grey", "clear": "transparent", "violet": "purple", "metal": "silver"}
_OPENING = re.compile(r"^(?:(?:the|an?|my|our|this|that|some|(?:some|any)?thing|\w+'s) )+")
_FURTHER_WORDS = re.compile(r"(?<=\w)(?:,| (?:with|for|that(?:'s)?|which|i|you|we)) ")


@dataclass(frozen=True, eq=False)
class Looks:
    """How some things look, with a row for each.

    Attributes:
        embeddings: SigLIP2's unit embeddings of their pictures.
        histograms: Their colour histograms, if they have masks.
    """

    embeddings: Floats
    histograms: Floats | None = None


@dataclass(frozen=True, eq=False)
class Glossary:
    """Judges a description against everyday words. `ref-memory train glossary` makes it.

    Attributes:
        nouns: The caption embedding of each of `glossary_words.NOUNS`, one a row.
        colours: The same for `COLOURS`.
        prints: The same for `PRINTS`.
        calibrations: For each of `PARTS`, the network that turns its features into log odds.
    """

    nouns: Floats
    colours: Floats
    prints: Floats
    calibrations: dict[str, Mlp]

    @property
    def known_captions(self) -> dict[str, Floats]:
        """The caption embedding of each noun, by the noun."""
        return dict(zip(NOUNS, self.nouns, strict=True))

    def chances(self, phrase: str, looks: Looks, captions: TextVectors) -> Floats:
        """For each thing, the chance that it has the kind, the colour and the print in `phrase`.

        `captions` must be the encoder that the glossary was made with.
        """
        chances = np.ones(len(looks.embeddings))
        for part, rows in self.features(phrase, looks, captions).items():
            gain, shift = _ON_REAL_TABLES[part]
            chances *= expit(gain * self.calibrations[part](rows) + shift)
        head = _FURTHER_WORDS.split(phrase, 1)[0]
        if head != phrase and not split_print(phrase)[1] and _names_a_noun(head):
            # "The mouse that's plugged into the laptop" is a mouse, however well a laptop fits.
            return np.minimum(chances, self.chances(head, looks, captions))
        return chances

    def features(self, phrase: str, looks: Looks, captions: TextVectors) -> dict[str, Floats]:
        """The calibrations' input, things x features, for each of `PARTS` that `phrase` has."""
        thing, printed = split_print(phrase)
        said = {_SAME_COLOUR.get(word, word) for word in parse_mention(thing or "it").content}
        said -= {"something", "anything"}
        colours = said.intersection(COLOURS) - ({"orange"} if thing.endswith("orange") else set())
        as_nouns = _SCALE * looks.embeddings @ self.nouns.T
        rivals, found = logsumexp(as_nouns, axis=1), {}
        if said - colours:
            asked = _SCALE * looks.embeddings @ captions.of(without_opening(thing))
            # A paper cup is a cup, so it is no rival of one.
            if narrower := [at for at, each in enumerate(_NOUN_WORDS) if said - colours <= each]:
                bare = logsumexp(as_nouns[:, narrower], axis=1)
                # The right colour must not make a box of a ball, nor a poor one unmake a box.
                reach = _COLOUR_REACH if colours else (0, np.inf)
                asked = bare + np.clip(asked - bare, *reach)
            # Nor is "can" a rival of "soda can", or "cup" of "mug".
            wider = {*said, *(each for word in said for each in ALSO_CALLED.get(word, "").split())}
            is_rival = np.array([each not in wider or said - colours == {each} for each in NOUNS])
            # Nor "salt shaker" of a box that says "salt".
            is_rival &= [each.isdisjoint(set(words(printed)) - said) for each in _NOUN_WORDS]
            margins = asked - logsumexp(as_nouns[:, is_rival], axis=1)
            found["kind"] = np.minimum(margins, _PLAIN_FIT)[:, None]
        if colours:
            own = self._colour_chances(looks)[:, [COLOURS.index(each) for each in colours]]
            found["colour"] = np.log(own.sum(1, keepdims=True).clip(1e-4, 0.5))
        if printed:
            asked = _SCALE * looks.embeddings @ captions.of(print_of(printed))
            others = logsumexp(_SCALE * looks.embeddings @ self.prints.T, axis=1)
            found["print"] = np.column_stack([asked - rivals, asked - others]).clip(max=3)
        return found

    def words_for(self, looks: Looks) -> tuple[str, str]:
        """The colour and the kind of the first thing. Each is empty unless it is likely true."""
        kinds = softmax(_SCALE * self.nouns @ looks.embeddings[0])[: len(THINGS)]
        colours = self._colour_chances(looks)[0]
        return (
            COLOURS[int(colours.argmax())] if colours.max() > _SAYS_COLOUR else "",
            THINGS[int(kinds.argmax())] if kinds.max() > _SAYS_KIND else "",
        )

    def _colour_chances(self, looks: Looks) -> Floats:
        """Things x `COLOURS`: the probability of each colour, by the embedding and the pixels.

        SigLIP2 knows white in shadow, and the pixels tell the thing from the table.
        """
        logits = _SCALE * looks.embeddings @ self.colours.T
        if looks.histograms is not None:
            logits = logits + np.log(named_shares(looks.histograms, COLOURS) + 0.03)
        return np.asarray(softmax(logits, axis=1))

    def save(self, path: Path) -> None:
        """Write it to a safetensors file, in the form that `shipped_glossary` reads."""
        tensors = {
            name: getattr(self, name).astype("f2") for name in ("nouns", "colours", "prints")
        }
        for part, calibration in self.calibrations.items():
            tensors |= calibration.tensors(part)
        save_file(tensors, path)


def without_opening(phrase: str) -> str:
    """The phrase without "the", "my" and the like, which say nothing of how a thing looks."""
    return _OPENING.sub("", phrase)


def _names_a_noun(phrase: str) -> bool:
    said = parse_mention(phrase).content - {*COLOURS, "something", "anything"}
    return bool(said) and any(said <= each for each in _NOUN_WORDS)


@cache
def shipped_glossary() -> Glossary:
    """The glossary that comes with the package, which is read only once."""
    tensors = load_file(SHIPPED)
    nouns, colours, prints = (tensors[name].astype("f4") for name in ("nouns", "colours", "prints"))
    return Glossary(nouns, colours, prints, {p: Mlp.named(p, tensors) for p in PARTS})
