"""`ref-memory train segmenter`, `identity` and `glossary`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ref_memory_ros.cli.options import Seed
from ref_memory_ros.core.errors import InputError
from ref_memory_ros.core.pictures import read_picture
from ref_memory_ros.core.settings.session import Settings
from ref_memory_ros.core.types import Picture

if TYPE_CHECKING:
    from ref_memory_ros.core.interfaces import ModelSet
    from ref_memory_ros.training.real_photos import Sample

Textures = Annotated[
    list[Path], typer.Option(help="A folder of any photos, to print on things. May be repeated.")
]
Views = Annotated[Path, typer.Option(help="A folder with photos.jsonl and photos of real things.")]
Share = Annotated[float, typer.Option(min=0.01, max=1, help="The share of --views that is used.")]
Runs = Annotated[int, typer.Option(min=1, help="Sets of things, each in 8 simulated pictures.")]
Output = Annotated[Path, typer.Option(dir_okay=False, help="The weights file.")]


def segmenter(
    textures: Textures,
    runs: Runs = 400,
    steps: Annotated[int, typer.Option(min=20, help="Each trains on 8 pictures.")] = 6000,
    output: Output = Path("segmenter.safetensors"),
    seed: Seed = 0,
) -> None:
    """Train the network that finds things, for `segmenter_weights`."""
    from ref_memory_ros.models.engines.runtime import choose_runtime
    from ref_memory_ros.training.segmenter.train import train

    photos, output = read_pictures(textures), prepared(output)
    train(photos, runs, steps, seed, choose_runtime(Settings())).save(output)
    typer.echo(f"Wrote {output}")


def identity(
    textures: Textures,
    views: Views,
    photos: Annotated[Path, typer.Option(help="A folder with instances.jsonl, for `recognise`.")],
    share: Share = 0.5,
    runs: Runs = 130,
    output: Output = Path("identity.safetensors"),
    seed: Seed = 0,
) -> None:
    """Train the models that know a thing again, for `identity_weights`."""
    from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
    from ref_memory_ros.benchmarks.reid import read_photos
    from ref_memory_ros.training.identity.train import train

    prints, enrolled = read_pictures(textures), read_photos(photos.expanduser())
    models, output = CachedModels(Settings()), prepared(output)
    train(prints, _samples(views, share, seed, models), enrolled, runs, seed, models).save(output)
    typer.echo(f"Wrote {output}")


def glossary(
    views: Views,
    share: Share = 0.1,
    tables: Annotated[int, typer.Option(min=1, help="How many are simulated.")] = 60,
    output: Output = Path("glossary.safetensors"),
    seed: Seed = 0,
) -> None:
    """Calibrate how well words fit what a camera sees, as weights/glossary.safetensors is."""
    from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
    from ref_memory_ros.training.grounding.glossary import train

    models, output = CachedModels(Settings()), prepared(output)
    train(_samples(views, share, seed, models), tables, seed, models).save(output)
    typer.echo(f"Wrote {output}")


def _samples(folder: Path, share: float, seed: int, models: "ModelSet") -> list["Sample"]:
    from ref_memory_ros.training.real_photos import read_samples

    outliner = models.segmenter()
    assert outliner
    if not (samples := read_samples(folder.expanduser(), outliner, share, seed)):
        raise InputError(f"A share of {share} leaves no photo of {folder}. Raise --share.")
    return samples


def read_pictures(folders: list[Path]) -> list[Picture]:
    """Every JPEG and PNG picture in some folders. Raises InputError if there is none."""
    files = [
        file
        for folder in folders
        for file in sorted(folder.expanduser().rglob("*"))
        if file.suffix.lower() in (".jpg", ".jpeg", ".png") and not file.name.startswith(".")
    ]
    if not files:
        raise InputError(f"There is no JPEG or PNG file in {', '.join(map(str, folders))}.")
    return [read_picture(file) for file in files]


def prepared(output: Path) -> Path:
    """The path of a file to write, whose folder is made now rather than after the training."""
    output.expanduser().parent.mkdir(parents=True, exist_ok=True)
    return output.expanduser()
