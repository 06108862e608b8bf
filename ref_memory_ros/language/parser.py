"""Reads an utterance into an `Intent`, with the tagger that `ref-memory train parser` fits.

The tagger says what kind of utterance it is, in which language, and what role each word has. An arm
may follow a request, so one that the tagger is not sure of is no request.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

from ref_memory_ros.core.tagging import TextTagger
from ref_memory_ros.core.text import clean, words
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.language.destination_words import with_spots, without_lead
from ref_memory_ros.language.intent import Intent, Kind
from ref_memory_ros.language.slots import Slots
from ref_memory_ros.language.stop_words import forbids, negates, stop_language

LONGEST_REQUEST = 400
"""A longer utterance, in characters, is not read unless it is a stop."""
CHOICES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_FINER_LABELS: dict[str, dict[str, Any]] = {
    "bare": {"kind": "fetch", "is_bare": True},
    "instead": {"kind": "correct", "is_instead": True},
    "open": {"kind": "release", "opens": True},
    "foreign": {"kind": "chat", "refusal": "other_language"},
    **{label: {"kind": "fetch", "is_bare": True, "choice": at} for label, at in CHOICES.items()},
}
# An utterance moves an arm only if the labels of one of these groups have `_SURE` between them.
_MOVES = (
    ("fetch", "bare", "place", "correct", "instead", "other", *CHOICES),
    ("release", "open", "place"),
    ("confirm", "resume"),
    ("home",),
)
_SURE, _SURE_WITH_NO_VERB, _SURE_OF_LANGUAGE = 0.7, 0.8, 0.85
_NEEDS_AN_OBJECT = ("fetch", "place", "locate", "correct", "teach", "forget", "ask_name")
_MAY_HIDE_A_NAME = (
    "fetch",
    "place",
    "locate",
    "correct",
    "reject",
    "decline",
    "chat",
    "unsupported",
)
_SOUND_NOTE = re.compile(r"\[[^\]]{4,}\]")
_LETTER = r"(?![\x00-\u024f])\w"
_LABEL = re.compile(r"#(\d{1,9})\b")
_OTHER_SCRIPT = re.compile(rf"[\x00-\u024f]{{6,}} ((?:{_LETTER})+(?: (?:{_LETTER})+)*)")
_OWNER = re.compile(r"^(?:the|my|\w+'s) ")


class CommandParser:
    """Reads utterances with `tagger`."""

    def __init__(self, tagger: TextTagger) -> None:
        self._tagger = tagger

    def read(self, text: str, names: Iterable[str] = ()) -> Intent:
        """What an utterance asks for.

        Args:
            text: Anything that was said.
            names: The taught names of what is in view. A request for one of them is understood,
                however little it sounds like a thing.

        Raises:
            InputError: The text is no string, or has over 2,000 characters.
        """
        text = clean(_SOUND_NOTE.sub(" ", clean(text)).replace("*", ""))
        if (language := stop_language(text)) is not None:
            return Intent("stop", language=language)
        if len(text) > LONGEST_REQUEST or not words(text):
            return Intent("chat", refusal="too_long" if words(text) else "")
        names = list(names)
        intent = self._with_number(text, names) or self._with_other_script(text) or self._read(text)
        if intent.kind == "correct" and intent.destination:
            # To fetch the thing of "no, put the can on the box" would do half of it.
            places = self._read(without_lead(text) or text).kind == "place"
            intent = replace(intent, is_instead=intent.is_instead or places)
        if intent.kind in _MAY_HIDE_A_NAME:
            for name in (_OWNER.sub("", each) for each in names):
                if name not in intent.mention.lower() and (named := self._with_name(text, name)):
                    return named
        return intent

    def language_of(self, text: str) -> str:
        """The code of the likeliest language of some words."""
        chances = self._tagger.tag(text).of_text("language")
        return max(chances, key=chances.__getitem__)

    def _with_number(self, text: str, names: Iterable[str]) -> Intent | None:
        """The reading of a sentence with "#2", as pictures label a thing, if that is its ID."""
        if not (found := _LABEL.search(text)) or any(found[1] in words(each) for each in names):
            return None
        intent = self._read(text.replace(found[0], f"number {found[1]}"))
        return intent if intent.object_id == int(found[1]) and intent.kind != "teach" else None

    def _with_other_script(self, text: str) -> Intent | None:
        """The reading of a sentence in Latin letters that goes on to a name in others."""
        found = _OTHER_SCRIPT.match(text)
        return self._with_name(text, found[1]) if found else None

    def _with_name(self, text: str, name: str) -> Intent | None:
        """The request that `text` makes if an everyday noun stands in for the name in it."""
        found = re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text, re.IGNORECASE)
        if found is None:
            return None
        before, after = text[: found.start()], text[found.end() :]
        noun = catalogue(self.language_of(f"{before} {after}".strip() or "the")).noun_phrase(
            "spatula", has_article=False
        )
        # With no word before it, a new name would run on from the words for its object.
        for stand_in in (noun, f"my {noun}"):
            intent = self._read(before + stand_in + after)
            slots = intent.mention, intent.reference, intent.name
            is_kept = stand_in in (intent.name if intent.kind == "teach" else intent.mention)
            if is_kept and intent.kind not in ("chat", "unsupported"):
                mention, reference, taught = (it.replace(stand_in, found[0]) for it in slots)
                intent = replace(intent, mention=mention, reference=reference, name=taught)
                return replace(intent, language="") if stand_in == noun or taught else None
        return None

    def _read(self, text: str) -> Intent:
        tagging = self._tagger.tag(text)
        chances, languages = tagging.of_text("kind"), tagging.of_text("language")
        label, likeliest = (max(each, key=each.__getitem__) for each in (chances, languages))
        language = likeliest if languages[likeliest] >= _SURE_OF_LANGUAGE else ""
        shares = [sum(map(chances.__getitem__, each)) for each in _MOVES if label in each]
        if shares and max(shares) < (_SURE_WITH_NO_VERB if label == "bare" else _SURE):
            return Intent("chat", language=language, refusal="not_sure")
        intent = Intent(**_FINER_LABELS.get(label, {"kind": cast(Kind, label)}))
        if intent.choice is not None and negates(text):
            return Intent("reject", choice=intent.choice, language=language)
        if intent.kind == "chat" or intent.choice is not None:
            return replace(intent, language="" if intent.refusal else language)
        intent = Slots(tagging, likeliest).fill(replace(intent, language=language))
        is_request = intent.kind in ("fetch", "place", "other") or intent.is_instead
        rest = text.replace(intent.mention, " ") if intent.mention else text
        is_negated = intent.is_bare and (negates(rest) or negates(intent.mention[:6].split(" ")[0]))
        if is_request and (forbids(rest) or is_negated):
            return replace(intent, kind="decline", is_bare=False, is_instead=False, then=())
        is_described = bool(intent.mention) or intent.object_id is not None
        lacks_an_object = (intent.is_bare or intent.kind == "count") and not is_described
        if lacks_an_object or (intent.kind == "teach" and not words(intent.name)):
            return Intent("chat", language=language, refusal="not_sure")
        if intent.kind == "correct" and not is_described:
            return Intent("reject", language=language)
        if intent.is_bare and text.endswith("?"):
            intent = replace(intent, kind="locate")
        if intent.kind == "release" and intent.destination:
            intent = replace(intent, kind="place")  # Letting go where it is would do half of it.
        intent = with_spots(intent, text)
        if intent.kind in _NEEDS_AN_OBJECT and not intent.mention:
            return replace(intent, mention="it", reference="it")
        return intent
