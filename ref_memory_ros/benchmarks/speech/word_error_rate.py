"""Word error rate on recordings with transcripts."""

from pathlib import Path

import jiwer
from pydantic import BaseModel
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from ref_memory_ros.core.errors import InputError
from ref_memory_ros.io.json_lines import read_json_lines
from ref_memory_ros.models.speech.loader import HearingSettings, load_listener
from ref_memory_ros.speech.audio import read_sound


class Clip(BaseModel):
    """A line of clips.jsonl: a sound file's path from that folder, and the words said in it."""

    audio: str
    transcript: str | None = None


def run(folder: Path, settings: HearingSettings) -> dict[str, object]:
    """Transcribe the clips in `folder`/clips.jsonl that have a transcript, and score the words.

    Raises:
        InputError: The list or a clip cannot be read, or no clip has a transcript.
    """
    clips = [clip for clip in read_json_lines(folder / "clips.jsonl", Clip) if clip.transcript]
    if not clips:
        raise InputError(f"No line of {folder / 'clips.jsonl'} has a transcript.")
    listener = load_listener(settings)
    said = [clip.transcript or "" for clip in clips]
    heard = [" ".join(listener.hear(read_sound(folder / clip.audio))) for clip in clips]
    return {"human_clips": len(clips), **score(said, heard), "human_heard": heard}


def score(said: list[str], heard: list[str]) -> dict[str, float]:
    """The word error rate of each `heard` text against its `said` one, pooled over all words.

    Both sides go through Whisper's normaliser, under which "ten" and "10" are one word.
    """
    normalise = EnglishTextNormalizer({})
    said, heard = list(map(normalise, said)), list(map(normalise, heard))
    return {
        "human_words": sum(len(text.split()) for text in said),
        "word_error_rate": float(jiwer.wer(said, heard)),
    }
