"""Filling in what a result of format 1 did not record, from the data that its project holds."""

from dataclasses import replace

from ..data.outcomes import outcome_in_words
from ..evaluate import SeparateFile
from ..evaluate.run import Result
from ..project import Project
from ..scoring.held_out import patients_of


def completed(project: Project) -> Project:
    """With every outcome named, and each test's patient known, so that intervals are clustered by patient."""
    sizes = project.trade_off
    if sizes and not sizes.result.outcome:
        outcome = outcome_in_words(sizes.setup.edited(project.original))
        sizes = replace(sizes, result=replace(sizes.result, outcome=outcome))
    results = tuple(each if each.evaluation.outcome else _completed(each, project) for each in project.results)
    return replace(project, results=results, trade_off=sizes)


def _completed(result: Result, project: Project) -> Result:
    data = result.setup.edited(project.original).labelled()
    evaluation = replace(result.evaluation, outcome=data.outcome.name)
    if not isinstance(evaluation.protocol, SeparateFile):
        evaluation = replace(evaluation, patients=patients_of(data)[evaluation.rows])
    return replace(result, evaluation=evaluation)
