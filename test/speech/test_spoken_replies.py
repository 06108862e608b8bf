import os
import queue
import subprocess
import sys
import time
from contextlib import closing
from ctypes.util import find_library

import numpy as np
import pytest
from speaking import needs_espeak

from ref_memory_ros.core.errors import InputError, ModelError
from ref_memory_ros.speech.own_voice import OwnVoice
from ref_memory_ros.speech.reply_reader import ReplyReader
from ref_memory_ros.speech.synthesiser import synthesise

# An ALSA device that writes its output to a file.
ALSA = """pcm.taped {{
  type file
  slave.pcm {{ type null }}
  file "{path}"
  hint.description "A tape"
}}"""
LOUDSPEAKER = """
import sys, threading, numpy as np
from ref_memory_ros.speech.audio import Chunk
from ref_memory_ros.speech.loudspeaker import Loudspeaker
loudspeaker, cut = Loudspeaker(sys.argv[1]), threading.Event()
loudspeaker.play(Chunk(np.full(16000, 0.25, np.float32)), cut)
"""


def duration_s(text):
    sound = synthesise(text, "en")
    return len(sound.samples) / sound.rate_hz


@needs_espeak
def test_options_markup_and_control_codes_are_read_as_text(tmp_path):
    assert duration_s(f"-w{tmp_path}/out.wav") > 1
    assert not list(tmp_path.iterdir())
    assert duration_s('<break time="60s"/>') < 10
    assert duration_s("[[h@l'oU]]") == duration_s("((h@l'oU))")
    assert duration_s("\x0180S the red mug") == duration_s("80S the red mug")


def test_a_missing_synthesiser_is_reported_with_the_remedy(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ModelError, match="apt install espeak-ng"):
        ReplyReader(print, OwnVoice(), 0.6)


@needs_espeak
def test_a_newer_line_or_a_stop_cuts_a_reply_short():
    playing, own_voice = queue.Queue(), OwnVoice()

    def play(sound, cut):
        playing.put(sound)
        cut.wait(60)

    with closing(ReplyReader(play, own_voice, 0.6)) as reader:
        reader.say("That is the mug. This is never reached.")
        playing.get(timeout=60)
        over = reader.say("All right. Nor is this.")
        playing.get(timeout=60)
        reader.hush()
        over.result(30)
    assert own_voice.said(0, time.monotonic()) == "That is the mug. All right."


@needs_espeak
def test_a_loudspeaker_that_fails_is_logged_and_leaves_the_robot_hearing(caplog):
    def play(sound, cut):
        raise InputError("It is unplugged.")

    own_voice = OwnVoice()
    with closing(ReplyReader(play, own_voice, 0.6)) as reader:
        reader.say("Good.").result(60)
    assert "unplugged" in caplog.text
    assert own_voice.played(time.monotonic() + 1, time.monotonic() + 2) == []


@pytest.mark.skipif(not find_library("portaudio"), reason="libportaudio2 is not installed")
def test_a_loudspeaker_is_chosen_by_name_and_a_wrong_name_lists_the_outputs(tmp_path):
    (tmp_path / ".asoundrc").write_text(ALSA.format(path=tmp_path / "output.raw"))

    def play(name):
        environment = os.environ | {"HOME": str(tmp_path)}
        command = [sys.executable, "-c", LOUDSPEAKER, name]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert play("taped").returncode == 0
    assert np.median(np.fromfile(tmp_path / "output.raw", np.float32)) == pytest.approx(0.25, 0.01)
    assert "the outputs: taped" in play("no such device").stderr
