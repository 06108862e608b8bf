"""Utterances that give a name, take one away or ask for one."""

import re

from ref_memory_ros.core.text import words
from ref_memory_ros.language.grammar.courtesies import (
    ADDRESS,
    THAT,
    THAT_IS,
    is_description,
    pattern,
    trim,
    whole,
)
from ref_memory_ros.language.intent import Intent

_HAS_NAME = whole(
    r"(?:(?:(?:tell|give) me|list|say) the names? (?:of|for)|do you (?:have|know) (?:a"
    r"|any) names? for"
    r"|how do (?:you|i|we) refer to|does(?=.* have a name$)|what do you know(?=.* as$)) "
    r"(?P<mention>.+?)(?: have a name| as)?|what(?:'s| is) its name"
    rf"|who(?:se|'s)(?: \w+)? is {THAT}"
)
_OWNER = whole(
    r"(?:whose is|who owns|who does(?=.* belong to$)) (?P<mention>(?:th\w+|it)\b.*?)(?: belong to)?"
)
_ASK_NAME = whole(
    r"(?:tell me |remind me |do you (?:know|remember) )?"
    r"(?:what (?:do |does |did |should |would )?\w+ (?:call(?:ed)?|name)"
    r"|what(?:'s| is) (?:the|your) name (?:of|for)"
    r"|what names? (?:do you (?:have|know|use) for|does|did (?:i|we) give)"
    r"|what(?:'s| is)?(?=.* (?:called|named)$)"
    rf"|what(?:'s| is)(?= {THAT}$)) (?P<mention>.+?)(?: is called| called| named| have)?"
)
_FORGET = whole(
    r"(?:.*, )?(?:you can )?(?:(?:forget|unlearn|delete|remove|erase|clear|drop|wipe|lose|discard"
    r"|scrap"
    r"|get rid of|stop using|do(?:n'?t| not) use|take(?=.* name off )) (?:about )?"
    r"(?:(?:that|this|its|(?:all )?the|the last|my) (?:name|nickname"
    r"|label)s?(?: from (?:your )?memory"
    r"| (?:of|for|from|off|on|(?:that )?(?:i|we) (?:just )?(?:gave|taught you)(?: to| for)?"
    r"|you (?:have|learned|learnt) for)(?: (?P<mention>.+))?| (?P<name>.+?))?"
    r"|(?:what|that) (?:i|we|you) (?:call(?:ed)?|named) (?P<called>.+?)"
    r"|(?:what )?(?P<owned>the [\w ]+?|(?<=what )(?:it|that|this))(?:'s name|(?:'s| is) called))"
    r"(?: any ?more)?"
    rf"|forget that {THAT_IS} (?:called |named )?(?P<said>.+)"
    r"|(?:forget|unlearn) (?:about )?(?P<bare>(?:my|the|\w+'s) .+))"
)
_UNLEARN = whole(rf"un(?:learn|name) {THAT}|(?:that|the|its) name is wrong, (?:forget|delete) it")
_CALL = (
    r"(?:(?:we|i)(?:'ll| will| usually| always| like to| want to"
    r"|(?:'m|'re) (?:gonna|going to))? |i'd like to |you (?:can|should) |lets |(?:i'm|we're"
    r"|start) (?=calling))?"
    r"(?:call(?:ing)?|(?:re|nick)?name|label|(?<=i )named)"
)
_NAME_START = r"(?:my|the|our|a|an|\w+'s)\b"
_STOP_CALLING = [
    whole(rf"{source} (?P<name>.+?)(?: any ?more)?")
    for source in (
        rf"(?:(?:stop|quit) calling|(?:no longer|do not|don'?t) call) (?P<mention>{THAT}"
        rf"|the \w+(?: \w+)??)",
        rf"(?P<mention>{THAT}|the [\w ]+?)(?:'s| is)(?: not|n't| no longer) (?:called|named)",
    )
]
_BEFORE_TEACHING = (
    r"(?:(?:from (?:now|here) on|(?:remember|note)(?: that)?|fyi|for the record"
    r"|for future reference)[,:]? )?"
)
_EXPLICIT = pattern(
    r'"|\b(?:called|named?|now on|remember|as|goes by|belongs|what i call)\b'
    r"|\bcall \w+ (?-i:[A-Z][a-z])"
)
_TEACH = [
    whole(rf"{_BEFORE_TEACHING}(?:{source})")
    for source in (
        rf"{_CALL} (?P<mention>.+?),? "
        r"(?:as )?[\"'](?P<name>.+?)[\"']?",
        r"(?:remember|save|store|learn|label|mark|tag|think of|(?:(?:i|we)(?:'ll)? )?refer to"
        r"|know) "
        r"(?P<mention>.+) as (?P<name>.+)",
        r"rename (?P<mention>.+) (?:to|as) (?P<name>.+)",
        r"give (?P<mention>.+) the (?:nick)?name (?P<name>.+)",
        r"(?:the|my|our) name (?:of|for) (?P<mention>.+) is (?P<name>.+)",
        rf"(?P<mention>{THAT}|(?:the|this|that) [\w ]+?)'?s name is (?P<name>.+)",
        rf"{_CALL} (?P<mention>{THAT}) (?P<name>.+)",
        rf"{_CALL} (?P<mention>(?:the|my|this|that) .+)"
        rf"(?<! on)(?<! in)(?<! to)(?<! of)(?<! at) (?P<name>{_NAME_START}.*)",
        rf"{_CALL} (?P<mention>(?:the|my|this|that) .+?) (?P<name>(?-i:[A-Z][a-z]+ ?)+)",
        r"(?:call|name|label) (?P<mention>(?:the|my|this|that) .+) (?P<name>[^ ]+)",
        r"(?P<mention>.+?)(?:(?:'s| is| will be| is now| should be| shall be) "
        r"(?:called|named|known as|what (?:i|we) call)| goes by) (?P<name>.+)",
        r"(?P<mention>.+?)(?: here)?(?:'s| is) (?P<name>mine|(?:my|our) .+|\w+'s(?: .+)?)",
        r"(?:(?<=now on )|(?<=here on )|(?<=now on, ))(?P<mention>.+?)(?: is|'s) (?P<name>the .+)",
        r"(?P<mention>.+?) belongs to (?P<owner>\w+)",
    )
]


