"""Plots of results."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from ...evaluate.experiment import Experiment
from ...evaluate.metrics import reliability
from ...evaluate.trade_off import Point, TradeOff
from ...reduce import REDUCERS
from ..experiments import cell_names
from ..results import Findings
from .style import NEUTRAL, colour, ink, legend, marker, short

_LINES = ("-", "--", ":")
_UNIT = {"xlim": (-0.01, 1.01), "ylim": (-0.01, 1.01)}


def draw_curves(figure: Figure, findings: Findings) -> None:
    roc, precision = figure.subplots(1, 2)
    arms, handles = findings.evaluation.arms, list[Artist]()
    for k, arm in enumerate(arms):
        curve = findings.curve(findings.evaluation.positive, arm)
        shown = np.unique(np.linspace(0, len(curve.sensitivity) - 1, 1500).astype(int))
        handles += roc.plot(curve.false_positive_rate[shown], curve.sensitivity[shown], _LINES[k], color=colour(k))
        precision.plot(curve.sensitivity[shown], curve.precision[shown], _LINES[k], color=colour(k))
    roc.plot([0, 1], [0, 1], color=NEUTRAL, linewidth=0.7)
    label = short(findings.positive_label)
    roc.set(xlabel="1 − specificity", ylabel=f"Sensitivity for {label}", **_UNIT)
    precision.set(xlabel=f"Recall of {label}", ylabel="Precision", **_UNIT)
    figure.legend(handles, [arm.name for arm in arms], loc="outside upper left", ncols=3)


def draw_calibration(figure: Figure, findings: Findings) -> None:
    axes = figure.add_subplot()
    if not findings.own.calibrated:
        axes.set_axis_off()
        axes.text(0.5, 0.5, "This result has scores, not probabilities.", ha="center")
        return
    tenths = reliability(findings.is_positive, findings.probabilities, findings.evaluation.counted)
    observed = np.array([share.value for _, share in tenths])
    reach = np.abs(np.array([share.interval for _, share in tenths]).T - observed)
    axes.plot([0, 1], [0, 1], color=NEUTRAL, linewidth=0.7)
    axes.errorbar([mean for mean, _ in tenths], observed, reach, marker="o", markersize=4, color=colour(0))
    axes.set(xlabel=f"Predicted probability of {short(findings.positive_label)}", ylabel="Observed share", **_UNIT)


def draw_trade_off(figure: Figure, result: TradeOff) -> dict[Artist, list[Point]]:
    """Returns the points of each line, for picking."""
    (by_accuracy, by_time), handles = figure.subplots(1, 2), list[Artist]()
    picks: dict[Artist, list[Point]] = {}
    names = list(dict.fromkeys(point.reducer.title for point in result.points if point.reducer))
    titles = [kind.title for kind in REDUCERS]
    for name in names:
        k = titles.index(name)  # A method keeps its look from run to run.
        points = [point for point in result.points if point.reducer and point.reducer.title == name]
        rows = [point.kept_rows for point in points]
        for axes, values in ((by_accuracy, [100 * p.accuracy for p in points]), (by_time, [p.seconds for p in points])):
            (line,) = axes.plot(rows, values, color=colour(k), marker=marker(k), picker=True, pickradius=7)
            picks[line] = points
        handles.append(line)
    for axes, value in ((by_accuracy, 100 * result.all_rows.accuracy), (by_time, result.all_rows.seconds)):
        reference = axes.axhline(value, color=ink(), linestyle="--", linewidth=1)
        axes.set(xscale="log", xlabel="Rows kept")
    by_accuracy.set(ylabel="Accuracy (%)")
    by_time.set(yscale="log", ylabel="Seconds to reduce and train")
    for axis in (by_accuracy.xaxis, by_time.xaxis, by_time.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        axis.set_minor_formatter(NullFormatter())
    figure.legend([*handles, reference], [*names, "All rows"], loc="outside upper left", ncols=4)
    return picks


def draw_experiment(figure: Figure, experiment: Experiment) -> None:
    """Each cell's change from all rows, with its interval, against the acceptable loss."""
    plan, axes, names = experiment.plan, figure.add_subplot(), list[str]()
    varies = (len(plan.data) > 1, len(plan.classifiers) > 1, True)
    handles: dict[str, Artist] = {}
    for cell, summary in zip(plan.cells(), experiment.summaries(), strict=True):
        if summary and (change := summary.difference) and summary.verdict:
            k = {"acceptable": 0, "inconclusive": 7, "worse": 5}[summary.verdict]
            axes.plot([change.low, change.high], [len(names)] * 2, color=colour(k))
            (handles[summary.verdict],) = axes.plot(
                change.mean, len(names), linestyle="", marker=marker(k), color=colour(k)
            )
            names.append(
                " · ".join(short(name) for name, shown in zip(cell_names(plan, cell), varies, strict=True) if shown)
            )
    axes.axvline(0, color=NEUTRAL, linewidth=0.7)
    handles["acceptable loss"] = axes.axvline(-plan.acceptable_loss, color=ink(), linestyle="--", linewidth=1)
    axes.set_yticks(range(len(names)), names, fontsize=8 if len(names) < 25 else 6)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=f"Change in {plan.metric.replace('_', ' ')} from all rows (points)")
    legend(axes, list(handles.values()), list(handles))
