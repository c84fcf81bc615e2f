"""A copy of a project that no longer holds the values of its removed columns."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..data import Attribute, Dataset, Kind
from ..data.dataset import Column
from ..data.matching import positions_in
from ..errors import counted, listed
from ..evaluate.run import Result
from ..preprocess import CohortStep
from ..preprocess.history import origins, removed_columns, source_columns
from ..reduce import ToleranceReducer
from ..training.data_setup import DataSetup
from ..training.redaction import Redaction
from .project import Project


def columns_to_empty(project: Project) -> list[str]:
    """The removed columns, unless the project is a copy that was saved without them already."""
    removed = _dispensable(project)
    return [] if _note(removed) in project.import_notes else removed


def columns_still_needed(project: Project) -> list[str]:
    """The removed columns that chose rows or gave a derived attribute. Without them, the steps could not be made."""
    setups = [project.setup, *(result.setup for result in project.results)]
    needed = set().union(*(source_columns(setup.edits, (CohortStep,)) for setup in setups))
    return [name for name in removed_columns(project.setup.edits) if name in needed]


def _dispensable(project: Project) -> list[str]:
    needed = columns_still_needed(project)
    return [name for name in removed_columns(project.setup.edits) if name not in needed]


def _note(removed: list[str]) -> str:
    return f"This copy was saved without the values of {counted(len(removed), 'column')}: {listed(removed)}."


def without_removed_columns(project: Project) -> Project:
    """The columns stay, empty, so that every step still applies and a result's command still fits the file."""
    removed = _dispensable(project)
    setups = [project.setup, *(result.setup for result in project.results)]
    derived = {edit.creates for setup in setups for edit in setup.edits if edit.creates}
    redaction = Redaction(frozenset(project.original.positions.keys() | derived) - set(removed))
    test_data = project.test_data
    if test_data is not None:
        test_data = _emptied(test_data, _names_in(test_data, removed, redaction.public))

    def outcome_remains(result: Result) -> bool:
        """A result lists its outcome's labels."""
        outcome = result.setup.edited(project.original).outcome.name
        return origins([outcome], result.setup.history).isdisjoint(removed)

    def cleaned(result: Result) -> Result:
        recipe = redaction.recipe(result.evaluation.recipe, result.setup.history)
        if test_data and project.test_data and result.test_fingerprint == project.test_data.fingerprint:
            result = replace(result, test_fingerprint=test_data.fingerprint)
        evaluation = replace(result.evaluation, recipe=recipe)
        return replace(result, evaluation=evaluation, setup=redaction.setup(result.setup))

    notes = redaction.import_notes(project.import_notes, project.original)
    copy = replace(
        project,
        original=_emptied(project.original, removed),
        import_notes=(*notes, _note(removed)),
        setup=redaction.setup(project.setup),
        test_data=test_data,
        results=tuple(map(cleaned, filter(outcome_remains, project.results))),
    )
    return _with_cleaned_comparisons(copy, redaction)


def _with_cleaned_comparisons(project: Project, redaction: Redaction) -> Project:
    if sizes := project.trade_off:
        recipe = redaction.recipe(sizes.recipe, sizes.setup.history)
        sizes = replace(sizes, recipe=recipe, setup=redaction.setup(sizes.setup))
    if experiment := project.experiment:
        plan = experiment.plan

        def is_own(setup: DataSetup) -> bool:
            return setup.source == project.setup.source

        if own := next(filter(is_own, plan.data), None):
            data = tuple(redaction.setup(each) if is_own(each) else each for each in plan.data)
            reducers = tuple(redaction.reducer(reducer, own.history) for reducer in plan.reducers)
            attached = list(plan.attached)
            for at, setup in enumerate(plan.data):
                if is_own(setup) and (profile := attached[at].profile):
                    cleaned = redaction.reducer(ToleranceReducer(profile=profile), own.history)
                    attached[at] = replace(attached[at], profile=cleaned.tolerances)
            plan = replace(plan, data=data, reducers=reducers, attached=tuple(attached))
            experiment = replace(experiment, plan=plan)
    return replace(project, trade_off=sizes, experiment=experiment)


def _names_in(test: Dataset, removed: list[str], remaining: Collection[str]) -> list[str]:
    """The removed columns as a test file spells them."""
    names = [name for name in test.positions if name not in remaining]
    return [names[at] for at in positions_in(names, removed) if at is not None]


def _emptied(data: Dataset, names: Collection[str]) -> Dataset:
    def empty(attribute: Attribute, values: Floats) -> Column:
        # Missing values take room in a sparse table, and enough of them would make it dense.
        filler = 0.0 if data.is_sparse and attribute.kind is Kind.NUMERIC else np.nan
        return Attribute(attribute.name, attribute.kind), np.full(len(values), filler)

    return data.changed(names, empty)
