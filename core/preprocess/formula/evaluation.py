"""Working a formula out for every row, through simpleeval with only our own operators and functions."""

import ast
from collections.abc import Callable, Collection
from functools import reduce
from typing import Any

import numpy as np
from simpleeval import InvalidExpression, SimpleEval

from ...algorithm import Names
from ...arrays import Floats, Mask
from ...data import Dataset
from ...data.dataset import Column
from ...data.matching import column_positions, loosely
from ...data.units import split_unit
from ...errors import InputError, quoted, suggestion
from ...runtime import limits
from .functions import FUNCTIONS
from .operations import OPERATORS, both, is_among, negation
from .syntax import FormulaError, Syntax, name_in_formula, parse, too_deep
from .values import Value, number
from .wording import in_words, withholding


class Formula:
    """A formula that has been read, ready to be worked out on any table.

    Parameters
    ----------
    text : str
        Such as "weight / height ** 2". docs/preparing.md describes the language.
    strict : bool, default=True
        Whether to refuse a name that is not spelled exactly, and a comparison with a label that the column lacks.
        These are usually slips, but not in a later file.

    Raises
    ------
    FormulaError
        Here or when it is worked out, with the place that is wrong.
    """

    def __init__(self, text: str, strict: bool = True) -> None:
        self._syntax = parse(text)
        self._strict = strict

    @property
    def names(self) -> Names:
        """The columns that it reads, as it spells them."""
        return tuple(dict.fromkeys(token.value for token in self._syntax.tokens if token.kind == "column"))

    def in_words(self) -> str:
        """A condition as it would be said, such as "age is at least 18"."""
        return in_words(self._syntax)

    def withholding(self, private: Collection[str]) -> str:
        """Its text, with … for each value that could pick somebody out by one of these columns."""
        return withholding(self._syntax, private)

    def column(self, data: Dataset, name: str) -> Column:
        """Its value in each row, as a column of this name. A condition gives the labels no and yes."""
        value = self._value(data)
        return value.attribute(name), np.broadcast_to(value.array, len(data))

    def truths(self, data: Dataset) -> Floats:
        """For each row, 1 if it holds, 0 if it does not, and NaN if a missing value leaves that open."""
        value = self._value(data)
        try:
            return np.broadcast_to(value.truths(), len(data))
        except InputError:
            reason = "This is not a condition. Compare it with something, as in age >= 18."
            raise self._syntax.error(reason, self._syntax.tree) from None

    def _value(self, data: Dataset) -> Value:
        evaluator = _Evaluator(self._syntax, data, self._strict)
        try:
            with np.errstate(all="ignore"):
                return evaluator.value(self._syntax.tree)
        except RecursionError:
            raise too_deep() from None


def rows_where(data: Dataset, condition: str) -> Mask:
    """Whether each row is known to meet the condition, such as "site == 'B'" or "admitted >= '2020-01-01'".

    A row that a missing value leaves undecided does not meet it. `Formula.truths` tells those rows apart.
    """
    return np.asarray(Formula(condition).truths(data) == 1)


