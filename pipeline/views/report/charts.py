"""The report's charts, as inline SVG."""

import io
from collections.abc import Iterator

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .breakdown import spread_over
from .figures import Figures

# Each of these columns gets a chart, with this title.
_TITLE_OF_MEASURE = {
    "max_discs": "Maximum, discs",
    "gain": "Gain over the start, discs",
    "wipe_out": "Wipe-outs, %",
}
_MOST_CURVES = 6
_FEWEST_POINTS_WITHOUT_MARKERS = 20  # So many markers would hide the curve.
_GREEN = "#2b7a52"


def charts_by_n(figures: Figures) -> Iterator[str]:
    by_n = figures.exact_by("n").astype(float)
    if by_n.empty:
        return
    for measure in _TITLE_OF_MEASURE:
        axes = _axes(measure, "N")
        if measure == "wipe_out":
            axes.bar(by_n.n, by_n[measure], color=_GREEN, width=0.6)
        else:
            least, most = by_n[f"least_{measure}"], by_n[f"most_{measure}"]
            axes.bar(
                by_n.n, most - least, bottom=least, color=_GREEN, alpha=0.2, width=0.6, label="least to most"
            )
            axes.plot(by_n.n, by_n[measure], "o-", color=_GREEN, markersize=4, label="mean")
        axes.set_xlim(by_n.n.min() - 0.7, by_n.n.max() + 0.7)
        yield _as_svg(axes, measure, by_n)


def charts_by_ply(figures: Figures) -> Iterator[str]:
    by_ply = figures.exact_by("n", "ply").astype(float)
    if by_ply.empty:
        return
    shown = spread_over(by_ply.n.unique(), _MOST_CURVES)
    colours = mpl.colormaps["viridis"](np.linspace(0, 0.8, len(shown)))  # The yellow end is faint on white.
    for measure in _TITLE_OF_MEASURE:
        axes = _axes(measure, "Ply (moves played)")
        for n, colour in zip(shown, colours, strict=True):
            curve = by_ply[by_ply.n == n]
            style = "o-" if len(curve) < _FEWEST_POINTS_WITHOUT_MARKERS else "-"
            axes.plot(curve.ply, curve[measure], style, color=colour, label=f"N={n:.0f}")
        yield _as_svg(axes, measure, by_ply)


def _axes(measure: str, x_label: str) -> Axes:
    axes = Figure(figsize=(3.9, 3.1), layout="constrained").add_subplot()
    axes.set_title(_TITLE_OF_MEASURE[measure], loc="left", fontsize=12)
    axes.set_xlabel(x_label)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=8, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e4e7eb")
    axes.set_axisbelow(True)
    axes.use_sticky_edges = False  # Otherwise the range would end exactly at the foot of a bar.
    return axes


def _as_svg(axes: Axes, measure: str, rows: pd.DataFrame) -> str:
    """Set the range and the legend, and return the chart as an SVG element."""
    bottom, top = axes.get_ylim()
    has_negative_values = rows[f"least_{measure}"].min() < 0
    bottom = min(bottom, 0) if has_negative_values else 0
    top = max(1.03 * top, 1)  # This leaves a little room above, and gives a chart of zeros a height.
    axes.set_ylim(bottom, top)
    handles, _labels = axes.get_legend_handles_labels()
    if handles:
        axes.figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    text = io.StringIO()
    assert isinstance(axes.figure, Figure)
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])  # None leaves an entry out.
    with mpl.rc_context({"svg.fonttype": "none"}):  # Text stays text, and is not drawn as outlines.
        axes.figure.savefig(text, format="svg", metadata=no_metadata)
    document = text.getvalue()
    return document[document.index("<svg") :]  # The XML prologue cannot go inside HTML.
