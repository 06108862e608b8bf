"""Fits the weights that resolve mentions in dialogue."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ref_memory_ros.cli.options import Seed
from ref_memory_ros.core.errors import InputError

if TYPE_CHECKING:
    from ref_memory_ros.benchmarks.dialogue.dataset import Dialogue

app = typer.Typer(help="Train what resolves mentions in dialogue.", no_args_is_help=True)

Data = Annotated[Path, typer.Option(help="Dialogues with marked mentions.")]
Output = Annotated[Path, typer.Option(help="The weights file.")]
HoldOut = Annotated[str, typer.Option(help="The image set that is left out, for testing.")]


@app.command()
def generator(
    data: Data,
    output: Output = Path("describer.safetensors"),
    base: Annotated[
        str, typer.Option(help="A causal language model: a hub name or a folder.")
    ] = "HuggingFaceTB/SmolLM2-135M-Instruct",
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the mentions.")] = 1,
    hold_out: HoldOut = "dogs",
    seed: Seed = 0,
) -> None:
    """The LoRA adapter that generates referent descriptions."""
    from ref_memory_ros.core.settings.session import RuntimeSettings
    from ref_memory_ros.models.engines.runtime import choose_runtime
    from ref_memory_ros.training.dialogue.generator import train_generator

    dialogues, runtime = _read(data, hold_out), choose_runtime(RuntimeSettings())
    train_generator(dialogues, base, runtime, epochs, seed, _writable(output))
    typer.echo(f"Wrote {output}")


@app.command()
def links(
    data: Data,
    output: Output = Path("links.safetensors"),
    hold_out: HoldOut = "dogs",
    seed: Seed = 0,
) -> None:
    """The network that links a mention to earlier ones."""
    from safetensors.torch import save_file

    from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
    from ref_memory_ros.core.settings.session import Settings
    from ref_memory_ros.grounding.text_embeddings import TextVectors
    from ref_memory_ros.training.dialogue.link_network import choices, fit_links

    dialogues, path, models = _read(data, hold_out), _writable(output), CachedModels(Settings())
    encoders = TextVectors(models.captions()), TextVectors(models.sentences())
    examples = [each for dialogue in dialogues for each in choices(dialogue, encoders)]
    save_file(fit_links(examples, seed).state_dict(), path)
    typer.echo(f"Wrote {output}")


@app.command()
def mentions(
    data: Data,
    output: Output = Path("mentions.safetensors"),
    hold_out: HoldOut = "dogs",
    seed: Seed = 0,
) -> None:
    """The tagger that finds mentions."""
    from safetensors.torch import save_file

    from ref_memory_ros.core.settings.session import RuntimeSettings
    from ref_memory_ros.models.dialogue.mention_finder import WordEncoder
    from ref_memory_ros.models.engines.runtime import choose_runtime
    from ref_memory_ros.training.dialogue.mention_tagger import fit_tagger

    dialogues, path = _read(data, hold_out), _writable(output)
    tagger = fit_tagger(dialogues, WordEncoder(choose_runtime(RuntimeSettings())), seed)
    save_file(tagger.state_dict(), path)
    typer.echo(f"Wrote {output}")


def _read(data: Path, hold_out: str) -> Sequence["Dialogue"]:
    from ref_memory_ros.benchmarks.dialogue.dataset import read_dialogues

    if kept := [each for each in read_dialogues(data) if each.image_set != hold_out]:
        return kept
    raise InputError(f"Every dialogue in {data} is of the held-out set '{hold_out}'.")


def _writable(output: Path) -> Path:
    """Fails now rather than after the training."""
    path = output.expanduser()
    if path.is_dir():
        raise InputError(f"--output names a file; {output} is a folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
