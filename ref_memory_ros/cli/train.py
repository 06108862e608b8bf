"""Fits the weights that ship in the package, or one of the models that they are compared with."""

from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli import train_descriptions, train_parser, train_speed, train_vision
from ref_memory_ros.cli.options import Seed
from ref_memory_ros.core.errors import InputError

app = typer.Typer()
for _command in (
    train_parser.parser,
    train_descriptions.descriptions,
    train_descriptions.geometry,
    train_vision.segmenter,
    train_vision.identity,
    train_vision.glossary,
    train_speed.int8,
    train_speed.padding,
):
    app.command()(_command)


@app.callback(invoke_without_command=True)
def train(
    context: typer.Context,
    data: Annotated[
        list[Path] | None, typer.Option(help="Episodes with pictures. May be repeated.")
    ] = None,
    text: Annotated[Path | None, typer.Option(help="Episodes that need no pictures.")] = None,
    method: Annotated[
        str,
        typer.Option(
            help="ours, or one of Roy et al.'s: coref-lstm, coref-bilstm, coref-attention, "
            "coref-sentence, joint-add or joint-concat."
        ),
    ] = "ours",
    output: Annotated[
        Path | None,
        typer.Option(help="The weights file.", show_default="fusion.safetensors, or by the method"),
    ] = None,
    seed: Seed = 0,
) -> None:
    """Train the part that a command names or, with none, a ranker on --text and --data."""
    if context.invoked_subcommand:
        return
    if not data or text is None:
        raise InputError("Give --data and --text to train a ranker, or name another part.")
    from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
    from ref_memory_ros.benchmarks.common.episodes import read_episodes
    from ref_memory_ros.benchmarks.grounding.dataset import read_playable
    from ref_memory_ros.core.settings.session import Settings
    from ref_memory_ros.training.grounding.methods import TRAINED, Methods

    if method not in TRAINED:
        raise InputError(f"'{method}' is not a method that is trained. Use {', '.join(TRAINED)}.")
    output = output or Path(f"{'fusion' if method == 'ours' else method}.safetensors")
    if output.expanduser().is_dir():
        raise InputError(f"--output takes a file; {output} is a folder.")
    sets, texts = read_playable(data), read_episodes(text)
    for each in sets:
        for reason, count in each.skipped.items():
            typer.echo(f"{each.name}: episodes skipped: {count} {reason}.", err=True)
    output.expanduser().parent.mkdir(parents=True, exist_ok=True)
    Methods(CachedModels(Settings()), seed).train(method, texts, sets, output.expanduser())
    typer.echo(f"Wrote {output}")


def write_episodes(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    scenes: Annotated[int, typer.Option(min=1, help="How many tables.")] = 48,
    seed: Seed = 0,
) -> None:
    """Write episodes at simulated tables, as --data for `train` or `benchmark grounding`."""
    from ref_memory_ros.training.grounding import table_episodes

    folder = folder.expanduser()
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Give a new folder.")
    table_episodes.write_episodes(folder, scenes, seed)
    typer.echo(f"Wrote {scenes} episodes to {folder}")
