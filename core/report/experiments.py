"""An experiment as tables."""

import math
from pathlib import Path

import numpy as np

from ..evaluate.comparison import Estimate
from ..evaluate.experiment import Experiment
from ..evaluate.plan import Cell, Plan
from ..files import write_bytes
from .table import Table, count, decimal, duration, percent

RESULT_FILES = ("results.csv", "results.tex", "splits.csv", "results.png")


def cell_names(plan: Plan, cell: Cell) -> tuple[str, str, str]:
    names = [preparation.source.name for preparation in plan.data]
    name = names[cell.data] + (f" ({cell.data + 1})" if names.count(names[cell.data]) > 1 else "")
    return name, cell.classifier.spec, cell.reducer.description if cell.reducer else "all rows"


def _with_interval(estimate: Estimate, form: str) -> str:
    reach = "" if math.isnan(estimate.high) else f" ± {estimate.high - estimate.mean:.2f}"
    return format(estimate.mean, form) + reach


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else decimal(value)


def experiment_table(experiment: Experiment, compact: bool = False) -> Table:
    """If `compact`, a data set or classifier that all rows share is named in the title instead."""
    plan, rows = experiment.plan, []
    metric = plan.metric.replace("_", " ").capitalize()
    header = ["Data", "Classifier", "Reducer", "Rows", f"{metric} (%)", "Change", "p", "Time", "PG", "GL", "Verdict"]
    for cell, result, summary in zip(plan.cells(), experiment.results, experiment.summaries(), strict=True):
        if result is None or summary is None:
            rows.append([*cell_names(plan, cell), *[""] * 7, f"failed: {result.error}" if result else "to run"])
            continue
        change = summary.difference
        rows.append([
            *cell_names(plan, cell), count(round(np.mean(result.kept_rows))), _with_interval(summary.score, ".2f"),
            *((_with_interval(change, "+.2f"), _p_value(change.p_value)) if change else ("", "")),
            duration(float(np.mean(result.seconds))),
            *((percent(summary.gains[0], 0), percent(summary.gains[1])) if summary.gains else ("", "")),
            summary.verdict or "",
        ])  # fmt: skip
    title = f"By {plan.protocol}, with 95% intervals; acceptable loss {plan.acceptable_loss:g} points"
    title += ". PG is the time saved, and GL the relative change in score"
    shared = [at for at, choices in enumerate((plan.data, plan.classifiers)) if compact and len(choices) == 1]
    title = " · ".join([*(rows[0][at] for at in shared), title])
    header, *rows = ([cell for at, cell in enumerate(line) if at not in shared] for line in (header, *rows))
    return Table(title, header, rows, (*range(3 - len(shared)), len(header) - 1))


def experiment_notes(experiment: Experiment) -> list[str]:
    cells = zip(experiment.plan.cells(), experiment.results, strict=True)
    notes = (
        f"{cell_names(experiment.plan, cell)[0]}: {note}" for cell, result in cells if result for note in result.notes
    )
    return list(dict.fromkeys(notes))


def split_table(experiment: Experiment) -> Table:
    """Every split's figures with all their digits, for analysis elsewhere."""
    rows = [
        [*cell_names(experiment.plan, cell), str(split), *map(repr, figures)]
        for cell, result in zip(experiment.plan.cells(), experiment.results, strict=True)
        if result
        for split, figures in enumerate(
            zip(result.kept_rows, result.accuracy, result.balanced_accuracy, result.seconds, strict=True), 1
        )
    ]
    return Table(
        "Splits",
        ["data", "classifier", "reducer", "split", "kept_rows", "accuracy", "balanced_accuracy", "seconds"],
        rows,
    )


def save_results(experiment: Experiment, folder: Path) -> None:
    from .figures.results import draw_experiment
    from .figures.style import rendered

    summary, latex, splits, plot = (folder / name for name in RESULT_FILES)
    experiment_table(experiment).save(summary)
    experiment_table(experiment).save(latex)
    split_table(experiment).save(splits)
    size = (7, 1.6 + 0.2 * min(100, len(experiment.results)))
    write_bytes(plot, rendered(lambda figure: draw_experiment(figure, experiment), size=size))
