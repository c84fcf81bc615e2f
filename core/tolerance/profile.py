"""Tolerances, and the TOML file that holds them."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, get_args

import tomli_w

from ..data import Attribute, Dataset, Kind
from ..data.dataset import number_text
from ..data.identifiers import private_columns
from ..errors import InputError, quoted
from ..io.files import file_name, write_text
from ..io.formats import PROFILE
from ..io.toml import check_keys, read_toml

Rule = Literal["guaranteed", "paper"]

FORMAT = 1
WITHHELD = "Its labels or cut-offs are left out, as they could identify somebody."


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf


def _is_tuple_of_text(value: object) -> bool:
    return isinstance(value, tuple) and all(isinstance(item, str) for item in value)


@dataclass(frozen=True)
class Tolerance:
    """When two values of an attribute count as the same. With no amounts, only when they are equal."""

    attribute: str
    absolute: float = 0.0
    """In the attribute's unit; for a date, in days."""
    percent: float = 0.0
    """Of the smaller of the two values. The greater of this and `absolute` applies."""
    cutoffs: tuple[float, ...] = ()
    """Never merged across. A value equal to a cut-off belongs above it."""
    same: tuple[tuple[str, ...], ...] = ()
    """Sets of labels that count as one."""
    unit: str = ""
    note: str = ""

    def __post_init__(self) -> None:
        self._check_amounts()
        self._check_label_sets()
        if not isinstance(self.unit, str) or not isinstance(self.note, str):
            raise self._error("unit and note must be text in quotes.")

    def _check_amounts(self) -> None:
        for name, value in (("absolute", self.absolute), ("percent", self.percent)):
            if not _is_number(value):
                raise self._error(f"{name} must be a number, not {quoted(value)}.")
            if value < 0:
                raise self._error(f"{name} is {value}, but a tolerance cannot be negative.")
        if self.percent > 100:
            raise self._error(f"percent is {self.percent}, but can be at most 100.")
        if not isinstance(self.cutoffs, tuple) or not all(map(_is_number, self.cutoffs)):
            raise self._error("cutoffs must be a list of numbers, such as [140, 200].")

    def _check_label_sets(self) -> None:
        if not isinstance(self.same, tuple) or not all(map(_is_tuple_of_text, self.same)):
            raise self._error('same must be lists of labels, such as [["mild", "moderate"]].')
        labels = self._listed_labels()
        if len(set(labels)) < len(labels):
            repeated = max(labels, key=labels.count)
            raise self._error(f"the label {quoted(repeated)} is listed twice in same.")

    def _listed_labels(self) -> list[str]:
        return [label for labels in self.same for label in labels]

    def _error(self, message: str) -> InputError:
        return InputError(f"Tolerance for {quoted(self.attribute)}: {message}")

    def check(self, data: Dataset) -> Attribute:
        """The attribute, if this tolerance makes sense for it."""
        attribute = data.attribute(self.attribute)
        if attribute.is_coded and (self.absolute or self.percent or self.cutoffs):
            raise self._error("it holds labels, so absolute, percent and cutoffs do not apply.")
        if attribute.kind is Kind.DATE and (self.percent or self.cutoffs):
            raise self._error("it holds dates, so only absolute (in days) applies.")
        if self.same and not attribute.is_coded:
            raise self._error("it has no labels, so same does not apply.")
        unknown_labels = [label for label in self._listed_labels() if label not in attribute.labels]
        for label in unknown_labels:
            if self.attribute in private_columns(data):  # The usual message quotes labels, and results record it.
                raise self._error("same lists a label that it does not have.")
            attribute.code(label)  # Raises the usual message.
        return attribute

    def withheld(self) -> Tolerance:
        """Without the settings that are values of the attribute."""
        return replace(self, cutoffs=(), same=(), note=WITHHELD) if self.cutoffs or self.same else self

    def in_words(self, attribute: Attribute) -> str:
        """What counts as the same, as a sentence for the expert."""
        if attribute.is_coded:
            return self._label_sets_in_words()
        unit = " days" if attribute.kind is Kind.DATE else f" {self.unit}".rstrip()
        amounts = []
        if self.absolute:
            amounts.append(f"{number_text(self.absolute)}{unit}")
        if self.percent:
            amounts.append(f"{number_text(self.percent)}%")
        if not amounts:
            return "Values must be equal."
        greater = ", whichever is greater," if len(amounts) > 1 else ""
        cutoffs = " or ".join(map(number_text, sorted(self.cutoffs)))
        never = f", but never across {cutoffs}{unit} (an equal value counts as above)" if cutoffs else ""
        return f"Values within {' or '.join(amounts)}{greater} count as the same{never}."

    def _label_sets_in_words(self) -> str:
        phrases = [" and ".join(f"“{label}”" for label in labels) for labels in self.same]
        sets = "; ".join(phrases)
        return f"{sets} count as the same. Other labels stay apart." if sets else "Labels must be equal."


