"""An experiment as tables."""

import math

from ..data.outcomes import outcome_named
from ..errors import counted
from ..evaluate.cautions import advice_on_folds
from ..experiment.plan import ALL_ROWS, Cell, Plan
from ..experiment.results import COSTS, MEASURES, CellResult, Experiment, Summary
from ..scoring import Change, Statistic
from .table import UNDEFINED, Table, count, decimal, duration, percent

_MOST_OUTCOMES_IN_TITLE = 3

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "auc": "AUC",
    "mean_auc": "Mean AUC over classes",
    "sensitivity": "Sensitivity",
    "f1": "F1",
    "kappa": "Kappa",
    "mcc": "MCC",
}
"""What a plan can compare, and its title."""
MEASURE_TITLES = {**METRICS, "kept_rows": "Rows kept", "support_vectors": "Support vectors", "seconds": "Seconds"}
"""What methods can be ranked by."""


def cell_names(plan: Plan, cell: Cell) -> tuple[str, str, str]:
    """Of its data set, its classifier and its reducer."""
    return plan.data_names[cell.data], cell.classifier.spec, cell.reducer.description if cell.reducer else ALL_ROWS


def measure_heading(name: str) -> str:
    """With its unit. Measures are shown as hundredths, in which changes are points."""
    if name in COSTS:
        return MEASURE_TITLES[name]
    return f"{METRICS[name]} (×100)" if name in ("kappa", "mcc") else f"{METRICS[name]} (%)"


def tested_by(plan: Plan) -> str:
    """How the plan tests, to follow the word "by"."""
    with_tests = sum(each.test is not None for each in plan.attached)
    if with_tests == len(plan.data):
        return "a separate test file"
    return f"{plan.protocol} or a data set's own test file" if with_tests else str(plan.protocol)


