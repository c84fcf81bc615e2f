"""Plots of results."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter

from ...experiment.results import Experiment
from ...experiment.trade_off import Point, TradeOff
from ...reduce import REDUCERS
from ...scoring.curves import Curve, reliability
from ..experiments import METRICS, cell_names
from ..results import Findings
from .style import NEUTRAL, colour, ink, legend, marker, short

LINE_STYLES = ("-", "--", ":", "-.")
"""For a result's arms."""
_VERDICT_STYLES = {"acceptable": 0, "inconclusive": 7, "worse": 5, "not shown to beat guessing": 1}
"""The index of each verdict's colour and marker."""
_MOST_CURVE_POINTS = 1500
_UNIT_SQUARE = {"xlim": (-0.01, 1.01), "ylim": (-0.01, 1.01)}


def _positive(findings: Findings) -> str:
    """The positive class with its outcome, such as "died = yes"."""
    return " = ".join(short(text, 16) for text in (findings.evaluation.outcome, findings.positive_label) if text)


def draw_curves(figure: Figure, findings: Findings) -> None:
    """The ROC and precision-recall curves of each arm."""
    roc, precision = figure.subplots(1, 2)
    arms = findings.arms
    handles: list[Artist] = []
    for number, arm in enumerate(arms):
        curve = Curve.of(findings.cards[arm.name])
        shown = np.unique(np.linspace(0, len(curve.sensitivity) - 1, _MOST_CURVE_POINTS).astype(int))
        line_style = LINE_STYLES[number]
        sensitivity = curve.sensitivity[shown]
        handles += roc.plot(curve.false_positive_rate[shown], sensitivity, line_style, color=colour(number))
        precision.plot(sensitivity, curve.precision[shown], line_style, color=colour(number))
    roc.plot([0, 1], [0, 1], color=NEUTRAL, linewidth=0.7)
    label = _positive(findings)
    roc.set(xlabel="1 − specificity", ylabel=f"Sensitivity for {label}", **_UNIT_SQUARE)
    precision.set(xlabel=f"Recall of {label}", ylabel="Precision", **_UNIT_SQUARE)
    figure.legend(handles, list(map(findings.arm_title, arms)), loc="outside upper left", ncols=4)


def draw_calibration(figure: Figure, findings: Findings) -> None:
    """The observed share of positives against the predicted probability, by tenths of the rows."""
    axes = figure.add_subplot()
    if not findings.own.calibrated:
        axes.set_axis_off()
        axes.text(0.5, 0.5, "This result has scores, not probabilities.", ha="center")
        return
    handles: dict[str, Artist] = {}
    top = 0.0
    for number, arm in enumerate(findings.arms):
        if arm.calibrated and arm in (findings.own, findings.evaluation.comparator):
            tenths = reliability(findings.cards[arm.name])
            observed = np.array([share.value for _, share in tenths])
            predicted = [mean for mean, _ in tenths]
            interval_ends = np.array([share.interval for _, share in tenths]).T
            half_widths = np.abs(interval_ends - observed)
            form = marker(number) + LINE_STYLES[number]
            drawn = axes.errorbar(predicted, observed, half_widths, fmt=form, markersize=4, color=colour(number))
            handles[findings.arm_title(arm)] = drawn.lines[0]
            top = max(top, *predicted, interval_ends.max())
    # With a rare outcome, every point would lie in one corner of the unit square.
    top = min(1.0, 1.05 * top)
    limits = (-0.01 * top, 1.01 * top)
    axes.plot([0, top], [0, top], color=NEUTRAL, linewidth=0.7)
    axes.set(
        xlabel=f"Predicted probability of {_positive(findings)}", ylabel="Observed share", xlim=limits, ylim=limits
    )
    if len(handles) > 1:
        legend(axes, list(handles.values()), list(handles))


def draw_trade_off(figure: Figure, result: TradeOff) -> dict[Line2D, list[Point]]:
    """AUC, accuracy and time against rows kept. Returns the points of each line, for a click to pick from."""
    titles = {
        "auc": "AUC",
        "accuracy": "Balanced accuracy" if result.balanced else "Accuracy",
        "seconds": "Seconds to reduce and train",
    }
    # Projects in format 1 stored no AUC, and matplotlib cannot draw a logarithmic axis that has no points.
    if all(np.isnan(point.auc) for point in result.points):
        del titles["auc"]
    panels = dict(zip(titles, figure.subplots(1, len(titles)), strict=True))
    picks: dict[Line2D, list[Point]] = {}
    handles: dict[str, Artist] = {}
    for style, kind in enumerate(REDUCERS):  # Numbered among all methods, each keeps its colour from run to run.
        points = [point for point in result.points if type(point.reducer) is kind]
        if points:
            rows = [point.kept_rows for point in points]
            for measure, axes in panels.items():
                values = [getattr(point, measure) for point in points]
                (line,) = axes.plot(rows, values, color=colour(style), marker=marker(style))
                picks[line] = points
                handles[kind.title] = line
    plain_number = FuncFormatter(lambda value, _: f"{value:,g}")
    for measure, axes in panels.items():
        handles["All rows"] = axes.axhline(getattr(result.all_rows, measure), color=ink(), linestyle="--", linewidth=1)
        axes.set(xscale="log", xlabel="Rows kept", ylabel=titles[measure])
        axes.xaxis.set_major_formatter(plain_number)
        axes.xaxis.set_minor_formatter(NullFormatter())
    panels["seconds"].set_ylim(bottom=0)
    figure.legend(handles.values(), handles.keys(), loc="outside upper left", ncols=4)
    return picks


def draw_experiment(figure: Figure, experiment: Experiment) -> None:
    """Each cell's change from all rows, with its interval, against the acceptable loss."""
    plan = experiment.plan
    axes = figure.add_subplot()
    # A cell is named by its data, classifier and reducer. The first two are left out if all cells share them.
    name_is_shown = (len(plan.data) > 1, len(plan.classifiers) > 1, True)
    names: list[str] = []
    handles: dict[str, Artist] = {}
    for cell, summary in zip(plan.cells(), experiment.summaries(), strict=True):
        if summary and summary.changes and summary.verdict:
            change = summary.changes[plan.metric]
            style = _VERDICT_STYLES[summary.verdict]
            y = len(names)
            axes.plot(100 * np.array(change.interval), [y, y], color=colour(style))
            (dot,) = axes.plot(100 * change.value, y, linestyle="", marker=marker(style), color=colour(style))
            handles[summary.verdict] = dot
            parts = zip(cell_names(plan, cell), name_is_shown, strict=True)
            names.append(" · ".join(short(name, 28) for name, shown in parts if shown))
    axes.axvline(0, color=NEUTRAL, linewidth=0.7)
    handles["acceptable loss"] = axes.axvline(-plan.acceptable_loss, color=ink(), linestyle="--", linewidth=1)
    axes.set_yticks(range(len(names)), names, fontsize=8 if len(names) < 25 else 6)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=f"{METRICS[plan.metric]}: change from all rows (points)")
    legend(axes, list(handles.values()), list(handles))