class _Evaluator(SimpleEval):  # type: ignore[misc]
    """simpleeval's own logic stops at the first true or false value, which cannot be done for whole columns."""

    nodes: dict[type[ast.expr], Callable[[Any], Value]]

    def __init__(self, syntax: Syntax, data: Dataset, strict: bool) -> None:
        super().__init__(operators=OPERATORS, functions={}, names=self._leaf)
        self._syntax = syntax
        self._data = data
        self._strict = strict
        self.nodes = {kind: self.nodes[kind] for kind in (ast.Name, ast.UnaryOp, ast.BinOp)}
        self.nodes |= {ast.BoolOp: self._logic, ast.Compare: self._comparison, ast.Call: self._call}

    def value(self, node: ast.expr) -> Value:
        value: Value = self._eval(node)
        return value

    def _eval(self, node: ast.expr) -> Any:
        """The innermost part that fails is the place to point at."""
        try:
            return super()._eval(node)
        except FormulaError:
            raise
        except InputError as error:
            raise self._syntax.error(str(error), node) from None
        except InvalidExpression:
            reason = "A list can only follow the word in. Decimals take a point, as in 1.5."
            raise self._syntax.error(
                reason if isinstance(node, ast.Tuple) else "This cannot stand here.", node
            ) from None

    def _leaf(self, node: ast.Name) -> Value:
        token = self._syntax.token(node)
        if token.kind == "number":
            return number(np.array([float(token.value)]))
        if token.kind == "text":
            return Value.of_text(token.value)
        if token.kind == "withheld":
            raise InputError("This value was left out, because it could identify somebody.")
        positions = self._data.positions
        at = positions.get(token.value) if self._strict else column_positions(list(positions), [token.value])[0]
        if at is None:
            raise InputError(f"There is no attribute {quoted(token.value)}. {self._advice(token.value, token.start)}")
        return Value.of_column(self._data.attributes[at], self._data.storage.column(at))

    def _advice(self, name: str, start: int) -> str:
        for attribute in self._data.attributes:
            is_meant = self._syntax.text.startswith(attribute.name, start) or split_unit(attribute.name)[0] == name
            if is_meant and name_in_formula(attribute.name) != attribute.name:
                return f"Write {name_in_formula(attribute.name)}, with the backticks."
        if any(name in attribute.labels for attribute in self._data.attributes):
            return f"A label needs quotes, as in {quoted(name)}."
        return suggestion(name, self._data.positions)

    def _logic(self, node: ast.BoolOp) -> Value:
        return reduce(OPERATORS[type(node.op)], map(self.value, node.values))

    def _comparison(self, node: ast.Compare) -> Value:
        """A chain, such as 18 <= age < 65, holds if each of its links does."""
        links = zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)
        return reduce(both, (self._link(*link) for link in links))

    def _link(self, left_node: ast.expr, operator: ast.cmpop, right_node: ast.expr) -> Value:
        left = self.value(left_node)
        if isinstance(operator, ast.In | ast.NotIn):
            nodes = right_node.elts if isinstance(right_node, ast.Tuple) else [right_node]
            choices = list(map(self._constant, nodes))
            self._check_labels(left, choices, nodes)
            found = is_among(left, choices)
            return found if isinstance(operator, ast.In) else negation(found)
        right = self.value(right_node)
        if isinstance(operator, ast.Eq | ast.NotEq):
            self._check_labels(left, [right], [right_node])
            self._check_labels(right, [left], [left_node])
        result: Value = OPERATORS[type(operator)](left, right)
        return result

    def _constant(self, node: ast.expr) -> Value:
        value = self.value(node)
        if not value.is_constant:
            raise self._syntax.error("Only numbers and quoted text can be listed here.", node)
        return value

    def _check_labels(self, column: Value, choices: list[Value], nodes: list[ast.expr]) -> None:
        if not (self._strict and column.name) or column.kind == "date":
            return
        known = set(map(loosely, column.labels))
        for choice, node in zip(choices, nodes, strict=True):
            if not choice.is_constant or choice.missing.all():
                continue
            label = choice.attribute("").text(choice.array[0])
            is_number = isinstance(loosely(label), float)
            # A list of numbered codes is often a protocol's, and may name some that nobody here has.
            may_be_absent = is_number and any(isinstance(each, float) for each in known)
            if column.kind == "number" and not is_number:
                raise self._syntax.error(f"{quoted(column.name)} holds numbers, not text.", node)
            if column.kind == "text" and loosely(label) not in known and not may_be_absent:
                reason = f"{quoted(column.name)} has no label {quoted(label)}. {suggestion(label, column.labels)}"
                raise self._syntax.error(reason, node)

    def _call(self, node: ast.Call) -> Value:
        name = self._syntax.token(node.func).value.lower()
        if name not in FUNCTIONS:
            if any(split_unit(column)[0].lower() == name for column in self._data.positions):
                raise InputError("Put a name that has brackets in it between backticks (`).")
            raise self._syntax.error(f"There is no function {quoted(name)}. {suggestion(name, FUNCTIONS)}", node.func)
        function = FUNCTIONS[name]
        if not function.takes(len(node.args)):
            raise InputError(f"Write this as {name}({function.arguments}).")
        columns = sum(any(token.kind == "column" for token in self._syntax.tokens_of(each)) for each in node.args)
        limits.DENSE_CELLS.check(len(self._data) * columns)
        return function.apply(*map(self.value, node.args))
