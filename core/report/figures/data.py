"""Plots of data: histograms, components and kept rows."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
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
from .style import NEUTRAL, colour, ink, legend, marker, short

_LABEL_SIZE = (0.25, 0.055)
"""Roughly, as shares of the plot's width and height."""


def draw_histogram(
    figure: Figure, attribute: Attribute, histogram: Histogram, tolerance: Tolerance | None = None
) -> None:
    axes, edges = figure.add_subplot(), histogram.edges
    tops = np.cumsum(histogram.counts, axis=0)
    handles: list[Artist] = []
    if tops.size:
        if histogram.labels:  # Every other step is a gap between bars.
            edges = np.column_stack([edges[:-1] + 0.1, edges[1:] - 0.1]).ravel()
            tops = np.stack([tops, np.zeros_like(tops)], axis=2).reshape(len(tops), -1)[:, :-1]
        handles = [
            axes.stairs(top, edges, fill=True, color=colour(k), zorder=1 - k / len(tops)) for k, top in enumerate(tops)
        ]
    names = list(histogram.series[: len(handles)])
    if histogram.labels:
        slanted = sum(map(len, histogram.labels)) > 45
        labels = [short(label, 16) for label in histogram.labels]
        axes.set_xticks(range(len(labels)), labels, rotation=40 * slanted, ha="right" if slanted else "center")
    elif attribute.kind is Kind.DATE:
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter(
            FuncFormatter(lambda value, _: attribute.text(np.clip(value, -6e13, 2.5e14))[:10])
        )
    if tolerance and not attribute.is_coded and tops.size:
        for handle, name in _mark_tolerance(axes, attribute, histogram, tolerance):
            handles.append(handle)
            names.append(name)
    unit = f" ({short(tolerance.unit)})" if tolerance and tolerance.unit else ""
    outside = f"   [{counted(histogram.outside, 'row')} not shown]" if histogram.outside else ""
    axes.set(xlabel=short(attribute.name, 50) + unit + outside, ylabel="Rows")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    legend(axes, handles, names)


def _mark_tolerance(
    axes: Axes, attribute: Attribute, histogram: Histogram, tolerance: Tolerance
) -> list[tuple[Artist, str]]:
    """The reach of the tolerance round the commonest value, stopping at any cut-off."""
    peak = int(histogram.counts.sum(axis=0).argmax())
    centre, marks = float(histogram.edges[peak : peak + 2].mean()), list[tuple[Artist, str]]()
    if reach := max(tolerance.absolute * unit_of(attribute), tolerance.percent / 100 * abs(centre)):
        low = max([centre - reach, *(cutoff for cutoff in tolerance.cutoffs if cutoff <= centre)])
        high = min([centre + reach, *(cutoff for cutoff in tolerance.cutoffs if cutoff > centre)])
        marks.append((axes.axvspan(low, high, color=ink(), alpha=0.22, linewidth=0, zorder=2), "counts as the same"))
    lines = [axes.axvline(cutoff, color=ink(), linestyle="--", linewidth=1.3) for cutoff in tolerance.cutoffs]
    return marks + [(line, "cut-off") for line in lines[:1]]


def draw_scree(figure: Figure, components: Components) -> None:
    axes, shares = figure.add_subplot(), 100 * components.shares
    numbers = np.arange(1, len(shares) + 1)
    bars = axes.bar(numbers, shares, color=colour(0))
    (line,) = axes.plot(numbers, np.cumsum(shares), color=colour(1), marker="o", markersize=3)
    axes.set(xlabel="Component", ylabel="Variance explained (%)", ylim=(0, 104))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend(axes, [bars[0], line], ["each", "cumulative"])


def _scatter(axes: Axes, cloud: Cloud, count: int, size: float, alpha: float = 1.0) -> None:
    # A line artist per class draws many times faster than a coloured scatter. The commonest goes below.
    for own in np.argsort(-np.bincount(cloud.classes + 1, minlength=count + 1), kind="stable") - 1:
        if len(points := cloud.points[cloud.classes == own]):
            look = {"color": colour(own) if own >= 0 else NEUTRAL, "marker": marker(own), "alpha": alpha}
            axes.plot(*points.T, linestyle="", markersize=size, markeredgewidth=0, **look)  # type: ignore[arg-type]


