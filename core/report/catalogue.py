"""The algorithms and their parameters, from their declarations."""

from ..algorithm import Algorithm, Registry, spelled
from ..classify import CLASSIFIERS
from ..preprocess import STEPS
from ..reduce import REDUCERS
from .table import Table

EVERYTHING = Registry[Algorithm]("method", *REDUCERS, *CLASSIFIERS, *STEPS)


def catalogue_table() -> Table:
    """Every reducer, classifier and step, a line each."""
    rows = [
        [algorithm.name, registry.noun, algorithm.summary()]
        for registry in (REDUCERS, CLASSIFIERS, STEPS)
        for algorithm in registry
    ]
    title = "Methods (`parelab methods NAME` gives the parameters)"
    return Table(title, ["Name", "Kind", "What it does"], rows, text_columns=range(3))


def parameter_table(name: str) -> Table:
    """The parameters of the algorithm of this name."""
    algorithm = EVERYTHING[name]
    rows = [
        [parameter.key, spelled(parameter.default), parameter.expectation(), parameter.help]
        for parameter in algorithm.parameters().values()
    ]
    presets = "".join(f" {preset}: {settings}." for preset, settings in algorithm.presets.items())
    title = f"{name}: {algorithm.summary()}{presets}"
    return Table(title, ["Parameter", "Default", "Values", "Meaning"], rows, text_columns=range(4))
