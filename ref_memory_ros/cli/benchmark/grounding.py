"""`ref-memory benchmark grounding`."""

from pathlib import Path
from typing import Annotated

import typer

from ref_memory_ros.cli.options import AsJson, Assignments, Seed, given_settings
from ref_memory_ros.cli.output import print_figures
from ref_memory_ros.core.errors import InputError


def command(
    data: Annotated[list[Path], typer.Option(help="A folder of episodes. May be repeated.")],
    method: Annotated[
        list[str] | None,
        typer.Option(
            help="ours, vision, word-overlap, word-average, paraphrase, sentence, coref-lstm, "
            "coref-bilstm, coref-attention, coref-sentence, joint-add, joint-concat; paper for all "
            "but ours; or all. May be repeated.",
            show_default="ours, vision",
        ),
    ] = None,
    text: Annotated[
        Path | None,
        typer.Option(help="Episodes without pictures, on which coref-* and joint-* train first."),
    ] = None,
    weights: Annotated[
        list[Path] | None,
        typer.Option(help="Score this file from `ref-memory train` as it is. May be repeated."),
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(min=2, help="Cross-validate in this many folds.", show_default="5 if need be"),
    ] = None,
    nothing_taught: Annotated[
        bool, typer.Option("--nothing-taught", help="Only ask each turn of an empty memory.")
    ] = False,
    assignments: Assignments = None,
    seed: Seed = 0,
    plot: Annotated[
        Path | None, typer.Option(help="Draw accuracy by past expressions into this file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Top-1 by number of past expressions. No model is scored on what it was fitted to."""
    from ref_memory_ros.benchmarks.common.embedding_cache import CachedModels
    from ref_memory_ros.benchmarks.common.episodes import read_episodes
    from ref_memory_ros.benchmarks.grounding.benchmark import GroundingBenchmark
    from ref_memory_ros.benchmarks.grounding.dataset import read_playable
    from ref_memory_ros.benchmarks.grounding.plot import check_plot_file, plot_accuracy
    from ref_memory_ros.benchmarks.grounding.report import grounding_tables, show, untaught_tables
    from ref_memory_ros.core.settings.session import Settings, parse_settings
    from ref_memory_ros.training.grounding.methods import (
        WITH_PICTURES,
        Methods,
        choose,
        weights_by_method,
    )
    from ref_memory_ros.training.roy.trainer import SUPERVISED

    if weights and folds:
        raise InputError("--weights scores a file as it is, and --folds trains anew. Give one.")
    if plot and nothing_taught:
        raise InputError("--plot shows what teaching adds, so it cannot go with --nothing-taught.")
    settings = parse_settings(Settings, given_settings(assignments))
    sets, texts = read_playable(data), read_episodes(text) if text else ()
    given = weights_by_method(weights or [], sets)
    default = ["vision"] if given else ["ours", "vision"]
    names = choose([*given, *(method or default)], WITH_PICTURES)
    if not texts and (
        untrained := [name for name in names if name in SUPERVISED and name not in given]
    ):
        raise InputError(f"{untrained[0]} has to be trained: give --text DIR, or --weights FILE.")
    if plot:
        check_plot_file(plot.expanduser())
    models = CachedModels(settings)
    methods = Methods(models, seed, settings)
    ready = {
        name: methods.from_file(name, given[name])
        if name in given
        else methods.for_sets(name, sets, texts, folds)
        for name in names
    }
    benchmark = GroundingBenchmark(sets, models, seed, settings)
    figures = benchmark.run_untaught(ready) if nothing_taught else benchmark.run(ready, ["ours"])
    if as_json:
        print_figures(figures, as_json)
    else:
        show((untaught_tables if nothing_taught else grounding_tables)(figures))
    if plot:
        plot_accuracy(figures, plot.expanduser())
