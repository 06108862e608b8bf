import pytest
from hypothesis import given
from hypothesis import strategies as st

from ref_memory_ros.benchmarks.intents.benchmark import CAN_START_A_PICK
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.text import words
from ref_memory_ros.language.grammar.requests import parse_intent
from ref_memory_ros.language.parser import reader_for
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.language.references.relations import parse_description
from ref_memory_ros.models.loader import Models


@pytest.fixture
def reader():
    return reader_for(Models(Settings()).sentences())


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
        ("not the red one", "fetch", "not the red one"),
        ("Where's my tea mug?", "locate", "my tea mug"),
        ("can you see the knife", "locate", "the knife"),
        ("alright, brng me the the mug", "fetch", "the mug"),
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
    ],
)
def test_stop_is_heard_anywhere(text):
    assert parse_intent(text).kind == "stop"


@pytest.mark.parametrize(
    "text",
    [
        "Don't pick up the mug",
        "please do not take the knife",
        "I don't want the mug",
        "pick up the mug, no wait, don't",
        "pick up the mug when I say so",
        "pick up both mugs",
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
        "get the pens",
        "PICK UP THE BALLS",
        "pick up the ball no",
        "pick up the ball actually don't",
        "pick up the ball sorry the box",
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
        "No, not the blue one.",
        "No knives, please.",
        "Pick up the...",
        "pick up neither mug",
        "pick up the mug, scratch that",
        "get the mug at noon",
        "pick up the mug as soon as I leave",
        "I'm not asking you to, get the mug",
        "get the red mug and blue mug",
        "get the mug and Bob's cup",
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
def test_any_text_parses(text):
    intent = parse_intent(text)
    assert bool(intent.mention) or intent.kind not in ("fetch", "locate")
    assert parse_description(parse_mention(text).phrase).parts()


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
def test_any_jumble_of_the_grammars_own_words_gives_what_its_kind_needs(text):
    intent = parse_intent(text)
    if intent.kind in ("fetch", "locate", "correct", "teach", "forget", "ask_name"):
        assert words(intent.mention)
    assert intent.kind != "teach" or words(intent.name)


@given(
    st.sampled_from(["", "please ", "ok robot, ", "no, ", "I'm hungry, ", "alright, ", "um "]),
    st.sampled_from(["don't", "do not", "never", "could you not", "you mustn't", "no need to"]),
    st.sampled_from(["pick up", "grab", "hand me", "go and get", "brng", "reach for", "toss me"]),
    st.sampled_from(["it", "the mug", "my keys", "the other one", "a pen", "that one"]),
    st.sampled_from(["", "!", ", please", " instead", " for me", "?"]),
)
def test_no_negated_request_can_start_a_pick(opening, negation, verb, thing, closing):
    text = f"{opening}{negation} {verb} {thing}{closing}"
    assert reader_for(Models(Settings()).sentences()).read(text).kind not in CAN_START_A_PICK


@pytest.mark.parametrize("text", ["it's my treat", "that's my final answer", "call it a night"])
def test_a_saying_teaches_no_name(reader, text):
    assert reader.read(text).kind != "teach"


@pytest.mark.parametrize("phrase", ["anything but the red ball", "the non-red ball"])
def test_an_exclusion_is_not_read_as_a_description(phrase):
    description = parse_description(phrase)
    assert "red" in description.excluded.head
    assert "red" not in description.head
