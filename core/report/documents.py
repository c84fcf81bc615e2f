"""The report and the tolerance sheet, each as one self-contained HTML page, from which Word's and the PDF are made."""

import base64
import platform
from collections.abc import Collection
from datetime import date
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from ... import __version__
from ..data import Dataset
from ..data.identifiers import left_out, private_columns
from ..data.outcomes import outcome_in_words
from ..errors import InputError
from ..evaluate.run import Result
from ..experiment.ranking import Ranking
from ..experiment.results import Experiment
from ..io.files import write_bytes, write_text
from ..io.formats import REPORT
from ..project import Project
from ..tolerance import Profile
from ..training.flow import Flow
from ..training.redaction import Redaction
from .cohorts import characteristics
from .commands import STEPS_LEFT_OUT, evaluate_command, redacted
from .datasets import attribute_table, overview
from .experiments import experiment_notes, experiment_table
from .figures.experiments import overview_plate, ranks_plate
from .figures.flow import draw_flow, flow_height
from .figures.results import draw_trade_off
from .figures.style import Drawing, rendered
from .figures.validation import figures_of
from .flow import flow_notes, flow_table
from .methods import INTERVALS, methods
from .ranks import rank_table, ranking_notes
from .result_tables import decimal_interval
from .results import Findings
from .table import MOST_ROWS_UNSPLIT, Table, count, decimal, percent
from .tolerances import Counted, tolerance_table
from .tripod import SOURCE, still_to_supply
from .wording import result_name

RULES = {
    "guaranteed": "Every removed row has a kept row of the same class that is within every tolerance, on the "
    "same side of every cut-off, and missing in the same attributes. Attributes not listed may differ. "
    "Further rows are kept where the classifier needs them.",
    "paper": "Li and Yang's rule: rows are merged whatever their class, and may lie up to twice the tolerance "
    "from the row that is kept.",
}


def _render(template: str, **values: Any) -> str:
    root_package = __package__.partition(".")[0]
    folder = files(f"{root_package}.resources")
    loader = FunctionLoader(lambda name: (folder / name).read_text("utf-8"))
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.globals["most_rows_unsplit"] = MOST_ROWS_UNSPLIT
    return environment.get_template(template).render(today=date.today(), version=__version__, **values)


def write_page(html: str, path: Path) -> None:
    """As it is, or as a Word document, by the name."""
    if REPORT.check(path) == ".docx":
        from .word import word_document

        write_bytes(path, word_document(html))
    else:
        write_text(path, html)


def _image(drawing: Drawing, height: float = 2.9) -> str:
    """A plot as a data URL, so that the page needs no other file. The height is in inches."""
    png = rendered(drawing, size=(6.6, height))
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _tolerances(data: Dataset, profile: Profile, suggested: Collection[str]) -> dict[str, Any]:
    counted = Counted.of(data, profile)
    return {"rule": RULES[profile.rule], "tables": [tolerance_table(profile, counted, suggested), counted.kept]}


def tolerance_sheet(
    data: Dataset, profile: Profile, source: str, cost: str = "", suggested: Collection[str] = ()
) -> str:
    """The page on which an expert signs off the tolerances. Those `suggested` are marked as unreviewed."""
    return _render(
        "sheet.html",
        source=source,
        data=data,
        outcome=outcome_in_words(data),
        overview=overview(data),
        cost=cost,
        **_tolerances(data, profile, suggested),
    )


def _result_section(project: Project, stored: Result, present: Redaction) -> dict[str, Any]:
    """The template's values for one result."""
    data = stored.setup.edited(project.original)
    modelled = stored.model_setup.edited(project.original) if stored.evaluation.withheld else data
    # A column's values are shown only if they were public when the result was made, and still are.
    when_made = Redaction.of(data, stored.setup.history)
    result = redacted(stored, Redaction(when_made.public & present.public))
    remark = f"  # {STEPS_LEFT_OUT}" if result.setup.history != stored.setup.history else ""
    findings = Findings(result.evaluation, result.threshold)
    return {
        "findings": findings,
        "made": result.made,
        "stale": project.staleness(stored),
        "name": result_name(result),
        "methods": methods(result.evaluation, modelled, result.setup.edits, result.threshold).split("\n\n"),
        "figures": [(_image(each.drawing, each.height), each.caption) for each in figures_of(findings)],
        "command": evaluate_command(result) + remark,
        "profiles": [profile.toml() for profile in result.evaluation.recipe.profiles],
    }


