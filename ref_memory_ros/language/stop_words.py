"""The words that stop an arm or hold it back. They are lists, so that no model can miss them.

A false stop costs a repeated request, and a missed one may cost more, so the list errs that way.
"""

import re

# These stop the arm wherever they stand in an utterance.
_ANYWHERE = {
    "": r"s+to+p+|halt",  # Several of the languages have these.
    "en": r"abort",
    "it": r"ferm(?:a|ati|ate|atevi|o|i)|si fermi|fermarti|alt|arrestati|bloccati|interrompi"
    r"|fermare|arresto",
    "de": r"anhalten|aufhören|hör(?:e|t|en sie)? (?:\w+ )?auf(?!\s\w)|stoppe|stoppen"
    r"|stehen ?bleiben|bleib (?:\w+ )?stehen|nicht bewegen|keine bewegung|not-?(?:aus|halt)",
    "es": r"det[eé]nte|det[eé]ngase|deten(?:er|erte|éte)|p[aá]rate|p[aá]rese|quiet[oa]"
    r"|no te muevas|no se mueva|detén|que pares|parada de emergencia|deja de moverte"
    r"|^\W*para(?=[,!])",
    "fr": r"arr[eê]t(?:e|es|ez|er)?|halte|stoppez|(?:ne )?bougez? (?:plus|pas)",
}
# These stop it only as a clause of their own, since they also have everyday uses.
_ALONE = {
    "en": r"(?:\w+ ){,2}freeze|(?:hold (?:on|it|up|still)|hang on|wait|pause)(?: (?:for )?an? \w+)?"
    r"|hold(?: it (?:right )?there| everything)?|whoa(?: there)?|woah|stand (?:still|by)|stpo|sotp"
    r"|(?:watch|look) out|watch it|careful|mind my \w+|enough|quit (?:it|moving)|cut it out"
    r"|stay (?:put|still|(?:right )?(?:there|where you are))|do(?:n'?t| not) go any \w+"
    r"|do(?:n'?t| not) move(?: (?:the|your) arm| at all| a muscle| an inch| any ?\w+)?",
    "it": r"basta|aspetta(?: un \w+)?|un (?:attimo|momento)|smetti(?:la)?(?: subito)?|attent[oa]"
    r"|attenzione|occhio|pausa|immobile|non (?:ti muovere|muoverti)(?: più)?|resta dove sei",
    "de": r"(?:warte|moment)(?: mal)?(?: kurz)?|schluss|genug|vorsicht|achtung|pass auf"
    r"|nicht weiter",
    "es": r"(?:par[aeá]|parar|paren|alto)(?: ahora(?: mismo)?| ahí)?|basta|esp[eé]r[aá](?:te)?"
    r"|frena|un momento|cuidado|ojo",
    "fr": r"attend(?:s|ez)(?: une? \w+)?|[cç]a suffit|attention|fais gaffe|reste où tu es|freine",
    # The parser refuses requests in further languages, but might take one for a language it has.
    "": r"pare|parem|stoppa|stanna|stans|stój|zatrzymaj się|stůj|zastav|dur|durdur|seis|állj"
    r"|oprește|berhenti|hentikan|dừng(?: lại)?|стоп|стой|остановись|стій|σταμάτα|قف|توقف|עצור"
    r"|रुको|หยุด|멈춰|정지|그만|止まれ|止まって|止めて|やめて|ストップ",
}
_CHINESE = re.compile(
    r"停(?![车車电電放])|住手|站住|[别別不][要许許]?[动動]了?(?!\w)|^(?:等等|等一下|稍等|慢着|小心|当心)\W*$"
)
# Here the word is a noun, or the utterance takes back a name.
_NO_STOP = re.compile(
    r"\b(?:the|a|my) stop[ -](?:sign|watch|valve|clock|light)\b"
    r"|\b(?:bus|truck|door|can't|i'll) stop\b"
    r"|\bnon-stop\b|\bstop (?:calling|referring|using (?:that|this|the) name)\b"
    r"|\bhör auf,? [\w ]+ zu nennen|\barr[eê]tez? d(?:e l)?'appeler|\barr[eê]t de bus|停止叫"
    r"|\b(?:der|die|das) (?:ist )?halt\b|\bist halt\b"
)
_REPEATS = re.compile(r"\b(\w+(?: \w+)?)(?:\W+\1\b)+")
_NEGATION = re.compile(r"\b(?:not|non|nicht|pas|keine?[nmrs]?)\b(?!,)|n't\b|\bno\W*$|[不别別]")
_OBJECTION = re.compile(
    r"\W*(?:(?:no|nope|not|don'?t|wait|non|nein|nee|nicht|aspetta|warte|espera|attends)\b|[不别別])"
)
_PROHIBITION = re.compile(
    # The "not" of "do not" may be mistyped.
    r"(?<!why )\b(?:do ?n'?t|do (?!now)(?:n\w{1,2}|\w?ot|ont|otn|n\wot|no\wt|not\w))\b"
    r"(?! mind| worry| forget)|\bnever\b(?! ?mind)|\bmustn'?t\b"
    r"|\b(?:you|must|better) not\b|\bno need\b|^\W*non \w+[aei]r(?:e|l[oaie]|mi)\b|\bnicht\W*$"
    r"|^\W*ne \w+ pas\b|^\W*no (?:me )?(?:cojas|tomes|agarres|toques|traigas|des)\b|^[别別]|^不要"
)
_THANKS = re.compile(r"\b(?:thanks?|grazie|danke|gracias|merci)\b|谢")
_FILLER = r"(?:no|non|nein|oh|hey|ok|robot(?:er)?|please|bitte|p[eo]r favore?|ya|now|s'il .+ plaît)"


def _clause(words: str) -> re.Pattern[str]:
    lead = rf"(?:^\W*|[,.!;] )(?:{_FILLER}\W+){{,3}}"
    # Every repeat is bounded, or a long run of one word would take exponential time.
    return re.compile(rf"{lead}(?:{words})(?:\W+(?:{words})){{,2}}(?:\W+{_FILLER}){{,3}}\W*$")


_PATTERNS = [
    *((key, re.compile(rf"\b(?:{words})\b")) for key, words in _ANYWHERE.items()),
    *((key, _clause(words)) for key, words in _ALONE.items()),
    ("zh", _CHINESE),
]


def stop_language(text: str) -> str | None:
    """None unless `text` asks to stop. Else its language's code, or "" if that is not clear."""
    lowered = _REPEATS.sub(r"\1", _NO_STOP.sub(" ", text.lower()))
    return next((language for language, pattern in _PATTERNS if pattern.search(lowered)), None)


def is_stop(text: str) -> bool:
    """Whether `text`, which has been through `core.text.clean`, asks to stop."""
    return stop_language(text) is not None


def is_objection(text: str) -> bool:
    """Whether `text` opens with a word such as "no", which halts an arm whatever follows it."""
    return bool(_OBJECTION.match(text.lower()))


def thanks(text: str) -> bool:
    """Whether `text` is like "no thanks", which does not say that the robot chose wrongly."""
    return bool(_THANKS.search(text.lower()))


def forbids(text: str) -> bool:
    """Whether `text` has a word such as "don't". It overrules a tagger that hears a request."""
    return bool(_PROHIBITION.search(text.lower()))


def negates(text: str) -> bool:
    """Whether `text` has a word such as "not", which no answer with no verb may have."""
    return bool(_NEGATION.search(text.lower()))
