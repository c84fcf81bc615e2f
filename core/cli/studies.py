"""Commands for experiments and writing up."""

from pathlib import Path

import click

from ..io import formats
from ..io.files import make_folder
from . import options
from .console import note, say


@click.command()
@click.argument("plan", type=options.PATH)
@click.option(
    "-o", "--output", type=click.Path(file_okay=False, path_type=Path), required=True, help="The results folder."
)
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), help="The folder of the plan's data files.")
@click.option("--baseline", metavar="METHOD", help="What to test the others against across data sets, such as random.")
@click.option("--rank-by", metavar="MEASURE", help="A metric, kept_rows, support_vectors or seconds.")
@click.option("--scheduler", metavar="ADDRESS", help="Send the data to this Dask cluster and run there.")
def experiment(
    plan: Path, output: Path, data: Path | None, baseline: str | None, rank_by: str | None, scheduler: str | None
) -> None:
    """Run a PLAN. Cells already in the folder are not run again.

    With several data sets, the methods are ranked too: by default by the plan's metric, against all rows.
    """
    from ..errors import InputError, quoted, suggestion
    from ..experiment.inputs import read_inputs
    from ..experiment.plan import Plan
    from ..experiment.ranking import Ranking
    from ..experiment.running import run_experiment
    from ..report.experiment_files import check_results_writable, save_results
    from ..report.experiments import MEASURE_TITLES, experiment_notes, experiment_table
    from ..report.ranks import rank_table, ranking_notes

    planned = Plan.read(plan, data)
    baseline = baseline and planned.method_named(baseline)
    if rank_by and rank_by not in MEASURE_TITLES:
        raise InputError(f"Cannot rank by {quoted(rank_by)}. {suggestion(rank_by, MEASURE_TITLES)}")
    options.guard_outputs(plan, *planned.profile_files, *planned.data_files)
    check_results_writable(output)
    inputs = read_inputs(planned)
    note(inputs.notes)
    make_folder(output)
    make_folder(output / "cells")
    result = run_experiment(planned, inputs.datasets, output, scheduler=scheduler, tests=inputs.tests)
    ranking = Ranking.of(result, rank_by)
    save_results(result, output, ranking, baseline)
    note(experiment_notes(result))
    say(experiment_table(result).text())
    if len(planned.data) > 1:
        note(ranking_notes(ranking))
    if ranking.is_possible:
        say("\n" + rank_table(ranking, baseline).text())
    if failed := sum(bool(cell and cell.error) for cell in result.results):
        raise InputError(f"{failed} of {len(result.results)} cells failed. The others are saved in {output}.")


@click.command()
@click.argument("project", type=options.PATH)
@options.output(formats.REPORT)
def report(project: Path, output: Path) -> None:
    """Write a saved PROJECT's report as HTML or Word (.docx)."""
    from ..report.documents import project_report, write_page
    from ..store import load_project

    options.guard_outputs(project)
    loaded = load_project(project)
    options.guard_outputs(*loaded.data_files)
    write_page(project_report(loaded), output)
    say(f"Wrote {output}.")


@click.command()
@click.argument("name", required=False)
def methods(name: str | None) -> None:
    """List the reducers, classifiers and steps, or one's parameters."""
    from ..report.catalogue import catalogue_table, parameter_table

    say((parameter_table(name) if name else catalogue_table()).text())
