"""Reading all of a plan's files, so that a bad one stops the experiment before it starts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..check import open_questions, require_answers
from ..data import Attribute, Dataset
from ..data.loading import Source, load
from ..errors import InputError
from ..progress import report
from .plan import Plan

Reader = Callable[[Source, Sequence[Attribute]], Dataset]
"""Takes a file, and the attributes to expect in it."""


class Inputs(NamedTuple):
    """An entry for each of the plan's data sets."""

    datasets: list[Dataset]
    tests: list[Dataset | None]


def _read(source: Source, expected: Sequence[Attribute]) -> Dataset:
    return load(source, expected).data


def read_inputs(plan: Plan, read: Reader = _read, loaded: Sequence[Dataset | None] = ()) -> Inputs:
    """`loaded` holds, in the plan's order, any data sets that have been read and edited already."""
    inputs = Inputs([], [])
    for number, (setup, attached) in enumerate(zip(plan.data, plan.attached, strict=True)):
        name = setup.source.name
        report(f"Reading {name}")
        try:
            data = loaded[number] if loaded else None
            data = setup.edited(read(setup.source, ())) if data is None else data
            test = read(attached.test.presuming(setup.source.answers), setup.expected(data)) if attached.test else None
        except InputError as error:
            if name in str(error):
                raise
            raise InputError(f"{name}: {error}") from error  # Among many files, the user must know which.
        require_answers(name, open_questions(data), in_plan=True)
        inputs.datasets.append(data)
        inputs.tests.append(test)
    return inputs
