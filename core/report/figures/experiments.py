"""Plots of an experiment over many data sets."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from ...arrays import Floats
from ...experiment.plan import ALL_ROWS, Plan
from ...experiment.ranking import LEVEL, Ranking
from ...experiment.results import COSTS, Experiment
from ...reduce import SizedReducer
from ..experiments import MEASURE_TITLES, measure_heading
from .results import draw_experiment
from .style import NEUTRAL, Drawing, colour, ink, marker, rendered, short

DIAGRAM_CAPTION = f"Mean ranks. A bar joins methods that Nemenyi's test cannot tell apart at the {LEVEL:.0%} level"
MOST_LINES = 50
"""Beyond this many cells, a plot with a labelled line for each cannot be read."""
MOST_PANELS = 48
_PAGE_WIDTH = 7.0
"""In inches."""
_PANELS_ACROSS_PAGE = 4
_CHARACTERS_PER_INCH = 16
"""At the size of the small multiples' type."""


class Plate(NamedTuple):
    """A figure for a page."""

    drawing: Drawing
    height: float
    """In inches."""
    caption: str

    def rendered(self, form: str) -> bytes:
        return rendered(self.drawing, form, (_PAGE_WIDTH, self.height))


def overview_plate(experiment: Experiment) -> Plate:
    """Each cell's change from all rows if they fit on a page, and otherwise the small multiples."""
    if len(experiment.results) > MOST_LINES:
        return sizes_plate(experiment, experiment.plan.metric)
    drawing = partial(draw_experiment, experiment=experiment)
    return Plate(drawing, min(9, 1.6 + 0.2 * len(experiment.results)), "Changes from all rows, with 95% intervals")


def sizes_plate(experiment: Experiment, measure: str) -> Plate:
    lines = math.ceil(min(len(experiment.plan.data), MOST_PANELS) / _PANELS_ACROSS_PAGE)
    drawing = partial(draw_sizes, experiment=experiment, measure=measure)
    return Plate(drawing, max(4, 1.2 + 1.5 * lines), f"{MEASURE_TITLES[measure]} against the rows kept")


def ranks_plate(ranking: Ranking) -> Plate:
    return Plate(partial(draw_ranks, ranking=ranking), 1.2 + 0.15 * len(ranking.methods), DIAGRAM_CAPTION)


def draw_ranks(figure: Figure, ranking: Ranking) -> None:
    """The critical-difference diagram: an axis of ranks, then the bars, then the names, half on each side."""
    axes = figure.add_subplot()
    count = len(ranking.methods)
    ranks = ranking.mean_ranks[ranking.order]
    cliques = ranking.cliques()
    overhang = 0.006 * count  # Or a bar that joins two equal ranks would have no length.
    for line, (first, last) in enumerate(cliques, start=1):
        ends = [ranks[first] - overhang, ranks[last] + overhang]
        axes.plot(ends, [0.4 * line] * 2, color=colour(0), linewidth=3, solid_capstyle="butt", zorder=3)
    top = 0.4 * len(cliques) + 0.8
    on_left = math.ceil(count / 2)
    for place, (method, rank) in enumerate(zip(ranking.order, ranks, strict=True)):
        is_left = place < on_left
        depth = top + (place if is_left else count - 1 - place)
        edge = 1 if is_left else count
        axes.plot([rank, rank, edge], [0, depth, depth], color=NEUTRAL, linewidth=0.8)
        name = short(ranking.methods[method], 40)
        axes.annotate(
            f"{name}  {rank:.2f}" if is_left else f"{rank:.2f}  {name}",
            (edge, depth),
            xytext=(-4 if is_left else 4, 0),
            textcoords="offset points",
            ha="right" if is_left else "left",
            va="center",
            fontsize=8 if count < 40 else 6,
        )
    axes.set(xlim=(1 - overhang, count + overhang), ylim=(top + on_left - 0.5, 0), yticks=[])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    heading = f"Mean rank on {len(ranking.data_names)} data sets: {MEASURE_TITLES[ranking.measure]}"
    figure.suptitle(f"{heading}. Critical difference {ranking.critical_difference:.2f}", fontsize=9)


def _series(plan: Plan) -> dict[str, list[int]]:
    """The methods that differ only in size, under one name. All rows are a series of their own."""
    series: dict[str, list[int]] = {}
    for method, ((classifier, reducer), name) in enumerate(zip(plan.methods(), plan.method_names, strict=True)):
        if isinstance(reducer, SizedReducer):
            name = reducer.spec.replace(f" keep={reducer.keep}", "")
            name = f"{classifier.spec}, {name}" if len(plan.classifiers) > 1 else name
        series.setdefault(name, []).append(method)
    return series


def draw_sizes(figure: Figure, experiment: Experiment, measure: str) -> None:
    """Small multiples: for each data set, the measure against the share of rows kept."""
    plan = experiment.plan
    names = plan.data_names[:MOST_PANELS]
    width, height = figure.get_size_inches()
    across = min(len(names), max(1, round(math.sqrt(len(names) * width / height))))
    values = experiment.values(measure) * (1 if measure in COSTS else 100)
    shares = 100 * experiment.kept_shares()
    series = _series(plan)
    handles: dict[str, Artist] = {}
    for data, name in enumerate(names):
        axes = figure.add_subplot(math.ceil(len(names) / across), across, data + 1)
        handles |= _draw_panel(axes, series, shares[data], values[data])
        axes.set_xlim(0.7 * float(np.nanmin(shares, initial=50)), 140)
        axes.set_title(short(name, max(8, int(_CHARACTERS_PER_INCH * (width / across - 0.3)))), fontsize=7.5, pad=2)
        axes.tick_params(labelbottom=data + across >= len(names))
    shown = f"; the first {len(names)} of {len(plan.data)} data sets" if len(names) < len(plan.data) else ""
    figure.supxlabel(f"Rows kept (%){shown}", fontsize=9)
    figure.supylabel(measure_heading(measure), fontsize=9)
    labels = [short(name, 40) for name in handles]
    columns = max(1, int(width * _CHARACTERS_PER_INCH) // (max(map(len, labels)) + 2))
    figure.legend(handles.values(), labels, loc="outside upper center", ncols=columns, fontsize=7.5, columnspacing=1)


def _draw_panel(axes: Axes, series: dict[str, list[int]], shares: Floats, values: Floats) -> dict[str, Artist]:
    handles: dict[str, Artist] = {}
    for style, (name, methods) in enumerate(series.items(), start=-1):
        if name.endswith(ALL_ROWS):
            line_colour = ink() if style < 0 else colour(style)
            handles[name] = axes.axhline(values[methods[0]], color=line_colour, linestyle="--", linewidth=0.8)
            continue
        by_size = sorted(methods, key=shares.__getitem__)
        (handles[name],) = axes.plot(
            shares[by_size], values[by_size], color=colour(style), marker=marker(style), markersize=4, linewidth=1,
            markerfacecolor="none", markeredgewidth=0.9,
        )  # fmt: skip
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.tick_params(labelsize=7)
    return handles
