"""How plots look, and how they are saved."""

import io
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from ...arrays import Array
from ..table import printable
from .fonts import font_families
from .legends import side_legend

Drawing = Callable[[Figure], object]

# Okabe and Ito's colours stay apart under the common kinds of colour blindness; markers differ as well.
_COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A900", "#8C8C8C", "#7B52AB", "#8C564B",
    # No palette keeps so many apart for everybody. These are for tables with many classes.
    "#D1173F", "#7FCB3F", "#3548D9", "#E83CCB", "#1FCFC0", "#556B1F", "#FF8F80", "#A89BF5", "#8F1D6B", "#C9A274",
    "#1D6670", "#F2D21B", "#86C9A3", "#A63A0D", "#4F5B8A", "#B13CF0",
)  # fmt: skip
_ON_DARK = {
    "#0072B2": "#3F9BFF", "#56B4E9": "#ABE0FA", "#7B52AB": "#9A70D0", "#8C564B": "#B07A6C", "#D1173F": "#F0405F",
    "#3548D9": "#6C78FF", "#556B1F": "#7C9438", "#8F1D6B": "#C4509C", "#1D6670": "#38929E", "#A63A0D": "#C26A45",
    "#4F5B8A": "#7784B5",
}  # fmt: skip
"""For those that are dim on a dark background, and for the sky blue, which must stay apart from the blue."""
_MARKERS = "os^DvP<X>"
_MOST_ABOVE = 12
_CHARACTERS_PER_INCH = 12.5

NEUTRAL = "#8a919c"

_one_figure_at_a_time = threading.RLock()
"""matplotlib's settings and fonts are shared by all threads."""


def colour(index: int) -> str:
    """Of a class or a series, in the current theme."""
    on_light = _COLOURS[index % len(_COLOURS)]
    is_dark = max(to_rgb(paper())) < 0.5
    return _ON_DARK.get(on_light, on_light) if is_dark else on_light


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def ink() -> str:
    """The colour of text in the current theme."""
    return str(mpl.rcParams["text.color"])


def paper() -> str:
    """The colour of the background in the current theme."""
    return str(mpl.rcParams["axes.facecolor"])


def short(text: str, most: int = 24) -> str:
    """Printable text of at most this many characters."""
    return printable(text if len(text) <= most else text[: most - 1] + "…")


def settings(background: str = "white", text: str = "#1f2430") -> dict[Any, Any]:
    """matplotlib's `rcParams` for a theme with these two colours."""
    return {
        "text.parse_math": False,  # A label such as "$5 to $10" is text, not a formula.
        "font.family": font_families(),
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": NEUTRAL,
        "legend.frameon": False,
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), background),
        **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), text),
    }


def legend(axes: Axes, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """Above the plot, where it hides nothing and needs no search for a free place; or beside it, if it is long."""
    if len(handles) > _MOST_ABOVE:
        side_legend(cast("Figure", axes.figure), list(zip(handles, labels, strict=True)))
    elif handles:
        names = [short(label, 34) for label in labels]
        width_in_characters = int(axes.figure.bbox.width / axes.figure.dpi * _CHARACTERS_PER_INCH)
        entry_width = max(map(len, names)) + 5  # With room for its symbol.
        columns = max(1, min(len(names), width_in_characters // entry_width))
        axes.legend(
            handles,
            names,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=columns,
            borderaxespad=0.2,
            handletextpad=0.4,
            handlelength=1.4,
            columnspacing=1,
        )


@contextmanager
def _themed_figure(size: tuple[float, float], dpi: float, theme: dict[Any, Any]) -> Iterator[Figure]:
    with _one_figure_at_a_time, mpl.rc_context(theme):
        yield Figure(size, dpi=dpi, layout="constrained")


def rendered(drawing: Drawing, form: str = "png", size: tuple[float, float] = (7, 3.6)) -> bytes:
    """The plot on white, for paper."""
    content = io.BytesIO()
    with _themed_figure(size, 170, settings()) as figure:
        drawing(figure)
        figure.savefig(content, format=form)
    return content.getvalue()


class Painted(NamedTuple):
    figure: Figure
    pixels: Array
    """Rows × columns × RGBA."""
    returned: object
    """What the drawing returned."""


def painted(drawing: Drawing, size: tuple[float, float], dpi: float, theme: dict[Any, Any]) -> Painted:
    """The plot for a screen. `size` is in inches, and `theme` from `settings`."""
    with _themed_figure(size, dpi, theme) as figure:
        canvas = FigureCanvasAgg(figure)
        returned = drawing(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
        return Painted(figure, np.asarray(canvas.buffer_rgba()), returned)  # type: ignore[no-untyped-call]
