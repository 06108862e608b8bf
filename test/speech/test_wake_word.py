import pytest

from ref_memory_ros.core.errors import SettingsError
from ref_memory_ros.speech.wake_word import WakeWord


@pytest.mark.parametrize(
    ("phrase", "text", "meant"),
    [
        ("", "Get the mug.", "Get the mug."),
        ("Baxter", "Baxter, get the mug.", "get the mug."),
        ("Baxter", "Hey, Bax ter! Get the mug.", "Get the mug."),
        ("Baxter", "Get the mug, Baxter.", "Get the mug"),
        ("Baxter", "Baxter a mug", "a mug"),
        ("hey robot", "Hey, robot. Don't get it.", "Don't get it."),
        ("Baxter", "Get the mug.", ""),
        ("Baxter", "Faster, get the mug.", ""),
        ("Baxter", "I told Baxter to get the mug.", ""),
        ("Baxter", "Baxter's mug.", ""),
        ("Baxter", "...", ""),
        ("Baxter", "Ehi Baxter, prendi la tazza.", "prendi la tazza."),
        ("Baxter", "¡Oye, Baxter! Dame la taza.", "Dame la taza."),
        ("Baxter", "Baxter把杯子给我。", "把杯子给我。"),
        ("机器人", "你好机器人,把杯子给我。", "把杯子给我。"),
        ("机器人", "把杯子给我机器人。", "把杯子给我"),
        ("机器人", "机器人的杯子。", ""),
        ("机器人", "把杯子给我。", ""),
    ],
)
def test_only_words_addressed_to_the_robot_pass(phrase, text, meant):
    assert WakeWord(phrase, 8).admit(text, 0, 1) == meant


def test_it_stays_awake_for_an_answer_and_other_talk_does_not_prolong_that():
    wake = WakeWord("Baxter", 8)
    assert wake.admit("Baxter?", 0, 1) == ""
    assert wake.admit("The blue one.", 8, 10) == "The blue one."
    assert wake.admit("The red one.", 11, 12) == ""


@pytest.mark.parametrize("text", ["No, Baxter, the blue one.", "Get the mug, Baxter. No."])
def test_a_no_is_not_taken_for_a_piece_of_the_wake_word(text):
    wake = WakeWord("Baxter", 8)
    wake.admit("Baxter?", 0, 1)
    assert wake.admit(text, 2, 3) == text


def test_a_wake_word_that_cannot_be_said_is_refused():
    with pytest.raises(SettingsError, match="wake_word"):
        WakeWord("?!", 8)