def parse_naming(text: str, plain: str) -> Intent | None:
    """`plain` is the text without the courtesies at its end."""
    if found := _ASK_NAME.fullmatch(plain) or _HAS_NAME.fullmatch(plain) or _OWNER.fullmatch(plain):
        return Intent("ask_name", found["mention"] or "it")
    for stop_calling in _STOP_CALLING:
        if found := stop_calling.fullmatch(plain):
            return Intent("forget", found["mention"], found["name"])
    if _UNLEARN.fullmatch(plain):
        return Intent("forget", "it")
    if found := _FORGET.fullmatch(plain):
        name = trim(found["name"] or found["said"] or found["bare"] or "")
        mention = found["mention"] or found["called"] or found["owned"]
        return Intent("forget", mention or name or "it", name)
    address = re.match(rf"(?i) {ADDRESS}\b", text.removeprefix(plain))
    if address and re.search(r"(?i)\b(?:call|name)", plain):
        plain += address[0]  # In "call the red mug Buddy" it is the name.
    if re.search(r"(?i) from now on\W*$", text):
        plain = f"from now on {plain}"
    if not text.endswith("?") or re.match(r"(?i)can|could|will|would", text):
        for teach in _TEACH:
            if (found := teach.fullmatch(plain)) and (intent := _teaching(found)):
                return intent
    return None


def _teaching(found: re.Match[str]) -> Intent | None:
    mention, owner = found["mention"], found.groupdict().get("owner")
    name = trim(found.groupdict().get("name") or ("mine" if owner == "me" else f"{owner}'s"))
    is_thing = re.fullmatch(THAT, mention, re.IGNORECASE) or (
        re.match(r"(?i)(?:the|my|this|that) ", mention)
        and is_description(["the", *words(mention)[1:]])
    )
    if not is_thing or not words(name):
        return None
    # "It's my pleasure" and "call it a night" have the form of a teaching.
    is_explicit = _EXPLICIT.search(found.string)
    is_doubtful = bool(re.fullmatch(THAT, mention, re.IGNORECASE)) and not is_explicit
    return Intent("teach", mention, name.strip("'"), is_doubtful=is_doubtful)
