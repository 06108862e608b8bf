"""The words in a stretch of speech, with a bias towards names that cannot invent them."""

import re
from collections.abc import Sequence

from ref_memory_ros.core.text import clean, words
from ref_memory_ros.language.grammar.requests import parse_intent
from ref_memory_ros.speech.audio import Samples
from ref_memory_ros.speech.interfaces import SpeechModel, Transcript

# Out of context, Whisper hears "and me" for "hand me" and "wrap" for "grab". This names no object.
_COMMANDS = (
    "Pick up that one. Grab it. Please hand me this. Pass me that. Get the other one. Fetch it. "
    "No. Don't. Stop."
)
_MOST_NAME_CHARACTERS = 300
_MOST_NO_SPEECH = 0.6
_LEAST_MEAN_LOG_PROBABILITY = -1.0
_MOST_BIAS_NATS = 7.0
"""How much worse than the unbiased reading a name may fit the sound, judged with no prompt."""
_SOUND_NOTE = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|\*[^*]*\*|\u266a.*")
_REFUSALS = ("cancel", "decline")


def recognise(model: SpeechModel, samples: Samples, names: Sequence[str] = ()) -> str:
    """Transcribe a stretch of speech.

    Args:
        model: The speech model.
        samples: The sound, at 16 kHz.
        names: The names to favour where they fit the sound, the most wanted first.

    Returns:
        What was said, or "" if it was not speech or cannot be made out.
    """
    recording = model.encode(samples)
    # Only readings that know no names decide whether anything was said.
    if recording.no_speech_probability() > _MOST_NO_SPEECH:
        return ""
    plain = spoken_words(recording.transcribe(_COMMANDS))
    names, kind = _that_fit(names), parse_intent(plain).kind
    if not plain or not names or kind == "stop":
        return plain
    biased = spoken_words(recording.transcribe(f"{', '.join(names)}. {_COMMANDS}"))
    if not any(says_name(biased, name) and not says_name(plain, name) for name in names):
        return plain
    if kind in _REFUSALS and parse_intent(biased).kind != kind:
        return plain
    # An odd spelling is unlikely whatever the sound. Silence shows by how much, which is forgiven.
    cost_nats, prior_nats = (
        each.log_probability(plain) - each.log_probability(biased)
        for each in (recording, model.silence)
    )
    return biased if cost_nats - max(prior_nats, 0) <= _MOST_BIAS_NATS else plain


def spoken_words(transcript: Transcript) -> str:
    """A transcript's text without notes such as "[blank_audio]", or "" if unsure or cut off."""
    text = clean(_SOUND_NOTE.sub(" ", transcript.text))
    is_sure = transcript.mean_log_probability >= _LEAST_MEAN_LOG_PROBABILITY
    return text if words(text) and is_sure and transcript.is_finished else ""


def says_name(text: str, name: str) -> bool:
    """Whether a text holds the words of a name, in a row.

    Ana says "my tea mug" for the name "ana's tea mug", so a leading article or owner may be
    missing.
    """
    named = words(name)
    if len(named) > 1 and (named[0] in ("the", "my", "a", "an") or named[0].endswith("'s")):
        named = named[1:]
    return f" {' '.join(named)} " in f" {' '.join(words(text))} "


def _that_fit(names: Sequence[str]) -> list[str]:
    """The first names, each once. A long prompt is slow, and weak for each name in it."""
    kept, room = [], _MOST_NAME_CHARACTERS
    for name in dict.fromkeys(names):
        if words(name) and len(name) <= room:
            kept.append(name)
            room -= len(name) + len(", ")
    return kept
