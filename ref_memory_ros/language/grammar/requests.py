"""What an utterance asks for. An arm may follow a fetch, so anything doubtful is not one."""

import re
from dataclasses import replace
from functools import lru_cache

from ref_memory_ros.core.text import clean, word_set, words
from ref_memory_ros.language.grammar.courtesies import (
    DETERMINERS,
    ELSEWHERE,
    OPENERS,
    POLITE,
    is_description,
    pattern,
    trim,
)
from ref_memory_ros.language.grammar.follow_ups import parse_follow_up
from ref_memory_ros.language.grammar.typos import put_right
from ref_memory_ros.language.intent import Intent

_FETCH = pattern(
    rf"^{OPENERS}{POLITE}(?:(?:(?:get|grab|take) a?hold of|pick[ -]?up|pick(?: out)?|grab|get|take"
    r"|fetch|bring|pass|give|lift|grasp|hand(?= me| us| over| across| the| my| it| that| \w+'s)"
    r"|retrieve"
    r"|gimme|carry(?=.* over\b)|snag|select|choose|obtain|(?:let's )?go (?:for"
    r"|with)(?= the [\w ]+ one)|find(?=.* and (?:bring|give|hand|pass) it)|collect|gather|scoop"
    r"|reach(?: for)?(?= me| the| my)|let me (?:have|get|borrow)"
    r"|let's have|(?:toss|slide|send|chuck|lend)(?= me the| me my| me that| the .* over\b)"
    r"|(?:mind |(?<=mind ))(?:pick|grabb|gett|fetch|bring|hand|pass|lift)ing)"
    r"(?: me| us)?(?: up| over| back(?= the | my ))?"
    r"|(?:i|we)(?:(?:'?d| would)(?: really)? (?:like|love)(?: to (?:have|get)(?= the | my ))?"
    r"|(?: really| also| just)? (?:want|need|require)"
    r"|(?:'?ll| will|'m gonna) (?:take|have|need|go with)|(?:'m| am|'re) (?:going to|gonna) need"
    r"| could (?:really )?(?:use|do with))(?! to| you)|(?:need|want)(?= the | my )"
    r"|(?:i'm|i am) (?:ready for|after)(?= the | my )|help me (?:get|grab|pick up)(?= the | my )"
    r"|(?:can|could|may|might) (?:i|we) (?:please )?(?:have|get|borrow|grab|see(?= the | my )"
    r"|trouble you for))"
    r"(?:[ ,.:]+|$)(?P<mention>.*)"
)
_OWN = r"(?= the | my | \w+'s )"
_LOCATE = pattern(
    rf"^{OPENERS}{POLITE}(?:(?:(?:tell|show|remind) me |let me know |i wonder "
    r"|(?:do you )?(?:happen to )?(?:know|remember|see) |(?:do you have )?any (?:idea|clue) )?"
    r"where(?:abouts| exactly| on (?:earth|the \w+))?(?: is|'s| are| was|'d| has| have"
    r"| (?:can|do|would) (?:i|you) (?:find|see)| would| might| could| are you seeing"
    rf"| did{_OWN}| (?:did )?(?:i|you|we) (?:put|leave|left|see))?"
    r"|(?:do |can |did )?(?:you )?(?:happen to )?(?:see|spot)|(?:have you )?(?:seen|spotted)"
    r"|(?:check|see|tell me|do you know) (?:if|whether)(?: there's| there is| you can see)?"
    r"|is there|are there"
    r"|(?:help me )?find(?: me)?|(?:i'?m|i am) (?:looking for|trying to find)|search for"
    rf"|i(?: can'?t| cannot) (?:seem to )?find{_OWN}(?!.*,)"
    r"|i(?:'ve| have)? (?:lost|misplaced)(?= my )"
    r"|do (?:you|we) have(?= an? )|locate|show(?: me)?|point (?:me )?(?:to|at|out)"
    r"|point(?=.* out\W*$)|look (?:(?:around )?for|at(?= the | my ))"
    r"|highlight|identify|any sign of|what(?:'s| is) the (?:position|location) of"
    rf"|(?:is|are){_OWN}(?=.* (?:here|there|around|anywhere|somewhere|visible|in (?:view|sight)"
    r"|on the (?:table|desk))\W*$)|(?:what|which) side is"
    r"|(?:(?:tell|show) me )?which(?: \w+| of (?:these|them|those))?(?: is|'s))"
    r" (?P<mention>.+?)(?: (?:is|are)(?: on the \w+)?"
    r"| be| went| at| go| gone| got to| end up| out| on| still)?"
    r"(?: anywhere| somewhere| there| around| visible| in view| in sight)?\W*$"
)
_STOP = pattern(
    r"(?<!the )(?<!\ba )(?<!my )(?<!bus )(?<!truck )(?<!door )(?<!non-)(?<!can't )"
    r"(?<!i'll )"
    r"\b(?:s+to+p+|halt|abort)\b"
    r"|(?:^|[,.!;] )(?:\w+,? ){0,2}(?:no,? )*"
    r"(?:freeze|cancel|hold on|wait\W*$|(?:whoa|woah)(?: there)?\W*$"
    r"|stay (?:put|still|(?:right )?(?:there|where you are))"
    r"|do(?:n'?t| not) go any \w+\W*$"
    r"|do(?:n'?t| not) move(?: (?:the|your) arm| at all| a muscle| an inch| any ?\w+)?\W*$)(?!\w)"
)
_TAKING_BACK = pattern(r"\bcancel\b|\bstop (?=calling|using)")
_REMARK = pattern(
    r"(?P<remark>(?:i'?m|i am|i've|it's|i (?:can'?t|cannot|lost|spilled|have|feel))\b[^,.!]*?"
    r"|(?![^,]*\b(?:no|not|nope|sa(?:y|ys|id)|ask\w*|told|if|when|after|once)\b)"
    r"(?:[^,.! ]+ ){2,}[^,.! ]+"
    r"(?=[,.!] (?:so )?(?:(?:can|could|would) you|please|(?:pick up|grab|get|fetch|bring|pass"
    r"|hand)(?: me)? (?:the|my)) ))"
    r"(?:[,.!] |,? so | (?=(?:can|could|would) you |please ))(?P<rest>.+)"
)
_DISOWNS = pattern(r"\b(?:forbid\w*|saying|count of)\b| to$")
_NEGATION = pattern(
    r"\bnot (?:to |go |go and )?(?:pick|grab|get|take|fetch|bring|pass|give|hand|lift|reach|touch"
    r"|toss)(?:[bt]?ing)?\b|"
    r"\b(?:do ?n'?t|do not|careful|never|no need|may not|(?:paws|hands) off|no longer|rather you|"
    r"(?:should|must|ca|wo)n'?t|leave)\b"
)
_PROHIBITION = pattern(
    rf"{OPENERS}(?:no,? )?(?:(?:can|could|would) you (?:please |mind )?not |"
    r"do ?n[o']?t (?!you|worry|be |mention)|(?:you|i) "
    r"(?:\w+n'?t|\w+ not|no longer) "
    r"(?:have|need|want|take|touch|grab|lift|pick up) (?:the|my|that)\b)"
)
_SECOND_THOUGHT = pattern(
    r"[,.;!?-] *(?:no\b|don'?t|do not|leave\b)"
    r"|\b(?:no|nope|nah|not|wait|don'?t|do not|myself|alone|untouched)\W*$"
    r"|\b(?:no|sorry|i mean),? (?:the|my|wait)\b|\b(?:actually|cancel|kidding|never ?mind|nvm)\b"
    r"|\b(?:scratch that|second thoughts?|forget it|neither|kept away|to (?:stay|be))\b"
    r"|\b(?:if|when(?:ever)?|unless|until|as soon as(?! possible| you can)|after|once|later"
    r"|tomorrow|tonight|next week|not (?:yet|now|to|picked|moved|touched)|on my (?:signal|mark))\b"
    r"|\bin (?:\w+ ){1,2}(?:minute|second(?! \w)|hour|moment|bit|while)s?\b"
    r"|\bat (?:noon|midnight|[\d:.]+ ?(?:[ap]\.?m)?$)"
)
_THEN = pattern(
    r",? (?:and|then|and then) (?:put|give|bring|hand|place|hold|pass|move|set) it\b.*"
    r"|,? and (?:be quick|hurry)\b.*| (?:up )?(?:off|from)(?: of)? the (?:table|desk)\b"
    r"|, it's(?= (?:by|near|next|behind|on|in|over)\b).*"
)
_THEN_PLACE = pattern(rf"\b(?:and|then) (?:put|place|move|set|drop|bring) it\b.*{ELSEWHERE}")
_SEVERAL = pattern(
    r"^(?:all|both|every(?:thing)?|each|either|two|three|four|five|several"
    r"|a (?:few|couple|bunch"
    r"|handful)"
    r"|these|those|them|the (?:two|three|four|rest|others)"
    r"|[2-9](?=(?: \w+){1,2}s$)|(?:the|a) pair of \w+s)\b(?!-)"
    r"|\b(?:as well as|plus|along with) (?:the|my|an?)\b|^(?:the|my) \w+ (?:and|[&+]) \w+$"
    r"|\b(?:and|or|then) (?:(?:pick up|grab|get|also|then) )?"
    r"(?:the|my|an?|(?!it|that)\w+'s)\b"
    r"|\b(\w+) (?:and|or) \w+ \1$"
)
_AFTER_HEAD = pattern(
    r" (?:between|with|of|for|that|about|on|in|by|near|next|behind|besides?|which|i|you|we"
    r"|from)\b"
)
_PLURAL = pattern(r"^(?:the|my|some|\w+'s)(?: \w+){0,3} (ones|\w\w+[^sui']s)$")
# One thing, though the word is plural.
_PAIRS = word_set(
    "scissors glasses sunglasses pliers tongs tweezers keys headphones earphones earbuds goggles "
    "binoculars shears cutters clippers crackers chips beans noodles pills matches tissues cards "
    "slippers pants shorts jeans trousers specs spectacles notes meds vitamins lens canvas dots "
    "thermos stripes says spots checks letters flowers stars"
)
_NOT_A_THING = pattern(
    r"^(?:nothing|none|no|rid|out|away|off|lost|ready|started|going|care|down|it easy)\b"
    r"|^(?:the|a) (?:colou?r|name|size|weight|price|position|picture|photo|look) (?:of|at)\b"
    r"|^(?:the|that) name\b|^an? (?:number|card any|side|song)\b"
)
_SAYING = pattern(
    r"(?:the|my|that) (?:time|hint|joke|point|idea|gist|blame|credit|pace|slack|buck"
    r"|plunge|door|stairs|day off|hang of it|word for it|advice|drift|best|regards|love)"
    r"(?: to .+|, \w+)?|five|(?:it from me|a grip)\b.*|a hand|all the time(?: you .+)?"
)
_DEFINITE = pattern(r"(?:the|my|that|this|\w+'s)\b|it$")
_EXCLUDES = pattern(r"not (?:the|my|that|this|\w+'s)\b")
# "Sorry, the wifi dropped" has the form of "sorry, the blue mug".
_MAY_BE_AN_ASIDE = pattern(
    r"(?:oh,? )?(?:sorry|actually|(?:wh)?oops|wait)\W+(?:the|my) (?!.*\bone\b)"
)
# Other recognisers send these among their words. Any other brackets were typed, and are kept.
_SOUND_NOTE = pattern(
    r"^(?:\[[^\]]*\]\W*)+$|^[(*][^)*]*[)*]$|\[ ?(?:blank.audio|inaudible|unintelligible|silence"
    r"|(?:background )?(?:noise|music)(?: playing)?|laugh\w*|cough\w*|applause|unk) ?\]"
)
_APPOSITION = pattern(r", (?:the|my) (?:\w+ ){1,2}one$")
LONGEST_REQUEST = 300


