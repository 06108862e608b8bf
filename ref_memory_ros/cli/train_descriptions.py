"""`ref-memory train descriptions` and `ref-memory train geometry`."""

from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import Assignments, Seed, given_settings


def descriptions(
    text: Annotated[Path, typer.Option(help="Episodes whose expressions serve as plain words.")],
    output: Annotated[Path, typer.Option(help="The weights file.")] = Path(
        "descriptions.safetensors"
    ),
    count: Annotated[int, typer.Option(min=100, help="How many phrases to generate.")] = 24000,
    seed: Seed = 0,
) -> None:
    """Train the tagger that splits a description into looks and places, in six languages."""
    from ref_memory_ros.benchmarks.common.episodes import read_episodes
    from ref_memory_ros.core.settings.session import Settings
    from ref_memory_ros.models.loader import Models
    from ref_memory_ros.training.descriptions.train import fit_descriptions

    texts = read_episodes(text)
    output.expanduser().parent.mkdir(parents=True, exist_ok=True)
    fit_descriptions(texts, Models(Settings()).multilingual(), count, seed).save(
        output.expanduser()
    )
    typer.echo(f"Wrote {output}")


def geometry(
    data: Annotated[list[Path], typer.Option(help="Episodes about places. May be repeated.")],
    weights: Annotated[
        Path | None, typer.Option(help="The file to start from.", show_default="the shipped one")
    ] = None,
    output: Annotated[Path, typer.Option(help="The weights file.")] = Path("fusion.safetensors"),
    assignments: Assignments = None,
) -> None:
    """Fit how loosely people use spatial words, and write it with the ranker's other weights."""
    from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
    from ref_memory_ros.benchmarks.grounding.dataset import read_playable
    from ref_memory_ros.core.settings.session import Settings, parse_settings
    from ref_memory_ros.grounding.weights import SHIPPED, Weights
    from ref_memory_ros.training.grounding.methods import Methods

    settings, sets = parse_settings(Settings, given_settings(assignments)), read_playable(data)
    start = Weights.load((weights or SHIPPED).expanduser())
    fitted = Methods(CachedModels(settings), 0, settings).train_softness(start, sets)
    output.expanduser().parent.mkdir(parents=True, exist_ok=True)
    fitted.save(output.expanduser())
    typer.echo(f"Wrote {output}: {fitted.softness}")
