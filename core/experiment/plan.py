"""What an experiment is to run, and the TOML file that says so."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import tomli_w

from ..classify import CLASSIFIERS, Classifier, Svm
from ..data.loading import Source
from ..errors import InputError, listed, quoted, suggestion
from ..evaluate.protocols import CrossValidation, PercentageSplit, Resampling
from ..io.files import write_text
from ..io.formats import PLAN
from ..io.toml import check_keys, read_toml
from ..preprocess import STEPS
from ..reduce import REDUCERS, Reducer, SizedReducer
from ..reduce.budget import AUTO, Keep
from ..reduce.random_sample import RandomSample
from ..tolerance import Profile
from ..training.data_setup import DataSetup
from .files import data_files, names_many

Metric = Literal["accuracy", "balanced_accuracy", "auc", "mean_auc", "sensitivity", "f1", "kappa", "mcc"]
ALL_ROWS = "all rows"

FORMAT = 2
_KEYS = ("data", "reducers", "sizes", "classifiers", "folds", "split", "repeats", "seed", "acceptable_loss", "metric")


class Cell(NamedTuple):
    data: int
    """An index into the plan's data."""
    classifier: Classifier
    reducer: Reducer | None


@dataclass(frozen=True)
class Attached:
    """What one data set of a plan may bring with it."""

    test: Source | None = None
    """The file to test on, in place of the plan's folds or split."""
    profile: Profile | None = None
    """Its own tolerances, in place of those of the plan's reducers."""


