"""The command that checks data."""

import json

import click

from . import options
from .console import say


@click.command()
@options.as_json
@click.option("--test", metavar="FILE", help="Also look for copies of the rows in this test file.")
@options.test_import
@options.setting_up
def check(request: options.Request, test: str | None, test_import: tuple[str, ...], as_json: bool) -> None:
    """List what could make a result on FILE wrong, each with the option that settles it."""
    from ..check import check as find
    from ..report.checks import findings_text

    setup, data = request.read()
    test_data = setup.test_rows(data, options.read_test(test, test_import, setup, data)[1])[0] if test else None
    findings = find(data, test_data)
    if as_json:
        summary = {"rows": len(data), "outcome": data.roles.outcome, "findings": [each.json() for each in findings]}
        say(json.dumps(summary, indent=2))
    else:
        say(findings_text(setup.source.name, findings))
