from contextlib import closing

import numpy as np
import pytest
from speaking import in_the_robots_voice, needs_espeak, plain, silence, spoken

from ref_memory_ros.language.stop_words import is_stop
from ref_memory_ros.models.speech.loader import HearingSettings, load_listener
from ref_memory_ros.speech.audio import RATE_HZ, Chunk
from ref_memory_ros.speech.endpointing import LONGEST_S, Segment
from ref_memory_ros.speech.interfaces import Transcript
from ref_memory_ros.speech.recogniser import spoken_words
from ref_memory_ros.speech.streaming import StreamingListener

pytestmark = pytest.mark.slow

NAMES = ["my tea mug", "the wobbler"]
TIME_S = np.arange(2 * RATE_HZ) / RATE_HZ
NOISES = {
    "silence": silence(2),
    "hiss": np.random.default_rng(0).normal(0, 0.1, len(TIME_S)),
    "hum": 0.3 * np.sign(np.sin(2 * np.pi * 50 * TIME_S)),
    "knocks": np.exp(-60 * (TIME_S % 0.4)) * np.sin(2 * np.pi * 300 * TIME_S),
}


def listener(names=NAMES, **settings):
    return load_listener(HearingSettings(**settings), lambda: names)


def hear(samples, **settings):
    return [plain(text) for text in listener(**settings).hear([Chunk(samples)])]


@pytest.mark.parametrize("kind", NOISES)
def test_silence_and_noise_give_no_command_and_no_name(kind):
    noise = NOISES[kind].astype(np.float32)
    assert hear(noise) == []
    # Nor if the voice detector is fooled.
    assert listener().understand(Segment(noise, 2.0)) == ""


@pytest.mark.parametrize("note", ["[blank_audio]", " (door slams)", "*coughs*", "[MUS", "..."])
def test_a_note_about_a_sound_is_not_words(note):
    assert spoken_words(Transcript(note, -0.1)) == ""


def test_a_guess_or_a_loop_is_not_words():
    assert spoken_words(Transcript("get the mug", -1.5)) == ""
    assert spoken_words(Transcript("the mug the mug the", -0.1, is_finished=False)) == ""


def test_a_taught_name_is_heard_as_it_is_spelt():
    said = spoken("Pick up the Jackson box.")
    assert hear(said, names=["the jaxon box"]) == ["pick up the jaxon box"]
    assert hear(said, names=["the jaxon box"], bias_names=False) != ["pick up the jaxon box"]


def test_a_name_does_not_replace_other_words():
    assert hear(spoken("Pick up the green mug.")) == ["pick up the green mug"]


@needs_espeak
def test_each_utterance_is_read_in_its_own_language_and_names_do_not_translate_it():
    chinese = in_the_robots_voice("请把红色的杯子递给我。", "zh")
    first, second = hear(np.concatenate([chinese, silence(1.5), spoken("Pick up the red ball.")]))
    assert first.startswith("请把红色的")
    assert second == "pick up the red ball"


@needs_espeak
@pytest.mark.parametrize("setting", ["auto", "zh"])
def test_a_stop_is_heard_in_another_language_than_it_is_taken_for(setting):
    samples = np.pad(in_the_robots_voice("Arrête !", "fr"), RATE_HZ)
    assert [is_stop(each) for each in hear(samples, speech_language=setting)] == [True]


def test_without_the_wake_word_only_stop_is_heard():
    said = ["Pick up the red ball.", "Stop!", "Robot, pick up the blue box."]
    samples = np.concatenate([part for text in said for part in (spoken(text), silence(1.5))])
    assert hear(samples, wake_word="robot", names=[]) == ["stop", "pick up the blue box"]


@pytest.mark.parametrize(("waited_s", "is_whole"), [(60, True), (0, False)])
def test_late_or_cut_speech_can_stop_the_arm_but_not_start_it(waited_s, is_whole):
    def understand(text):
        return listener().understand(Segment(spoken(text), 2.0, is_whole), waited_s)

    assert understand("Pick up the red ball.") == ""
    assert plain(understand("Stop!")) == "stop"


def test_no_piece_of_endless_talk_passes_for_a_whole_utterance():
    phrase = spoken("Pick up the red ball.")
    talk = np.tile(phrase, round(1.3 * LONGEST_S * RATE_HZ / len(phrase)))
    samples = np.concatenate([talk, silence(2), phrase])
    segments = listener().segmenter.split([Chunk(samples)])
    assert [each.is_whole for each in segments] == [False, False, True]


def test_where_speech_is_cut_does_not_depend_on_the_size_of_chunks():
    samples = np.concatenate([silence(3, 44100), spoken("Stop!", 44100), silence(2, 44100)])
    (whole,), (pieced,) = (
        listener().segmenter.split(Chunk(each, 44100) for each in np.array_split(samples, count))
        for count in (1, 700)
    )
    assert (whole.start_s, whole.end_s) == (pieced.start_s, pieced.end_s)
    assert 2.4 < whole.start_s < 3


def test_a_stop_is_heard_however_much_waits_behind_it_and_no_words_are_logged(caplog):
    live = StreamingListener(listener(speech_max_age_s=0.001))
    for text in ("Stop.", *["Pick up the red ball."] * 10):
        live.put(Chunk(np.concatenate([spoken(text), silence(1.5)])))
    live.close()
    assert [plain(each) for each in live.utterances()] == ["stop"]
    assert "Dropped" in caplog.text and "ball" not in caplog.text


def test_a_sender_that_stops_with_the_last_word_is_heard():
    with closing(StreamingListener(listener(speech_max_age_s=1000))) as live:
        live.put(Chunk(spoken("Pick up the red ball.")))
        assert plain(next(live.utterances())) == "pick up the red ball"
