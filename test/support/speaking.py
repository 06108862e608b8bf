"""Synthesised speech for the tests."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soxr

from ref_memory_ros.benchmarks.speech.synthetic_voices import speak
from ref_memory_ros.core.text import words
from ref_memory_ros.speech.audio import RATE_HZ, read_sound
from ref_memory_ros.speech.synthesiser import synthesise

VOICE = "en_US-ljspeech-medium"
needs_espeak = pytest.mark.skipif(
    not shutil.which("espeak-ng"), reason="espeak-ng is not installed"
)


@cache
def spoken(text, rate_hz=RATE_HZ):
    with tempfile.TemporaryDirectory() as folder:
        chunks = list(read_sound(speak(text, VOICE, Path(folder, "speech.wav"))))
    samples = np.concatenate([chunk.samples for chunk in chunks])
    return 0.8 * soxr.resample(samples, chunks[0].rate_hz, rate_hz)


def in_the_robots_voice(text, language="en"):
    sound = synthesise(text, language)
    return soxr.resample(sound.samples, sound.rate_hz, RATE_HZ)


def silence(duration_s, rate_hz=RATE_HZ):
    return np.zeros(round(duration_s * rate_hz), np.float32)


def plain(text):
    return " ".join(words(text))
