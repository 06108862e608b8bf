"""`ref-memory benchmark hard`."""

from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson, Seed
from ref_memory_ros.cli.output import print_figures


def command(
    text: Annotated[Path, typer.Option(help="Episodes that need no pictures.")],
    method: Annotated[
        list[str] | None,
        typer.Option(help="A text-only method's name. May be repeated.", show_default="all"),
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Coreference on kinds of thing that training never named, beside a standard split."""
    from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
    from ref_memory_ros.benchmarks.common.episodes import read_episodes
    from ref_memory_ros.benchmarks.grounding import hard_split
    from ref_memory_ros.benchmarks.grounding.report import hard_tables, show
    from ref_memory_ros.core.settings.session import Settings
    from ref_memory_ros.training.grounding.methods import TEXT_ONLY, Methods, choose

    names, episodes = choose(method or ["all"], TEXT_ONLY), read_episodes(text)
    methods = Methods(CachedModels(Settings()), seed)
    figures = hard_split.run(episodes, {name: methods.text_only(name) for name in names}, seed)
    if as_json:
        print_figures(figures, as_json)
    else:
        show(hard_tables(figures))