def _plane(figure: Figure, cloud: Cloud, labels: Sequence[str], extra: Sequence[tuple[Artist, str]] = ()) -> Axes:
    axes = figure.add_subplot(xlabel="Component 1", ylabel="Component 2")
    # A few outliers must not shrink all the rest to a dot.
    low, high = np.percentile(cloud.points, [0.3, 99.7], axis=0)
    margin = 0.15 * (high - low) + 1e-9 + (high == low)
    axes.set(xlim=(low[0] - margin[0], high[0] + margin[0]), ylim=(low[1] - margin[1], high[1] + margin[1]))
    keys = [(Line2D([], [], linestyle="", color=colour(k), marker=marker(k)), label) for k, label in enumerate(labels)]
    entries = [*(keys if len(keys) <= 10 else []), *extra]
    legend(axes, [handle for handle, _ in entries], [name for _, name in entries])
    return axes


def _dot_size(points: int) -> float:
    return float(np.clip(110 / np.sqrt(points + 1), 2.2, 6))


def draw_biplot(
    figure: Figure, cloud: Cloud, labels: Sequence[str], components: Components, names: Sequence[str]
) -> None:
    axes = _plane(figure, cloud, labels)
    _scatter(axes, cloud, len(labels), _dot_size(len(cloud.points)), 0.45)
    arrows = np.pad(components.axes[:2], [(0, 2 - len(components.axes[:2])), (0, 0)]).T
    lengths = np.hypot(*arrows.T)
    scale = 0.85 * min(np.abs([*axes.get_xlim(), *axes.get_ylim()])) / lengths.max()
    longest = np.argsort(-lengths)[:8]
    tips = arrows[longest] * scale
    places = _apart(tips, np.ptp([axes.get_xlim(), axes.get_ylim()], axis=1) * _LABEL_SIZE)
    for column, tip, (x, y) in zip(longest, tips, places, strict=True):
        axes.annotate("", tuple(tip), (0, 0), arrowprops={"arrowstyle": "->", "color": ink()})
        axes.plot([tip[0], x], [tip[1], y], color=ink(), linewidth=0.6, linestyle=":")
        axes.text(x, y, short(names[column], 18), ha="left" if x > 0 else "right", va="center", clip_on=True)


def _apart(points: Floats, size: Floats) -> Floats:
    """The points, moved towards the middle height until labels of this width and height do not overlap."""
    places, order = points.copy(), np.argsort(-np.abs(points[:, 1]))
    for rank, at in enumerate(order):
        while (np.abs(places[order[:rank]] - places[at]) < size).all(axis=1).any():
            places[at, 1] -= np.copysign(size[1] / 4, points[at, 1])
    return places


def draw_reduction(figure: Figure, view: ReductionView, epoch: int | None = None, node: int | None = None) -> None:
    """The kept rows over the original; or one epoch's nodes; with one node of the tree singled out."""
    labels, trace = view.reduction.data.outcome.labels, view.trace
    ring = {"linestyle": "", "marker": "o", "markerfacecolor": "none", "markeredgecolor": ink(), "markeredgewidth": 0.7}
    kept, marked = view.after, view.after.points[:0]
    if trace and epoch is not None:
        nodes, classes, mask = trace.epochs[epoch]
        kept, marked = Cloud(trace.vectors[nodes], classes), trace.vectors[nodes[mask]]
    extra = [(Line2D([], [], **ring), trace.mark)] if trace and len(marked) else []  # type: ignore[arg-type]
    axes, size = _plane(figure, view.before, labels, extra), _dot_size(len(kept.points)) + 1.2
    _scatter(
        axes,
        view.before,
        len(labels),
        _dot_size(len(view.before.points)),
        0.3 if len(view.before.points) < 3000 else 0.1,
    )
    _scatter(axes, kept, len(labels), size)
    axes.plot(*marked.T, markersize=size + 3, **ring)  # type: ignore[arg-type]
    if trace and node is not None:
        for child in np.flatnonzero(trace.parent == node):
            axes.plot(*trace.vectors[np.array([node, child])].T, color=ink(), linewidth=1.2)
        axes.plot(*trace.vectors[node], marker="*", markersize=15, color=ink())
