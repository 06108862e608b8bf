"""The few words for destinations that are no object, and for correcting a destination.

"No, on the plate" is a whole destination only after a request to place, which the tagger never
sees. So the dialogue asks for these readings when it needs them.
"""

import re
from dataclasses import replace
from typing import Literal

from ref_memory_ros.language.intent import Intent, Relation, Spot
from ref_memory_ros.language.stop_words import negates

_THE = r"(?:(?:the|an?|any|some|il|lo|la|un[oa]?|de[mnr]|das|die|eine[nmr]?|el|le|une) |l')?"
_FREE = (
    r"\b(?:somewhere|anywhere|wherever|(?:free|empty|clear) (?:spot|place|space)"
    r"|da qualche parte|d?ovunque|(?:posto|spazio|punto) libero|irgendwo(?:hin)?"
    r"|freie[nr]? (?:platz|stelle)|(?:algún|cualquier) (?:sitio|lugar|lado)|donde sea"
    r"|(?:sitio|lugar|espacio|hueco) libre|quelque part|n'importe où"
    r"|(?:endroit|place|espace) libre)\b|空位|空地|空的地方|随便|任何地方|找个地方"
)
_SPOTS: dict[Spot, str] = {
    "free": rf"{_THE}(?:table(?:top)?|desk|tavol[oa]|tisch|mesa|桌[子面]?上?|{_FREE})",
    "person": r"me|mir|mich|mí|moi|(?:my|(?:la )?mia|meine|die|mi|la|ma) (?:hands?|mano|main)"
    r"|mano|我(?:的?手[里上]?)?",
    "at": r"(?:(?:right|over|just) )?t?here|l[iìàa]|qu[ia]|laggiù|(?:hier|d(?:a|ort))(?:hin|her)?"
    r"|a(?:hí|quí|cá|llí|llá)|ici|là-bas|[这那](?:里|儿|边)",
}
_PREPOSITIONS: dict[Relation, str] = {
    "by": r"next to|beside|near|by|close to|(?:accanto|vicino) a(?:l|ll[ao']|i)?|neben"
    r"|al lado del?|junto al?|cerca del?|(?:à côté|près) d(?:e|u|')",
    "on": r"on top of|on(?:to)?|sopra(?: al(?:l[ao'])?)?|su(?:l|ll[ao'])?|auf|sobre|encima del?"
    r"|sur",
    "in": r"in(?:to|side|s)?|dentro(?: del?| al(?:l[ao'])?)?|nel(?:l[ao'])?|dans",
    "to": r"en",  # Spanish has one word for "in" and "on".
}
_POSTPOSITIONS: dict[Relation, str] = {"by": "旁边?", "on": "上面?", "in": "里面?"}
# Without a pause, "non sul piatto" and "no en el plato" rule the plate out.
_LEAD = re.compile(
    r"(?:(?:no(?! (?:en|sobre|encima|junto|al|cerca|dentro)\b)|nope|nein|actually|sorry|oops|rather"
    r"|i (?:said|meant?)|anzi|lieber|sondern|mejor|plutôt|不对|不是)\b\W*|(?:no|non|不)[,.!]\W*"
    r"|(?:not|non|nicht|pas) [^,]+, )*"
)
_TAIL = re.compile(r"(?:\W+(?:instead|please|invece|per favore|bitte|por favor|plutôt))*[\s.!。]*$")
_POSITION = re.compile(
    rf"{_THE}(?:my |your )?(?:left|right|middle|front|back|sinistra|destra|mezzo|mitte"
    r"|(?:linken|rechten) seite|izquierda|derecha|medio|gauche|droite)\b"
)
_DIRECTION = re.compile(
    r"\b(?:(?:left|right)(?: side)? of|behind|in front of|under(?:neath)?|beneath|below|between"
    r"|sotto|dietro|davanti|(?:sinistra|destra) d\w+|unter|hinter|vor|zwischen"
    r"|(?:links|rechts) (?:von|neben)|debajo|detrás|delante|entre|(?:izquierda|derecha) del?|sous"
    r"|derrière|devant|(?:gauche|droite) d[eu])\b|[左右]边|[前后下]面|底下|之间"
)
_OTHER = re.compile(r"\b(?:other|another|altr[oa]|andere[nmrs]?|otr[oa]|autre)\b|另")
_HANDS_OVER = re.compile(
    r"\b(?:hand|give|gimme|pass|bring|me|da(?:mm|mel)\w+|(?:passa|porta)mel[oa]|mir|her"
    r"|(?:dá|pása|tráe|entréga)mel[oa]|moi)\b|给我"
)
_PARTS: dict[Literal["thing", "place"], str] = {
    "thing": r"thing(?: to take)?|object|take (?:it|that)|oggetto|cosa|objekt|ding|objeto|objet"
    r"|(?:要拿的)?(?:东西|物体)",
    "place": r"place(?: for it)?|destination|posto|destinazione|platz|ort|ziel|lugar|sitio|destino"
    r"|endroit|(?:要放的)?(?:地方|位置)",
}


