import pytest
from hypothesis import given
from hypothesis import strategies as st

from ref_memory_ros.benchmarks.intents.written_sets import CAN_START_A_PICK
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.text import words
from ref_memory_ros.language.parser import CommandParser
from ref_memory_ros.language.stop_words import is_stop
from ref_memory_ros.models.loader import Models


@pytest.fixture(scope="module")
def reader():
    return CommandParser(Models(Settings()).tagger("commands"))


@pytest.mark.parametrize(
    ("text", "kind", "mention"),
    [
        ("Pick up the mug, please!", "fetch", "the mug"),
        ("MUG", "fetch", "MUG"),
        ("\ufeff  pick\tthe mug up.\r\n", "fetch", "the mug"),
        ("Hey robot, could you hand me Bob\u2019s cup?", "fetch", "Bob's cup"),
        (
            "I'd like the one between the box and the can",
            "fetch",
            "the one between the box and the can",
        ),
        ("grab the stop sign and give it to me", "fetch", "the stop sign"),
        ("the mug that doesn't have a handle", "fetch", "the mug that doesn't have a handle"),
        ("the black and white mug", "fetch", "the black and white mug"),
        ("would you mind passing the mug, the red one", "fetch", "the mug, the red one"),
        ("hand me the ball once more", "fetch", "the ball"),
        ("Where's my tea mug?", "locate", "my tea mug"),
        ("can you see the knife", "locate", "the knife"),
        ("alright, brng me the mug", "fetch", "the mug"),
        ("I can't find my glasses", "locate", "my glasses"),
        ("is the hammer still there?", "locate", "the hammer"),
        ("where'd my wallet go", "locate", "my wallet"),
        ("the mug?", "locate", "the mug"),
        ("Can you, uh, can you grab the, the remote?", "fetch", "the remote"),
        ("Pick up. The orange.", "fetch", "The orange"),
        ("get me Wong's mug", "fetch", "Wong's mug"),
        ("get the robot", "fetch", "the robot"),
        ("get the two-litre bottle", "fetch", "the two-litre bottle"),
        ("get the mug in the second row", "fetch", "the mug in the second row"),
        ("sorry, the blue mug", "correct", "the blue mug"),
        ("no, the thing for work", "correct", "the thing for work"),
    ],
)
def test_requests_are_read_as_people_type_them(reader, text, kind, mention):
    intent = reader.read(text)
    assert (intent.kind, intent.mention) == (kind, mention)


@pytest.mark.parametrize(
    "text",
    [
        "STOP",
        "no no stop!",
        "pick up the mug, wait, stop",
        "please stop",
        "get the ball stop",
        "robot you should stop now",
        "stop, forget the mug",
        "stop, never mind",
        "please come to a stop",
        "stop using the arm",
        "everybody freeze",
        "wait, wait, wait, wait, wait, hold on",
        "freeze " * 280,
        "Fermati!",
        "no no, basta",
        "Halt, bitte anhalten",
        "Hör auf!",
        "¡Para!",
        "detente, por favor",
        "Arrête !",
        "attends",
        "停！",
        "快停下",
        "别动",
        "стоп",
    ],
)
def test_stop_is_heard_anywhere_with_no_model(text):
    assert is_stop(text)
    assert CommandParser(tagger=None).read(text).kind == "stop"


@pytest.mark.parametrize(
    "text",
    [
        "grab the stop sign",
        "stop calling it Rex",
        "dame la taza para el té",
        "把停车卡给我",
        "ferme la porte",
    ],
)
def test_a_word_that_only_looks_like_a_stop_is_none(text):
    assert not is_stop(text)


@pytest.mark.parametrize("word", ["freeze ", "wait freeze no ", "a ", "hold on, no, "])
def test_a_transcriber_that_loops_does_not_hang_the_stop_list(word):
    assert not is_stop((word * 1000)[:1980] + " robot arm")


