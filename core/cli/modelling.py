"""Commands that reduce, train, test and predict."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError
from ..export.targets import TARGETS
from ..io import formats
from ..io.files import check_writable
from . import large_files, options
from .console import note, say
from .options import Work

if TYPE_CHECKING:
    from ..data.loading import Source
    from ..evaluate import Protocol
    from ..scoring import Threshold


@click.command()
@options.learning("--method", required=True)
@options.output(formats.DATA)
@click.option("--for", "tool", type=click.Choice(list(TARGETS)), help="Write for this tool, with instructions.")
@click.option("--test", metavar="FILE", help="With --for, also write this raw test file to match.")
@options.test_import
@click.option("--no-weights", is_flag=True, help="Choose rows that need no weights, and write none.")
@click.option(
    "--row-map",
    "map_path",
    type=options.Output(formats.ROWS),
    help="Also write a CSV of which kept row stands for which.",
)
@click.option("--keep-identifiers", is_flag=True, help="Also export the patient id, ignored columns and free text.")
@large_files.scheduler
@large_files.hold_out
@click.option("--held-out-rows", type=options.Output(formats.DATA), help="With --hold-out, also write the test rows.")
def reduce(
    work: Work, output: Path, tool: str | None, test: str | None, test_import: tuple[str, ...],
    no_weights: bool, map_path: Path | None, keep_identifiers: bool, held_out_rows: Path | None,
) -> None:  # fmt: skip
    """Reduce FILE for a classifier and export the kept rows."""
    from ..data.identifiers import left_out, private_columns
    from ..data.outcomes import outcome_in_words
    from ..data.saving import write_csv
    from ..evaluate import prepare
    from ..evaluate.cautions import unused_rows
    from ..export.instructions import Files, instructions
    from ..export.matched import export_matched
    from ..export.reduced import ReducedExport
    from ..export.rows import rechosen, recipe_for, unweighted
    from ..report.reductions import kept_table, row_map
    from ..report.table import duration

    data = work.data.labelled()
    target = TARGETS[tool] if tool else None
    recipe = unweighted(work.recipe) if no_weights else recipe_for(target, work.recipe)
    job = ReducedExport(data, work.setup, recipe, target, not no_weights, keep_identifiers)
    if map_path and map_path.resolve() == output.resolve():
        raise InputError("The row map and the export need different names.")
    test_data = None
    if test:
        if not target:
            raise InputError("--test goes with --for. PareLab itself takes the raw file, in evaluate and predict.")
        source, test_data = options.read_test(test, test_import, work.setup, data)
        options.guard_outputs(work.setup.source.file, source.file)
        check_writable(Files.of(output, target).test)
    job.check(output)
    large_files.check_held_out(held_out_rows, output)

    streamed = large_files.reduce(work.file, recipe) if work.file else None
    if streamed:
        data = streamed.data
        job = replace(job, data=data, total=streamed.summary.training_rows, held_out=large_files.test_share())
    prepared = streamed.prepared if streamed else prepare(data, recipe)
    kept = prepared.reduction.data
    written = job.write(kept, output)
    if map_path:
        write_csv(row_map(data, kept, prepared.reduction.stand_ins), map_path)
    note([*unused_rows(data if streamed else work.data), *prepared.reduction.notes, *prepared.choices])
    if not no_weights:
        note(rechosen(work.recipe, recipe))
    way_back = " --keep-identifiers exports them."
    if not streamed:
        way_back = " --row-map leads back to the rows, and --keep-identifiers exports them."
    note(text + way_back if text in left_out(private_columns(kept)) else text for text in written.notes)
    counts = streamed.summary.file_counts if streamed else data.class_counts()
    say(kept_table(data.outcome.labels, counts, kept.class_counts()).text())
    say(f"{outcome_in_words(data)}. Reduced in {duration(prepared.seconds)}. Wrote {len(kept):,} rows to {output}.")
    if streamed:
        large_files.test_on_held_out(streamed, job, written.rows, held_out_rows)
    if target:
        files = Files.of(output, target)
        if test_data is not None:
            count, notes = export_matched(written.rows, test_data, files.test)
            note(notes)
            say(f"Wrote {count:,} test rows to {files.test}.")
        say(f"\n{instructions(target, written.rows, files, has_test=test_data is not None)}")


def _protocol(
    cv: int | None, split: float | None, test: str | None, test_where: str | None, test_latest: str | None,
    test_each: str | None, on_training: bool, repeats: int,
) -> Protocol:  # fmt: skip
    from .. import evaluate as measuring

    random_split = split if test_latest is None else None
    others = (test, test_where, test_latest, test_each, on_training or None)
    if sum(choice is not None for choice in (cv, random_split, *others)) > 1:
        raise InputError(
            "Give only one of --cv, --split, --test, --test-where, --test-latest, --test-each and --on-training."
        )
    if repeats != 1 and any(choice is not None for choice in others):
        raise InputError("--repeats goes with --cv or --split.")
    if test is not None:
        return measuring.SeparateFile(test)
    if test_where is not None:
        return measuring.RowsWhere(test_where)
    if test_latest is not None:
        return measuring.LatestRows(test_latest) if split is None else measuring.LatestRows(test_latest, split)
    if test_each is not None:
        return measuring.EachInTurn(test_each)
    if on_training:
        return measuring.OnTraining()
    if split is not None:
        return measuring.PercentageSplit(split, repeats)
    return measuring.CrossValidation(10 if cv is None else cv, repeats)


@click.command()
@options.learning("--reduce")
@click.option("--cv", type=int, metavar="K", help="Stratified K-fold cross-validation. The default, with 10.")
@click.option("--split", type=float, metavar="PERCENT", help="Train on this percentage and test on the rest.")
@click.option("--test", metavar="FILE", help="Test on a separate file.")
@options.test_import
@click.option("--test-where", metavar="CONDITION", help="Test on the rows that meet it, such as \"site == 'B'\".")
@click.option("--test-latest", metavar="NAME", help="Test on the latest quarter by this date, or as --split says.")
@click.option("--test-each", metavar="NAME", help="Test on each value of this column in turn, such as each site.")
@click.option("--on-training", is_flag=True, help="Test on the training rows.")
@click.option("--repeats", type=int, default=1, help="Repeat the cross-validation or split.")
@click.option("--baselines/--no-baselines", default=True, help="With a reducer, also run all rows and a random sample.")
@click.option("--probabilities", is_flag=True, help="Calibrate probabilities, and measure their calibration and use.")
@click.option("--comparator", is_flag=True, help="Also test logistic regression, and give its odds ratios.")
@click.option("--importance", is_flag=True, help="Give the AUC lost when each predictor is shuffled.")
@click.option("--subgroup", "subgroups", metavar="NAME", multiple=True, help="Also give results by this column.")
@click.option("--predictions", type=options.Output(formats.ROWS), help="Write each tested row's prediction as CSV.")
@options.threshold
@options.as_json
def evaluate(
    work: Work, test: str | None, test_import: tuple[str, ...], baselines: bool, probabilities: bool, comparator: bool,
    importance: bool, subgroups: tuple[str, ...], predictions: Path | None, threshold: Threshold | None, as_json: bool,
    **how_to_test: Any,
) -> None:  # fmt: skip
    """Measure a classifier, with or without a reducer."""
    from ..data.saving import write_csv
    from ..evaluate import Extras
    from ..evaluate.run import Result, run_evaluation
    from ..report.results import Findings
    from ..report.tested_rows import tested_rows

    protocol = _protocol(test=test, **how_to_test)
    source = None
    rows = None
    if test is not None:
        source, rows = options.read_test(test, test_import, work.setup, work.data)
        options.guard_outputs(work.setup.source.file, source.file)

    def preview(early: Result, promise: str) -> None:
        note([f"{Findings(early.evaluation, threshold).headline()} {promise} --no-baselines skips it."])

    result = run_evaluation(
        work.data, work.setup, work.recipe, protocol, source, rows,
        baselines=baselines, calibrate=probabilities, threshold=threshold,
        extras=Extras(comparator, importance, subgroups), on_preview=preview,
    )  # fmt: skip
    findings = Findings(result.evaluation, threshold)
    if predictions:
        write_csv(tested_rows(result, work.data, rows), predictions)
    note(findings.notes())
    if as_json:
        say(json.dumps(findings.json(), indent=2))
    else:
        say("\n\n".join([f"{findings.title()}\n{findings.headline()}", *(table.text() for table in findings.tables())]))


@click.command()
@options.learning("--reduce")
@options.threshold
@options.output(formats.MODEL)
@large_files.scheduler
@large_files.hold_out
def train(work: Work, threshold: Threshold | None, output: Path) -> None:
    """Train on all of FILE and save the model."""
    from ..evaluate import Model
    from ..report.predictions import model_summary
    from ..store import save_model

    if work.file:
        model = large_files.train(work.file, work.recipe, threshold)
    else:
        model = Model.train(work.data, work.recipe, work.setup, threshold)
    save_model(model, output)
    note(model.notes)
    say(f"{model_summary(model)} Trained on {model.kept_rows:,} of {model.training_rows:,} rows. Wrote {output}.")


@click.command()
@click.argument("model", type=options.PATH)
@options.reading
@options.output(formats.ROWS)
@large_files.scheduler
@options.as_json
def predict(model: Path, source: Source, output: Path, as_json: bool) -> None:
    """Apply a saved MODEL to FILE, and write its rows with predictions as CSV. A FILE with outcomes is scored."""
    from ..data.saving import write_csv
    from ..report.predictions import Applied
    from ..report.results import Findings
    from ..store import load_model

    options.guard_outputs(model, source.file)
    loaded = load_model(model)
    source = source.presuming(loaded.answers)
    if file := large_files.opened_raw(source, loaded.expected):
        applied = large_files.predict(loaded, file, output)
    else:
        applied = Applied.of(loaded, options.read(source, loaded.expected))
        write_csv(applied.columns, output)
    findings = applied.evaluation and Findings(applied.evaluation, loaded.threshold)
    note([*applied.notes, *(findings.notes() if findings else ())])
    if as_json:
        say(json.dumps(findings and findings.json(), indent=2))
        return
    say(f"{applied.summary} Wrote {output}.")
    if findings:
        say("\n\n".join([f"\n{findings.headline()}", *(table.text() for table in findings.tables())]))
