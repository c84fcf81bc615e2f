"""Plots of data: histograms, components and kept rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ...arrays import Floats
from ...data import Attribute, Kind
from ...data.statistics import Histogram
from ...errors import counted
from ...preprocess.pca import Components
from ...tolerance import Tolerance
from ...tolerance.grouping import unit_of
from ..views import Cloud, ReductionView
from .legends import LegendEntry
from .style import NEUTRAL, colour, ink, legend, marker, short

_LABEL_SIZE = (0.25, 0.055)
"""Roughly, as shares of the plot's width and height."""
_MOST_ARROWS = 8
_MOST_TRAILS = 300
_DATE_RANGE = (-6e13, 2.5e14)
"""In milliseconds from 1970. A tick beyond these could lie outside the years that a date can have."""


def draw_histogram(
    figure: Figure, attribute: Attribute, histogram: Histogram, tolerance: Tolerance | None = None
) -> None:
    """An attribute's values, stacked by class, with what its tolerance would merge."""
    axes = figure.add_subplot()
    entries = _draw_stacked_bars(axes, histogram)
    _set_value_ticks(axes, attribute, histogram)
    if tolerance and not attribute.is_coded and entries:
        entries += _mark_tolerance(axes, attribute, histogram, tolerance)
    unit = f" ({short(tolerance.unit)})" if tolerance and tolerance.unit else ""
    outside = f"   [{counted(histogram.outside, 'row')} not shown]" if histogram.outside else ""
    axes.set(xlabel=short(attribute.name, 50) + unit + outside, ylabel="Rows")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    _add_legend(axes, entries)


def _add_legend(axes: Axes, entries: Sequence[LegendEntry]) -> None:
    legend(axes, [handle for handle, _ in entries], [name for _, name in entries])


def _draw_stacked_bars(axes: Axes, histogram: Histogram) -> list[LegendEntry]:
    """Each series is one filled outline up to its cumulative count, drawn behind the series before it."""
    tops = np.cumsum(histogram.counts, axis=0)
    if not tops.size:
        return []
    edges = histogram.edges
    if histogram.labels:  # Labels get separate bars, so put a step of height 0 between each two.
        edges = np.column_stack([edges[:-1] + 0.1, edges[1:] - 0.1]).ravel()
        tops_and_gaps = np.stack([tops, np.zeros_like(tops)], axis=2)
        tops = tops_and_gaps.reshape(len(tops), -1)[:, :-1]
    outlines = [
        axes.stairs(top, edges, fill=True, color=colour(series), zorder=1 - series / len(tops))
        for series, top in enumerate(tops)
    ]
    return list(zip(outlines, histogram.series, strict=False))


def set_date_ticks(axis: Axis, attribute: Attribute) -> None:
    def date_text(value: float, position: int) -> str:
        return attribute.text(np.clip(value, *_DATE_RANGE))[: len("YYYY-MM-DD")]

    axis.set_major_locator(MaxNLocator(4))
    axis.set_major_formatter(FuncFormatter(date_text))


def _set_value_ticks(axes: Axes, attribute: Attribute, histogram: Histogram) -> None:
    if histogram.labels:
        labels = [short(label, 16) for label in histogram.labels]
        crowded = sum(map(len, histogram.labels)) > 45
        if crowded:
            axes.set_xticks(range(len(labels)), labels, rotation=40, ha="right")
        else:
            axes.set_xticks(range(len(labels)), labels, rotation=0, ha="center")
    elif attribute.kind is Kind.DATE:
        set_date_ticks(axes.xaxis, attribute)


def _mark_tolerance(axes: Axes, attribute: Attribute, histogram: Histogram, tolerance: Tolerance) -> list[LegendEntry]:
    """Shade the values that count as the same as the commonest one, and draw the cut-offs."""
    entries: list[LegendEntry] = []
    peak = int(histogram.counts.sum(axis=0).argmax())
    centre = float(histogram.edges[peak : peak + 2].mean())
    half_width = max(tolerance.absolute * unit_of(attribute), tolerance.percent / 100 * abs(centre))
    if half_width:
        low = max([centre - half_width, *(cutoff for cutoff in tolerance.cutoffs if cutoff <= centre)])
        high = min([centre + half_width, *(cutoff for cutoff in tolerance.cutoffs if cutoff > centre)])
        band = axes.axvspan(low, high, color=ink(), alpha=0.22, linewidth=0, zorder=2)
        entries.append((band, "counts as the same"))
    lines = [axes.axvline(cutoff, color=ink(), linestyle="--", linewidth=1.3) for cutoff in tolerance.cutoffs]
    if lines:
        entries.append((lines[0], "cut-off"))
    return entries


def draw_scree(figure: Figure, components: Components) -> None:
    """The variance that each component explains, and the running total."""
    axes = figure.add_subplot()
    shares = 100 * components.shares
    numbers = np.arange(1, len(shares) + 1)
    bars = axes.bar(numbers, shares, color=colour(0))
    (line,) = axes.plot(numbers, np.cumsum(shares), color=colour(1), marker="o", markersize=3)
    axes.set(xlabel="Component", ylabel="Variance explained (%)", ylim=(0, 104))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend(axes, [bars[0], line], ["each", "cumulative"])


def draw_cloud(axes: Axes, cloud: Cloud, class_count: int, size: float, alpha: float = 1.0) -> None:
    # A line artist per class draws many times faster than a coloured scatter. The commonest goes below.
    counts = np.bincount(cloud.classes + 1, minlength=class_count + 1)  # Rows with no outcome have the class -1.
    for class_index in (np.argsort(-counts, kind="stable") - 1).tolist():
        points = cloud.points[cloud.classes == class_index]
        if len(points):
            axes.plot(
                *points.T,
                linestyle="",
                marker=marker(class_index),
                markersize=size,
                markeredgewidth=0,
                color=colour(class_index) if class_index >= 0 else NEUTRAL,
                alpha=alpha,
            )