def p_text(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else decimal(p_value)


def exact(value: float) -> str:
    """For a file that a program reads: every digit, and nothing for what is undefined."""
    return "" if math.isnan(value) else repr(value if isinstance(value, int) else float(value))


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
    return p_text(summary.changes[name].p_value) if name in summary.changes else ""


def _figures(result: CellResult, summary: Summary, metric: str, companion: str) -> list[str]:
    return [
        count(round(result.value("kept_rows"))),
        _score(summary, metric),
        _change(summary, metric),
        _p_value(summary, metric),
        _score(summary, companion),
        _change(summary, companion),
        count(round(result.value("support_vectors"))) if result.support_vectors else "",
        duration(result.value("seconds")),
        percent(summary.gains[0], 0) if summary.gains else "",
        percent(summary.gains[1]) if summary.gains else "",
    ]


def experiment_table(experiment: Experiment, compact: bool = False) -> Table:
    """If `compact`, what all rows share is named in the title instead, and so are a few outcomes."""
    plan = experiment.plan
    companion, companion_title = ("balanced_accuracy", "Balanced") if "auc" in plan.metric else ("mean_auc", "AUC")
    figures = ["Rows", measure_heading(plan.metric), "Change", "p"]
    figures += [f"{companion_title} (%)", f"{companion_title} change", "SVs", "Time", "PG", "GL"]
    header = ["Data", "Classifier", "Reducer", *figures, "Outcome", "Positive", "Verdict"]
    rows = []
    for cell, result, summary in zip(plan.cells(), experiment.results, experiment.summaries(), strict=True):
        if result and summary:
            found = _figures(result, summary, plan.metric, companion)
            found += [result.outcome, result.positive, summary.verdict or ""]
        else:
            found = [*[""] * (len(figures) + 2), f"failed: {result.error}" if result else "to run"]
        rows.append([*cell_names(plan, cell), *found])

    title = f"By {tested_by(plan)}, with 95% intervals; acceptable loss {plan.acceptable_loss:g} points"
    title += ". Verdicts also weigh AUC and balanced accuracy. SVs are support vectors, PG is the time saved, "
    title += "and GL the relative change in score"
    hidden = []
    if compact:
        hidden = [at for at, choices in enumerate((plan.data, plan.classifiers)) if len(choices) == 1]
        named = (outcome_named(each.outcome, each.positive) for each in experiment.results if each and each.outcome)
        outcomes = list(dict.fromkeys(named))
        fit_in_title = len(outcomes) <= _MOST_OUTCOMES_IN_TITLE
        title = " · ".join([*(rows[0][at] for at in hidden), *(outcomes if fit_in_title else ()), title])
        if fit_in_title:
            hidden += [header.index("Outcome"), header.index("Positive")]
    shown = [at for at in range(len(header)) if at not in hidden]
    if compact:  # The verdict goes beside the figures that it rests on most, where a narrow window still shows it.
        shown.insert(shown.index(header.index("p")) + 1, shown.pop())
    text_columns = [place for place, at in enumerate(shown) if header[at] not in figures]
    return Table(title, [header[at] for at in shown], [[row[at] for at in shown] for row in rows], text_columns)


def experiment_notes(experiment: Experiment) -> list[str]:
    cells = zip(experiment.plan.cells(), experiment.results, strict=True)
    notes = (
        f"{cell_names(experiment.plan, cell)[0]}: {note}" for cell, result in cells if result for note in result.notes
    )
    return list(dict.fromkeys(notes))


def notes_by_data(experiment: Experiment) -> str:
    """A paragraph for each data set: why any of its cells failed, and then what the others noted."""
    plan = experiment.plan
    methods = plan.method_names
    paragraphs = []
    for name, results in zip(plan.data_names, experiment.by_data(), strict=True):
        finished = [(method, each) for method, each in zip(methods, results, strict=True) if each]
        lines = [f"{method} failed: {each.error}" for method, each in finished if each.error]
        lines += dict.fromkeys(note for _, each in finished for note in each.notes)
        if lines:
            paragraphs.append("\n• ".join([name, *lines]))
    return "\n\n".join(paragraphs)


def experiment_cautions(experiment: Experiment) -> list[str]:
    """What nobody should overlook, in a sentence each."""
    finished = [result for result in experiment.results if result]
    cautions = []
    if (waiting := len(experiment.results) - len(finished)) > 0:
        cautions.append(f"{waiting} of {len(experiment.results)} results are still to come.")
    if failed := [result.error for result in finished if result.error]:
        cautions.append(f"{len(failed)} failed, and Notes says why. The first: {failed[0]}")
    if guessing := sum(not result.beats_guessing for result in finished):
        models = counted(guessing, "model is", "models are")
        cautions.append(f"WARNING: {models} not clearly better than guessing. See the verdicts under Every result.")
        cautions += filter(None, [advice_on_folds(experiment.plan.protocol)])
    return cautions


def numeric_table(experiment: Experiment) -> Table:
    """Every cell's figures as plain numbers, for analysis elsewhere. The change is that of the plan's metric."""
    plan = experiment.plan
    figures = [*COSTS, *(f"{name}{end}" for name in MEASURES for end in ("", "_low", "_high"))]
    figures += ["change", "change_low", "change_high", "p", "pg", "gl"]
    header = ["data", "classifier", "reducer", *figures, "metric", "outcome", "positive", "verdict", "error"]
    rows = []
    for cell, result, summary in zip(plan.cells(), experiment.results, experiment.summaries(), strict=True):
        if result is None:
            continue
        values = _numbers(result, summary, plan.metric) if summary else {}
        verdict = summary.verdict if summary else None
        numbers = [exact(values.get(name, math.nan)) for name in figures]
        words = [plan.metric, result.outcome, result.positive, verdict or "", result.error]
        rows.append([*cell_names(plan, cell), *numbers, *words])
    return Table("Results", header, rows)


def _numbers(result: CellResult, summary: Summary, metric: str) -> dict[str, float]:
    values = {name: result.value(name) for name in COSTS}
    estimates: dict[str, Statistic | Change] = dict(summary.measures)
    if change := summary.changes.get(metric):
        estimates["change"] = change
        values["p"] = change.p_value
    for name, estimate in estimates.items():
        values[name] = estimate.value
        values[f"{name}_low"], values[f"{name}_high"] = estimate.interval
    if summary.gains:
        values["pg"], values["gl"] = summary.gains
    return values


def split_table(experiment: Experiment) -> Table:
    """Every split's figures with all their digits, for analysis elsewhere."""
    figures = ["kept_rows", "accuracy", "balanced_accuracy", "seconds", "auc", "sensitivity", "f1"]
    figures += ["mean_auc", "kappa", "mcc", "support_vectors"]
    rows = []
    for cell, result in zip(experiment.plan.cells(), experiment.results, strict=True):
        if result is None:
            continue
        names = cell_names(experiment.plan, cell)
        columns = {name: measure.by_split.tolist() for name, measure in result.measures.items()}
        columns |= {name: getattr(result, name) for name in COSTS}
        for split in range(len(result.seconds)):
            numbers = [exact(columns[name][split]) if columns.get(name) else "" for name in figures]
            rows.append([*names, str(split + 1), *numbers, result.outcome, result.positive])
    return Table("Splits", ["data", "classifier", "reducer", "split", *figures, "outcome", "positive"], rows)