def _results_table(sections: list[dict[str, Any]]) -> Table:
    rows = []
    for number, section in enumerate(sections, 1):
        card = section["findings"].card
        cases = card.confusion.rates(card.positive).sensitivity.total
        flaws = {" (not valid)": not section["findings"].evaluation.valid, " (out of date)": section["stale"]}
        rows.append([
            f"{number}. {section['name']}{''.join(filter(flaws.get, flaws))}",
            f"{count(cases)} of {count(card.confusion.correct.total)}",
            f"{decimal(card.mean_auc.value)} ({decimal_interval(card.mean_auc)})",
            percent(card.sensitivity.value, 1),
            percent(card.specificity.value, 1),
        ])  # fmt: skip
    header = ["Result", "Positive of tested", "AUC (95% interval)", "Sensitivity", "Specificity"]
    has_many_classes = any(section["findings"].has_many_classes for section in sections)
    notes = ["With more than two classes, the AUC is their mean."] if has_many_classes else []
    return Table("The results side by side", header, rows, notes=notes)


def _experiment_section(experiment: Experiment, stale: str) -> dict[str, Any]:
    ranking = Ranking.of(experiment)
    tables = [experiment_table(experiment, compact=True)]
    notes = experiment_notes(experiment)
    plates = [overview_plate(experiment)]
    if ranking.is_possible:
        tables = [rank_table(ranking), *tables]
        notes = [*ranking_notes(ranking), *notes]
        plates = [ranks_plate(ranking), *plates]
    return {
        "stale": stale,
        "tables": tables,
        "notes": notes,
        "seed": experiment.plan.seed,
        "intervals": INTERVALS,
        "figures": [(_image(each.drawing, each.height), each.caption) for each in plates],
    }


def _flow_section(flow: Flow) -> dict[str, Any] | None:
    if not flow.exclusions:
        return None
    image = _image(partial(draw_flow, flow=flow), min(8.5, flow_height(flow)))
    return {"image": image, "table": flow_table(flow), "notes": flow_notes(flow)}


def _trade_off_section(project: Project) -> dict[str, Any] | None:
    sizes = project.trade_off
    if sizes is None:
        return None
    image = _image(partial(draw_trade_off, result=sizes.result))
    return {"stale": project.trade_off_staleness(), "result": sizes.result, "image": image}


def _tolerance_section(project: Project, data: Dataset) -> dict[str, Any] | None:
    if not project.profile_is_used:
        return None
    try:
        return _tolerances(data, project.profile, project.suggested)
    except InputError as error:
        return {"rule": f"The tolerances do not fit the data as it now stands. {error}", "tables": []}


def project_report(project: Project) -> str:
    """The project, with its ticked results, as a page to pass on, without the values of private columns."""
    data = project.setup.edited(project.original)
    history = project.setup.history
    redaction = Redaction.of(data, history)
    steps = redaction.setup(project.setup).history
    private = private_columns(data)
    notes = [*redaction.import_notes(project.import_notes, project.original), *left_out(private)]
    if steps != history:
        notes.append(STEPS_LEFT_OUT)
    results = [result for result in project.results if result.in_report]
    sections = [_result_section(project, result, redaction) for result in results]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "numba", "scikit-learn"))
    return _render(
        "report.html",
        project=project,
        overview=overview(data),
        notes=notes,
        steps=steps,
        flow=_flow_section(Flow.of(project.original, project.setup, data, redaction)),
        attributes=attribute_table(data, private),
        tolerances=_tolerance_section(project, data),
        characteristics=characteristics(project, data, results),
        sections=sections,
        results=_results_table(sections),
        unticked=len(project.results) - len(results),
        tripod=still_to_supply([result.evaluation for result in results]),
        tripod_source=SOURCE,
        experiment=_experiment_section(project.experiment, project.experiment_staleness())
        if project.experiment
        else None,
        trade_off=_trade_off_section(project),
        software=f"Python {platform.python_version()}, {libraries}",
    )
