"""Slips of the finger and the tongue, put right before the grammar reads an utterance."""

import re

from ref_memory_ros.core.text import word_set
from ref_memory_ros.language.grammar.courtesies import pattern

_SLIPS = [
    (pattern(slip), meant)
    for slip, meant in {
        r",? ?\b(?:u+m+|u+h+(?![- ](?:huh|uh))|erm?)\b,? ": " ",
        r"\bpl[sz]\b": "please",
        r"\boher\b": "other",
        r" once (?:more|again)\b": "",
        r"\bment\b": "meant",
        r"\b(?:were|wear)(?= is\b|'s)": "where",
        r"\b(?:pik|pic|pck)(?= up\b)": "pick",
        r"\b(?:teh|hte|th)\b(?= \w)": "the",
        r"\b(the|my|pick|get|grab|(?:can|could|would) you)(?:,? \1\b)+": r"\1",
        r"(?<= you), please\b,?": " please",
        r"\b(what|that|where)s\b": r"\1's",
        r"^st[ip]p\b": "stop",
        r",? ?\bif (?:you please|it's (?:not too much|no) trouble|possible)\b,?": "",
        r"\bgiv\b": "give",
        r"\bgimmie\b": "gimme",
        r"\bcal(?= (?:it|this|that|the)\b)": "call",
        r"\b(?:donot|do nto|dnot|don t)\b": "do not",
        r"\b(can|could|would|will) ya\b": r"\1 you",
        r"\blemme\b": "let me",
        r"(?:,? |^)(?:when(?:ever)?|if) you "
        r"(?:can|could|(?:have|get) a (?:sec|second|moment|minute|chance)"
        r"|(?:do|would)n'?t mind)\b(?:,|(?<=mind)|(?<=chance)|(?=\W*$)|(?= please))": "",
    }.items()
]
_WORDS_IN_USE = word_set("were stoop forge cold wong bing brig garb")
_KEYWORDS = word_set(
    "bring grab fetch pick take give get where please down other undo cancel wrong stop release "
    "forget nevermind name can could you yes that"
)


def _mistypings(word: str) -> set[str]:
    """Two letters exchanged, one doubled or, in a long word, one left out. The first is right."""
    inner = range(1, len(word))
    exchanged = {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in inner[:-1]}
    doubled = {word[:at] + word[at] + word[at:] for at in inner}
    dropped = {word[:at] + word[at + 1 :] for at in inner if len(word) > 4}
    return (exchanged | doubled | dropped) - _WORDS_IN_USE


_MEANT = {slip: word for word in _KEYWORDS for slip in _mistypings(word)}


def put_right(text: str) -> str:
    """Correct common typing mistakes in the words that the grammar relies on."""
    text = re.sub(r"[A-Za-z]+", lambda word: _MEANT.get(word[0].lower(), word[0]), text)
    for slip, meant in _SLIPS:
        text = slip.sub(meant, text)
    return " ".join(text.split())
