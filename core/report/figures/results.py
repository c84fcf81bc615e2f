"""Plots of results."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from ...experiment.results import Experiment
from ...experiment.trade_off import Point, TradeOff
from ...reduce import REDUCERS
from ...scoring.curves import Curve, reliability
from ..experiments import METRICS, cell_names
from ..results import Findings
from .style import NEUTRAL, colour, ink, legend, marker, short

_LINES = ("-", "--", ":")
_VERDICT_LOOKS = {"acceptable": 0, "inconclusive": 7, "worse": 5, "no better than guessing": 1}
_UNIT = {"xlim": (-0.01, 1.01), "ylim": (-0.01, 1.01)}


def _positive(findings: Findings) -> str:
    return " = ".join(short(text, 16) for text in (findings.evaluation.outcome, findings.positive_label) if text)


def draw_curves(figure: Figure, findings: Findings) -> None:
    roc, precision = figure.subplots(1, 2)
    arms, handles = findings.evaluation.arms, list[Artist]()
    for k, arm in enumerate(arms):
        curve = Curve.of(findings.cards[arm.name])
        shown = np.unique(np.linspace(0, len(curve.sensitivity) - 1, 1500).astype(int))
        handles += roc.plot(curve.false_positive_rate[shown], curve.sensitivity[shown], _LINES[k], color=colour(k))
        precision.plot(curve.sensitivity[shown], curve.precision[shown], _LINES[k], color=colour(k))
    roc.plot([0, 1], [0, 1], color=NEUTRAL, linewidth=0.7)
    label = _positive(findings)
    roc.set(xlabel="1 − specificity", ylabel=f"Sensitivity for {label}", **_UNIT)
    precision.set(xlabel=f"Recall of {label}", ylabel="Precision", **_UNIT)
    figure.legend(handles, [arm.name for arm in arms], loc="outside upper left", ncols=3)


def draw_calibration(figure: Figure, findings: Findings) -> None:
    axes = figure.add_subplot()
    if not findings.own.calibrated:
        axes.set_axis_off()
        axes.text(0.5, 0.5, "This result has scores, not probabilities.", ha="center")
        return
    tenths = reliability(findings.card)
    observed = np.array([share.value for _, share in tenths])
    half_widths = np.abs(np.array([share.interval for _, share in tenths]).T - observed)
    axes.plot([0, 1], [0, 1], color=NEUTRAL, linewidth=0.7)
    axes.errorbar([mean for mean, _ in tenths], observed, half_widths, marker="o", markersize=4, color=colour(0))
    axes.set(xlabel=f"Predicted probability of {_positive(findings)}", ylabel="Observed share", **_UNIT)


def draw_trade_off(figure: Figure, result: TradeOff) -> dict[Artist, list[Point]]:
    """Returns the points of each line, for picking."""
    panels = dict(zip(("auc", "accuracy", "seconds"), figure.subplots(1, 3), strict=True))
    picks: dict[Artist, list[Point]] = {}
    handles: dict[str, Artist] = {}
    for look, kind in enumerate(REDUCERS):  # A method keeps its look from run to run.
        if points := [point for point in result.points if type(point.reducer) is kind]:
            rows = [point.kept_rows for point in points]
            for measure, axes in panels.items():
                values = [getattr(point, measure) for point in points]
                (line,) = axes.plot(rows, values, color=colour(look), marker=marker(look), picker=True, pickradius=7)
                picks[line] = points
                handles[kind.title] = line
    plain_number = FuncFormatter(lambda value, _: f"{value:,g}")
    for measure, axes in panels.items():
        handles["All rows"] = axes.axhline(getattr(result.all_rows, measure), color=ink(), linestyle="--", linewidth=1)
        axes.set(xscale="log", xlabel="Rows kept")
    panels["auc"].set(ylabel="AUC")
    panels["accuracy"].set(ylabel="Balanced accuracy" if result.balanced else "Accuracy")
    panels["seconds"].set(yscale="log", ylabel="Seconds to reduce and train")
    for axis in (*(axes.xaxis for axes in panels.values()), panels["seconds"].yaxis):
        axis.set_major_formatter(plain_number)
        axis.set_minor_formatter(NullFormatter())
    figure.legend(handles.values(), handles.keys(), loc="outside upper left", ncols=4)
    return picks


def draw_experiment(figure: Figure, experiment: Experiment) -> None:
    """Each cell's change from all rows, with its interval, against the acceptable loss."""
    plan = experiment.plan
    axes = figure.add_subplot()
    varies = (len(plan.data) > 1, len(plan.classifiers) > 1, True)
    names: list[str] = []
    handles: dict[str, Artist] = {}
    for cell, summary in zip(plan.cells(), experiment.summaries(), strict=True):
        if summary and summary.changes and summary.verdict:
            change = summary.changes[plan.metric]
            look = _VERDICT_LOOKS[summary.verdict]
            axes.plot(100 * np.array(change.interval), [len(names)] * 2, color=colour(look))
            (handles[summary.verdict],) = axes.plot(
                100 * change.value, len(names), linestyle="", marker=marker(look), color=colour(look)
            )
            parts = zip(cell_names(plan, cell), varies, strict=True)
            names.append(" · ".join(short(name, 28) for name, shown in parts if shown))
    axes.axvline(0, color=NEUTRAL, linewidth=0.7)
    handles["acceptable loss"] = axes.axvline(-plan.acceptable_loss, color=ink(), linestyle="--", linewidth=1)
    axes.set_yticks(range(len(names)), names, fontsize=8 if len(names) < 25 else 6)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=f"{METRICS[plan.metric]}: change from all rows (points)")
    legend(axes, list(handles.values()), list(handles))
