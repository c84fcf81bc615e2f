"""The command that adds new rows to an earlier reduction or model."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import quoted
from ..io import formats
from ..io.files import check_writable
from . import large_files, options
from .console import note, say

if TYPE_CHECKING:
    from ..data.loading import Source

_REDUCED_FILE = formats.Formats("rows that more can be added to", (".arff",), gzip=True)


@click.command()
@click.argument("earlier_path", metavar="EARLIER", type=options.PATH)
@options.reading
@click.option(
    "--method", "specs", metavar="SPEC", multiple=True, help="Default: the earlier method, at the same share."
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=1, show_default=True)
@large_files.scheduler
@click.option(
    "-o", "--output", type=options.PATH, required=True, help="The file to write, of the same kind as EARLIER."
)
def add(earlier_path: Path, source: Source, specs: tuple[str, ...], seed: int, output: Path) -> None:
    """Add FILE's rows to an EARLIER reduced file or model, without the earlier data."""
    from ..data.loading import Source, load
    from ..data.saving import export
    from ..evaluate import prepare
    from ..evaluate.cautions import unused_rows
    from ..reduce import REDUCERS
    from ..store import load_model, save_model
    from ..stream.additions import Earlier

    reducers = tuple(map(REDUCERS.parse, specs))
    profiles = (Path(reducer.tolerances.source) for reducer in reducers if reducer.tolerances)
    options.guard_outputs(earlier_path, source.file, *profiles)
    check_writable(output)
    if formats.suffix_of(earlier_path) in (*formats.MODEL.suffixes, ""):
        formats.MODEL.check(output)
        model = load_model(earlier_path)
        earlier = Earlier.of_model(model)
        source = source.presuming(model.answers)
    else:
        _REDUCED_FILE.check(output)
        earlier = Earlier.of_rows(load(Source(str(earlier_path))).data)
    recipe = earlier.recipe(reducers, seed)

    if file := large_files.opened_raw(source, earlier.expected, earlier.in_its_terms):
        reduced = large_files.reduce(file, recipe)
        new, prepared, recipe = reduced.data, reduced.prepared, reduced.recipe
        rows = reduced.summary.training_rows
    else:
        new, notes = earlier.with_notes(options.read(source, earlier.expected))
        note([*notes, *unused_rows(new)])
        new = new.labelled()
        prepared = prepare(new, recipe)
        rows = len(new)
    new_kept = prepared.reduction.data
    note(prepared.reduction.notes)
    note(
        f"The class {quoted(label)} is new." for label in new.outcome.labels if label not in earlier.kept.outcome.labels
    )

    if earlier.model:
        used = replace(recipe, reducers=prepared.reducers)
        save_model(earlier.retrained(new, new_kept, rows, used), output)
    else:
        added = f"{len(new_kept):,} of {rows:,} from {source.name}"
        comments = [
            f"Reduced by PareLab: the rows of {earlier_path.name}, and {added}.",
            "These rows are for training only. Test on unreduced rows.",
        ]
        note(export(earlier.with_rows(new, new_kept), output, comments, keep_identifiers=True))
    say(f"Kept {len(new_kept):,} of {rows:,} new rows, beside {len(earlier.kept):,} earlier ones. Wrote {output}.")
