"""The report and the tolerance sheet, each as one self-contained HTML page."""

import base64
import platform
from collections.abc import Collection
from datetime import date
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from ... import __version__
from ..data import Dataset
from ..data.identifiers import left_out, private_columns
from ..data.outcomes import outcome_in_words
from ..errors import InputError
from ..evaluate.run import Result
from ..experiment.results import Experiment
from ..project import Project
from ..tolerance import Profile
from ..training.redaction import Redaction
from .commands import STEPS_LEFT_OUT, evaluate_command, redacted
from .datasets import attribute_table, overview
from .experiments import experiment_notes, experiment_table
from .figures.results import draw_calibration, draw_curves, draw_experiment, draw_trade_off
from .figures.style import Drawing, rendered
from .methods import INTERVALS, methods
from .results import Findings
from .tolerances import Counted, tolerance_table

RULES = {
    "guaranteed": "Every removed row has a kept row of the same class that is within every tolerance, on the "
    "same side of every cut-off, and missing in the same attributes. Attributes not listed may differ.",
    "paper": "Li and Yang's rule: rows are merged whatever their class, and may lie up to twice the tolerance "
    "from the row that is kept.",
}


def _render(template: str, **values: Any) -> str:
    folder = files(f"{__package__.partition('.')[0]}.resources")
    loader = FunctionLoader(lambda name: (folder / name).read_text("utf-8"))
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.get_template(template).render(today=date.today(), version=__version__, **values)


def _image(drawing: Drawing, height: float = 2.9) -> str:
    return "data:image/png;base64," + base64.b64encode(rendered(drawing, size=(6.6, height))).decode()


def _tolerances(data: Dataset, profile: Profile, suggested: Collection[str]) -> dict[str, Any]:
    counted = Counted.of(data, profile)
    return {"rule": RULES[profile.rule], "tables": [tolerance_table(profile, counted, suggested), counted.kept]}


def tolerance_sheet(
    data: Dataset, profile: Profile, source: str, cost: str = "", suggested: Collection[str] = ()
) -> str:
    return _render(
        "sheet.html",
        source=source,
        data=data,
        outcome=outcome_in_words(data),
        overview=overview(data),
        cost=cost,
        **_tolerances(data, profile, suggested),
    )


def _section(project: Project, stored: Result, present: Redaction) -> dict[str, Any]:
    """A column's values are shown only if they were public when the result was made, and are so at `present`."""
    data = stored.setup.edited(project.original)
    result = redacted(stored, Redaction(Redaction.of(data, stored.setup.history).public & present.public))
    remark = f"  # {STEPS_LEFT_OUT}" if result.setup.history != stored.setup.history else ""
    findings = Findings(result.evaluation, result.threshold)
    drawings = [draw_curves, draw_calibration] if findings.own.calibrated else [draw_curves]
    return {
        "findings": findings,
        "made": result.made,
        "stale": project.staleness(stored),
        "history": [entry.in_words() for entry in result.setup.edits],
        "methods": methods(result.evaluation, data),
        "images": [_image(partial(draw, findings=findings)) for draw in drawings],
        "command": evaluate_command(result) + remark,
        "profiles": [profile.toml() for profile in result.evaluation.recipe.profiles],
    }


def _experiment(experiment: Experiment, stale: str) -> dict[str, Any]:
    return {
        "stale": stale,
        "table": experiment_table(experiment, compact=True),
        "notes": experiment_notes(experiment),
        "seed": experiment.plan.seed,
        "intervals": INTERVALS,
        "image": _image(partial(draw_experiment, experiment=experiment), min(9, 1.4 + 0.2 * len(experiment.results))),
    }


def _trade_off(project: Project) -> dict[str, Any] | None:
    if (sizes := project.trade_off) is None:
        return None
    image = _image(partial(draw_trade_off, result=sizes.result))
    return {"stale": project.trade_off_staleness(), "result": sizes.result, "image": image}


def project_report(project: Project) -> str:
    data = project.setup.edited(project.original)
    try:
        tolerances = _tolerances(data, project.profile, project.suggested) if project.profile_is_used else None
    except InputError as error:
        tolerances = {"rule": f"The tolerances do not fit the data as it now stands. {error}", "tables": []}
    history = project.setup.history
    redaction = Redaction.of(data, history)
    steps = redaction.setup(project.setup).history
    private = private_columns(data)
    notes = [*redaction.import_notes(project.import_notes, project.original), *left_out(private)]
    if steps != history:
        notes.append(STEPS_LEFT_OUT)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "numba", "scikit-learn"))
    return _render(
        "report.html",
        project=project,
        overview=overview(data),
        notes=notes,
        steps=steps,
        attributes=attribute_table(data, private),
        tolerances=tolerances,
        sections=[_section(project, result, redaction) for result in project.results],
        experiment=_experiment(project.experiment, project.experiment_staleness()) if project.experiment else None,
        trade_off=_trade_off(project),
        software=f"Python {platform.python_version()}, {libraries}",
    )
