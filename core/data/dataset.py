"""The table that everything works on."""

import hashlib
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array, Floats, Ints
from ..errors import InputError, quoted, suggestion
from ..runtime import limits
from .storage import Content, SparseStorage, Storage, stored

EPOCH = datetime(1970, 1, 1)


class Kind(StrEnum):
    NUMERIC = "numeric"
    NOMINAL = "nominal"
    STRING = "string"
    DATE = "date"


def number_text(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value)).removesuffix(".0")


def to_moment(milliseconds: float) -> datetime:
    return EPOCH + timedelta(milliseconds=round(milliseconds))


def to_milliseconds(moment: datetime) -> float:
    """A moment as a stored value. One that names no time zone is taken as UTC."""
    offset = moment.utcoffset() or timedelta()
    return float((moment.replace(tzinfo=None) - EPOCH - offset) // timedelta(milliseconds=1))


@dataclass(frozen=True)
class Attribute:
    """A column's name and meaning.

    Every value is stored as a float: a nominal or string value as its index in `labels`, a date as
    milliseconds since 1970 (UTC), and a missing value as NaN.
    """

    name: str
    kind: Kind = Kind.NUMERIC
    labels: tuple[str, ...] = ()
    date_pattern: str = ""
    unit: str = ""
    """What the file had after each number, if anything."""

    @property
    def is_coded(self) -> bool:
        return self.kind in (Kind.NOMINAL, Kind.STRING)

    def text(self, value: float, missing: str = "?") -> str:
        if math.isnan(value):
            return missing
        if self.is_coded:
            return self.labels[int(value)]
        if self.kind is Kind.DATE:
            return to_moment(value).isoformat(" ").removesuffix(" 00:00:00")
        return number_text(value)

    def code(self, label: str) -> int:
        if label not in self.labels:
            raise InputError(f"{quoted(self.name)} has no label {quoted(label)}. {suggestion(label, self.labels)}")
        return self.labels.index(label)


Column = tuple[Attribute, Floats]


@dataclass(frozen=True)
class Roles:
    """Which attributes are not predictors, by name."""

    outcome: str | None = None
    positive: str | None = None
    """The outcome's label that counts as a positive finding."""
    patient: str | None = None
    ignored: tuple[str, ...] = ()
    by_prefix: bool = False
    """Whether the patient id ends in a visit's suffix, so that K07_1 and K07_2 are one patient."""
    duplicates: str = ""
    """What becomes of identical rows: a choice of the `duplicates` step, or empty while there is nothing to decide."""
    confirmed: tuple[str, ...] = field(default=(), compare=False)
    """The attributes whose role the user has set. The data check asks nothing about them."""
    guessed: tuple[str, ...] = field(default=(), compare=False)
    """The attributes whose role the data check has set."""
    checked: bool = True
    """False turns the data check's defaults off, which reads the data as PareLab 0.1 did."""

    @property
    def groups_duplicates(self) -> bool:
        return self.duplicates in ("together", "untested")

    def renamed(self, new_name: Callable[[str], str | None]) -> Roles:
        """The roles under the attributes' new names. An attribute with no new name is gone, and its role lapses."""
        outcome = self.outcome and new_name(self.outcome)
        patient = self.patient and new_name(self.patient)
        return replace(
            self,
            outcome=outcome,
            positive=self.positive if outcome else None,
            patient=patient,
            by_prefix=self.by_prefix and bool(patient),
            ignored=tuple(filter(None, map(new_name, self.ignored))),
            confirmed=tuple(filter(None, map(new_name, self.confirmed))),
            guessed=tuple(filter(None, map(new_name, self.guessed))),
        )


@dataclass(frozen=True, eq=False)
class Dataset:
    """An immutable table with row weights, and row ids that survive subsetting.

    A row's id is its position in the file, counted from 1; a computed row, such as a centroid, has id 0.
    """

    name: str
    attributes: tuple[Attribute, ...]
    storage: Storage
    weights: Floats
    row_ids: Ints
    roles: Roles = field(default_factory=Roles)
    reduced_by: str = ""
    """The reducer that chose these rows, if any did. Such rows are no sample of the population."""
    reduced_for: str = ""
    """The spec of the classifier that they were chosen to suit, if any."""
    frame: str = ""
    """How the rows that they were chosen from were filled and scaled, as the JSON of `frame.Frame`."""
    steps: str = ""
    """What an export's rows have been through, as the JSON of `training.carried.CarriedSteps`."""
    marked_synthetic: bool = False
    """Whether its file said that it holds computed rows, which row ids do not show once it is read again."""
    as_read: tuple[Attribute, ...] = ()
    """Its attributes before any edit, by which a later file is read. Empty if no `DataSetup` has been applied."""

    def __post_init__(self) -> None:
        for array in (self.weights, self.row_ids):
            array.flags.writeable = False

    @classmethod
    def of(cls, name: str, attributes: Iterable[Attribute], values: Any, weights: Array | None = None) -> Dataset:
        """A new table, from a dense or sparse array, whose last attribute is the outcome."""
        columns = tuple(attributes)
        rows = values.shape[0]
        weights = np.ones(rows) if weights is None else np.array(weights, dtype=np.float64)
        return cls(name, columns, stored(values), weights, np.arange(1, rows + 1), Roles(columns[-1].name))

    def __len__(self) -> int:
        return self.storage.rows

    @property
    def values(self) -> Floats:
        """All the values as one array, which may be a copy."""
        return self.storage.window(slice(None))

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.storage, SparseStorage)

    @property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @property
    def is_synthetic(self) -> bool:
        """Whether any row was computed, as a centroid is, and not observed."""
        return self.marked_synthetic or not self.row_ids.all()

    @cached_property
    def positions(self) -> dict[str, int]:
        return {attribute.name: index for index, attribute in enumerate(self.attributes)}

    def index(self, name: str) -> int:
        if name not in self.positions:
            raise InputError(f"There is no attribute {quoted(name)}. {suggestion(name, self.positions)}")
        return self.positions[name]

    def attribute(self, name: str) -> Attribute:
        return self.attributes[self.index(name)]

    def column(self, name: str) -> Floats:
        return self.storage.column(self.index(name))

    def weighted_column(self, name: str) -> tuple[Floats, Floats]:
        """The attribute's values, in no particular order and perhaps merged, and their weights."""
        return self.storage.weighted_column(self.index(name), self.weights, self._total_weight)

    @cached_property
    def _total_weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def predictors(self) -> tuple[Attribute, ...]:
        """What a model may learn from: everything but free text and the attributes with a role."""
        excluded = {self.roles.outcome, self.roles.patient, *self.roles.ignored}
        return tuple(a for a in self.attributes if a.name not in excluded and a.kind is not Kind.STRING)

    def require_predictors(self) -> None:
        if not self.predictors:
            raise InputError("There is nothing to learn from: every attribute is text, ignored or the outcome.")

    @property
    def has_classes(self) -> bool:
        return self.roles.outcome is not None and self.attribute(self.roles.outcome).kind is Kind.NOMINAL

    @cached_property
    def outcome(self) -> Attribute:
        if self.roles.outcome is None:
            raise InputError("No outcome is chosen. Choose the attribute that holds the classes.")
        attribute = self.attribute(self.roles.outcome)
        if attribute.kind is not Kind.NOMINAL:
            raise InputError(
                f"The outcome {quoted(attribute.name)} is {attribute.kind}, not a set of classes. "
                "Choose another outcome (--class on the command line), or change its type to nominal."
            )
        limits.CLASSES.check(len(attribute.labels))
        return attribute

    @cached_property
    def classes(self) -> Ints:
        """Each row's index in `outcome.labels`, or -1 where the outcome is missing."""
        codes: Ints = np.nan_to_num(self.column(self.outcome.name), nan=-1).astype(np.intp)
        codes.flags.writeable = False
        return codes

    def class_counts(self, rows: Ints | slice = slice(None)) -> Ints:
        return np.bincount(self.classes[rows] + 1, minlength=len(self.outcome.labels) + 1)[1:]

    def classes_present(self) -> int:
        return int(np.count_nonzero(self.class_counts()))

    def class_weights(self) -> Floats:
        totals = np.bincount(self.classes + 1, self.weights, len(self.outcome.labels) + 1)
        return totals[1:].astype(np.float64)

    def labelled(self) -> Dataset:
        """The rows that can be learned from or scored: those with an outcome and some weight."""
        usable = (self.classes >= 0) & (self.weights > 0)
        return self if usable.all() else self.take(np.flatnonzero(usable))

    def take(self, rows: Ints, weights: Floats | None = None) -> Dataset:
        weights = self.weights[rows] if weights is None else weights
        return replace(self, storage=self.storage.take(rows), weights=weights, row_ids=self.row_ids[rows])

    def with_roles(self, **changes: Any) -> Dataset:
        return replace(self, roles=replace(self.roles, **changes))

    def with_columns(self, columns: Sequence[tuple[Attribute, Content]]) -> Dataset:
        """The same rows with other columns. Roles of attributes that are gone lapse."""
        if not columns:
            raise InputError("At least one attribute must remain.")
        names = {attribute.name for attribute, _ in columns}
        roles = self.roles.renamed(lambda name: name if name in names else None)
        attributes, contents = zip(*columns, strict=True)
        return replace(self, attributes=attributes, storage=self.storage.edited(contents), roles=roles)

    def columns_except(self, names: Collection[str]) -> list[tuple[Attribute, Content]]:
        """For `with_columns`: all the columns but these, as they are."""
        return [(attribute, at) for at, attribute in enumerate(self.attributes) if attribute.name not in names]

    def with_added(self, columns: Sequence[Column]) -> Dataset:
        """With more columns at the end, but before an outcome that is last, where other programs look for it."""
        old = self.columns_except(())
        at = len(old) - 1 if self.attributes[-1].name == self.roles.outcome else len(old)
        return self.with_columns([*old[:at], *columns, *old[at:]])

    def changed(self, names: Collection[str], change: Callable[[Attribute, Floats], Column]) -> Dataset:
        """The same table with each of these columns changed."""
        limits.DENSE_CELLS.check(len(self) * len(names))
        columns = self.columns_except(())
        for at in map(self.index, names):
            columns[at] = change(self.attributes[at], self.storage.column(at))
        return self.with_columns(columns)

    def find(self, text: str, name: str | None = None) -> Ints:
        """The rows in which the attribute reads as this text; with no attribute, the row with this id."""
        if name and (attribute := self.attribute(name)).is_coded:
            return np.flatnonzero(self.column(name) == (attribute.code(text) if text in attribute.labels else -1))
        values = self.column(name) if name else self.row_ids
        number = int(text) if text.isdecimal() else np.nan
        return np.flatnonzero(values == number)

    def columns(self, attributes: Sequence[Attribute] | None = None) -> list[Column]:
        attributes = self.attributes if attributes is None else attributes
        limits.DENSE_CELLS.check(len(self) * len(attributes))
        return [(attribute, self.column(attribute.name)) for attribute in attributes]

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 hash of the attributes, values and weights."""
        schema = [(a.name, a.kind.value, a.labels) for a in self.attributes]
        digest = hashlib.sha256(ascii(schema).encode())
        for column in (*self.storage.contents(), self.weights):
            digest.update(np.where(np.isnan(column), np.nan, column + 0.0).data)  # One NaN, one zero.
        return digest.hexdigest()
