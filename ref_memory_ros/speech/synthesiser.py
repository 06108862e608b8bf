"""Text to sound, by eSpeak NG. It is GPL-3.0, and runs as a program of its own."""

import io
import subprocess

import soundfile

from ref_memory_ros.core.errors import ModelError
from ref_memory_ros.core.text import clean_start
from ref_memory_ros.speech.audio import NO_SAMPLES, Chunk

# The plain `cmn` voice reads most characters as English letters and digits.
_VOICES = {
    "en": "en-us",
    "it": "it",
    "de": "de",
    "es": "es",
    "fr": "fr-fr",
    "zh": "cmn-latn-pinyin",
}
_WORDS_A_MINUTE = 150
_TIMEOUT_S = 30
# eSpeak reads what stands in double square brackets as phonemes, and has no option against that.
_NO_MARKUP = str.maketrans("[]", "()")


def synthesise(text: str, language: str) -> Chunk:
    """The sound of a text.

    Args:
        text: Any text, of which the first 2,000 characters are read. Nothing in it is taken for an
            option, a control code or markup.
        language: The code of one of the robot's languages. Any other is read as English.

    Raises:
        ModelError: espeak-ng is not installed, or it failed.
    """
    voice = _VOICES.get(language, _VOICES["en"])
    command = ["espeak-ng", "--stdin", "--stdout", "-z", "-b1", f"-s{_WORDS_A_MINUTE}", "-v", voice]
    plain = clean_start(text).translate(_NO_MARKUP)
    try:
        wav = subprocess.run(
            command,
            input=f"{plain}\n".encode(),
            capture_output=True,
            check=True,
            timeout=_TIMEOUT_S,
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise ModelError(
            f"Cannot run espeak-ng: {error}. Install it with: sudo apt install espeak-ng"
        ) from error
    return Chunk(*soundfile.read(io.BytesIO(wav), dtype="float32")) if wav else Chunk(NO_SAMPLES)
