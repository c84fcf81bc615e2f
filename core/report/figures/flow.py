"""The flow diagram of a study, in the layout that CONSORT and STROBE papers use."""

from textwrap import wrap
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...training.flow import Flow
from ..table import printable
from .style import NEUTRAL, colour, short

_POINTS_PER_LINE = 12.0
_FONT = 9.0
_WIDTH = 6.0
"""In inches: the narrowest figure that takes the whole font."""
_PADDING = 0.9
_GAP = 0.5
"""These two are in lines of text, as all heights here are."""
_COHORT_EDGES = (0.01, 0.45)
_EXCLUDED_EDGES = (0.49, 0.99)
_MOST_CLASSES = 4


class _Box(NamedTuple):
    lines: list[str]
    is_cohort: bool

    @property
    def height(self) -> float:
        return len(self.lines) + _PADDING


def _boxes(flow: Flow) -> list[_Box]:
    """From the top: the rows in the file, and then in turn those removed and those left."""
    boxes = [_Box(["In the file", str(flow.start)], is_cohort=True)]
    for each in flow.exclusions:
        reason = wrap(printable(each.reason), 40, max_lines=3, placeholder=" …")
        boxes.append(_Box([*reason, f"Removed {each.removed}"], is_cohort=False))
        boxes.append(_Box([str(each.left)], is_cohort=True))
    shown = flow.classes if len(flow.classes) <= _MOST_CLASSES else ()
    classes = [f"Outcome {short(label, 18)}: {rows:,}" for label, rows in shown]
    boxes[-1] = _Box(["In the study", str(flow.end), *classes], is_cohort=True)
    return boxes


def _lines(boxes: list[_Box]) -> float:
    return sum(box.height + _GAP for box in boxes)


def flow_height(flow: Flow) -> float:
    """The height in inches at which the diagram's text has its full size."""
    return _lines(_boxes(flow)) * _POINTS_PER_LINE / 72 + 0.1


def draw_flow(figure: Figure, flow: Flow) -> None:
    boxes = _boxes(flow)
    width, height = figure.get_size_inches()
    scale = min(1.15, height / flow_height(flow), width / _WIDTH)
    axes = figure.add_subplot()
    axes.set_axis_off()
    axes.set(xlim=(0, 1), ylim=(_lines(boxes) * height / flow_height(flow) / scale, 0))
    spine = sum(_COHORT_EDGES) / 2
    top = _GAP / 2
    last_bottom = None
    for box in boxes:
        _draw_box(axes, box, top, _FONT * scale)
        middle = top + box.height / 2
        if not box.is_cohort:
            _draw_arrow(axes, (spine, middle), (_EXCLUDED_EDGES[0], middle))
        else:
            if last_bottom is not None:
                _draw_arrow(axes, (spine, last_bottom), (spine, top))
            last_bottom = top + box.height
        top += box.height + _GAP


def _draw_box(axes: Axes, box: _Box, top: float, font_size: float) -> None:
    left, right = _COHORT_EDGES if box.is_cohort else _EXCLUDED_EDGES
    edge = colour(0) if box.is_cohort else NEUTRAL
    axes.fill_between([left, right], top, top + box.height, facecolor="none", edgecolor=edge, linewidth=1)
    for number, line in enumerate(box.lines):
        middle = top + _PADDING / 2 + number + 0.5
        axes.text((left + right) / 2, middle, line, ha="center", va="center", fontsize=font_size, in_layout=False)


def _draw_arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": NEUTRAL, "shrinkA": 0, "shrinkB": 0})