@lru_cache(maxsize=64)
def parse_intent(text: str) -> Intent:
    """Read what an utterance asks for by the grammar alone, with no model."""
    text = _SOUND_NOTE.sub(" ", clean(text)).strip(" \"'")
    if len(text) > LONGEST_REQUEST:
        return Intent("stop" if _STOP.search(text) else "chat")
    text = put_right(text.replace("*", ""))
    if not words(text):
        return Intent("chat")
    if re.fullmatch(r"(?i)no(?:,? thank(?:s| you)| \w+ for (?:me|us)| more [\w ]+)\W*", text):
        return Intent("decline")
    follow_up = parse_follow_up(text)
    # "Cancel that" and "stop calling it Rex" have a stop's word, but "stop, forget it" is one.
    takes_back = follow_up and follow_up.kind in ("cancel", "forget")
    if _STOP.search(_TAKING_BACK.sub("", text) if takes_back else text):
        return Intent("stop")
    if follow_up is None:
        return _after_a_remark(text) or _marked_if_instead(_request(text), text)
    return _correction(follow_up.mention, text) if follow_up.kind == "correct" else follow_up


def _correction(rest: str, text: str) -> Intent:
    """ "No, the blue one" and "no, pick up the blue one" must be requests in their own right."""
    inner = _request(rest)
    if _EXCLUDES.match(inner.mention):  # "No, not the blue one" asks for no other.
        return Intent("reject")
    if inner.kind != "fetch":
        return inner
    if re.fullmatch(r"(?i)no \w+", trim(text)):  # "No knives, please"
        return Intent("decline", is_doubtful=True)
    is_clear = _DEFINITE.match(inner.mention) and not _MAY_BE_AN_ASIDE.match(text)
    return replace(inner, kind="correct", is_doubtful=not is_clear)


