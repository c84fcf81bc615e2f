"""Opening any supported file, or a sample."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError, quoted, suggestion
from ..io import formats
from ..io.files import decode, file_name, read_bytes
from ..io.questions import Answers, Interview, Question, lasting
from . import samples
from .clinic import clinic
from .dataset import Attribute, Dataset
from .libsvm import looks_like_libsvm, read_libsvm
from .safe_roles import set_identifiers_aside

if TYPE_CHECKING:
    from .pieces.sample import File
    from .pieces.schema import Schema

SAMPLE = "sample:"
"""In place of a path: sample:digits, or sample:waveform:20000 for a size of one's own."""
SAMPLES: dict[str, Callable[..., Dataset]] = {
    "clinic": clinic,
    "breast-cancer": samples.breast_cancer,
    "digits": samples.digits,
    "waveform": samples.waveform,
    "network-traffic": samples.network_traffic,
}

ONLY_A_SAMPLE = (
    "This is a sample of {rows:,} rows from all over the data. Counts, row numbers and scores are the sample's."
)


@dataclass(frozen=True)
class Source:
    """A file, and the answers with which to read it.

    Parameters
    ----------
    path : str
        The file, or a built-in sample such as ``"sample:digits"`` or ``"sample:waveform:20000"``.
    answers : mapping of str to str, optional
        Import options, named as on the command line: ``{"dates": "day-first", "encoding": "cp932"}``.
        A key such as ``"text:stage"`` answers for one column.

    Examples
    --------
    >>> Source("exports/ward.csv", {"decimal": "comma"}).name
    'ward.csv'
    """

    path: str
    answers: Answers = field(default_factory=dict)

    @property
    def file(self) -> Path | None:
        """The path, or None for a sample."""
        return None if self.path.startswith(SAMPLE) else Path(self.path)

    @property
    def name(self) -> str:
        """The name without its folders."""
        return file_name(self.path) if self.file else self.path

    @property
    def is_sampled(self) -> bool:
        """Whether loading it gives only a sample of its rows."""
        return self.file is not None and self.answers.get("read") == "sample"

    def reading(self, how: str) -> Source:
        """The same file, to be read "whole", in "pieces" or as a "sample"."""
        return Source(self.path, {**self.answers, "read": how})

    def presuming(self, earlier: Answers) -> Source:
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
    """Whether the columns' types were inferred, as they are for all formats but ARFF and LIBSVM."""
    assumed_encoding: str = ""
    """The encoding that was taken for a text file that is not Unicode."""
    files: tuple[File, ...] = ()
    """For a sample of a large source, its files."""
    schema: Schema | None = None
    """For a sample, how to read all the rows in its terms."""


def load(source: Source, expected: Sequence[Attribute] = ()) -> Loaded:
    """Read a data file or a sample.

    Parameters
    ----------
    source : Source
        ARFF, delimited text, a workbook, an SPSS, Stata, SAS, Parquet or LIBSVM file, or a sample.
    expected : sequence of Attribute, optional
        The attributes of earlier data, such as ``Model.expected``. Columns of these names are read as the same
        types, whatever their values suggest.

    Returns
    -------
    Loaded
        Its ``data`` is the table, and its ``notes`` give an account of all that was not taken literally.

    Raises
    ------
    InputError
        If the file is malformed, past a limit, or ambiguous. For an ambiguity the message names the column, and
        the option to add to ``source.answers``.
    OSError
        If the file cannot be opened.

    Examples
    --------
    >>> len(load(Source("sample:waveform:300")).data)
    300
    """
    loaded = preview(source, expected)
    unanswered = [question.for_command_line() for question in loaded.questions if question.answer is None]
    if unanswered:
        raise InputError(f"{source.name}: " + "\n".join(unanswered[:10]))
    return loaded


def preview(source: Source, expected: Sequence[Attribute] = ()) -> Loaded:
    """Read the source, taking each open question by its first choice."""
    interview = Interview(source.answers)
    try:
        if source.file and source.is_sampled:
            return _sampled(source.file, expected, interview)
        if source.file and (source.file.is_dir() or interview.given("read") == "pieces"):
            cause = "This is a directory. " if source.file.is_dir() else ""
            raise InputError(f"{cause}Only reduce, train and predict read in pieces. Here, use --read sample.")
        data, is_table = _read(source.file, expected, interview) if source.file else (_sample(source.path), False)
    except InputError as error:
        raise type(error)(f"{source.name}: {error}") from None
    data, notes = set_identifiers_aside(data, data.attributes)
    return Loaded(data, (*interview.notes, *notes), tuple(interview.questions), is_table, interview.assumed_encoding)


def _sampled(path: Path, expected: Sequence[Attribute], interview: Interview) -> Loaded:
    from .pieces.sample import read_sample

    sample = read_sample(path, expected, interview)
    data, notes = set_identifiers_aside(sample.data, sample.data.attributes)
    notes = [ONLY_A_SAMPLE.format(rows=len(data)), *interview.notes, *notes]
    schema = sample.schema(data, interview)
    questions = tuple(interview.questions)
    return Loaded(data, tuple(notes), questions, schema.is_table, interview.assumed_encoding, sample.files, schema)


def _sample(path: str) -> Dataset:
    name, _, size = path.removeprefix(SAMPLE).partition(":")
    if name not in SAMPLES:
        raise InputError(f"There is no sample {quoted(name)}. {suggestion(name, SAMPLES)}")
    if size and not (name == "waveform" and size.isdecimal() and int(size)):
        raise InputError("Only waveform takes a size, as in sample:waveform:20000.")
    return SAMPLES[name](int(size)) if size else SAMPLES[name]()


def _read(path: Path, expected: Sequence[Attribute], interview: Interview) -> tuple[Dataset, bool]:
    """The data, and whether it is a table. Each reader is imported when needed, as its libraries are slow to load."""
    name = Path(path.name.removesuffix(".gz")).stem
    suffix = formats.suffix_of(path)
    delimiter = ""
    if suffix in formats.WORKBOOKS:
        from .table.workbook import read_workbook

        columns = read_workbook(read_bytes(path), interview)
    elif suffix in formats.STATISTICAL:
        from .table.statistical import read_statistical

        columns = read_statistical(path, suffix, interview)
    elif suffix in formats.PARQUET:
        from .table.parquet import read_parquet

        columns = read_parquet(read_bytes(path), interview)
    else:
        text = _read_text(path, interview)
        may_be_table = bool(interview.given("delimiter"))
        if formats.is_arff(path, text, may_be_table):
            from .arff.reader import read_arff

            data, notes = read_arff(text)
            interview.notes += notes
            return data, False
        if not may_be_table and (suffix in formats.LIBSVM or looks_like_libsvm(text)):
            return read_libsvm(name, text, expected), False
        from .table.delimited import read_delimited

        columns, delimiter = read_delimited(text, interview)
        del text  # Frees its memory for the values.

    import pyarrow

    from .table.reader import as_dataset

    pyarrow.default_memory_pool().release_unused()  # Arrow would keep what parsing took, for its own later use.
    # Semicolons come from the countries that write 1.234 for a thousand and more.
    return as_dataset(name, columns, expected, delimiter != ";", interview), True


def _read_text(path: Path, interview: Interview) -> str:
    text, assumed = decode(read_bytes(path), interview.given("encoding"))
    if assumed:
        interview.assume(assumed)
    return text
