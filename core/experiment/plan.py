"""What an experiment is to run, and the TOML file that says so."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import tomli_w

from ..classify import CLASSIFIERS, Classifier, Svm
from ..data.loading import Source
from ..errors import InputError, quoted
from ..evaluate.protocols import CrossValidation, PercentageSplit, Resampling
from ..io.files import write_text
from ..io.formats import PLAN
from ..io.toml import check_keys, read_toml
from ..preprocess import STEPS
from ..reduce import REDUCERS, Reducer, SizedReducer
from ..reduce.budget import AUTO, Keep
from ..reduce.random_sample import RandomSample
from ..training.data_setup import DataSetup

Metric = Literal["accuracy", "balanced_accuracy", "auc", "sensitivity", "f1"]

FORMAT = 2
_KEYS = ("data", "reducers", "sizes", "classifiers", "folds", "split", "repeats", "seed", "acceptable_loss", "metric")


class Cell(NamedTuple):
    data: int
    """An index into the plan's data."""
    classifier: Classifier
    reducer: Reducer | None


@dataclass(frozen=True)
class Plan:
    data: tuple[DataSetup, ...]
    reducers: tuple[Reducer, ...] = ()
    sizes: tuple[Keep, ...] = ()
    """Each replaces the reducers' own `keep` in turn."""
    classifiers: tuple[Classifier, ...] = field(default_factory=lambda: (Svm(),))
    protocol: Resampling = field(default_factory=CrossValidation)
    seed: int = 1
    acceptable_loss: float = 0.5
    """In points of the metric."""
    metric: Metric = "accuracy"
    baseline_weights: bool | Literal["auto"] = "auto"
    """Those of the random samples that are run beside the reducers."""

    def __post_init__(self) -> None:
        if not self.data or not self.classifiers:
            raise InputError("An experiment needs at least one data set and one classifier.")
        if self.metric not in get_args(Metric):
            raise InputError(f"metric must be {' or '.join(get_args(Metric))}, not {quoted(self.metric)}.")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 2**32:
            raise InputError(f"seed must be a whole number from 0 to {2**32 - 1}, not {quoted(self.seed)}.")
        if not isinstance(self.acceptable_loss, int | float) or not self.acceptable_loss >= 0:
            raise InputError(f"acceptable_loss must be a number of points, not {quoted(self.acceptable_loss)}.")

    def cells(self) -> list[Cell]:
        """For each data set and classifier: all rows, each reducer at each size, and random samples as large."""
        sized = [r for r in self.reducers if isinstance(r, SizedReducer)]
        sized = [reducer.replace(keep=size) for size in self.sizes for reducer in sized] or sized
        randoms = [
            RandomSample(keep=reducer.keep, weights=self.baseline_weights) for reducer in sized if reducer.keep != AUTO
        ]
        others = [r for r in self.reducers if not isinstance(r, SizedReducer)]
        reducers = list({_identity(reducer): reducer for reducer in (*sized, *others, *randoms)}.values())
        return [
            Cell(data, classifier, reducer)
            for data in range(len(self.data))
            for classifier in self.classifiers
            for reducer in (None, *reducers)
        ]

    @property
    def profile_files(self) -> list[Path]:
        return [Path(reducer.tolerances.source) for reducer in self.reducers if reducer.tolerances]

    @classmethod
    def read(cls, path: Path) -> Plan:
        """Paths in the file are relative to its folder."""
        document = read_toml(path, FORMAT, _KEYS)
        if "folds" in document and "split" in document:
            raise InputError(f"{path}: give folds or split, not both.")
        repeats = document.get("repeats", 1)
        classifiers = tuple(map(CLASSIFIERS.parse, _list(document, "classifiers") or ["svm"]))
        reducers = tuple(REDUCERS.parse(spec, path.parent) for spec in _list(document, "reducers"))
        if document["format"] == 1:  # Then, `svm` neither tuned nor balanced, and `tolerance` kept the fewest rows.
            classifiers = tuple(classifier.plain() for classifier in classifiers)
            reducers = tuple(each.replace(rows="fewest") if each.name == "tolerance" else each for each in reducers)
        return cls(
            tuple(_setup(entry, path, document["format"]) for entry in _list(document, "data", (str, dict))),
            reducers,
            tuple(RandomSample(keep=size).keep for size in _list(document, "sizes", (str, int))),
            classifiers,
            PercentageSplit(document["split"], repeats)
            if "split" in document
            else CrossValidation(document.get("folds", 10), repeats),
            **{key: document[key] for key in ("seed", "acceptable_loss", "metric") if key in document},
        )

    def save(self, path: Path) -> None:
        """Any tolerances are saved as profiles beside it."""
        PLAN.check(path)
        protocol = self.protocol
        reducers = list(self.reducers)
        for at, reducer in enumerate(reducers):
            if profile := reducer.tolerances:
                name = f"{path.stem}-profile-{at + 1}.toml"
                profile.save(path.with_name(name))
                reducers[at] = reducer.replace(profile=replace(profile, source=name))
        document = {
            "format": FORMAT,
            "reducers": [reducer.full_spec for reducer in reducers],
            "sizes": list(map(str, self.sizes)),
            "classifiers": [classifier.full_spec for classifier in self.classifiers],
            **({"folds": protocol.folds} if isinstance(protocol, CrossValidation) else {"split": protocol.percent}),
            "repeats": protocol.repeats,
            "seed": self.seed,
            "acceptable_loss": self.acceptable_loss,
            "metric": self.metric,
            "data": [_entry(setup) for setup in self.data],
        }
        write_text(path, tomli_w.dumps(document))


def _identity(reducer: Reducer) -> tuple[str, str]:
    """Profiles in different folders may have the same name, which is all that a spec gives."""
    return reducer.spec, reducer.tolerances.source if reducer.tolerances else ""


def _list(table: dict[str, Any], key: str, kinds: tuple[type, ...] = (str,)) -> list[Any]:
    items = table.get(key, [])
    items = items if isinstance(items, list) else [items]
    if not all(isinstance(item, kinds) for item in items):
        raise InputError(f"{key} must be a list of texts in quotes.")
    return items


def _setup(entry: str | dict[str, Any], plan: Path, plan_format: int) -> DataSetup:
    entry = {"path": entry} if isinstance(entry, str) else entry
    check_keys(entry, ("path", "class", "steps", "import", "check"), f"{plan}, data")
    if not isinstance(entry.get("path"), str) or not isinstance(entry.get("import", {}), dict):
        raise InputError(f"{plan}: each data entry needs a path, and its import must be a table.")
    source = Source(entry["path"], {key: str(value) for key, value in entry.get("import", {}).items()})
    source = replace(source, path=os.path.normpath(plan.parent / source.path)) if source.file else source
    outcome = entry.get("class")
    check = entry.get("check", plan_format > 1)  # Format 1 was written before there was a data check.
    if not isinstance(check, bool):
        raise InputError(f"{plan}: check must be true or false.")
    return DataSetup(source, tuple(map(STEPS.parse, _list(entry, "steps"))), outcome and str(outcome), check)


def _entry(setup: DataSetup) -> dict[str, Any]:
    source = setup.source
    entry = {
        "path": str(source.file.resolve()) if source.file else source.path,
        "class": setup.outcome,
        "steps": [step.full_spec for step in setup.history],
        "import": dict(source.answers),
    }
    given = {key: value for key, value in entry.items() if value}
    return given if setup.check else {**given, "check": False}
