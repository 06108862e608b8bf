"""Plots a measure against repetition with a line for each condition, as Roy et al. do."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ref_memory_ros.study.summary import Group

_MARKERS, _DASHES = "osD^v", ("-", "--", "-.", ":")
# Text stays text: the browser's fonts draw it, and a "$" in a name starts no formula.
_STYLE: Any = {"svg.fonttype": "none", "text.parse_math": False, "text.usetex": False}


def plot_svg(groups: Sequence[Group], column: str, label: str, is_share: bool) -> bytes:
    """Draw the mean of a column of the scores, and its 95% interval as a band.

    Args:
        groups: What `summary.groups` gives.
        column: One of `summary.MEANS`.
        label: The title of the vertical axis.
        is_share: Whether the means are from 0 to 1, to be shown in per cent.
    """
    conditions = list(dict.fromkeys(each.condition for each in groups))
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(3.8, 3.0 + 0.2 * len(conditions)), layout="constrained")
        axes, curves = figure.subplots(), []
        for index, condition in enumerate(conditions):
            own = [each for each in groups if each.condition == condition and each.repetition]
            steps, means = [each.repetition or 0 for each in own], [it.means[column] for it in own]
            value, low, high = (100 if is_share else 1) * np.array(
                [[it["value"], it["low"], it["high"]] for it in means], float
            ).reshape(-1, 3).T
            colour, marker = f"C{index}", _MARKERS[index % len(_MARKERS)]
            dashes = _DASHES[index % len(_DASHES)]
            # Hollow, so that conditions with the same mean do not hide each other.
            style: Any = {"marker": marker, "ms": 5 + 3 * (index % 2), "mfc": "none", "ls": dashes}
            curves += axes.plot(steps, value, color=colour, clip_on=False, **style)
            axes.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.set(xlabel="Repetition", ylabel=label)
        axes.set_ylim(0, 100 if is_share else max(1.05 * axes.get_ylim()[1], 1))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        legend = figure.legend(
            curves, ["-"] * len(curves), loc="outside lower center", frameon=False
        )
        for text, condition in zip(legend.get_texts(), conditions, strict=True):
            text.set_text(condition)  # Given at once, a name that starts with "_" is left out.
        drawn = io.BytesIO()
        figure.savefig(drawn, format="svg", metadata={"Date": None})
    return drawn.getvalue()