def _component_axes(figure: Figure, cloud: Cloud, labels: Sequence[str], extra: Sequence[LegendEntry] = ()) -> Axes:
    """Empty axes that fit the cloud, with a legend of the classes and any extra entries."""
    axes = figure.add_subplot(xlabel="Component 1", ylabel="Component 2")
    # A few outliers must not shrink all the rest to a dot.
    low, high = np.percentile(cloud.points, [0.3, 99.7], axis=0)
    margin = np.where(high == low, 1.0, 0.15 * (high - low)) + 1e-9
    axes.set(xlim=(low[0] - margin[0], high[0] + margin[0]), ylim=(low[1] - margin[1], high[1] + margin[1]))
    _add_legend(axes, [*class_entries(labels), *extra])
    return axes


def class_entries(labels: Sequence[str]) -> list[LegendEntry]:
    """For a legend of `draw_cloud`'s symbols."""
    symbols = (Line2D([], [], linestyle="", color=colour(own), marker=marker(own)) for own in range(len(labels)))
    return list(zip(symbols, labels, strict=True))


def dot_size(points: int) -> float:
    return float(np.clip(110 / np.sqrt(points + 1), 2.2, 6))


def draw_biplot(
    figure: Figure, cloud: Cloud, labels: Sequence[str], components: Components, names: Sequence[str]
) -> None:
    """The rows on the first two components, with arrows for the columns that load most on them."""
    axes = _component_axes(figure, cloud, labels)
    draw_cloud(axes, cloud, len(labels), dot_size(len(cloud.points)), alpha=0.45)
    loadings = components.axes[:2]
    arrows = np.pad(loadings, [(0, 2 - len(loadings)), (0, 0)]).T  # There may be only one component.
    lengths = np.hypot(*arrows.T)
    limits = np.array([axes.get_xlim(), axes.get_ylim()])
    nearest_edge = np.abs(limits).min()
    scale = 0.85 * nearest_edge / lengths.max()
    longest = np.argsort(-lengths)[:_MOST_ARROWS]
    tips = arrows[longest] * scale
    places = _label_places(tips, np.ptp(limits, axis=1) * _LABEL_SIZE)
    for column, tip, (x, y) in zip(longest, tips, places, strict=True):
        axes.annotate("", tuple(tip), (0, 0), arrowprops={"arrowstyle": "->", "color": ink()})
        axes.plot([tip[0], x], [tip[1], y], color=ink(), linewidth=0.6, linestyle=":")
        axes.text(x, y, short(names[column], 18), ha="left" if x > 0 else "right", va="center", clip_on=True)


def _label_places(points: Floats, size: Floats) -> Floats:
    """The points, moved towards the middle height until labels of this width and height do not overlap."""
    places = points.copy()
    outermost_first = np.argsort(-np.abs(points[:, 1]))
    for rank, point in enumerate(outermost_first):
        placed = places[outermost_first[:rank]]
        while (np.abs(placed - places[point]) < size).all(axis=1).any():
            places[point, 1] -= np.copysign(size[1] / 4, points[point, 1])
    return places


def _draw_trails(axes: Axes, stages: Sequence[Cloud]) -> None:
    """A line behind each row, or behind an even share of them if so many would hide the rows."""
    shown = slice(None, None, 1 + (len(stages[0].points) - 1) // _MOST_TRAILS)
    paths = np.stack([stage.points[shown] for stage in stages], axis=1)
    colours = [colour(class_index) for class_index in stages[0].classes[shown]]
    axes.add_collection(LineCollection(list(paths), colors=colours, linewidths=1.0, alpha=0.7), autolim=False)


def draw_reduction(figure: Figure, view: ReductionView, stage: int | None = None, node: int | None = None) -> None:
    """The kept rows over the original, or a stage of their growth or motion; with one node of the tree singled out."""
    labels = view.reduction.data.outcome.labels
    trace = view.trace
    ring: dict[str, Any] = {
        "linestyle": "",
        "marker": "o",
        "markerfacecolor": "none",
        "markeredgecolor": ink(),
        "markeredgewidth": 0.7,
    }
    kept = view.after
    marked: Floats = np.empty((0, 2))
    entries: list[LegendEntry] = []
    motion = view.motion
    if motion and stage is not None:
        motion = motion[: stage + 1]
        kept = motion[-1]
    if len(view.motion) > 1:
        entries.append((Line2D([], [], color=NEUTRAL, linewidth=1.0), "path"))
    if trace and stage is not None:
        nodes, classes, is_marked = trace.epochs[stage]
        kept = Cloud(trace.vectors[nodes], classes)
        marked = trace.vectors[nodes[is_marked]]
        if len(marked):
            entries.append((Line2D([], [], **ring), trace.mark))

    axes = _component_axes(figure, view.before, labels, entries)
    row_count = len(view.before.points)
    draw_cloud(axes, view.before, len(labels), dot_size(row_count), alpha=0.3 if row_count < 3000 else 0.1)
    if len(motion) > 1:
        _draw_trails(axes, motion)
    kept_size = dot_size(len(kept.points)) + 1.2
    draw_cloud(axes, kept, len(labels), kept_size)
    axes.plot(*marked.T, markersize=kept_size + 3, **ring)
    if trace and node is not None:
        for child in np.flatnonzero(trace.parent == node):
            branch = trace.vectors[np.array([node, child])]
            axes.plot(*branch.T, color=ink(), linewidth=1.2)
        axes.plot(*trace.vectors[node], marker="*", markersize=15, color=ink())
