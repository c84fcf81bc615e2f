"""The algorithms and their parameters, from their declarations."""

from ..algorithm import Algorithm, Registry, spelled
from ..classify import CLASSIFIERS
from ..preprocess import STEPS
from ..reduce import REDUCERS
from .table import Table

EVERYTHING = Registry[Algorithm]("method", *REDUCERS, *CLASSIFIERS, *STEPS)


def catalogue_table() -> Table:
    rows = [[each.name, kind.noun, each.summary()] for kind in (REDUCERS, CLASSIFIERS, STEPS) for each in kind]
    return Table(
        "Methods (`parelab methods NAME` gives the parameters)", ["Name", "Kind", "What it does"], rows, range(3)
    )


def parameter_table(name: str) -> Table:
    algorithm = EVERYTHING[name]
    rows = [[key, spelled(each.default), each.expectation(), each.help] for key, each in algorithm.parameters().items()]
    presets = "".join(f" {title}: {settings}." for title, settings in algorithm.presets.items())
    return Table(
        f"{name}: {algorithm.summary()}{presets}", ["Parameter", "Default", "Values", "Meaning"], rows, range(4)
    )
