"""The other tools that rows can be exported for."""

from dataclasses import dataclass

from ..io.formats import LIBSVM, Formats


@dataclass(frozen=True)
class Target:
    name: str
    title: str
    formats: Formats
    reads_weights: bool
    """Whether it takes ARFF's row weights. If not, rows are chosen to do without."""


WEKA = Target("weka", "Weka", Formats("rows for Weka", (".arff",), gzip=True), reads_weights=True)
PYTHON = Target("python", "Python", Formats("rows for Python", (".arff", *LIBSVM)), reads_weights=False)
LIBSVM_TOOLS = Target("libsvm", "LIBSVM", Formats("rows for LIBSVM", (".arff", *LIBSVM)), reads_weights=False)

TARGETS = {target.name: target for target in (WEKA, PYTHON, LIBSVM_TOOLS)}