@dataclass(frozen=True)
class Plan:
    """Data sets, and the methods to try on each. A method is a classifier with a reducer, or with all rows."""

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
    attached: tuple[Attached, ...] = ()
    """One for each data set. If left empty, it is filled with blanks."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "attached", self.attached or (Attached(),) * len(self.data))
        if len(self.attached) != len(self.data):
            raise ValueError("a plan needs as many attachments as data sets")
        if not self.data or not self.classifiers:
            raise InputError("An experiment needs at least one data set and one classifier.")
        if self.metric not in get_args(Metric):
            raise InputError(f"metric must be {' or '.join(get_args(Metric))}, not {quoted(self.metric)}.")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 2**32:
            raise InputError(f"seed must be a whole number from 0 to {2**32 - 1}, not {quoted(self.seed)}.")
        if not isinstance(self.acceptable_loss, int | float) or not self.acceptable_loss >= 0:
            raise InputError(f"acceptable_loss must be a number of points, not {quoted(self.acceptable_loss)}.")

    def methods(self) -> list[tuple[Classifier, Reducer | None]]:
        """For each classifier: all rows, each reducer at each size, and random samples as large."""
        sized = [r for r in self.reducers if isinstance(r, SizedReducer)]
        sized = [reducer.replace(keep=size) for size in self.sizes for reducer in sized] or sized
        randoms = [
            RandomSample(keep=reducer.keep, weights=self.baseline_weights) for reducer in sized if reducer.keep != AUTO
        ]
        others = [r for r in self.reducers if not isinstance(r, SizedReducer)]
        reducers = list({_identity(reducer): reducer for reducer in (*sized, *others, *randoms)}.values())
        return [(classifier, reducer) for classifier in self.classifiers for reducer in (None, *reducers)]

    def cells(self) -> list[Cell]:
        """Each method on each data set."""
        methods = self.methods()
        return [
            Cell(data, classifier, _with_profile(reducer, attached.profile))
            for data, attached in enumerate(self.attached)
            for classifier, reducer in methods
        ]

    @property
    def data_names(self) -> list[str]:
        return _numbered_if_repeated([setup.source.name for setup in self.data])

    @property
    def method_names(self) -> list[str]:
        """With the classifier only if there are several."""
        names = []
        for classifier, reducer in self.methods():
            name = reducer.description if reducer else ALL_ROWS
            if reducer and reducer.tolerances is not None and any(each.profile for each in self.attached):
                name = reducer.spec  # The description counts the tolerances, which differ between data sets.
            names.append(f"{classifier.spec}, {name}" if len(self.classifiers) > 1 else name)
        return _numbered_if_repeated(names)

    def method_named(self, wanted: str) -> str:
        """The full name of the one method that has all these words in its name, such as "random 4%"."""
        names = self.method_names
        if wanted in names:
            return wanted
        matches = [name for name in names if _words(wanted) <= _words(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f"{quoted(wanted)} could be any of {listed(matches)}. Give more of the name.")
        raise InputError(f"The plan has no method {quoted(wanted)}. {suggestion(wanted, names)}")

    @property
    def data_files(self) -> list[Path]:
        """Test files included."""
        sources = (*(setup.source for setup in self.data), *(each.test for each in self.attached))
        return [source.file for source in sources if source and source.file]

    @property
    def profile_files(self) -> list[Path]:
        profiles = (*(reducer.tolerances for reducer in self.reducers), *(each.profile for each in self.attached))
        return [Path(profile.source) for profile in profiles if profile]

    @classmethod
    def read(cls, path: Path, data_folder: Path | None = None) -> Plan:
        """Paths in the file are relative to its folder, or those of data to `data_folder` if there is one."""
        document = read_toml(path, FORMAT, _KEYS)
        if "folds" in document and "split" in document:
            raise InputError(f"{path}: give folds or split, not both.")
        repeats = document.get("repeats", 1)
        classifiers = tuple(map(CLASSIFIERS.parse, _list(document, "classifiers") or ["svm"]))
        reducers = tuple(REDUCERS.parse(spec, path.parent) for spec in _list(document, "reducers"))
        if document["format"] == 1:  # Then, `svm` neither tuned nor balanced, and `tolerance` kept the fewest rows.
            classifiers = tuple(classifier.plain() for classifier in classifiers)
            reducers = tuple(each.replace(rows="fewest") if each.name == "tolerance" else each for each in reducers)
        entries = _list(document, "data", (str, dict))
        sets = [each for entry in entries for each in _data_sets(entry, path, data_folder, document["format"])]
        return cls(
            tuple(setup for setup, _ in sets),
            reducers,
            tuple(RandomSample(keep=size).keep for size in _list(document, "sizes", (str, int))),
            classifiers,
            PercentageSplit(document["split"], repeats)
            if "split" in document
            else CrossValidation(document.get("folds", 10), repeats),
            attached=tuple(attached for _, attached in sets),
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
        entries = [_entry(setup, attached.test) for setup, attached in zip(self.data, self.attached, strict=True)]
        for at, (entry, attached) in enumerate(zip(entries, self.attached, strict=True)):
            if attached.profile:
                entry["profile"] = f"{path.stem}-data-{at + 1}-profile.toml"
                attached.profile.save(path.with_name(entry["profile"]))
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
            "data": entries,
        }
        write_text(path, tomli_w.dumps(document))


def _with_profile(reducer: Reducer | None, profile: Profile | None) -> Reducer | None:
    if reducer is None or reducer.tolerances is None or profile is None:
        return reducer
    return reducer.replace(profile=profile)


def _numbered_if_repeated(names: Sequence[str]) -> list[str]:
    counts = Counter(names)
    return [f"{name} ({at + 1})" if counts[name] > 1 else name for at, name in enumerate(names)]


def _words(name: str) -> set[str]:
    return set(re.split(r"[\s,=]+", name.strip().lower()))


def _identity(reducer: Reducer) -> tuple[str, str]:
    """Profiles in different folders may have the same name, which is all that a spec gives."""
    return reducer.spec, reducer.tolerances.source if reducer.tolerances else ""


def _list(table: dict[str, Any], key: str, kinds: tuple[type, ...] = (str,)) -> list[Any]:
    items = table.get(key, [])
    items = items if isinstance(items, list) else [items]
    if not all(isinstance(item, kinds) for item in items):
        raise InputError(f"{key} must be a list of texts in quotes.")
    return items


def _data_sets(
    entry: str | dict[str, Any], plan: Path, data_folder: Path | None, plan_format: int
) -> list[tuple[DataSetup, Attached]]:
    """An entry that names a folder or a pattern gives its settings to every file."""
    entry = {"path": entry} if isinstance(entry, str) else entry
    check_keys(entry, ("path", "class", "steps", "import", "check", "test", "test_import", "profile"), f"{plan}, data")
    folder = data_folder or plan.parent
    source = _source(entry.get("path"), entry.get("import", {}), folder, plan)
    test = _source(entry["test"], entry.get("test_import", {}), folder, plan) if "test" in entry else None
    outcome = entry.get("class")
    check = entry.get("check", plan_format > 1)  # Format 1 was written before there was a data check.
    if not isinstance(check, bool):
        raise InputError(f"{plan}: check must be true or false.")
    setup = DataSetup(source, tuple(map(STEPS.parse, _list(entry, "steps"))), outcome and str(outcome), check)
    attached = Attached(test, Profile.parse(str(plan.parent / str(entry["profile"]))) if "profile" in entry else None)
    if not (source.file and names_many(source.file)):
        return [(setup, attached)]
    sets = []
    for file in data_files(source.file):
        own_test = replace(source, path=str(file.test)) if file.test else test
        sets.append((replace(setup, source=replace(source, path=str(file.path))), replace(attached, test=own_test)))
    return sets


def _source(path: object, answers: object, folder: Path, plan: Path) -> Source:
    if not isinstance(path, str) or not isinstance(answers, dict):
        raise InputError(f"{plan}: each data entry needs a path in quotes, and its import must be a table.")
    source = Source(path, {key: str(value) for key, value in answers.items()})
    return replace(source, path=os.path.normpath(folder / path)) if source.file else source


def _entry(setup: DataSetup, test: Source | None) -> dict[str, Any]:
    entry = {
        "path": _full_path(setup.source),
        "class": setup.outcome,
        "steps": [step.full_spec for step in setup.history],
        "import": dict(setup.source.answers),
        "test": test and _full_path(test),
        "test_import": test and dict(test.answers),
    }
    given = {key: value for key, value in entry.items() if value}
    return given if setup.check else {**given, "check": False}


def _full_path(source: Source) -> str:
    return str(source.file.resolve()) if source.file else source.path
