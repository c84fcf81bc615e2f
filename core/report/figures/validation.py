"""Plots of a prediction study: the decision curve, forest plots and importance."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...scoring import Estimate
from ...scoring.curves import highest_useful_threshold, net_benefit, net_benefit_of_treating_all
from ..reading import Breakdown
from ..results import Findings
from .results import LINE_STYLES, draw_calibration, draw_curves
from .style import NEUTRAL, Drawing, colour, ink, legend, short

_CURVE_POINTS = 120
_MOST_LINES = 40
_MOST_IMPORTANCES = 15
_POINTS_PER_INCH = 72
_LARGEST_FONT = 9
_SMALLEST_FONT = 6.5
_MARGINS = 0.6
"""Inches of a forest plot's height that its axis and caption take."""


class ResultFigure(NamedTuple):
    caption: str
    drawing: Drawing
    height: float = 2.9
    """In inches, on paper."""


def figures_of(findings: Findings) -> list[ResultFigure]:
    """All that a result has, for a report."""
    figures = [
        ResultFigure("ROC curve (left) and precision against recall (right)", partial(draw_curves, findings=findings))
    ]
    if findings.own.calibrated:
        figures += [
            ResultFigure(
                "Predicted probability against the share observed", partial(draw_calibration, findings=findings)
            ),
            ResultFigure("Decision curve: net benefit by threshold", partial(draw_decision_curve, findings=findings)),
        ]
    for breakdown in findings.breakdowns:
        caption = f"{breakdown.title}: AUC with its 95% interval"
        figures.append(
            ResultFigure(caption, partial(draw_forest, breakdown=breakdown), _height(len(breakdown.cards) + 2))
        )
    if importances := findings.evaluation.importances:
        height = _height(min(len(importances), _MOST_IMPORTANCES))
        caption = "Permutation importance, with 95% intervals"
        figures.append(ResultFigure(caption, partial(draw_importance, findings=findings), height))
    return figures


def _height(lines: int) -> float:
    return _MARGINS + 0.2 + 0.16 * min(lines, _MOST_LINES + 2)


def draw_decision_curve(figure: Figure, findings: Findings) -> None:
    """Each model's net benefit, against that of treating everybody or nobody."""
    axes = figure.add_subplot()
    card = findings.card
    highest = highest_useful_threshold(card)
    thresholds = np.linspace(0, highest, _CURVE_POINTS)
    handles: dict[str, Artist] = {}
    for number, arm in enumerate(findings.arms):
        if arm.calibrated:
            benefits = 100 * net_benefit(findings.cards[arm.name], thresholds)
            line = axes.plot(thresholds, benefits, linestyle=LINE_STYLES[number], color=colour(number))[0]
            handles[findings.arm_title(arm)] = line
    handles["Treat all"] = axes.plot(thresholds, 100 * net_benefit_of_treating_all(card, thresholds), color=NEUTRAL)[0]
    handles["Treat none"] = axes.axhline(0, color=ink(), linewidth=0.8)
    # No model can do better than the prevalence, and how far below 0 a line falls is of no interest.
    best = 100 * card.prevalence.value or 1.0
    axes.set(xlim=(0, highest), ylim=(-0.15 * best, 1.05 * best))
    axes.set(xlabel="Risk from which a patient would be treated", ylabel="Net benefit per 100 patients")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    legend(axes, list(handles.values()), list(handles))


def draw_forest(figure: Figure, breakdown: Breakdown) -> None:
    """The AUC of each site or subgroup. Of more than there is room for, the largest are shown."""
    axes = figure.add_subplot()
    defined = [(label, card) for label, card in breakdown.cards if not np.isnan(card.auc.value)]
    sizes = np.array([card.confusion.correct.total for _, card in defined])
    room = min(_MOST_LINES, _lines_that_fit(figure) - 2)
    shown = np.sort(np.argsort(-sizes, kind="stable")[: max(1, room)]).tolist()
    names = [f"{short(defined[at][0], 22)} ({sizes[at]:,.0f})" for at in shown]
    aucs = [defined[at][1].auc for at in shown]
    areas = 8 + 50 * sizes[shown] / sizes.max(initial=1)
    _intervals(axes, [Estimate(auc.value, *auc.interval) for auc in aucs], areas.tolist())
    centre = breakdown.overall.value
    if pooled := breakdown.pooled:
        centre = pooled.mean.value
        y = len(names)
        axes.fill([pooled.mean.low, centre, pooled.mean.high, centre], [y, y - 0.4, y, y + 0.4], color=colour(1))
        axes.plot(pooled.new_site, [y + 1, y + 1], color=colour(1), linewidth=2.5)
        names += ["Pooled", "Expected at a new one"]
    else:
        axes.plot(breakdown.overall.interval, [len(names)] * 2, color=colour(1), linewidth=2.5)
        names.append("All together")
    axes.axvline(centre, color=NEUTRAL, linewidth=0.7)
    _name_lines(axes, names)
    left_out = len(shown) < len(breakdown.cards)
    axes.set_xlabel(f"AUC (the {len(shown)} largest of {len(breakdown.cards)})" if left_out else "AUC")


def draw_importance(figure: Figure, findings: Findings) -> None:
    axes = figure.add_subplot()
    shown = findings.evaluation.importances[: min(_MOST_IMPORTANCES, _lines_that_fit(figure))]
    _intervals(axes, [each.auc_lost for each in shown], [16.0] * len(shown))
    axes.axvline(0, color=NEUTRAL, linewidth=0.7)
    _name_lines(axes, [short(each.attribute) for each in shown])
    axes.set_xlabel(f"{findings.auc_name} lost when shuffled")


def _plot_points(figure: Figure) -> float:
    """The height that is left for the lines, in typographic points."""
    return float(figure.bbox.height / figure.dpi - _MARGINS) * _POINTS_PER_INCH


def _lines_that_fit(figure: Figure) -> int:
    return max(3, int(_plot_points(figure) / (1.15 * _SMALLEST_FONT)))


def _intervals(axes: Axes, estimates: Sequence[Estimate], areas: Sequence[float]) -> None:
    lines = range(len(estimates))
    axes.hlines(lines, [each.low for each in estimates], [each.high for each in estimates], colour(0), linewidth=1)
    axes.scatter([each.value for each in estimates], lines, areas, color=colour(0), marker="s", linewidths=0)


def _name_lines(axes: Axes, names: Sequence[str]) -> None:
    figure = axes.get_figure(root=True)
    assert figure is not None
    size = np.clip(_plot_points(figure) / (1.15 * len(names)), _SMALLEST_FONT, _LARGEST_FONT)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    axes.set_ylim(len(names) - 0.4, -0.6)
