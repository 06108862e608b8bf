"""Utterances about what the robot has just done."""

import re

from ref_memory_ros.language.grammar.courtesies import ELSEWHERE, THAT, THAT_IS, trim, whole
from ref_memory_ros.language.grammar.naming import parse_naming
from ref_memory_ros.language.intent import Intent, Kind

_NO = (
    r"(?:(?:no+|nope|nah|naw|n?uh[- ]uh|mm+ no|wrong|incorrect|oops|whoops|wait|not quite|negative"
    r"|my (?:bad|mistake)(?=,)|correction(?=[:,])|close,? but)\b[\s,.:!-]*)"
)
_YES = (
    r"(?:(?:ok(?:ay)?(?=\W*$)|yes+|yeah?|yep|yup|ya|sure|correct|exactly|precisely|perfect"
    r"|bingo|totally|aye|true|mm hmm?|indeed|absolutely"
    r"|of course|definitely|right(?=\W*$|,)|uh[- ]huh|mm-?hmm?|mhm+|affirmative|confirm(?:ed)?)\b"
    r"[\s,.!]*)"
)
_NOT_THAT = (
    rf"(?:not {THAT}(?: either)?|not (?:that|this) \w+|(?:the )?wrong \w+"
    rf"|(?:{THAT_IS}|you(?:'ve| have|'re)? \w+(?: up| me)?) (?:the )?wrong(?: \w+)?"
    rf"|(?:(?:{THAT_IS} )?not|(?:that|this|it) isn'?t) (?:it|right|correct|mine|my [\w ]+"
    rf"|the (?:right \w+|one)|(?:the \w+|what) i \w+(?: for)?)|{THAT_IS} (?:incorrect|false)"
    rf"|i (?:wasn'?t|was not) (?:talking about|asking for) {THAT}"
    rf"|{THAT_IS} (?:(?:someone|somebody) else's|something else)"
    rf"|i (?:didn'?t|did not) (?:mean|ask for|want|say) {THAT}|i don'?t (?:mean {THAT}"
    rf"|want (?:that|this) one))"
)
_I_MEANT = (
    r"(?:i (?:actually )?(?:meant|mean|said|wanted|asked for|was (?:asking for|talking about))"
    r"|it'?s|it is|make (?:it|that)) "
)


