"""Commands that look at and convert files."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import InputError
from ..io import formats
from . import options
from .console import note, say

if TYPE_CHECKING:
    from ..data import Attribute, Dataset
    from ..data.loading import Source


def _read(source: Source, outcome: str | None) -> Dataset:
    data = options.read(source)
    if outcome is None:
        return data
    from ..preprocess.roles import with_outcome

    return with_outcome(data, outcome)


def _described(attribute: Attribute) -> dict[str, object]:
    facts: dict[str, object] = {"name": attribute.name, "type": attribute.kind}
    if attribute.kind == "nominal":
        facts["labels"] = attribute.labels
    if attribute.unit:
        facts["unit"] = attribute.unit
    return facts


@click.command()
@options.as_json
@options.outcome
@options.reading
def info(source: Source, outcome: str | None, as_json: bool) -> None:
    """Describe a data file."""
    data = _read(source, outcome)
    if as_json:
        attributes = list(map(_described, data.attributes))
        summary = {
            "relation": data.name,
            "rows": len(data),
            "class": data.roles.outcome,
            "reduced_by": data.reduced_by or None,
        }
        say(json.dumps({**summary, "attributes": attributes}, indent=2))
        return
    from ..report.datasets import attribute_table, overview

    reduced = f" Reduced by {data.reduced_by!r}." if data.reduced_by else ""
    say(f"{source.name}: {overview(data)}.{reduced}\n\n{attribute_table(data).text()}")


@click.command()
@options.outcome
@options.steps
@click.option("--like", type=options.PATH, metavar="REDUCED", help="Match the columns and scale of this reduced file.")
@options.reading
@click.argument("output", type=options.Output(formats.DATA))
def convert(source: Source, output: Path, outcome: str | None, steps: tuple[str, ...], like: Path | None) -> None:
    """Save all of FILE as ARFF, CSV, TSV or LIBSVM, by OUTPUT's name. Add .gz to compress it."""
    from ..data.saving import export

    options.guard_outputs(source.file, like)
    if like:
        if outcome or steps:
            raise InputError("--like takes the outcome and the steps from the reduced file. Leave out the others.")
        _convert_like(like, source, output)
        return
    data = _read(source, outcome)
    for spec in steps:
        from ..preprocess import STEPS, Edit

        if not isinstance(edit := STEPS.parse(spec), Edit):
            raise InputError(f"{edit.name} learns from the data, so it belongs in reduce, evaluate or train.")
        data = edit.apply(data)
    comments = [f"Converted by PareLab from {source.name}", *(f"step: {spec}" for spec in steps)]
    note(export(data, output, comments, keep_identifiers=True))
    say(f"Wrote {len(data):,} rows to {output}.")


def _convert_like(like: Path, source: Source, output: Path) -> None:
    from ..data.loading import Source, load
    from ..export.matched import expected_by, export_matched

    reduced = load(Source(str(like))).data
    if not reduced.reduced_by:
        raise InputError(f"{like.name} does not say how it was reduced. --like needs the ARFF file that reduce wrote.")
    count, notes = export_matched(reduced, options.read(source, expected_by(reduced)), output)
    note(notes)
    say(f"Wrote {count:,} rows to {output}.")
