"""Which versions of Table 1 a project calls for."""

from collections.abc import Sequence

import numpy as np

from ..data import Dataset
from ..evaluate import EachInTurn, LatestRows, RowsWhere
from ..evaluate.run import Result
from ..project import Project
from ..training.data_setup import DataSetup
from . import table_one
from .table import Table

_MOST_COLUMNS = 5
"""More would not fit across a page."""


def beside_test_file(data: Dataset, setup: DataSetup, test: Dataset) -> Table:
    """`data` has been through the setup, and `test` is as it was read."""
    test = setup.test_rows(data, test)[0]
    return table_one.by_cohort(data, test, "Characteristics by cohort, with the test file for validation")


def characteristics(project: Project, data: Dataset, results: Sequence[Result]) -> list[Table]:
    """By outcome, and then by cohort for each way in which these results set rows aside for validation."""
    can_divide = data.has_classes and len(data.attribute(str(data.roles.outcome)).labels) <= _MOST_COLUMNS
    tables = [table_one.by_column(data) if can_divide else table_one.overall(data)]
    current = [result for result in results if result.setup == project.setup]
    test = project.test_data
    if test is not None and any(result.test_fingerprint == test.fingerprint for result in current):
        tables.append(beside_test_file(data, project.setup, test))
    for protocol in dict.fromkeys(result.evaluation.protocol for result in current):
        if isinstance(protocol, RowsWhere | LatestRows):
            labelled = data.labelled()
            development, validation = map(labelled.take, protocol.divide(labelled).splits[0])
            tables.append(
                table_one.by_cohort(development, validation, f"Characteristics by cohort, validating on {protocol}")
            )
        elif isinstance(protocol, EachInTurn) and len(np.unique(data.column(protocol.column))) <= _MOST_COLUMNS:
            tables.append(table_one.by_column(data, protocol.column))
    return tables
