"""What a sample has settled about the columns, and holding each later piece to it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats
from ...errors import InputError, listed, quoted
from ...io.questions import Answers, Habits, Interview
from ..conversion import converted
from ..dataset import Attribute, Dataset, Kind, number_text
from ..storage import stored
from ..table.column import Column, batch_together
from ..table.inference import infer_columns
from ..table.missing import NONE, may_be_missing
from ..table.numbers import plain_with_point
from ..table.reader import read_weights
from ..units import units_differ
from ..weights import WEIGHT_COLUMN
from .labels import relabelled, with_labels


@dataclass(frozen=True)
class PlainNumbers:
    """The columns that Arrow can parse as numbers by itself, which is many times quicker than by way of text."""

    names: frozenset[str] = frozenset()
    gaps: tuple[str, ...] = ("",)
    decimal_mark: str = "."

    @classmethod
    def of(cls, columns: Sequence[Column], values: Mapping[str, Floats], decimal_mark: str) -> PlainNumbers:
        """Those of the sample's columns in which that gives the very `values` that the reader found."""
        names = set()
        gaps = {""}
        for column in columns:
            if column.name not in values or column.name == WEIGHT_COLUMN:
                continue
            texts = column.texts
            if decimal_mark == ",":
                texts = pc.replace_substring(pc.replace_substring(texts, ".", " "), ",", ".")
            numbers = plain_with_point(texts)
            words = column.chosen_texts(np.isnan(numbers))
            are_gaps = all(may_be_missing(word) and not re.fullmatch(NONE, word.lower()) for word in words)
            if are_gaps and np.array_equal(numbers[column.codes], values[column.name], equal_nan=True):
                names.add(column.name)
                gaps.update(words)
        return cls(frozenset(names), tuple(sorted(gaps)), decimal_mark)


@dataclass(frozen=True, eq=False)
class Schema:
    """The sample's columns and roles, and for a table the way in which its cells were read."""

    template: Dataset
    """The sample without its rows."""
    answers: Answers
    is_table: bool = False
    habits: Habits = field(default_factory=dict)
    point_is_decimal: bool = True
    numbered: frozenset[str] = frozenset()
    """The nominal columns that are written as numbers, such as 0 and 1."""
    units: Mapping[str, str] = field(default_factory=dict)
    """Those that stand in a row below the names."""
    plain: PlainNumbers = PlainNumbers()

    @property
    def has_exact_labels(self) -> bool:
        """Whether labels that differ in letter case may be different."""
        return not self.is_table or any(key.startswith("case") and self.answers[key] == "keep" for key in self.answers)

    def interview(self) -> Interview:
        """For reading one piece."""
        return Interview(self.answers, settled=self.habits)

    def conformed(self, data: Dataset) -> Dataset:
        """A piece of a format that declares its types, with the sample's labels and roles."""
        template = self.template
        if [(each.name, each.kind) for each in data.attributes] != [(a.name, a.kind) for a in template.attributes]:
            self._require(list(data.positions))
            kinds = {attribute.name: attribute.kind for attribute in template.attributes}
            data = data.with_columns([(data.attribute(name), data.index(name)) for name in kinds])
            data = data.changed(kinds, lambda attribute, values: converted(attribute, values, kinds[attribute.name]))
        data = with_labels(data, {attribute.name: attribute for attribute in template.attributes})
        return replace(data, name=template.name, roles=template.roles)

    def table(self, columns: list[Column], numbers: Mapping[str, Floats], interview: Interview) -> Dataset:
        """A piece of a table, from its `columns` of text and any that were parsed as `numbers` already."""
        rows = len(columns[0].codes) if columns else len(next(iter(numbers.values())))
        template = self.template
        for column in columns:
            column.unit = column.unit or self.units.get(column.name, "")
            if column.name in template.positions and (expected := self._expected(column.name)).is_coded:
                column.declared = expected.kind
        batch_together(columns)
        expected_attributes = [self._expected(name) for name in template.positions if name not in numbers]
        own, cells = infer_columns(columns, expected_attributes, self.point_is_decimal, interview)
        for question in interview.questions:
            if question.answer is None:
                raise InputError(question.for_one_column())
        found = {name: (Attribute(name), values) for name, values in numbers.items()}
        found |= {attribute.name: (attribute, values) for attribute, values in zip(own, cells.T, strict=True)}
        is_weighted = WEIGHT_COLUMN in found and WEIGHT_COLUMN not in template.positions
        weights = read_weights(*found[WEIGHT_COLUMN]).copy() if is_weighted else np.ones(rows)
        self._require(list(found))
        lines = columns[0].lines if columns else np.zeros(rows, int)
        values = np.empty((rows, len(template.attributes)), order="F")
        attributes = []
        for at, known in enumerate(template.attributes):
            attribute, values[:, at] = self._column(known, *found[known.name], lines, interview)
            attributes.append(attribute)
        return replace(
            template, attributes=tuple(attributes), storage=stored(values), weights=weights, row_ids=np.arange(rows) + 1
        )

    def _expected(self, name: str) -> Attribute:
        return Attribute(name) if name in self.numbered else self.template.attribute(name)

    def _require(self, names: Sequence[str]) -> None:
        if absent := sorted(set(self.template.positions) - set(names)):
            raise InputError(f"The file lacks columns that the first file has: {listed(absent)}.")

    def _column(
        self, known: Attribute, own: Attribute, values: Floats, lines: np.ndarray, interview: Interview
    ) -> tuple[Attribute, Floats]:
        def contradiction(rows: np.ndarray, problem: str) -> InputError:
            return InputError(f"line {lines[rows.argmax()]}, column {quoted(known.name)}: {problem}")

        name = known.name
        is_known = ~np.isnan(values)
        if own.kind is not self._expected(name).kind and is_known.any():
            if own.is_coded:
                words = [code for code, label in enumerate(own.labels) if np.isnan(plain_with_point(pa.array([label])))]
                is_known = np.isin(values, words)
            raise contradiction(
                is_known,
                f"this is not {known.kind}, as the file's sample was. "
                f"If the column holds labels, give --text {quoted(name + '=labels')}.",
            )
        if units_differ(own.unit, known.unit):
            raise contradiction(is_known, f"the values are in {own.unit}, but those of the sample in {known.unit}.")
        if name in self.numbered:
            if (fractions := values % 1 > 0).any():
                raise contradiction(
                    fractions,
                    f"{number_text(values[fractions][0])} is no class, as {listed(known.labels)} in the file's sample "
                    f"were. If the column holds numbers, give --codes {quoted(name + '=numbers')}.",
                )
            own, values = converted(own, values, Kind.NOMINAL)
        if known.kind is Kind.NOMINAL:
            return relabelled(known, own, values, exact=interview.given("case", name) == "keep")
        return replace(known, labels=own.labels), values
