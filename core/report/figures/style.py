"""How plots look, and how they are saved."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..table import printable

Drawing = Callable[[Figure], object]

# Okabe and Ito's colours stay apart under the common kinds of colour blindness; markers differ as well.
_COLOURS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#B8A900",
    "#8C8C8C",
    "#7B52AB",
    "#8C564B",
)
_MARKERS = "os^DvP<X>"
_MOST_IN_LEGEND = 12
_CHARACTERS_PER_INCH = 12.5

NEUTRAL = "#8a919c"


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def ink() -> str:
    """The colour of text in the current theme."""
    return str(mpl.rcParams["text.color"])


def short(text: str, most: int = 24) -> str:
    """Printable text of at most this many characters."""
    return printable(text if len(text) <= most else text[: most - 1] + "…")


def settings(background: str = "white", text: str = "#1f2430") -> dict[Any, Any]:
    """matplotlib's `rcParams` for a theme with these two colours."""
    return {
        "text.parse_math": False,  # A label such as "$5 to $10" is text, not a formula.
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
    """Above the plot, where it hides nothing and needs no search for a free place."""
    if 0 < len(handles) <= _MOST_IN_LEGEND:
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


def rendered(drawing: Drawing, form: str = "png", size: tuple[float, float] = (7, 3.6)) -> bytes:
    """The plot on white, for paper."""
    content = io.BytesIO()
    with mpl.rc_context(settings()):
        figure = Figure(size, dpi=170, layout="constrained")
        drawing(figure)
        figure.savefig(content, format=form)
    return content.getvalue()
