"""`ref-memory train parser`."""

from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import Seed
from ref_memory_ros.core.errors import InputError


def parser(
    data: Annotated[Path, typer.Option(help="A folder with alfred.jsonl and clinc.jsonl.")],
    output: Annotated[Path, typer.Option(help="The weights file.")] = Path("commands.safetensors"),
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the examples.")] = 6,
    variants: Annotated[int, typer.Option(min=0, help="Variants of each written utterance.")] = 2,
    seed: Seed = 0,
) -> None:
    """The tagger that reads what an utterance asks for."""
    from ref_memory_ros.core.settings.session import Settings
    from ref_memory_ros.models.loader import Models
    from ref_memory_ros.training.parser.train import train

    if (path := output.expanduser()).is_dir():
        raise InputError(f"--output names a file; {output} is a folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    train(data, Models(Settings()).multilingual(), path, epochs, variants, seed)
    typer.echo(f"Wrote {output}")
