"""Finding many data sets at once, each with the test file that belongs to it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..io.formats import READABLE, suffix_of

_NOT_DATA = (".txt",)
"""In a folder of data sets, these are nearly always notes."""
_TEST_NAMES = (
    (re.compile(r"(?<![a-z])train(?:ing)?(?![a-z])"), "test"),
    (re.compile(r"tra(?=\.dat$)"), "tst"),  # KEEL's convention.
)


class DataFile(NamedTuple):
    path: Path
    test: Path | None = None


def names_many(path: Path) -> bool:
    """Whether it is a folder, or a pattern such as sets/*.arff."""
    return path.is_dir() or ("*" in path.name and not path.exists())


def data_files(path: Path) -> list[DataFile]:
    """The data sets in a folder, or those that match a pattern, in order of name."""
    if path.is_dir():
        found = [each for each in path.iterdir() if suffix_of(each) in READABLE and suffix_of(each) not in _NOT_DATA]
    else:
        found = list(path.parent.glob(re.sub(r"\*+", "*", path.name)))
    # Hidden files, and the lock files that Excel leaves beside a workbook.
    files = sorted(each for each in found if each.is_file() and not each.name.startswith((".", "~$")))
    if not files:
        raise InputError(f"Found no data files at {path}.")
    return paired(files)


def paired(files: Iterable[Path]) -> list[DataFile]:
    """With a file such as ward-test.arff taken as the test file of ward-train.arff, and not as a data set."""
    files = list(files)
    by_name = {(file.parent, file.name.lower()): file for file in files}
    sets = []
    for file in files:
        names = (pattern.sub(word, file.name.lower()) for pattern, word in _TEST_NAMES)
        partners = (by_name.get((file.parent, name)) for name in names if name != file.name.lower())
        sets.append(DataFile(file, next(filter(None, partners), None)))
    tests = {each.test for each in sets}
    return [each for each in sets if each.path not in tests]
