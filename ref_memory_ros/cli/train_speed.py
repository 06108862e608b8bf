"""`ref-memory train int8` and `padding`."""

import random
from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import Seed
from ref_memory_ros.cli.train_vision import Output, prepared, read_pictures

Text = Annotated[Path, typer.Option(help="Episodes, whose words are used. They need no pictures.")]


def int8(
    photos: Annotated[
        list[Path], typer.Option(help="A folder of photos of things. May be repeated.")
    ],
    text: Text,
    count: Annotated[int, typer.Option(min=1, help="How many photos are used.")] = 16,
    output: Output = Path("int8.safetensors"),
    seed: Seed = 0,
) -> None:
    """Calibrate the layers that run in int8, as weights/int8.safetensors is."""
    from safetensors.numpy import save_file

    from ref_memory_ros.core.settings.session import Settings
    from ref_memory_ros.models.engines.runtime import choose_runtime
    from ref_memory_ros.training.speed.int8 import calibrate

    pictures, phrases, output = read_pictures(photos), _phrases(text, seed), prepared(output)
    pictures = random.Random(seed).sample(pictures, min(count, len(pictures)))
    save_file(calibrate(pictures, phrases[: 3 * count], choose_runtime(Settings())), output)
    typer.echo(f"Wrote {output}")


def padding(
    text: Text,
    count: Annotated[
        int, typer.Option(min=2, help="How many texts of each length are used.")
    ] = 180,
    output: Output = Path("padding.safetensors"),
    seed: Seed = 0,
) -> None:
    """Fit the guess at a short text's padding, as weights/padding.safetensors is."""
    from ref_memory_ros.models.encoders.padding import save_paddings
    from ref_memory_ros.training.speed.padding import train

    phrases, output = _phrases(text, seed), prepared(output)
    save_paddings(train(phrases, count, seed), output)
    typer.echo(f"Wrote {output}")


def _phrases(folder: Path, seed: int) -> list[str]:
    from ref_memory_ros.benchmarks.common.episodes import read_episodes
    from ref_memory_ros.training.speed.phrases import phrases

    episodes = read_episodes(folder.expanduser())
    return phrases([turn.text for each in episodes for turn in each.turns], seed)