@pytest.mark.parametrize(
    "text",
    [
        "Don't pick up the mug",
        "please do not take the knife",
        "I don't want the mug",
        "pick up the mug, no wait, don't",
        "pick up the mug when I say so",
        "take a break",
        "take the hint",
        "Bob, get the mug",
        "in five minutes, get the mug",
        "she said, can you get the mug",
        "take the name off that bottle",
        "put the mug down",
        "I like the mug",
        "Bob washed the mug",
        "the mug is dirty",
        "the mug that I bought is dirty",
        "did you pick up the mug?",
        "nice mug",
        "thanks!",
        "the heating keeps rattling",
        "stay away from the bowl",
        "I need a vacation",
        "pick up the ball no",
        "pick up the ball actually don't",
        "picking up the ball is dangerous",
        "I want the ball left alone",
        "I'll take the ball myself",
        "give the ball a wash",
        "give me the colour of the ball",
        "take a picture of the ball",
        "*do not* pick up the ball",
        "careful, red ball",
        pytest.param("just " * 395 + "the mug", id="very long"),
        "[BLANK_AUDIO]",
        "?!",
    ],
)
def test_what_is_no_clear_request_is_no_fetch(reader, text):
    assert reader.read(text).kind != "fetch"


@pytest.mark.parametrize(
    "text",
    [
        "Not the knife!",
        "not the red one",
        "pak de rode mok op",
        "No, not the blue one.",
        "No knives, please.",
        "Pick up the...",
        "pick up neither mug",
        "pick up the mug, scratch that",
        "get the mug at noon",
        "pick up the mug as soon as I leave",
        "I'm not asking you to, get the mug",
        "Sorry, my bad.",
        "Sorry, the wifi dropped.",
        "Another time.",
        "Pick up the pace, guys.",
    ],
)
def test_what_has_only_the_form_of_a_request_or_a_correction_starts_no_pick(reader, text):
    assert reader.read(text).kind not in CAN_START_A_PICK


@pytest.mark.parametrize(("mention", "name"), [("the red mug", "Buddy"), ("it", "Bing")])
def test_a_name_is_not_taken_for_a_form_of_address_or_a_slip(reader, mention, name):
    intent = reader.read(f"call {mention} {name}")
    assert (intent.kind, intent.mention, intent.name) == ("teach", mention, name)


@given(st.text(max_size=80))
def test_any_text_parses(reader, text):
    intent = reader.read(text)
    assert intent.mention or intent.choice is not None or intent.kind not in ("fetch", "locate")


WORDS = [
    "pick",
    "up",
    "grab",
    "get",
    "the",
    "my",
    "red",
    "mug",
    "one",
    "it",
    "that",
    "no",
    "not",
    ",",
    ".",
    "?",
    "please",
    "call",
    "name",
    "forget",
    "is",
    "where",
    "other",
    "yes",
    "instead",
    "and",
    "both",
    "if",
    "stop",
    "put",
    "down",
    "i",
    "meant",
    "can",
    "you",
    "'s",
    '"',
    "um",
]
SALADS = st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join)


@given(SALADS)
def test_any_jumble_of_everyday_words_gives_what_its_kind_needs(reader, text):
    intent = reader.read(text)
    if intent.kind in ("fetch", "locate", "correct", "teach", "forget", "ask_name"):
        assert words(intent.mention) or intent.choice is not None
    assert intent.kind != "teach" or words(intent.name)


@given(
    st.sampled_from(["", "please ", "ok robot, ", "no, ", "I'm hungry, ", "alright, ", "um "]),
    st.sampled_from(["don't", "do not", "never", "could you not", "you mustn't", "no need to"]),
    st.sampled_from(["pick up", "grab", "hand me", "go and get", "brng", "reach for", "toss me"]),
    st.sampled_from(["it", "the mug", "my keys", "the other one", "a pen", "that one"]),
    st.sampled_from(["", "!", ", please", " instead", " for me", "?"]),
)
def test_no_negated_request_can_start_a_pick(reader, opening, negation, verb, thing, closing):
    text = f"{opening}{negation} {verb} {thing}{closing}"
    assert reader.read(text).kind not in CAN_START_A_PICK


