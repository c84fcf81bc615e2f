"""The command that adds new rows to an earlier reduction or model."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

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
    from ..reduce import REDUCERS
    from ..stream.earlier import Earlier
    from ..stream.extending import extended

    reducers = tuple(map(REDUCERS.parse, specs))
    profiles = (Path(reducer.tolerances.source) for reducer in reducers if reducer.tolerances)
    options.guard_outputs(earlier_path, source.file, *profiles)
    check_writable(output)
    earlier = Earlier.load(earlier_path)
    (formats.MODEL if earlier.model else _REDUCED_FILE).check(output)
    recipe = earlier.recipe(reducers, seed)
    source = source.presuming(earlier.answers)

    file = large_files.opened_raw(source, earlier.expected, earlier.in_its_terms)
    result = extended(earlier, file or options.read(source, earlier.expected), recipe)
    result.write(output)
    note(result.notes)
    say(f"{result.summary} Wrote {output}.")
