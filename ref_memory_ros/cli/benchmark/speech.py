"""`ref-memory benchmark speech`."""

from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson, Assignments, Seed, given_settings
from ref_memory_ros.cli.output import print_figures


def command(
    data: Annotated[
        Path | None, typer.Option(help="A folder of recordings, listed in clips.jsonl.")
    ] = None,
    scenes: Annotated[int, typer.Option(min=1, help="Tables, of 15 commands each.")] = 4,
    seed: Seed = 0,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Synthesised commands from WAV to an object or an intent, and word errors on recordings."""
    from ref_memory_ros.benchmarks.speech import languages, spoken_commands, word_error_rate
    from ref_memory_ros.core.settings.session import parse_settings
    from ref_memory_ros.models.speech.loader import HearingSettings

    settings = parse_settings(HearingSettings, given_settings(assignments))
    figures: dict[str, object] = {"whisper_model": settings.whisper_model}
    if data:
        figures |= word_error_rate.run(data.expanduser(), settings)
    figures |= languages.run(settings)
    print_figures(figures | spoken_commands.run(settings, scenes, seed), as_json)
