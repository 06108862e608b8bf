"""The words in a stretch of speech and their language, with a bias towards taught names."""

import math
import re
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ref_memory_ros.core.text import clean, words
from ref_memory_ros.language.stop_words import is_stop
from ref_memory_ros.speech.audio import RATE_HZ, Samples
from ref_memory_ros.speech.interfaces import Recording, SpeechModel, Transcript
from ref_memory_ros.speech.name_bias import with_names

# Out of context, Whisper hears "and me" for "hand me" and "wrap" for "grab". These name no object.
# The Chinese one also makes it write simplified characters.
_COMMANDS = {
    "en": "Pick up that one. Grab it. Please hand me this. Pass me that. Get the other one. "
    "Fetch it. No. Don't. Stop.",
    "it": "Prendi quello. Dammi questo. Passami l'altro, per favore. Portamelo. No. Non farlo. "
    "Fermo. Fermati.",
    "de": "Nimm das da. Gib mir bitte das. Bring mir das andere. Hol es. Nein. Nicht. Stopp. Halt.",
    "es": "Coge ese. Dame esto, por favor. Pásame el otro. Tráeme eso. No. Para. Detente. Alto.",
    "fr": "Prends celui-là. Donne-moi ça, s'il te plaît. Passe-moi l'autre. Apporte-le. Non. "
    "Arrête.",
    "zh": "拿起那个。请把这个递给我。把另一个拿给我。不对。别拿。停下。",
}
_MOST_NAME_CHARACTERS = 300
_MOST_NO_SPEECH = 0.6
_LEAST_MEAN_LOG_PROBABILITY = -1.0
_MOST_BIAS_NATS = 7.0
"""How much worse than the unbiased reading a name may fit the sound, judged with no prompt."""
_HEAD_START_NATS, _ENGLISH_HEAD_START_NATS = math.log(5), math.log(2)
"""The lead of the expected language, which decides short words. Whisper leans to English anyway."""
_LONGEST_STOP_S = 2.5
"""Sound up to this length, with the quiet around it, is too short to be sure of its language."""
_SURE_NATS, _LIKELY_NATS, _POSSIBLE_NATS = math.log(0.8), math.log(0.2), math.log(0.02)
"""Of a language: it is beyond doubt, it is worth a second reading, or a stop may be in it."""
_LEAST_UNPROMPTED_NATS, _LEAST_UNPROMPTED_STOP_NATS = -2.0, -3.0
"""The mean log probability, with no prompt, that a reading in a doubtful language needs."""
_SOUND_NOTE = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|\*[^*]*\*|\u266a.*")


class Heard(NamedTuple):
    """What was said.

    Attributes:
        text: The words, or "" if the sound was not speech or cannot be made out.
        language: The code of the language in which they were read.
    """

    text: str
    language: str


def recognise(
    model: SpeechModel,
    samples: Samples,
    names: Sequence[str] = (),
    expected: str = "en",
    is_fixed: bool = False,
) -> Heard:
    """Transcribe a stretch of speech in the likeliest of the robot's languages.

    If that gives nothing clear, it is read in any other likely language. A short stretch is also
    read in each language that it may be in, in case it is a stop.

    Args:
        model: The speech model.
        samples: The sound, at 16 kHz.
        names: The names to favour where they fit the sound, the most wanted first.
        expected: The code of the language that is favoured.
        is_fixed: Whether all but a stop is read in `expected`, whatever it sounds like.
    """
    recording = model.encode(samples)
    # Only readings that know no names decide whether anything was said.
    if recording.no_speech_probability() > _MOST_NO_SPEECH:
        return Heard("", expected)
    nats = recording.language_log_probabilities(list(_COMMANDS))
    head_start = _ENGLISH_HEAD_START_NATS if expected == "en" else _HEAD_START_NATS
    head_start = math.inf if is_fixed else head_start
    first, *others = sorted(
        nats, key=lambda each: -nats[each] - (head_start if each == expected else 0)
    )
    plain, language = _checked(recording, first, nats[first]), first
    if is_stop(plain):
        return Heard(plain, language)
    is_short = len(samples) <= _LONGEST_STOP_S * RATE_HZ
    for other in others:
        may_serve = not plain and not is_fixed and nats[other] >= _LIKELY_NATS
        if may_serve or (is_short and nats[other] >= _POSSIBLE_NATS):
            text = _checked(recording, other, nats[other])
            if is_stop(text):
                return Heard(text, other)
            if may_serve:
                plain, language = text, other
    if not plain or not (names := _that_fit(names)):
        return Heard(plain, language)
    named = with_names(plain, _read(recording, language, f"{', '.join(names)}. "), names)
    if named == plain:
        return Heard(plain, language)
    # An odd spelling is unlikely whatever the sound. Silence shows by how much, which is forgiven.
    cost_nats, prior_nats = (
        sum(each.log_probabilities(plain, language)) - sum(each.log_probabilities(named, language))
        for each in (recording, model.silence)
    )
    return Heard(named if cost_nats - max(prior_nats, 0) <= _MOST_BIAS_NATS else plain, language)


def spoken_words(transcript: Transcript) -> str:
    """A transcript's text without notes such as "[blank_audio]", or "" if unsure or cut off."""
    text = clean(_SOUND_NOTE.sub(" ", transcript.text))
    is_sure = transcript.mean_log_probability >= _LEAST_MEAN_LOG_PROBABILITY
    return text if words(text) and is_sure and transcript.is_finished else ""


def _checked(recording: Recording, language: str, language_nats: float) -> str:
    """The plain reading. In the wrong language Whisper may repeat its prompt, which is refused."""
    text = _read(recording, language)
    if not text or language_nats >= _SURE_NATS:
        return text
    least_nats = _LEAST_UNPROMPTED_STOP_NATS if is_stop(text) else _LEAST_UNPROMPTED_NATS
    return text if fmean(recording.log_probabilities(text, language)) >= least_nats else ""


def _read(recording: Recording, language: str, names: str = "") -> str:
    # The commands come last, since Whisper tends to go on in the language that its prompt ends in.
    return spoken_words(recording.transcribe(language, names + _COMMANDS[language]))


def _that_fit(names: Sequence[str]) -> list[str]:
    """The first names, each once. A long prompt is slow, and weak for each name in it."""
    kept, room = [], _MOST_NAME_CHARACTERS
    for name in dict.fromkeys(names):
        if words(name) and len(name) <= room:
            kept.append(name)
            room -= len(name) + len(", ")
    return kept