def _tuples(value: Any) -> Any:
    """TOML's lists, at any depth, as tuples."""
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


@dataclass(frozen=True)
class Profile:
    """The attributes to compare rows on, in order. All others may differ freely between merged rows."""

    tolerances: tuple[Tolerance, ...] = ()
    rule: Rule = "guaranteed"
    source: str = field(default="profile.toml", compare=False)
    """The path of its file."""

    # These two tell `Parameter` and `Registry` how to treat a profile in a spec.
    expectation = "the name of a profile file"
    is_file = True

    def __str__(self) -> str:
        """Specs end up in titles, tables and exports, so they name the file without its folder."""
        return file_name(self.source)

    @classmethod
    def parse(cls, path: str) -> Profile:
        """Read a profile file."""
        document = read_toml(Path(path), FORMAT, ("rule", "attributes"))
        rule = document.get("rule", "guaranteed")
        attributes = document.get("attributes", {})
        if rule not in get_args(Rule):
            raise InputError(f'{path}: rule must be "guaranteed" or "paper", not {quoted(rule)}.')
        if not isinstance(attributes, dict) or not all(isinstance(table, dict) for table in attributes.values()):
            raise InputError(f"{path}: each attribute needs a table, such as [attributes.glucose].")
        known_keys = [setting.name for setting in fields(Tolerance) if setting.name != "attribute"]
        for name, table in attributes.items():
            check_keys(table, known_keys, f"{path}, attribute {quoted(name)}")
        tolerances = []
        for name, table in attributes.items():
            settings = {key: _tuples(value) for key, value in table.items()}
            tolerances.append(Tolerance(name, **settings))
        return cls(tuple(tolerances), rule, source=path)

    def check(self, data: Dataset) -> None:
        """Raise an error that says why, if these tolerances cannot be applied to the data."""
        if not self.tolerances:
            raise InputError("The profile lists no attributes, so every row would count as the same. Choose some.")
        for tolerance in self.tolerances:
            tolerance.check(data)

    def get(self, attribute: str) -> Tolerance | None:
        return next((tolerance for tolerance in self.tolerances if tolerance.attribute == attribute), None)

    def renamed(self, names: Mapping[str, str]) -> Profile:
        """With its attributes renamed, by a mapping from old names to new."""
        return self._with(
            [replace(each, attribute=names.get(each.attribute, each.attribute)) for each in self.tolerances]
        )

    def fitting(self, data: Dataset) -> Profile:
        """Without the tolerances that an edit to the data has made meaningless."""
        kept = []
        for tolerance in self.tolerances:
            with suppress(InputError):
                tolerance.check(data)
                kept.append(tolerance)
        return self._with(kept)

    def withholding(self, private: Collection[str]) -> Profile:
        """To pass on: with no values of these attributes, and no folder."""
        tolerances = tuple(each.withheld() if each.attribute in private else each for each in self.tolerances)
        return Profile(tolerances, self.rule, str(self))

    def _with(self, tolerances: list[Tolerance]) -> Profile:
        """With these tolerances. If they differ, it no longer matches its file, and so forgets the path."""
        if tuple(tolerances) == self.tolerances:
            return self
        return Profile(tuple(tolerances), self.rule)

    def toml(self) -> str:
        """The text of its file. Settings that are zero or empty are left out."""
        attributes = {
            tolerance.attribute: {key: value for key, value in vars(tolerance).items() if value and key != "attribute"}
            for tolerance in self.tolerances
        }
        return tomli_w.dumps({"format": FORMAT, "rule": self.rule, "attributes": attributes})

    def save(self, path: Path) -> None:
        PROFILE.check(path)
        write_text(path, self.toml())
