"""`ref-memory benchmark dialogue`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from ref_memory_ros.cli.options import AsJson
from ref_memory_ros.cli.output import print_figures


def command(
    data: Annotated[Path, typer.Option(help="A folder of dialogues with marked mentions.")],
    describer: Annotated[
        str, typer.Option(help="Also measure this generator: `shipped`, or an adapter file. Slow.")
    ] = "",
    baselines: Annotated[bool, typer.Option(help="Measure the paper's descriptions.")] = True,
    as_json: AsJson = False,
) -> None:
    """Resolve marked mentions in dialogue, beside the rows of Willemsen et al. (2023)."""
    from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
    from ref_memory_ros.benchmarks.dialogue.benchmark import DialogueBenchmark
    from ref_memory_ros.benchmarks.dialogue.paper_baselines import CachedDescriptions
    from ref_memory_ros.benchmarks.dialogue.report import PAPER, dialogue_tables
    from ref_memory_ros.core.settings.session import Settings

    generator = CachedDescriptions(Settings(describer=describer)) if describer else None
    figures = DialogueBenchmark(data, CachedModels(Settings()), generator).run(baselines)
    if as_json:
        print_figures(figures | {"paper": PAPER}, as_json)
        return
    console = Console()
    console.width = console.width if console.is_terminal else 110
    for table in dialogue_tables(figures):
        console.print(table)
