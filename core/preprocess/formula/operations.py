"""Arithmetic, comparison and logic. What depends on a missing value is missing, as in SQL and R."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...arrays import Floats
from ...data import Kind
from ...data.conversion import read_value
from ...data.matching import loosely
from .values import DAY, Value, date, number


def _add(left: Value, right: Value) -> Value:
    if right.kind == "date" and left.kind != "date":
        return _add(right, left)
    if left.kind == "date":
        return date(left.array + DAY * right.numbers())
    return number(left.numbers() + right.numbers())


def _subtract(left: Value, right: Value) -> Value:
    """Dates differ by days."""
    if right.kind == "date" or (left.kind == "date" and right.kind == "text"):
        return number((left.dates() - right.dates()) / DAY)
    return _add(left, number(-right.numbers()))


def _arithmetic(operation: np.ufunc) -> Callable[[Value, Value], Value]:
    def apply(left: Value, right: Value) -> Value:
        result = operation(left.numbers(), right.numbers())
        return number(np.where(left.missing | right.missing, np.nan, result))  # numpy has NaN ** 0 == 1.

    return apply


def _ordering(comparison: np.ufunc) -> Callable[[Value, Value], Value]:
    def compare(left: Value, right: Value) -> Value:
        read = Value.dates if "date" in (left.kind, right.kind) else Value.numbers
        return Value.of_truths(comparison(read(left), read(right)), left.missing | right.missing)

    return compare


def _comparable(values: Sequence[Value]) -> list[Floats]:
    """Arrays that are equal where the values are. Text is compared but for case, spacing and a number's spelling."""
    kinds = {value.kind for value in values}
    if "date" in kinds:
        return [value.dates() for value in values]
    if kinds == {"text", "truth"}:
        return [value.truths() for value in values]
    if kinds == {"text"}:
        keys: dict[str | float, int] = {}
        return [value.for_each_label(lambda label: keys.setdefault(loosely(label), len(keys))) for value in values]
    return [number_if_any(value).array for value in values]


def number_if_any(value: Value) -> Value:
    """The number that the text spells. Other text is missing."""
    if value.kind != "text":
        return number(value.numbers())
    return number(value.for_each_label(lambda label: read_value(label, Kind.NUMERIC)))


def _equals(left: Value, right: Value) -> Value:
    return Value.of_truths(np.equal(*_comparable([left, right])), left.missing | right.missing)


def is_among(value: Value, choices: Sequence[Value]) -> Value:
    """The choices are constants."""
    holds = np.zeros(len(value.array), bool)
    for kind in {choice.kind for choice in choices}:
        own, *others = _comparable([value, *(choice for choice in choices if choice.kind == kind)])
        holds |= np.isin(own, np.concatenate(others))
    return Value.of_truths(holds, value.missing)


def negation(value: Value) -> Value:
    return Value("truth", 1 - value.truths())


def both(left: Value, right: Value) -> Value:
    """No, if either is no, even when the other is missing."""
    first = left.truths()
    second = right.truths()
    return Value("truth", np.where((first == 0) | (second == 0), 0.0, first * second))


def either(left: Value, right: Value) -> Value:
    """Yes, if either is yes, even when the other is missing."""
    first = left.truths()
    second = right.truths()
    return Value("truth", np.where((first == 1) | (second == 1), 1.0, first + second))


OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: _add,
    ast.Sub: _subtract,
    ast.Mult: _arithmetic(np.multiply),
    ast.Div: _arithmetic(np.divide),
    ast.FloorDiv: _arithmetic(np.floor_divide),
    ast.Mod: _arithmetic(np.mod),
    ast.Pow: _arithmetic(np.power),
    ast.UAdd: lambda value: number(value.numbers()),
    ast.USub: lambda value: number(-value.numbers()),
    ast.Eq: _equals,
    ast.NotEq: lambda left, right: negation(_equals(left, right)),
    ast.Lt: _ordering(np.less),
    ast.LtE: _ordering(np.less_equal),
    ast.Gt: _ordering(np.greater),
    ast.GtE: _ordering(np.greater_equal),
    ast.Not: negation,
    ast.And: both,
    ast.Or: either,
}
