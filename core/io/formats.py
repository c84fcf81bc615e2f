"""The names under which each kind of output may be written, so that no file's name belies its content."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError

_BEGINS_AS_ARFF = re.compile(r"(?:\s++|%[^\n]*+)*+@relation", re.IGNORECASE)


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def suffix_of(path: Path) -> str:
    """In lower case and without any .gz. The end of a name such as keep-0.5 is no suffix."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return suffix if re.fullmatch(r"\.\d*[a-z][\w-]*", suffix) else ""


def is_arff(path: Path, text: str, may_be_table: bool) -> bool:
    """By how its text begins, or else by its name, unless the user has hinted that it is a table."""
    return bool(_BEGINS_AS_ARFF.match(text)) or (suffix_of(path) == ".arff" and not may_be_table)


@dataclass(frozen=True)
class Formats:
    """The suffixes that one writer can honour. A name with none gets the first."""

    content: str
    suffixes: tuple[str, ...]
    gzip: bool = False
    advice: str = ""

    def check(self, path: Path) -> str:
        """The suffix of the format to write, or an error if the name asks for one that cannot be written."""
        suffix = suffix_of(path) or self.suffixes[0]
        if suffix not in self.suffixes or (is_gzipped(path) and not self.gzip):
            choices = " or ".join(self.suffixes) + (", with or without .gz" if self.gzip else "")
            message = f"Cannot write {self.content} in the format that {path.name} names. End the name in {choices}."
            raise InputError(f"{message} {self.advice}".strip())
        return suffix


DELIMITERS = {".csv": ",", ".tsv": "\t"}
LIBSVM = (".libsvm", ".svm")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
STATISTICAL = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
PARQUET = (".parquet", ".pq")
READABLE = (".arff", *DELIMITERS, ".txt", ".tab", ".dat", ".data", ".gz", *WORKBOOKS, *STATISTICAL, *PARQUET, *LIBSVM)
"""What the window offers to open. A file of any other name is read as text."""

DATA = Formats("data", (".arff", *DELIMITERS, ".txt", *LIBSVM), gzip=True)
ROWS = Formats("these rows", (*DELIMITERS, ".txt"), gzip=True)
TABLE = Formats("a table", (*DELIMITERS, ".tex"))
FIGURE = Formats("a figure", (".png", ".svg", ".pdf"))
MODEL = Formats("a model", (".parelab-model", ".model", ".zip"))
PROJECT = Formats("a project", (".parelab", ".zip"))
PROFILE = Formats("a profile", (".toml",))
PLAN = Formats("a plan", (".toml",))
PAGE = Formats("a page", (".html", ".htm", ".docx", ".pdf"))
REPORT = Formats(
    "a report", (".html", ".htm", ".docx"), advice="For a PDF, open the project and choose File > Write report."
)