_HELD = rf"(?:{THAT}|(?:the|my) (?!subject|.* (?:in|into) )[\w ]+?)"
_SURFACE = r"on(?:to)? the (?:table|desk|counter|bench)"
_WHOLE: dict[Kind, re.Pattern[str]] = {
    "undo": whole(
        rf"{_NO}*(?:(?:undo|revert)\b.*|reverse {THAT}|(?:i )?take (?:that|it) back"
        r"|(?:take|roll) (?:back )?(?:that|the|my) (?:last )?(?:correction|change|step"
        r"|(?<=last )one)(?: back)?"
        r"|go back(?: a step| one step| to (?:how|what|the way) it was.*)?|(?:ctrl|control)[ +-]?z"
        rf"|take back what .+|roll (?:{THAT} )?back)|.*, (?:please )?(?:undo|revert)(?: {THAT})?"
    ),
    "cancel": whole(
        rf"{_NO}*(?:(?:.*, )?never ?mind(?!,)\b.*|never ?mind,.*|nvm|forget (?:it|about it"
        rf"|about that|that|i (?:asked|said.*)"
        r"|what i (?:just )?(?:asked|said).*|the whole thing|(?:that|the|my) (?:last )?request)"
        r"|(?:scratch|scrap|disregard) that|cancel what .+|(?:ignore|disregard) (?:my|the"
        r"|that) (?:last )?(?:message|request|command)|it's not important|don'?t trouble yourself"
        r"|call it off|not needed(?: any ?more)?"
        r"|(?:it )?doesn'?t matter|cancel(?: it| that| (?:my|the|that) (?:last )?\w+)?"
        r"|no need(?: any ?more)?"
        rf"|skip(?: {THAT})?|i(?:'ve)? changed my mind|don'?t (?:bother|worry(?: about (?:it"
        rf"|that))?)"
        rf"|neither\b.*)"
        r"(?:,? (?:actually|after all|really|it's (?:fine|ok|okay)))?"
    ),
    "release": whole(
        rf"(?:you (?:can|may) )?(?:(?:put|set|lay|place) {_HELD} (?:back )?(?:down|back)"
        rf"(?: {_SURFACE}| where .+| there)?|(?:put|set) (?:down|back)(?: [\w ]+)?"
        rf"|let (?:{_HELD} )?go(?: of [\w ]+)?"
        rf"|(?:release|drop)(?! th\w+ (?:name|request))(?: {_HELD}| your grip)?"
        rf"|(?:put|set|place|leave|lay|rest) it {_SURFACE}|(?:give|hand) it back"
        r"|open (?:your |the )?(?:gripper|hand|fingers))"
    ),
    "home": whole(
        r"(?:go|move|return)(?: back)?(?: to(?: your| the)?)? home(?: pos(?:e|ition))?"
        r"|park(?: (?:the|your) arm)?|retract (?:the|your) arm"
    ),
    "resume": whole(r"(?:you (?:can|may) )?(?:continue|resume|carry on|keep going)"),
    "other": whole(
        # "Now get the other one" and "give me another" ask for one more.
        r"(?<!now )(?<!then )(?<!and )(?!.* me another|(?:get|grab|take|i \w+) another)"
        rf"{_NO}*(?:{_NOT_THAT}[\s,.!-]*)?(?:{_I_MEANT}|(?:try|take|get|grab|pick|pick up|give me"
        r"|get me|bring me|i want|i need) )?(?:(?:the other|other|another|a different)"
        r"(?! (?:day|night|week|time|story|people)\b)(?: \w+)?|something else)"
        r"(?:,? i meant?)?"
    ),
    "reject": whole(
        rf"(?!wait|oops|whoops|(?<=oh )no$){_NO}+|{_NO}*{_NOT_THAT}(?:[\s,.!]+{_NO}+)?"
    ),
    "confirm": whole(
        rf"{_YES}+(?:please|that one|this one|do it|go ahead|it is|i do"
        rf"|(?:good|nice) (?:job|work)|well done|{THAT_IS} (?:mine|my [\w ]+))?"
        rf"|{_YES}*(?:{THAT_IS} (?:exactly )?(?:right|it|correct|the (?:right|correct) \w+"
        r"|the one|(?:the one|what) i \w+(?: for)?)|you (?:got|guessed|nailed"
        r"|found) it(?: right)?|right one|spot on"
        r"|that(?: one)?(?: works|'ll do| will do)|(?:sounds|looks) (?:good|right)|you're right)"
    ),
}
_OPENS = whole(r"(?:you (?:can|may) )?(?:release|open|let (?:\w+ )?go)\b.*")
_CORRECT = whole(
    rf"(?:{_NO}*{_NOT_THAT}[\s,.!-]+|{_NO}+(?:(?:sorry|actually),? )?"
    r"|(?=i (?:actually )?(?:mean|said|wanted|asked for|was talking about)|make (?:it|that) the )"
    r"|(?:(?<=actually )|(?<=actually, )|(?<=sorry, )|(?<=sorry ))"
    r"(?=the |my |i (?:want|need)(?:ed)? (?:the|my) )"
    r"|(?:or )?rather (?=the |my ))"
    rf"(?:{_I_MEANT})?(?P<mention>.+)"
)
_INSTEAD = whole(
    rf"{_NO}*not (?:the|my) [^,]+?(?:,| (?<= one )(?=the )| (?=but ))"
    rf" ?(?:but )?(?:{_I_MEANT})?(?P<mention>.+)"
)
_AFTERTHOUGHTS = [
    whole(source)
    for source in (
        r"[^,.]+[,.] (?:but )?i (?:meant|mean|wanted|asked for) (?P<mention>(?:the|my) .+)",
        rf"{_NO}+{THAT_IS} [^,.]+[,.] i (?:want|need) (?P<mention>(?:the|my) .+)",
        r"(?:it's )?(?P<mention>(?:the|my) .+?),? (?:i mean|i meant|(?<= one )actually)",
        r"scratch that[,.]? (?P<mention>(?:the|my) .+)",
        r"try (?P<mention>the (?:\w+ )?one\b.*)",
    )
]
_RATHER = whole(r"(?P<mention>the [\w ]+ one),? not (?:the|that|this) .+")


def parse_follow_up(text: str) -> Intent | None:
    """None if it is none of these. The mention of a `correct` may still hold a whole request."""
    plain = re.sub(r"(?i),? (?:from now on|instead)\b", "", trim(text, keep_quotes=True))
    for kind, form in _WHOLE.items():
        if form.fullmatch(plain) or form.fullmatch(text.strip(" .!")):
            if kind == "release" and re.search(ELSEWHERE, plain, re.IGNORECASE):
                return Intent("unsupported")
            return Intent(kind, opens=kind == "release" and bool(_OPENS.fullmatch(plain)))
    if naming := parse_naming(text, plain):
        return naming
    for form in (_INSTEAD, _RATHER, *_AFTERTHOUGHTS, _CORRECT):
        if found := form.fullmatch(plain):
            return Intent("correct", found["mention"])
    return None
