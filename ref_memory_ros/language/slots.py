"""Gathers the words that the tagger has given roles into the objects and places of an intent."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from ref_memory_ros.core.tagging import Span, Tagging
from ref_memory_ros.core.text import words
from ref_memory_ros.language.catalogue import catalogue
from ref_memory_ros.language.intent import Intent, Quantity, Relation

THINGS = ("thing", "thing2", "thing3")
"""The roles of the objects of a sequence, in order."""
RELATIONS = ("on", "in", "by", "to")
_PUNCTUATION = ' .,;:!?"-\u3002\u3001\u00bf\u00a1'
_OF = ("di", "de", "von", "s")
_OWNER_WITHIN_WORDS = {"mine": 2, "owner": 6}
"""Further on in a description, an owner is that of a landmark."""


class Slots:
    """The roles in `tagging`, whose text is in `language`."""

    def __init__(self, tagging: Tagging, language: str) -> None:
        self._text, self._language = tagging.text, language
        roles = [(role, self._with_signs(span)) for role, span in tagging.spans("role")]
        self._roles = [(role, span) for role, span in roles if words(self._words(span))]
        self._marks = tagging.spans("mark", whole_words=False)

    def fill(self, intent: Intent) -> Intent:
        """`intent` with its objects, their destinations, and any name."""
        things = [span for role in THINGS if (span := self._span(role))]
        steps = [self._step(intent, things, at) for at in range(max(len(things), 1))]
        name = self._span("name")
        return replace(
            steps[0],
            then=tuple(replace(each, is_bare=False) for each in steps[1:]),
            name=self._with_owner_first(name)[0] if name else "",
            besides=", ".join(self._words(span) for role, span in self._roles if role == "else"),
        )

    def _step(self, intent: Intent, things: Sequence[Span], at: int) -> Intent:
        parts = list(things[at : at + 1])
        if at == 0:
            parts = sorted([*parts, *(span for role, span in self._roles if role == "more")])
            if number := self._span("id"):
                intent = replace(intent, object_id=self._number(self._words(number)))
                parts = [number]
        # In "A and B in the bowl", the first destination after a thing is its own.
        places = [(role, span) for role, span in self._roles if role in RELATIONS]
        later = [each for each in places if not parts or each[1] > parts[0]] or places[: at == 0]
        if later:
            (relation, (start, _)), stops = later[0], [each[0] for each in things[at + 1 :]]
            limit = min((each for each in stops if each > start), default=len(self._text))
            end = max(span[1] for role, span in later if role == relation and span[0] < limit)
            destination = self._with_owner_first((start, end))[0]
            intent = replace(intent, relation=cast(Relation, relation), destination=destination)
        if not parts:
            return intent
        reference, owner = self._with_owner_first(parts[0])
        return replace(
            intent,
            mention=", ".join(map(self._words, parts)),
            reference=", ".join([reference, *map(self._words, parts[1:])]),
            owner=owner,
            quantity=self._quantity(things[at])[0] if things else "the",
        )

    def _with_signs(self, span: Span) -> Span:
        """The span and any signs that cling to its end, as in "type A+" and "sample [B]"."""
        rest = self._text[span[1] :]
        return span[0], span[1] + len(rest) - len(rest.lstrip("])+#-"))

    def _span(self, role: str) -> Span | None:
        """From the first word in a role to the last, so that no word between them is lost."""
        spans = [span for each, span in self._roles if each == role]
        return (spans[0][0], spans[-1][1]) if spans else None

    def _words(self, span: Span) -> str:
        return self._text[span[0] : span[1]].strip(_PUNCTUATION)

    def _marks_in(self, span: Span, *labels: str) -> list[tuple[str, Span]]:
        inside = (each for each in self._marks if span[0] <= each[1][0] < span[1])
        return [each for each in inside if each[0] in labels]

    def _quantity(self, span: Span) -> tuple[Quantity, list[Span]]:
        """How many are wanted, and the words that say so. Only a phrase's first words can."""
        for label, mark in self._marks_in(span, "any", "both", "all", "count")[:1]:
            if len(words(self._text[span[0] : mark[0]])) <= 1 and mark != span:
                count = self._number(self._words(mark)) if label == "count" else None
                quantity = "any" if count == 1 else count or "all" if label == "count" else label
                return cast(Quantity, quantity), [mark]
        return "the", []

    def _with_owner_first(self, span: Span) -> tuple[str, str | None]:
        """The words as the memory takes them, and their owner. "La mia tazza" is "my tazza"."""
        dropped = self._quantity(span)[1]
        for label, mark in self._marks_in(span, "mine", "owner")[:1]:
            before = words(self._text[span[0] : mark[0]])
            owner = "" if label == "mine" else self._words(mark)
            if self._language == "en":
                return self._without(span, dropped), None if before else owner
            links = [each for _, each in self._marks_in(span, "of")[:1]]
            # In "il giocattolo del cane", the article shows that the owner is no person's name.
            is_a_name = not owner.islower() or all(self._words(it) in _OF for it in links)
            if len(before) < _OWNER_WITHIN_WORDS[label] and is_a_name:
                dropped += [mark, *links]
                articles = {each.article for each in catalogue(self._language).kinds.values()}
                first, _, rest = (left := self._without(span, dropped)).partition(" ")
                left = rest if rest and first.lower() in articles else left.removeprefix("的")
                return f"{owner}'s {left}".strip() if owner else f"my {left}".strip(), owner
        return self._without(span, dropped), None

    def _without(self, span: Span, dropped: Sequence[Span]) -> str:
        kept = (at for at in range(*span) if not any(start <= at < end for start, end in dropped))
        left = " ".join("".join(self._text[at] for at in kept).split()).strip(_PUNCTUATION)
        return left if words(left) else self._words(span)

    def _number(self, text: str) -> int | None:
        # In "object 2 on object 3" the two may share a span, and they are not 23.
        digits = re.search(r"\d+", re.sub(r"(?<=\d)[,. ](?=\d)", "", text))
        numbers = catalogue(self._language).numbers
        # In Chinese a measure word follows the number.
        return int(digits[0]) if digits else numbers.get(text.lower()) or numbers.get(text[:-1])
