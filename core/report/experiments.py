"""An experiment as tables."""

import math

import numpy as np

from ..data.outcomes import outcome_named
from ..experiment.plan import Cell, Plan
from ..experiment.results import CellResult, Experiment, Summary
from .table import UNDEFINED, Table, count, decimal, duration, percent

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "f1": "F1",
}
"""What a plan can compare, and its title."""


def cell_names(plan: Plan, cell: Cell) -> tuple[str, str, str]:
    names = [setup.source.name for setup in plan.data]
    name = names[cell.data] + (f" ({cell.data + 1})" if names.count(names[cell.data]) > 1 else "")
    return name, cell.classifier.spec, cell.reducer.description if cell.reducer else "all rows"


def _score(summary: Summary, name: str) -> str:
    if (measure := summary.measures.get(name)) is None:
        return ""
    if math.isnan(measure.value):
        return UNDEFINED
    low, high = measure.interval
    half_width = "" if math.isnan(measure.variance) else f" ± {100 * (high - low) / 2:.2f}"
    return f"{100 * measure.value:.2f}{half_width}"


def _change(summary: Summary, name: str) -> str:
    return summary.changes[name].in_points() if name in summary.changes else ""


def _p_value(summary: Summary, name: str) -> str:
    if name not in summary.changes:
        return ""
    value = summary.changes[name].p_value
    return "<0.001" if value < 0.001 else decimal(value)


def _figures(result: CellResult, summary: Summary, metric: str, companion: str) -> list[str]:
    return [
        count(round(np.mean(result.kept_rows))),
        _score(summary, metric),
        _change(summary, metric),
        _p_value(summary, metric),
        _score(summary, companion),
        _change(summary, companion),
        duration(float(np.mean(result.seconds))),
        percent(summary.gains[0], 0) if summary.gains else "",
        percent(summary.gains[1]) if summary.gains else "",
    ]


def experiment_table(experiment: Experiment, compact: bool = False) -> Table:
    """If `compact`, what all rows share is named in the title instead, and the outcomes always are."""
    plan = experiment.plan
    companion, companion_title = ("balanced_accuracy", "Balanced") if plan.metric == "auc" else ("mean_auc", "AUC")
    figures = ["Rows", f"{METRICS[plan.metric]} (%)", "Change", "p"]
    figures += [f"{companion_title} (%)", f"{companion_title} change", "Time", "PG", "GL"]
    header = ["Data", "Classifier", "Reducer", *figures, "Outcome", "Positive", "Verdict"]
    rows = []
    for cell, result, summary in zip(plan.cells(), experiment.results, experiment.summaries(), strict=True):
        if result and summary:
            found = _figures(result, summary, plan.metric, companion)
            found += [result.outcome, result.positive, summary.verdict or ""]
        else:
            found = [*[""] * (len(figures) + 2), f"failed: {result.error}" if result else "to run"]
        rows.append([*cell_names(plan, cell), *found])

    title = f"By {plan.protocol}, with 95% intervals; acceptable loss {plan.acceptable_loss:g} points"
    title += (
        ". Verdicts also weigh AUC and balanced accuracy. PG is the time saved, and GL the relative change in score"
    )
    hidden = []
    if compact:
        hidden = [at for at, choices in enumerate((plan.data, plan.classifiers)) if len(choices) == 1]
        outcomes = (outcome_named(each.outcome, each.positive) for each in experiment.results if each and each.outcome)
        title = " · ".join([*(rows[0][at] for at in hidden), *dict.fromkeys(outcomes), title])
        hidden += [header.index("Outcome"), header.index("Positive")]
    shown = [at for at in range(len(header)) if at not in hidden]
    text_columns = [place for place, at in enumerate(shown) if header[at] not in figures]
    return Table(title, [header[at] for at in shown], [[row[at] for at in shown] for row in rows], text_columns)


def experiment_notes(experiment: Experiment) -> list[str]:
    cells = zip(experiment.plan.cells(), experiment.results, strict=True)
    notes = (
        f"{cell_names(experiment.plan, cell)[0]}: {note}" for cell, result in cells if result for note in result.notes
    )
    return list(dict.fromkeys(notes))


def split_table(experiment: Experiment) -> Table:
    """Every split's figures with all their digits, for analysis elsewhere."""
    header = ["data", "classifier", "reducer", "split", "kept_rows", "accuracy", "balanced_accuracy", "seconds"]
    header += ["auc", "sensitivity", "f1", "outcome", "positive"]
    rows = []
    for cell, result in zip(experiment.plan.cells(), experiment.results, strict=True):
        if result is None:
            continue
        columns = {name: measure.by_split.tolist() for name, measure in result.measures.items()}
        columns |= {"kept_rows": result.kept_rows, "seconds": result.seconds}
        for split in range(len(result.seconds)):
            values = (columns[name][split] for name in header[4:-2])
            figures = ["" if math.isnan(value) else repr(value) for value in values]
            rows.append([*cell_names(experiment.plan, cell), str(split + 1), *figures, result.outcome, result.positive])
    return Table("Splits", header, rows)
