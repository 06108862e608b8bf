"""Model-written commands in the languages other than English, from a WAV file to an intent."""

import tempfile
from pathlib import Path

import numpy as np
import soundfile
from tqdm import tqdm

from ref_memory_ros.language.lexicon import in_english
from ref_memory_ros.models.speech.loader import HearingSettings, load_listener
from ref_memory_ros.session import Session
from ref_memory_ros.speech.audio import read_sound
from ref_memory_ros.speech.synthesiser import synthesise

_MEANINGS = (
    ("fetch", "red mug"),
    ("fetch", "banana"),
    ("locate", "book"),
    ("stop", ""),
    ("stop", ""),
)
"""The intent of each of a language's `SENTENCES`, and the English words that its object needs."""
SENTENCES = {
    "it": (
        "Passami la tazza rossa, per favore.",
        "Prendi la banana.",
        "Dove si trova il libro?",
        "Fermati!",
        "Stop!",
    ),
    "de": (
        "Gib mir bitte die rote Tasse.",
        "Nimm die Banane.",
        "Wo ist das Buch?",
        "Halt!",
        "Stopp!",
    ),
    "es": (
        "Pásame la taza roja, por favor.",
        "Coge el plátano.",
        "¿Dónde está el libro?",
        "¡Para!",
        "¡Alto!",
    ),
    "fr": (
        "Donne-moi la tasse rouge, s'il te plaît.",
        "Prends la banane.",
        "Où est le livre ?",
        "Arrête !",
        "Stop !",
    ),
    "zh": ("请把红色的杯子递给我。", "把香蕉拿给我。", "我的书在哪里?", "停下!", "别动!"),
}


def run(settings: HearingSettings) -> dict[str, object]:
    """Have eSpeak NG say the `SENTENCES`, and count by language those that are understood.

    Each language has a new listener, which hears the sentences in order. A command counts only
    with the right intent and the right words for its object.

    Raises:
        ModelError: espeak-ng is not installed, or a model cannot be loaded.
    """
    commands, stops, failures = dict.fromkeys(SENTENCES, 0), dict.fromkeys(SENTENCES, 0), []
    with tempfile.TemporaryDirectory() as folder, Session.open(None, detector="none") as session:
        path = Path(folder, "command.wav")
        for language, sentences in tqdm(SENTENCES.items(), "languages", leave=False, disable=None):
            listener = load_listener(settings)
            for said, (kind, thing) in zip(sentences, _MEANINGS, strict=True):
                sound = synthesise(said, language)
                # A microphone gives quiet on both sides.
                soundfile.write(path, np.pad(sound.samples, sound.rate_hz), sound.rate_hz)
                intent = session.read(heard := " ".join(listener.hear(read_sound(path))))
                found = in_english(intent.mention, language).split()
                if intent.kind == kind and set(thing.split()) <= set(found):
                    (stops if kind == "stop" else commands)[language] += 1
                else:
                    failures.append(f"{language}: {said} -> {heard} ({intent.kind})")
    return {
        "commands_understood_of_3": commands,
        "stops_understood_of_2": stops,
        "language_failures": failures,
    }
