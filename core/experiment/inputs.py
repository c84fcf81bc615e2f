"""Reading all of a plan's files, so that a bad one stops the experiment before it starts."""

from collections.abc import Sequence
from typing import NamedTuple

from ..check import open_questions, require_answers
from ..classify.base import check_learnable
from ..data import Attribute, Dataset
from ..data.loading import Source, load, preview
from ..errors import InputError, explain, quoted
from ..progress import report
from ..training.data_setup import DataSetup
from .plan import Plan


class Inputs(NamedTuple):
    """The data and test rows of each of the plan's data sets, and how their files were read."""

    datasets: list[Dataset]
    tests: list[Dataset | None]
    notes: list[str]


def read_inputs(plan: Plan, loaded: Sequence[Dataset | None] = ()) -> Inputs:
    """`loaded` holds, in the plan's order, any data sets that have been read and edited already."""
    inputs = Inputs([], [], [])

    def read(source: Source, expected: Sequence[Attribute] = ()) -> Dataset:
        found = load(source, expected)
        # An expected column has the role that it had in training, whatever this file would suggest.
        about_roles = tuple(f"{quoted(attribute.name)} " for attribute in expected)
        inputs.notes.extend(f"{source.name}: {note}" for note in found.notes if not note.startswith(about_roles))
        return found.data

    for number, (setup, attached) in enumerate(zip(plan.data, plan.attached, strict=True)):
        name = setup.source.name
        report(f"Reading {name}")
        try:
            data = loaded[number] if loaded else None
            data = setup.edited(read(setup.source)) if data is None else data
            test = read(attached.test.presuming(setup.source.answers), setup.expected(data)) if attached.test else None
        except InputError as error:
            if name in str(error):
                raise
            raise InputError(f"{name}: {error}") from error  # Among many files, the user must know which.
        require_answers(name, open_questions(data), in_plan=True)
        inputs.datasets.append(data)
        inputs.tests.append(test)
    return inputs


class Survey(NamedTuple):
    """What a list of data sets says about each."""

    rows: int = 0
    outcome: str = ""
    problem: str = ""
    """Why it cannot be run as it stands."""

    @classmethod
    def of(cls, data: Dataset) -> Survey:
        check_learnable(data)
        questions = open_questions(data)
        return cls(len(data), data.outcome.name, questions[0].text if questions else "")


def survey(setup: DataSetup) -> Survey:
    """Read a data set, to find out early what would stop an experiment."""
    try:
        loaded = preview(setup.source)
        if question := next((each for each in loaded.questions if each.answer is None), None):
            return Survey(len(loaded.data), problem=question.text[0].upper() + question.text[1:])
        return Survey.of(setup.edited(loaded.data))
    except (InputError, OSError) as error:
        return Survey(problem=str(explain(error)))
