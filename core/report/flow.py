"""The flow of rows and patients into a study, as a table."""

from ..data import Dataset
from ..preprocess import CohortStep
from ..preprocess.kinship import set_aside_by_edits
from ..training.data_setup import DataSetup
from ..training.flow import Count, Flow
from .table import Table

TITLE = "Flow of rows into the study"


def flow_table(flow: Flow) -> Table:
    has_patients = any(count.patients is not None for count in (flow.start, flow.end))
    nouns = ["Rows", "Patients"] if has_patients else ["Rows"]

    def cells(count: Count) -> list[str]:
        return ["" if number is None else f"{number:,}" for number in count[: len(nouns)]]

    rows = [["In the file", *[""] * len(nouns), *cells(flow.start)]]
    rows += [[each.reason, *cells(each.removed), *cells(each.left)] for each in flow.exclusions]
    return Table(TITLE, ["Step", *(f"{noun} {fate}" for fate in ("removed", "left") for noun in nouns)], rows)


def flow_notes(flow: Flow) -> list[str]:
    """What the table's numbers do not show."""
    notes = [f"{each.reason}. {each.caution}" for each in flow.exclusions if each.caution]
    if flow.exclusions and flow.start.patients not in (None, flow.start.rows):
        notes.append("A patient counts as removed once none of their rows is left.")
    return notes


def preparation_notes(original: Dataset, setup: DataSetup, data: Dataset) -> list[str]:
    """For the command line: what each cohort step removed, and which attributes the edits have made no predictors."""
    steps = sum(isinstance(edit, CohortStep) for edit in setup.edits)
    exclusions = Flow.of(original, setup, data).exclusions[:steps] if steps else ()
    return [*map(str, exclusions), *set_aside_by_edits(data, setup.edits).values()]
