import os
import subprocess
import sys
from ctypes.util import find_library

import numpy as np
import pytest
import soundfile
from speaking import plain, silence, spoken
from typer.testing import CliRunner

from ref_memory_ros.cli.main import app
from ref_memory_ros.core.errors import InputError

# An ALSA device that plays a file as its input. It keeps no time, so it is read as fast as can be.

pytestmark = pytest.mark.slow

ALSA = """pcm.recorded {{
  type file
  slave.pcm {{ type null }}
  file "/dev/null"
  infile "{path}"
  hint.description "A recording"
}}"""
MICROPHONE = """
import sys, threading, numpy as np
from ref_memory_ros.speech.microphone import microphone
chunks, enough = [], threading.Event()
def put(chunk):
    chunks.append(chunk) if len(chunks) < 20 else enough.set()
with microphone(sys.argv[1], put):
    enough.wait(240)
print(np.median(np.concatenate([chunk.samples for chunk in chunks])))
"""


def listen(*arguments):
    return CliRunner().invoke(app, ["listen", "--print", *map(str, arguments)])


def test_files_are_transcribed_in_order_and_silence_is_reported(tmp_path):
    speech = spoken("Pick up the red ball.", 44100)
    soundfile.write(tmp_path / "a.wav", np.stack([speech, speech], 1), 44100, "PCM_24")
    soundfile.write(tmp_path / "b.wav", silence(1), 16000)
    result = listen(tmp_path / "a.wav", tmp_path / "b.wav")
    assert plain(result.stdout) == "pick up the red ball"
    assert "b.wav" in result.stderr


def test_a_missing_file_is_reported_before_any_other_is_heard(tmp_path):
    soundfile.write(tmp_path / "a.wav", spoken("Stop!"), 16000)
    result = listen(tmp_path / "a.wav", tmp_path / "missing.wav")
    assert isinstance(result.exception, InputError)
    assert not result.stdout


@pytest.mark.skipif(not find_library("portaudio"), reason="libportaudio2 is not installed")
def test_a_microphone_is_chosen_by_name_and_a_wrong_name_lists_the_inputs(tmp_path):
    np.full(500_000, 0.25, np.float32).tofile(tmp_path / "input.raw")
    (tmp_path / ".asoundrc").write_text(ALSA.format(path=tmp_path / "input.raw"))

    def record(name):
        environment = os.environ | {"HOME": str(tmp_path)}
        command = [sys.executable, "-c", MICROPHONE, name]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert record("recorded").stdout == "0.25\n"
    assert "the inputs: recorded" in record("no such device").stderr
