import time
from string import Formatter

import numpy as np
import pytest
from scipy.signal import fftconvolve
from speaking import in_the_robots_voice, needs_espeak, plain, silence, spoken

from ref_memory_ros.core.text import clean
from ref_memory_ros.language.catalogue import LANGUAGES, catalogue
from ref_memory_ros.language.stop_words import is_stop
from ref_memory_ros.models.speech.loader import HearingSettings, load_listener
from ref_memory_ros.speech.audio import RATE_HZ, Chunk
from ref_memory_ros.speech.own_voice import OwnVoice, sentences

pytestmark = pytest.mark.slow

QUESTION = "Do you mean the red mug or the blue mug?"


def having_said(*lines):
    voice = OwnVoice()
    for line in lines:
        voice.expect(clean(line), 0)
    return voice


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_reply_is_obeyed_whole_or_sentence_by_sentence(language):
    words = catalogue(language)
    keys = list(words.replies)
    for key in keys[1 : keys.index("quoted")]:
        fields = [name for _, name, *_ in Formatter().parse(words.replies[key]) if name]
        reply = clean(words.say(key, **dict.fromkeys(fields, words.noun_phrase("mug", "red"))))
        for pieces in ([reply], sentences(reply)):
            voice = having_said(reply)
            for piece in pieces:
                assert voice.stop_in(piece, 1.5, 3) == "", reply
                assert voice.without_echo(piece, 1.5, 3) == "", reply


@pytest.mark.parametrize("stop", ["Stop.", "Stop it!", "Stopp!", "Arrêtez-le !", "Alto.", "停下。"])
def test_a_stop_gets_through_whatever_the_robot_is_saying(stop):
    for words in map(catalogue, LANGUAGES):
        for reply in (clean(words.say(key)) for key in ("help", "arm_busy", "stopped")):
            for heard in (stop, f"{reply} {stop}", f"{stop} {reply}"):
                if stop == "Alto." and heard.startswith(f"{stop} "):
                    continue  # It is a stop only as the last clause.
                assert is_stop(having_said(reply).stop_in(heard, 0.1, 2)), heard


def test_stopped_that_is_misheard_as_stop_does_not_go_round_for_ever():
    voice = having_said("Stopped.")
    assert voice.stop_in("Stop.", 0.2, 1)
    voice.expect("Stopped.", 2)
    assert not voice.stop_in("Stop.", 2.2, 3)
    assert voice.stop_in("Stop.", 3.5, 4)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (QUESTION, "The blue mug."),
        (QUESTION, "The red mug."),
        (QUESTION, "I mean the blue mug."),
        ("Ist die rote Tasse gemeint?", "Die rote Tasse."),
        ("你是指红色的杯子还是蓝色的杯子?", "蓝色的杯子。"),
        ("That is the red mug.", "Not the red mug."),
        ("Ecco la bottiglia verde.", "Prendi la bottiglia verde."),
        ('Say "next" when you are ready for the next thing.', "Next."),
    ],
)
def test_a_person_may_repeat_the_robots_words(line, words):
    assert having_said(line).without_echo(words, 1.5, 3) == words
    voice = having_said(line)
    assert voice.without_echo(line, 0.2, 1.4) == ""
    assert voice.without_echo(words, 1.5, 3) == words
    assert having_said(line).without_echo(f"{line} {words}", 0.2, 3) == words


def test_a_line_that_comes_in_pieces_is_dropped_and_the_answer_is_not():
    voice = having_said(QUESTION)
    assert voice.without_echo("Do you mean the red mug?", 1, 3) == ""
    assert voice.without_echo("Or the blue mug.", 3.5, 4.5) == ""
    assert voice.without_echo("The blue mug.", 5, 6) == "The blue mug."


def test_an_old_line_is_forgotten():
    assert having_said(QUESTION).without_echo(QUESTION, 20, 22) == QUESTION


def in_a_room(sound):
    """The sound with a reverberation that falls by 60 dB in 0.3 s, and holds a quarter of it."""
    response = np.random.default_rng(0).normal(size=4800) * np.logspace(0, -3, 4800)
    response *= 0.58 / np.linalg.norm(response)
    response[0] = 1
    return 0.6 * fftconvolve(sound, response)[: len(sound)].astype(np.float32)


def heard_after(line, robot, person, is_played, over=None):
    """What passes, when the microphone hears the robot's sound and then the person's."""
    listener = load_listener(HearingSettings(speech_max_age_s=1000))
    samples = np.concatenate([silence(1), in_a_room(robot), silence(0.35), person, silence(1)])
    if over is not None:
        samples[2 * RATE_HZ :][: len(over)] += over
    zero_s = time.monotonic() - len(samples) / RATE_HZ
    if is_played:
        listener.own_voice.play(line, robot, zero_s + 1).end(zero_s + 1 + len(robot) / RATE_HZ)
    else:
        listener.own_voice.expect(line, zero_s + 0.7)
    heard = (
        listener.understand(each, time.monotonic() - zero_s - each.end_s)
        for each in listener.segmenter.split([Chunk(samples)])
    )
    return [plain(each) for each in heard if each]


@pytest.mark.slow
@needs_espeak
@pytest.mark.parametrize("is_played", [True, False], ids=["ours", "another_synthesiser"])
def test_of_a_spoken_question_and_its_quick_answer_only_the_answer_is_heard(is_played):
    question = "Do you mean the red ball or the blue box?"
    robot = in_the_robots_voice(question) if is_played else spoken(question)
    assert heard_after(question, robot, spoken("The blue box."), is_played) == ["the blue box"]


@pytest.mark.slow
@needs_espeak
@pytest.mark.parametrize(
    ("line", "language"),
    [
        ("Stopped.", "en"),
        ("Vous pouvez dire « stop » à tout moment.", "fr"),
        ("Ecco la tazza rossa.", "it"),
    ],
)
def test_our_synthesiser_is_not_obeyed_however_it_is_heard(line, language):
    assert heard_after(line, in_the_robots_voice(line, language), silence(0), True) == []


@pytest.mark.slow
@needs_espeak
def test_a_stop_is_heard_over_the_robots_voice():
    line = "I can pick a thing up or say where it is."
    heard = heard_after(line, in_the_robots_voice(line), silence(0), True, 0.5 * spoken("Stop!"))
    assert [is_stop(each) for each in heard] == [True]


@pytest.mark.slow
@needs_espeak
def test_a_stop_is_heard_just_after_the_robot_has_said_the_word():
    heard = heard_after("Stopped.", in_the_robots_voice("Stopped."), spoken("Stop!"), True)
    assert [is_stop(each) for each in heard] == [True]
