"""What reduce, train and predict do with a file that is read in pieces."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError
from .console import note, say

if TYPE_CHECKING:
    from ..data import Attribute, Dataset
    from ..data.loading import Source
    from ..evaluate import Model, Recipe
    from ..export.reduced import ReducedExport
    from ..report.predictions import Applied
    from ..scoring import Threshold
    from ..stream.large_file import Convert, LargeFile
    from ..stream.reducing import Reduced
    from ..training.data_setup import DataSetup

_SCHEDULER = "parelab.scheduler"
_HOLD_OUT = "parelab.hold_out"


def _remembered(key: str) -> dict[str, Any]:
    """Settings for an option that this module reads, so that no command has to pass it on."""
    return {"expose_value": False, "callback": lambda context, _, value: context.meta.update({key: value})}


scheduler = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Read in pieces on this Dask cluster, whose workers must see FILE under the same path.",
    **_remembered(_SCHEDULER),
)
hold_out = click.option(
    "--hold-out",
    type=click.FloatRange(0, 50, min_open=True),
    metavar="PERCENT",
    help="Read in pieces, keep this share of the sampled patients out, and test on them.",
    **_remembered(_HOLD_OUT),
)


def test_share() -> float:
    """What --hold-out asks for, from 0 to 1."""
    return float(click.get_current_context().meta.get(_HOLD_OUT) or 0) / 100


def _is_in_pieces(source: Source, obstacle: Callable[[], str] = str) -> bool:
    """`obstacle` says why the work needs the whole table, if it does. A file within the limit is then read whole."""
    from ..data.pieces.sizes import content_bytes, is_large
    from ..runtime import limits

    meta = click.get_current_context().meta
    if _SCHEDULER not in meta:  # The command never reads in pieces.
        return False
    asked = source.answers.get("read")
    is_implied = bool(meta[_SCHEDULER] or meta.get(_HOLD_OUT))
    if asked in ("whole", "sample"):
        if is_implied:
            raise InputError(f"--scheduler and --hold-out read in pieces. Leave out --read {asked}.")
        return False
    if not (asked or is_implied):
        if source.file is None or not is_large(source.file):
            return False
        if obstacle() and source.file.is_file() and content_bytes(source.file) <= limits.FILE_BYTES.most:
            return False
    if reason := obstacle():
        raise InputError(reason)
    return True


def _connected(file: LargeFile) -> LargeFile:
    from ..stream.workers import workers_at

    context = click.get_current_context()
    file.workers = context.with_resource(workers_at(context.meta[_SCHEDULER]))
    return file


def opened(setup: DataSetup, positive: str | None, recipe: Recipe) -> LargeFile | None:
    """The file with its sample read, if it is to be learned from in pieces."""

    def obstacle() -> str:
        from ..stream.edits import why_edits_need_table
        from ..stream.reducing import why_not_in_pieces

        if click.get_current_context().params.get("map_path"):
            return "A row map needs the whole table. Leave out --row-map, or use --read whole."
        return why_edits_need_table(setup.edits) or why_not_in_pieces(recipe)

    if not _is_in_pieces(setup.source, obstacle):
        return None
    from ..preprocess import SetRole
    from ..stream.large_file import LargeFile

    file = LargeFile(setup)
    if positive:
        choice = SetRole(attributes=(file.sample.outcome.name,), to="outcome", positive=positive)
        file.setup = replace(setup, history=(*setup.history, choice))
    note(file.notes)
    return _connected(file)


def opened_raw(source: Source, expected: Sequence[Attribute], convert: Convert = replace) -> LargeFile | None:
    """A later file for an earlier model or reduction, if it is to be read in pieces. By default, unchanged."""
    if not _is_in_pieces(source):
        return None
    from ..stream.large_file import LargeFile
    from ..training.data_setup import DataSetup

    file = LargeFile(DataSetup(source), expected, convert)
    note(file.notes)
    return _connected(file)


def reduce(file: LargeFile, recipe: Recipe) -> Reduced:
    from ..stream.reducing import reduce_in_pieces

    reduced = reduce_in_pieces(file, recipe, test_share())
    note([*file.skipped, *reduced.notes])
    return reduced


def check_held_out(path: Path | None, output: Path) -> None:
    """Refuse, before any work, a file of test rows that could not be written."""
    if path and not test_share():
        raise InputError("--held-out-rows goes with --hold-out.")
    if path and path.resolve() == output.resolve():
        raise InputError("The held-out rows and the export need different names.")


def test_on_held_out(reduced: Reduced, export: ReducedExport, written: Dataset, path: Path | None) -> None:
    """If rows were held out: print the scores on them, and write them to `path` to match the `written` rows."""
    from ..export.matched import export_matched
    from ..stream.cost import cost_table, scorer_of

    test = reduced.summary.test
    if test is None:
        return
    if path:
        count, notes = export_matched(written, export.with_edits(test), path)
        note(notes)
        say(f"Wrote {count:,} held-out rows to {path}.")
    kept = reduced.prepared.reduction.data
    recipe = export.recipe
    say(f"\n{cost_table(reduced.summary, recipe, scorer_of(kept, recipe.seed), len(kept)).text()}")


def train(file: LargeFile, recipe: Recipe, threshold: Threshold | None) -> Model:
    from ..stream.cost import cost_table
    from ..stream.reducing import train_in_pieces

    model, summary = train_in_pieces(file, recipe, threshold, test_share())
    note(file.skipped)
    if summary.test is not None:
        say(f"{cost_table(summary, recipe, model.pipeline.scores, model.kept_rows).text()}\n")
    return model


def predict(model: Model, file: LargeFile, output: Path) -> Applied:
    from ..stream.predicting import predict_in_pieces

    applied = predict_in_pieces(model, file, output)
    note(file.skipped)
    return applied
