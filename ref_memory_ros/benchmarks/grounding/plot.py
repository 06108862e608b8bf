"""Draws accuracy by the number of past expressions."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from ref_memory_ros.core.errors import InputError

_MARKERS = "os^Dv"
_MOST_WITH_BANDS = 4


def check_plot_file(path: Path) -> None:
    """Make the plot's folder, and refuse now a file that could not be written after a long run.

    Raises:
        InputError: `path` is a folder, or Matplotlib knows no format by its suffix.
    """
    formats = FigureCanvasBase.get_supported_filetypes()
    if path.suffix[1:].lower() not in formats or path.is_dir():
        raise InputError(f"Cannot draw into {path}. Name a file that ends in .png, .svg or .pdf.")
    path.parent.mkdir(parents=True, exist_ok=True)


def plot_accuracy(figures: Mapping[str, Any], path: Path) -> None:
    """Draw the figures of `GroundingBenchmark.run` into the file `path`.

    There is a panel for each set, and a line for each method.
    """
    sets, methods = figures["sets"], figures["methods"]
    figure = Figure(figsize=(2.2 + 3.8 * len(sets), 4.2), layout="constrained")
    panels = figure.subplots(1, len(sets), sharey=True, squeeze=False)[0]
    colours = [*colormaps["tab10"](range(10)), *colormaps["Dark2"](range(8))]
    banded = len(methods) <= _MOST_WITH_BANDS
    for panel, name in zip(panels, sets, strict=True):
        for index, (method, results) in enumerate(methods.items()):
            curve = results["sets"][name]["curve"]
            value, low, high = (
                100 * np.array([point[key] for point in curve.values()], dtype=float)
                for key in ("value", "low", "high")
            )
            steps, colour = range(len(curve)), colours[index % len(colours)]
            width = 2.8 if "pooled" in results else 1.4
            marker = _MARKERS[index % len(_MARKERS)]
            panel.plot(steps, value, marker=marker, ms=4, lw=width, color=colour, label=method)
            if banded:
                panel.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
            panel.set_xticks(steps, [f"{past}\n({at['count']})" for past, at in curve.items()])
        panel.set(title=name, xlabel="Past expressions for the target (turns)")
        panel.grid(alpha=0.3)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Top-1 accuracy, %" + (", with 95% interval" if banded else ""))
    panels[0].set_ylim(max(panels[0].get_ylim()[0], -1), 101)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=130)
