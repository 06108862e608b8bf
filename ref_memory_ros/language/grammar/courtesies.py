"""The courtesies around a request, and whether some words are a bare description."""

import re
from itertools import pairwise

from ref_memory_ros.core.text import word_set


def pattern(source: str) -> re.Pattern[str]:
    """Compile a regular expression that ignores letter case."""
    return re.compile(source, re.IGNORECASE)


OPENERS = (
    r"(?:(?:i (?:think|guess)(?= i )|"
    r"just so you know|let me see(?=[.,])|(?:hmm+|ah)(?![, ]+ok)|"
    r"hey|hi|hello|ok|okay|so|now|then|and|um+|uh+|well|please|pls|kindly|just|robot|baxter"
    r"|actually|thanks|thank you|sorry|excuse me|go ahead and|go and|oh|yo|alright|all right"
    r"|also|by the way|btw|you know what(?=,)"
    r"|(?:right|great|good|cool|quick|next|first|listen|look)(?=,? (?:now |please )?"
    r"(?:pick|grab|get|take|fetch|bring|pass|give|hand|put|where|can you|could you|let's have"
    r"|i(?:'ll)? need)))\b[\s,.!:]*)*"
)
POLITE = (
    r"(?:(?:can|could|would|will) (?:you|u)(?: mind)? |i(?:'d like| would like| want| need) you to "
    r"|let's |try (?:to|and) |(?:would you )?be so (?:kind|good) as to "
    r"|do you (?:mind|think you could) "
    r"|how about you |why don't you "
    r"|(?:is there )?any chance (?:that )?you (?:could|can) |(?:are|would) you (?:be )?able to "
    r"|i(?: was|'m| am)? wonder(?:ing|ed)? if you (?:could|can|would)(?: mind)? "
    r"|(?:it would|it'd) be (?:great|nice|helpful) if you (?:could|would) "
    r"|(?:how|what) about (?=the [\w ]+ one\b[^?]*$)"
    r"|i'd (?:appreciate|love) it if you(?:'d| could| would)? "
    r"|(?:is it|would it be) possible (?:for you )?to )?"
    r"(?:(?:do (?:me|us) a favou?r and|"
    r"be a \w+ and|wanna|please|kindly|just|maybe|possibly|quickly|carefully|gently|also"
    r"|go and|go(?= \w+ "
    r"(?:the|my|me|up|an?|it|that|\w+'s)\b)) )*"
)
ELSEWHERE = (
    r"\b(?:(?:on|in)(?:to)?|to|inside|under|behind|beside|by|near|top of|front of) "
    r"(?:the|an?|my|that|\w+'s) (?!(?:table|desk|left|right|hand)\W*$)"
)
"""A place to put a thing, other than where it came from or a person's hand."""
THAT = r"(?:it|that|this)(?: one| thing)?"
THAT_IS = r"(?:(?:that|this|it)(?: one)?(?:'s| is| was)|thats|its)"
ADDRESS = r"(?:robot|baxter|buddy|mate|dude|silly|sir)"
_CLOSERS = pattern(
    r"(?:(?<!\bthe)(?<!\bmy)[\s,]+(?:please|pls|thanks|thank you|for me|for us"
    r"|(?<!belongs )to me|over here|here|now|right now"
    r"|again|instead|sorry|then|real quick|thanks a lot|thank you (?:very|so) much"
    r"|asap|gently|slowly"
    rf"|up|{ADDRESS}|quickly|carefully|(?:will|would|can|could) you)"
    r"|[\s.,!?;:]+)$"
)
DETERMINERS = word_set("the my a an your")
_BEFORE_DETERMINER = word_set(
    "of on in at to from with without by near behind beside between under above below and or not "
    "but than except for atop beneath underneath inside nearest closest over about around"
)
_RELATIVES = word_set("that which who that's")
_SPEAKERS = word_set("i i'm i've i'd you you're you've we we're we've")
_SENTENCE_WORDS = word_set(
    "i'd you've you'd you'll we'll we've he's she's they're let's "
    "i i'm i've i'll you you're we we're he she they it's this's there's here's what what's why "
    "how who's when is isn't are aren't was were am be been will would can't could should has have "
    "had do does did looks look seems fell broke broken goes went needs belongs "
    "belonged smells tastes costs"
)
_CHAT_OPENINGS = word_set(
    "nice good great cool lovely beautiful awesome wow oops thanks thank hello hi hey bye goodbye "
    "yes yeah yep no nope ok okay sure sorry hmm lol please well never maybe wrong correct perfect "
    "that's happy welcome cheers whatever nothing from think"
)


def whole(source: str) -> re.Pattern[str]:
    """A form of utterance, after any courtesies."""
    return pattern(rf"{OPENERS}{POLITE}(?:{source})")


def trim(mention: str, keep_quotes: bool = False) -> str:
    """Strip the closing courtesies from a mention and, unless `keep_quotes`, its quotes."""
    while (shorter := _CLOSERS.sub("", mention)) != mention:
        mention = shorter
    return mention.strip(" " if keep_quotes else ' "')


def is_description(said: list[str]) -> bool:
    """A noun phrase: no verb of its own, though a relative clause may have one."""
    if not said or said[0] in _CHAT_OPENINGS or said[0] in _SENTENCE_WORDS:
        return False
    if set(said) <= {"it", "that", "this", "one", "right", "me", "there"} and "one" not in said:
        return False
    for before, word in pairwise(said):
        if word in _RELATIVES or (word in _SPEAKERS and said[0] == "the"):
            return said[0] not in _RELATIVES and not _has_own_verb(said[said.index(word) + 1 :])
        follows_verb = before not in _BEFORE_DETERMINER and not before.endswith("ing")
        is_verb = word in _SENTENCE_WORDS and not (word == "broken" and before in DETERMINERS)
        if is_verb or (word in DETERMINERS and follows_verb):
            return False
    return True


def _has_own_verb(clause: list[str]) -> bool:
    """ "The mug that I bought is dirty" goes on after its relative clause."""
    return not {"is", "was", "are", "were", "looks"}.isdisjoint(clause[1:])
