"""The command that shows how the steps choose a study's rows."""

from functools import partial
from pathlib import Path

import click

from ..io import formats
from . import options
from .console import note, say


@click.command()
@options.setting_up
@click.option("-o", "--output", type=options.Output(formats.TABLE), help="Also write the table as CSV, TSV or LaTeX.")
@click.option("--diagram", type=options.Output(formats.FIGURE), help="Draw the flow diagram as PNG, SVG or PDF.")
def cohort(request: options.Request, output: Path | None, diagram: Path | None) -> None:
    """Count the rows and patients that each step removes from FILE."""
    from ..io.files import write_bytes
    from ..report.flow import flow_notes, flow_table
    from ..training.flow import Flow
    from ..training.redaction import Redaction

    options.guard_outputs(request.setup.source.file)
    original = options.read(request.setup.source)
    data = request.setup.edited(original)
    flow = Flow.of(original, request.setup, data, Redaction.of(data, request.setup.history))
    table = flow_table(flow)
    if output:
        table.save(output)
    if diagram:
        from ..report.figures.flow import draw_flow, flow_height
        from ..report.figures.style import rendered

        form = formats.FIGURE.check(diagram).removeprefix(".")
        write_bytes(diagram, rendered(partial(draw_flow, flow=flow), form, (6.6, flow_height(flow))))
    note(flow_notes(flow))
    say(table.text())