def spot_of(destination: str) -> Spot:
    """What words such as "the table", "my hand" or "there" stand for. Empty for an object."""
    text = destination.lower()
    return next((spot for spot, words in _SPOTS.items() if re.fullmatch(words, text)), "")


def with_spots(intent: Intent, text: str) -> Intent:
    """`intent`, which is the reading of `text`, with the `spot` and `direction` of each step."""
    steps, rest = [intent, *intent.then], text
    for said in (part for it in steps for part in (*it.mention.split(", "), it.destination)):
        rest = rest.replace(said, " ", 1) if said else rest
    is_anywhere = bool(re.search(_FREE, rest.lower()))
    if intent.kind == "release" and is_anywhere:
        return replace(intent, kind="place", spot="free")
    unsaid: Spot = "" if intent.kind != "place" else "free" if is_anywhere else "at"
    first, *then = (
        replace(it, spot=spot_of(it.destination) if it.destination else unsaid) for it in steps
    )
    starts = (re.sub(f"^{_THE}", "", each.destination.lower()) for each in steps)
    found = [_DIRECTION.search(rest.lower()), *map(_DIRECTION.match, starts)]
    direction = next((each[0] for each in found if each), "") if intent.destination else ""
    return replace(first, then=tuple(then), direction=direction)


def without_lead(text: str) -> str:
    """`text` in lower case, without the "no" or "actually" that opens a correction."""
    return _LEAD.sub("", text.lower(), count=1)


def only_destination(text: str) -> Intent | None:
    """Read an utterance that is nothing but a destination, as "no, on the plate" is."""
    said = _TAIL.sub("", without_lead(text))
    if negates(said) or "," in said or said.endswith("?"):
        return None
    patterns = [
        *((key, rf"(?:{words})(?: |(?<='))(.+)") for key, words in _PREPOSITIONS.items()),
        *((key, rf"放?[在到](.+?){words}") for key, words in _POSTPOSITIONS.items()),
    ]
    for relation, pattern in patterns:
        # "On the left" says which object is meant.
        if (found := re.fullmatch(pattern, said)) and not _POSITION.match(found[1]):
            return Intent("place", relation=relation, destination=found[1], spot=spot_of(found[1]))
    spot = spot_of(said)
    return Intent("place", spot=spot) if spot in ("at", "free") else None


def says_other(text: str) -> bool:
    """Whether `text` has a word such as "other"."""
    return bool(_OTHER.search(text.lower()))


def hands_over(text: str) -> bool:
    """Whether a request is like "give it to me", and not like "pick it up"."""
    return bool(_HANDS_OVER.search(text.lower()))


def part_named(text: str) -> Literal["thing", "place"] | None:
    """Read an answer to "Do you mean the thing to take, or the place for it?"."""
    said = _TAIL.sub("", text.lower())
    return next(
        (it for it, words in _PARTS.items() if re.fullmatch(f"{_THE}(?:{words})", said)), None
    )
