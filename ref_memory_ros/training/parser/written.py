"""Examples from the model-written utterances, and variants of them with other things and slips."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random

from ref_memory_ros.language.catalogue import LANGUAGES
from ref_memory_ros.training.parser.markup import UNMARKED, labelled, read_sections
from ref_memory_ros.training.tagger import LabelledText

FOLDER = Path(__file__).with_name("utterances")
_FILLERS = {"thing": "things", "name": "names"} | dict.fromkeys(("on", "in", "by", "to"), "places")
_SPAN = re.compile(r"\[(\w+) [^\]]*\]")
_PUNCTUATION = re.compile(r"[,.!?;:\u3002\u3001\u00bf\u00a1]")
_LONG_WORD = re.compile(r"(?<![\[{\w])[a-zA-Z]{4,}")
_FRAME_WEIGHT = 8
"""The files `*-frames.txt` hold frequent or risky wordings, which get so many times as many."""
_KEEPS_ITS_THING = ("count",)  # Its noun is a plural with no article.


def written_examples(variants: int, seed: int) -> Iterator[LabelledText]:
    """Each line of each file as it is, and up to so many `variants` of it."""
    for path in sorted(FOLDER.glob("*.txt")):
        language = code if (code := path.stem.partition("-")[0]) in LANGUAGES else ""
        fillers = _fillers(language, path)
        count = variants * (_FRAME_WEIGHT if path.stem.endswith("-frames") else 1)
        for kind, lines in read_sections(path).items():
            if kind == "things":
                yield from (labelled(f"[thing {line}]", "bare", language) for line in lines)
            for line in lines if kind not in _FILLERS.values() else ():
                line = UNMARKED + line if kind == "foreign" else line
                own = {} if kind in _KEEPS_ITS_THING else fillers
                rng = Random(
                    f"{seed} {line}"
                )  # A new line leaves the others' variants as they are.
                others = (_variant(line, own, language, rng) for _ in range(count))
                for each in dict.fromkeys([line, *others]):
                    yield labelled(each, kind, language)


def _fillers(language: str, path: Path) -> dict[str, list[str]]:
    """The language's own lists, and five times over any that this file adds."""
    general, own = (
        read_sections(FOLDER / f"{language}.txt") if language else {},
        read_sections(path),
    )
    added = {} if path.stem == language else own
    return {key: general.get(key, []) + added.get(key, []) * 5 for key in _FILLERS.values()}


def _variant(line: str, fillers: Mapping[str, Sequence[str]], language: str, rng: Random) -> str:
    def refill(span: re.Match[str]) -> str:
        choices = fillers.get(_FILLERS.get(span[1], ""))
        if not choices or "{of" in span[0] or rng.random() < 0.2:
            return span[0]
        # People ask for a thing by the name that they have taught.
        choices = fillers["names"] if span[1] == "thing" and rng.random() < 0.1 else choices
        return f"[{span[1]} {rng.choice(choices)}]"

    unmarked = UNMARKED * line.startswith(UNMARKED)
    line = _SPAN.sub(refill, line.removeprefix(UNMARKED))
    if (draw := rng.random()) < 0.4:
        line = " ".join(_PUNCTUATION.sub(" " * (language != "zh"), line).split()) or line
    elif draw < 0.7 and not _PUNCTUATION.match(line[-1]):
        line += rng.choice("..!")
    if rng.random() < 0.15 and (long_words := [*_LONG_WORD.finditer(line)]):
        word = rng.choice(long_words)
        at = rng.randrange(word.start() + 1, word.end() - 1)
        slip = rng.choice([line[at + 1] + line[at], line[at + 1], line[at] + line[at : at + 2]])
        line = line[:at] + slip + line[at + 2 :]
    return unmarked + line
