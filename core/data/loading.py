"""Opening any supported file, or a sample."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import InputError, quoted, suggestion
from ..io.files import file_name, read_text
from ..io.questions import Answers, Interview, Question, lasting
from . import samples
from .conversion import converted
from .dataset import Attribute, Dataset, Kind
from .identifiers import set_identifiers_aside
from .saving import WEIGHT_COLUMN

SAMPLE = "sample:"
"""In place of a path: sample:digits, or sample:waveform:20000 for a size of one's own."""
SAMPLES: dict[str, Callable[..., Dataset]] = {
    "breast-cancer": samples.breast_cancer,
    "digits": samples.digits,
    "waveform": samples.waveform,
    "network-traffic": samples.network_traffic,
}
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_BEGINS_AS_ARFF = re.compile(r"(?:\s++|%[^\n]*+)*+@relation\b", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """A file, and the answers with which to read it."""

    path: str
    answers: Answers = field(default_factory=dict)

    @property
    def file(self) -> Path | None:
        return None if self.path.startswith(SAMPLE) else Path(self.path)

    @property
    def name(self) -> str:
        return file_name(self.path) if self.file else self.path

    def presuming(self, earlier: Answers) -> "Source":
        """With the lasting answers for an earlier file, unless it has its own."""
        kept = {key: answer for key, answer in lasting(earlier).items() if key.partition(":")[0] not in self.answers}
        return Source(self.path, kept | dict(self.answers))


@dataclass(frozen=True, eq=False)
class Loaded:
    data: Dataset
    notes: tuple[str, ...] = ()
    """An account of all that was not taken literally."""
    questions: tuple[Question, ...] = ()
    is_table: bool = False


def load(source: Source, expected: Sequence[Attribute] = ()) -> Loaded:
    """Read the source, refusing one that leaves a question open.

    A table's columns that are `expected`, as a model's are, are read as such and not guessed at.
    """
    loaded = preview(source, expected)
    if open_ := [question.for_command_line() for question in loaded.questions if question.answer is None]:
        raise InputError(f"{source.name}: " + "\n".join(open_[:10]))
    return loaded


def preview(source: Source, expected: Sequence[Attribute] = ()) -> Loaded:
    """Read the source, taking each open question by its first choice."""
    interview = Interview(source.answers)
    try:
        data, is_table = _read(source.file, expected, interview) if source.file else (_sample(source.path), False)
    except InputError as error:
        raise type(error)(f"{source.name}: {error}") from None
    data, notes = set_identifiers_aside(data, data.attributes)
    return Loaded(data, (*interview.notes, *notes), tuple(interview.questions), is_table)


def _sample(path: str) -> Dataset:
    name, _, size = path.removeprefix(SAMPLE).partition(":")
    if name not in SAMPLES:
        raise InputError(f"There is no sample {quoted(name)}. {suggestion(name, SAMPLES)}")
    if size and not (name == "waveform" and size.isdecimal() and int(size)):
        raise InputError("Only waveform takes a size, as in sample:waveform:20000.")
    return SAMPLES[name](int(size)) if size else SAMPLES[name]()


def _read(path: Path, expected: Sequence[Attribute], interview: Interview) -> tuple[Dataset, bool]:
    # The readers bring in Arrow, which the window's own process never needs.
    from .arff.reader import read_arff

    name = Path(path.name.removesuffix(".gz"))
    text = None if path.suffix.lower() in WORKBOOKS else read_text(path)
    named_arff = name.suffix.lower() == ".arff" and not interview.given("delimiter")
    if text is not None and (named_arff or _BEGINS_AS_ARFF.match(text)):
        data, notes = read_arff(text)
        interview.notes += notes
        return data, False

    from .table.delimited import read_delimited
    from .table.inference import infer_columns
    from .table.workbook import read_workbook

    columns, delimiter = (read_workbook(path, interview), "") if text is None else read_delimited(text, interview)
    attributes, values = zip(*infer_columns(columns, expected, delimiter != ";", interview), strict=True)
    if attributes[0].name == WEIGHT_COLUMN and len(attributes) > 1:  # One of our own exports.
        weights = converted(attributes[0], values[0], Kind.NUMERIC)[1]
        if not (weights >= 0).all():
            raise InputError(f"The column {WEIGHT_COLUMN} has a missing or negative weight.")
        interview.notes.append(f"The column {WEIGHT_COLUMN} is read as the rows' weights.")
        return Dataset.of(name.stem, attributes[1:], np.array(values[1:]).T, weights), True
    return Dataset.of(name.stem, attributes, np.array(values).T), True
