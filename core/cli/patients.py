"""Commands about the patients themselves."""

from pathlib import Path

import click

from ..errors import InputError
from ..io import formats
from . import options
from .console import note, say
from .options import Request


@click.command()
@options.setting_up
@click.option("--by", metavar="NAME", help="A column for each value of this attribute. Default: the outcome.")
@click.option("--test", metavar="FILE", help="Set FILE beside this validation cohort instead.")
@options.test_import
@click.option("-o", "--output", type=options.Output(formats.TABLE), help="Also write the table as CSV, TSV or LaTeX.")
def describe(
    request: Request, by: str | None, test: str | None, test_import: tuple[str, ...], output: Path | None
) -> None:
    """Print Table 1: the characteristics of FILE's rows, by outcome or by cohort."""
    from ..report.cohorts import beside_test_file
    from ..report.table_one import by_column

    if by and test:
        raise InputError("Give only one of --by and --test.")
    options.guard_outputs(request.setup.source.file)
    setup, data = request.read()
    if test:
        source, rows = options.read_test(test, test_import, setup, data)
        options.guard_outputs(setup.source.file, source.file)
        table = beside_test_file(data, setup, rows)
    else:
        table = by_column(data, by)
    if output:
        table.save(output)
    say(table.text())


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("values", nargs=-1, metavar="[NAME=VALUE]...")
def risk(model: Path, values: tuple[str, ...]) -> None:
    """Give one patient's risk by a saved MODEL, and what drove it. With no values, list those that it takes."""
    from ..report.risk import ABOUT_DRIVERS, driver_table, form_table, risk_context, risk_headline
    from ..store import load_model
    from ..training.assessment import assess
    from ..training.form import form_of, read_pairs

    loaded = load_model(model)
    fields = form_of(loaded)
    if not values:
        say(form_table(fields).text())
        return
    found = assess(loaded, read_pairs(fields, values))
    note(found.cautions)
    say(f"{risk_headline(loaded, found)} {risk_context(found)}\n\n{driver_table(found).text()}\n\n{ABOUT_DRIVERS}")