def _marked_if_instead(intent: Intent, text: str) -> Intent:
    """ "Get the pink one instead" withdraws the last command, and does not say it was misread."""
    if intent.kind == "fetch" and re.search(r"(?i)\binstead(?:,? please)?\W*$", text):
        return replace(intent, kind="correct", is_instead=True)
    return intent


def _after_a_remark(text: str) -> Intent | None:
    """ "I'm thirsty, pass me the bottle", and "I can't find the remote, where is it?"."""
    found = _REMARK.match(text)
    if not found or _FETCH.match(text):
        return None
    intent = _request(found["rest"])
    if intent.kind == "locate" and intent.mention.lower() in ("it", "they"):
        named = re.search(r"(?i)\b(?:the|my) .+", found["remark"])
        return Intent("locate", named[0]) if named else intent
    holds_back = any(
        form.search(found["remark"]) for form in (_NEGATION, _SECOND_THOUGHT, _DISOWNS)
    )
    is_clear = not (intent.is_bare or intent.is_doubtful or holds_back)
    return intent if intent.kind == "locate" or is_clear else None


def _request(text: str) -> Intent:
    if found := _LOCATE.match(text):
        if not words(mention := trim(found["mention"])):
            return Intent("chat")
        return Intent(
            "locate", mention, is_doubtful=not _DEFINITE.match(mention) and "?" not in text
        )
    if found := _FETCH.match(text):
        if _THEN_PLACE.search(text):  # Half of a request is not carried out as if it were all.
            return Intent("unsupported")
        mention = trim(_THEN.sub("", found["mention"]))
        if words(mention)[:1] == ["not"]:
            return Intent("decline")
        intent = _fetch(mention)
        return intent if _DEFINITE.match(mention) else replace(intent, is_doubtful=True)
    if _NEGATION.search(text):
        return Intent("decline", is_doubtful=not _PROHIBITION.match(text))
    bare = trim(re.sub(f"^{OPENERS}{POLITE}", "", text, flags=re.IGNORECASE))
    said = words(re.sub(r"(?i)^(?:all|both) (?=the |my )", "", bare))
    # What follows "can you" is a verb, though "unscrew this lid" has the form of a description.
    if not is_description(said) or re.match(rf"(?i){OPENERS}(?:can|could|would|will) you ", text):
        return Intent("chat", is_doubtful=True)
    if _EXCLUDES.match(bare) and "one" not in said:  # "Not the knife!"
        return Intent("decline", bare)
    if text.endswith("?"):
        return Intent("locate", bare, is_bare=True)
    return replace(_fetch(bare), is_bare=True)


def _fetch(mention: str) -> Intent:
    """A refusal keeps the mention, which may turn out to be a name such as "my socks"."""
    if _SAYING.fullmatch(mention):
        return Intent("chat", mention)
    if _SECOND_THOUGHT.search(mention):
        return Intent("decline", mention)
    # Speech that is cut off at "pick up the" would otherwise mean the object last talked about.
    if set(words(mention)) <= {*DETERMINERS, "please"} or _NOT_A_THING.match(mention):
        return Intent("unsupported")
    # "Between the box and the can" and "with a lid and a handle" are about one thing.
    head = _AFTER_HEAD.split(f" {mention}")[0].strip()
    plural = _PLURAL.match(head)
    is_plural = plural and not plural[1].istitle() and plural[1].lower() not in _PAIRS
    if is_plural or _SEVERAL.search(re.split(r"(?i)\b(?:between|(?<!along )with)\b", mention)[0]):
        return Intent("several", mention)
    said = words(_APPOSITION.sub("", mention))
    if len(said) > 1 and not is_description(["the", *said[1:]] if said[0] != "not" else said):
        return Intent("chat", mention, is_doubtful=True)
    return Intent("fetch", mention)