@pytest.mark.parametrize("text", ["it's my treat", "that's my final answer", "call it a night"])
def test_a_saying_teaches_no_name(reader, text):
    assert reader.read(text).kind != "teach"


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("take the red can and put it on the plate", [("place", "the red can", "on", "the plate")]),
        ("put it on the plate", [("place", "it", "on", "the plate")]),
        ("Put the apple in the bowl.", [("place", "the apple", "in", "the bowl")]),
        ("set the pen next to my laptop", [("place", "the pen", "by", "my laptop")]),
        (
            "the knife and then the fork",
            [("fetch", "the knife", "", ""), ("fetch", "the fork", "", "")],
        ),
        (
            "put the pen and the ruler in the box",
            [("place", "the pen", "in", "the box"), ("place", "the ruler", "in", "the box")],
        ),
        ("the can, no wait, the banana", [("fetch", "the banana", "", "")]),
        ("the knife, I mean the banana", [("fetch", "the banana", "", "")]),
        ("metti la mela nella ciotola", [("place", "la mela", "in", "ciotola")]),
        ("把苹果放到碗里", [("place", "苹果", "in", "碗")]),
    ],
)
def test_no_half_of_a_sentence_is_dropped(reader, text, steps):
    intent = reader.read(text)
    assert [
        (it.kind, it.mention, it.relation, it.destination) for it in (intent, *intent.then)
    ] == steps


@pytest.mark.parametrize(
    ("text", "quantity", "reference"),
    [
        ("get me any bowl", "any", "bowl"),
        ("pick up both mugs", "both", "mugs"),
        ("I need three screws", 3, "screws"),
        ("pass the crisps", "the", "the crisps"),
        ("hand me the scissors", "the", "the scissors"),
        ("get the mug next to a box", "the", "the mug next to a box"),
    ],
)
def test_how_many_are_wanted_is_read(reader, text, quantity, reference):
    intent = reader.read(text)
    assert (intent.kind, intent.quantity, intent.reference) == ("fetch", quantity, reference)


@pytest.mark.parametrize(
    ("text", "language", "owner", "reference"),
    [
        ("get my mug", "en", "", "my mug"),
        ("prendi la mia tazza", "it", "", "my tazza"),
        ("gib mir meine Tasse", "de", "", "my Tasse"),
        ("dame la taza de Ana", "es", "Ana", "Ana's taza"),
        ("donne-moi ma tasse", "fr", "", "my tasse"),
        ("把我的杯子给我", "zh", "", "my 杯子"),
    ],
)
def test_the_language_and_the_owner_are_read(reader, text, language, owner, reference):
    intent = reader.read(text)
    assert (intent.language, intent.owner, intent.reference) == (language, owner, reference)


@pytest.mark.parametrize("slip", ["nto", "ont", "nt", "npt", "nott", "mot"])
def test_a_mistyped_not_still_forbids(session, slip):
    assert session.read(f"do {slip} pick up the plate").kind in ("decline", "chat")


@pytest.mark.parametrize("name", ["синяя коробка", "الصندوق", "青い箱", "κουτί", "상자"])
def test_a_name_in_another_script_is_taught_whole(session, name):
    intent = session.read(f"call the blue box {name}")
    assert (intent.kind, intent.mention, intent.name) == ("teach", "the blue box", name)


@pytest.mark.parametrize("text", ["no, #2", "pick up #2"])
def test_a_thing_can_be_called_by_its_label_in_the_picture(reader, text):
    assert reader.read(text).object_id == 2


def test_a_number_sign_in_a_name_stays_in_the_name(reader):
    assert reader.read("call it sample #2").name == "sample #2"
    assert reader.read("pick up sample #2", ["sample #2"]).mention == "sample #2"
