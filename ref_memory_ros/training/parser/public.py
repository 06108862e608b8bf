"""Examples from public sentences. Their sources label only the act, so patterns mark the words."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from ref_memory_ros.benchmarks.intents.public_sets import PublicCommand, read_source
from ref_memory_ros.core.text import clean
from ref_memory_ros.training.parser.markup import UNMARKED, labelled
from ref_memory_ros.training.tagger import LabelledText

_MOST = {("alfred", "fetch"): 1800, ("alfred", "place"): 1800, ("alfred", "other"): 1500}
_MOST |= {("clinc", "other"): 7000}
# To a robot, these topics of a voice assistant are no small talk.
_ALSO_FOR_A_ROBOT = ("yes", "no", "cancel", "what_can_i_ask_you", "find_phone")
# ALFRED counts carrying a thing somewhere as walking.
_CARRIES = re.compile(
    r"(?i)^(?:take|carry|bring|move|pick|grab|put|place|get)\b.{,8}\b(?:the|it)\b"
)
_STEP = r"(?:open|close|shut|turn|walk|go|head|move|step|look|face|carry|heat|wash)\b"
_BEFORE = rf"(?:(?P<before>{_STEP}.*?)(?:,|\.|,? and|,? then|,? and then) )?"
_AFTER = rf"(?:(?:,|\.|,? and|,? then|,? and then) (?P<after>{_STEP}.*?))?\W*"
_FETCH = re.compile(
    rf"(?i){_BEFORE}(?:pick ?up|pick|grab|take|get|remove|retrieve) "
    rf"(?P<thing>[^.]+?)(?: up)?{_AFTER}"
)
_PLACE = re.compile(
    rf"(?i){_BEFORE}(?:put|place|set|drop|leave)(?: down)? (?P<thing>[^.,]+?)(?: back| down)?"
    r" (?:(?P<on>on top of|on ?to|on)|(?P<in>inside of|inside|in ?to|in(?! front))"
    rf"|next to|beside|behind|in front of|to the \w+ of) (?P<place>[^.]+?){_AFTER}"
)


def public_examples(folder: Path, rng: Random) -> Iterator[LabelledText]:
    """A sample of the ALFRED and CLINC150 sentences in `folder`. The other sources only test."""
    for (source, act), most in _MOST.items():
        lines = [each for each in read_source(folder, source) if each.act == act and _suits(each)]
        for line in rng.sample(lines, min(most, len(lines))):
            text = re.sub(r"[\[\]{}]", "", clean(line.text))
            if act == "other":
                yield labelled(text, "chat" if source == "clinc" else "unsupported", "en")
            else:
                yield labelled(_marked(text, _FETCH if act == "fetch" else _PLACE), act, "en")


def _suits(line: PublicCommand) -> bool:
    is_carried = line.act == "other" and not line.topic and _CARRIES.match(line.text)
    return not is_carried and line.topic not in _ALSO_FOR_A_ROBOT


def _marked(text: str, pattern: re.Pattern[str]) -> str:
    found = pattern.fullmatch(text)
    if found is None or re.search(r"\b(?:and|with)\b", found["thing"]):
        return UNMARKED + text
    groups = found.groupdict()
    relation = next((each for each in ("on", "in") if groups.get(each)), "by")
    roles = {"after": "else", "place": relation, "thing": "thing", "before": "else"}
    for group, role in roles.items():
        if groups.get(group) and groups[group] != "it":
            start, end = found.span(group)
            text = f"{text[:start]}[{role} {text[start:end]}]{text[end:]}"
    return text
