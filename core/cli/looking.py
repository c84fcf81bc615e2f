"""Commands for looking at data and at models."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import InputError
from ..io.files import write_bytes
from ..io.formats import Formats
from . import options
from .console import note, say
from .options import Work

if TYPE_CHECKING:
    from ..report.marks import MarkKind

_FIGURE = Formats("a figure", (".png", ".svg", ".pdf"))
_MOST_LINES = 40


@click.command()
@options.learning("--reduce")
@click.option("-x", metavar="NAME", help="The attribute across. Default: the first predictor.")
@click.option("-y", metavar="NAME", help="The attribute up. Default: the next.")
@click.option(
    "--mark", "kinds", type=click.Choice(["kept", "support", "errors"]), multiple=True,
    help="Mark the kept rows, the support vectors or the errors of 10-fold cross-validation; may be repeated.",
)  # fmt: skip
@click.option("--boundary", is_flag=True, help="Train on the two attributes alone, and draw the decision boundary.")
@options.output(_FIGURE)
def visualize(
    work: Work, x: str | None, y: str | None, kinds: tuple[MarkKind, ...], boundary: bool, output: Path
) -> None:
    """Plot two attributes of FILE by class."""
    from ..report.figures.scatter import draw_scatter
    from ..report.figures.style import rendered
    from ..report.marks import TITLES, find_boundaries, find_mark, on_two_attributes
    from ..report.scatter import Scatter, plottable

    others = (each.name for each in plottable(work.data) if each.name not in (x, y))
    x = x or next(others, None)
    y = y or next(others, None)
    if x is None or y is None:
        raise InputError("A plot needs two attributes that are not free text.")
    scatter = Scatter.of(work.data, x, y)
    data, recipe = on_two_attributes(work.data, work.recipe, x, y) if boundary else (work.data, work.recipe)
    marks = [find_mark(kind, data, recipe) for kind in dict.fromkeys(kinds)]
    boundaries = find_boundaries(data, recipe, x, y) if boundary else []
    drawing = partial(draw_scatter, scatter=scatter, marks=marks, boundaries=boundaries)
    write_bytes(output, rendered(drawing, _FIGURE.check(output).removeprefix("."), (8.5, 5)))
    note(filter(None, [scatter.caption(), *(mark.note for mark in marks)]))
    say(" ".join([*(f"{TITLES[mark.kind]}: {len(mark):,}." for mark in marks), f"Wrote {output}."]))


@click.command()
@click.argument("model", type=options.PATH)
@click.option("--all", "in_full", is_flag=True, help=f"Print every line of each table, not the first {_MOST_LINES}.")
def show(model: Path, in_full: bool) -> None:
    """Print what a saved MODEL has learned."""
    from ..report.printout import printout
    from ..store import load_model

    say(printout(load_model(model), None if in_full else _MOST_LINES))
