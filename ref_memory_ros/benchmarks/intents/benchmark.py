"""Gathers the figures of the parser on public and on model-written sentences, and of names."""

from collections.abc import Collection
from pathlib import Path

from ref_memory_ros.benchmarks.intents import translated_names, written_sets
from ref_memory_ros.benchmarks.intents.public_sets import score_public
from ref_memory_ros.conversation import Conversation
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.grounding.translated_names import NameTranslator, Translation
from ref_memory_ros.language.catalogue import LANGUAGES
from ref_memory_ros.language.intent import Intent
from ref_memory_ros.language.parser import CommandParser
from ref_memory_ros.language.references.mentions import parse_mention
from ref_memory_ros.models.loader import Models
from ref_memory_ros.models.tagger import fitted_on, shipped_files
from ref_memory_ros.session import Session


def run(data: Path | None, most: int) -> tuple[dict[str, object], list[dict[str, str]]]:
    """Score the shipped parser with the default settings.

    Args:
        data: The folder of public sentences. With None, only the model-written sets are scored.
        most: At most so many public sentences of each source and act are scored.

    Returns:
        The figures by name, and the misses among the public and the development sentences.
    """
    figures: dict[str, object] = {}
    missed: list[dict[str, str]] = []
    with Session.open() as session:
        conversation = Conversation(session)

        def hear(text: str) -> Intent:
            conversation.stop()  # Each sentence stands alone, with no command before it.
            return conversation.respond(text).intent

        if data:
            seen = fitted_on(*shipped_files("commands"))
            public, missed = score_public(data, hear, seen, most)
            figures |= public
        read, others = written_sets.read_utterances, written_sets.read_utterances("languages")
        sets = {"development": read("development"), "test": read("test")}
        sets |= {code: [each for each in others if each.language == code] for code in LANGUAGES[1:]}
        for name, utterances in sets.items():
            own, misses = written_sets.score(utterances, session.read)
            figures |= {f"{name}_{key}": value for key, value in own.items()}
            missed += misses if name == "development" else []
    return figures | {f"names_{key}": share for key, share in _names().items()}, missed


def _names() -> dict[str, float]:
    models = Models(Settings())
    translator = NameTranslator(CommandParser(models.tagger("commands")).language_of, models)

    def find(text: str, language: str, names: Collection[str]) -> Translation | None:
        mention = parse_mention(text)
        same = (
            Translation(each, True)
            for each in names
            if parse_mention(each).content == mention.content
        )
        return next(same, None) or translator.taught_form(mention, language, names)

    return translated_names.score_names(translated_names.read_names(), find)
