"""Commands for experiments and writing up."""

from pathlib import Path

import click

from ..io import formats
from ..io.files import check_writable, make_folder
from . import options
from .console import note, say


@click.command()
@click.argument("plan", type=options.PATH)
@click.option(
    "-o", "--output", type=click.Path(file_okay=False, path_type=Path), required=True, help="The results folder."
)
@click.option("--scheduler", metavar="ADDRESS", help="Send the data to this Dask cluster and run there.")
def experiment(plan: Path, output: Path, scheduler: str | None) -> None:
    """Run a PLAN. Cells already in the folder are not run again."""
    from ..check import open_questions, require_answers
    from ..errors import InputError
    from ..experiment.plan import Plan
    from ..experiment.running import run_experiment
    from ..report.experiment_files import RESULT_FILES, save_results
    from ..report.experiments import experiment_notes, experiment_table

    planned = Plan.read(plan)
    options.guard_outputs(plan, *planned.profile_files, *(each.source.file for each in planned.data))
    for name in RESULT_FILES:
        check_writable(output / name)
    datasets = [each.edited(options.read(each.source)) for each in planned.data]
    for setup, data in zip(planned.data, datasets, strict=True):
        require_answers(setup.source.name, open_questions(data), in_plan=True)
    make_folder(output)
    make_folder(output / "cells")
    result = run_experiment(planned, datasets, output, scheduler=scheduler)
    save_results(result, output)
    note(experiment_notes(result))
    say(experiment_table(result).text())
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
