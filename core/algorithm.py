"""Declaring an algorithm once. Its spec string, validation, form and documentation all derive from that."""

from __future__ import annotations

import csv
import dataclasses
import inspect
import io
import math
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from types import UnionType
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from .errors import InputError, quoted, suggestion

Names = tuple[str, ...]
"""A list parameter, written with commas between its items."""


@dataclass(frozen=True)
class Parameter:
    label: str
    help: str
    above: float | None = None
    least: float | None = None
    most: float | None = None
    when: tuple[str, tuple[object, ...]] | None = None
    """Another parameter, and the values of it for which this one matters."""
    advanced: bool = False
    name: str = ""
    default: Any = None
    kind: Any = None
    """int, float, bool, str, `Names`, a class with `parse`, or None if there are only `choices`."""
    choices: tuple[str, ...] = ()

    def applies(self, values: Mapping[str, object]) -> bool:
        return self.when is None or values[self.when[0]] in self.when[1]

    def accept(self, value: Any) -> Any:
        """The value, or the one that this text spells, if it is allowed."""
        if isinstance(value, str) and value in self.choices:
            return value
        try:
            accepted = self._read(value) if isinstance(value, str) else value
        except InputError:
            raise
        except (ValueError, KeyError, csv.Error):
            accepted = None
        if not self._allows(accepted):
            raise InputError(f"{self.name} must be {self.expectation()}, not {quoted(value)}.")
        return accepted

    def _read(self, text: str) -> Any:
        if self.kind is bool:
            return {"true": True, "yes": True, "false": False, "no": False}[text.lower()]
        if self.kind == Names:
            return tuple(next(csv.reader([text], skipinitialspace=True), ()))
        return None if self.kind is None else getattr(self.kind, "parse", self.kind)(text)

    def _allows(self, value: Any) -> bool:
        if self.kind not in (int, float):
            return self.kind is not None and isinstance(value, get_origin(self.kind) or self.kind)
        is_number = isinstance(value, Integral if self.kind is int else Real)
        return bool(
            is_number
            and -math.inf < value < math.inf
            and (self.above is None or value > self.above)
            and (self.least is None or value >= self.least)
            and (self.most is None or value <= self.most)
        )

    def expectation(self) -> str:
        bounds = (("above", self.above), ("at least", self.least), ("at most", self.most))
        limits = " and ".join(f"{words} {bound:g}" for words, bound in bounds if bound is not None)
        kinds = {int: "a whole number", float: "a number", bool: "true or false", Names: "a list", str: "text"}
        noun = kinds.get(self.kind) or getattr(self.kind, "expectation", "")
        return " or ".join(filter(None, [f"{noun} {limits}".strip(), *self.choices]))


def spelled(value: object) -> str:
    """A parameter's value as `Parameter.accept` reads it."""
    if isinstance(value, tuple):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return line.getvalue()
    if isinstance(value, bool):
        return str(value).lower()
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def option(default: Any, label: str, help: str, **constraints: Any) -> Any:
    """A dataclass field that is a `Parameter` of an algorithm."""
    return dataclasses.field(default=default, metadata={"parameter": Parameter(label, help, **constraints)})


def redefault(algorithm: type, name: str, default: Any) -> Any:
    """An inherited parameter with another default."""
    inherited = next(field for field in dataclasses.fields(algorithm) if field.name == name)
    return dataclasses.field(default=default, metadata=inherited.metadata)


@cache
def _parameters(algorithm: Any) -> dict[str, Parameter]:
    found, hints = {}, get_type_hints(algorithm)
    for field in dataclasses.fields(algorithm):
        if declared := field.metadata.get("parameter"):
            hint = hints[field.name]
            parts = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
            words = [part for part in parts if get_origin(part) is Literal]
            found[field.name] = dataclasses.replace(
                declared,
                name=field.name,
                default=field.default,
                kind=next((part for part in parts if part not in words), None),
                choices=tuple(word for part in words for word in get_args(part)),
            )
    return found


@dataclass(kw_only=True)
class Algorithm:
    """Subclasses are dataclasses of `option` fields. Their docstring opens with one plain sentence for users."""

    name: ClassVar[str]
    title: ClassVar[str]
    presets: ClassVar[Mapping[str, str]] = {}
    """Named settings, as `key=value` pairs."""

    def __post_init__(self) -> None:
        for name, parameter in self.parameters().items():
            try:
                setattr(self, name, parameter.accept(getattr(self, name)))
            except InputError as error:
                raise InputError(f"{self.name}: {error}") from None

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return _parameters(cast("type", cls))

    @classmethod
    def summary(cls) -> str:
        return " ".join((inspect.getdoc(cls) or "").split("\n\n")[0].split())

    @property
    def spec(self) -> str:
        """The name and whatever differs from the defaults, as the command line takes it."""
        parameters = self.parameters()
        return self._spec(
            [name for name in parameters if getattr(self, name) != parameters[name].default or name == "keep"]
        )

    @property
    def full_spec(self) -> str:
        """With every parameter, so that no later change of a default can change its meaning."""
        return self._spec(list(self.parameters()))

    def _spec(self, names: list[str]) -> str:
        words = [self.name]
        for name in names:
            text = spelled(getattr(self, name))
            words.append(f"{name}={text if re.fullmatch(_PLAIN, text) else shlex.quote(text)}")
        return " ".join(words)

    def but(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)


_PLAIN = r"""[^\s'"]+"""

Family = TypeVar("Family", bound=Algorithm)


class Registry(Generic[Family]):
    """The algorithms of one kind, in the order in which they are offered."""

    def __init__(self, noun: str, *members: type[Family]) -> None:
        self.noun = noun
        self._members = {member.name: member for member in members}

    def __iter__(self) -> Iterator[type[Family]]:
        return iter(self._members.values())

    def __getitem__(self, name: str) -> type[Family]:
        if name not in self._members:
            raise InputError(f"There is no {self.noun} {quoted(name)}. {suggestion(name, self._members)}")
        return self._members[name]

    def parse(self, spec: str, folder: Path | None = None) -> Family:
        """The algorithm that a spec such as "svm kernel=rbf C=1" describes. Files are looked for in `folder`."""
        lexer = shlex.shlex(re.sub(r"""('[^']*'|"[^"]*")|\s*=\s*""", lambda m: m[1] or "=", spec), posix=True)
        lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""  # Windows paths keep their \.
        try:
            name, *pairs = list(lexer) or [""]
        except ValueError:
            raise InputError(f"A quote is not closed in {quoted(spec)}.") from None
        algorithm, values = self[name.lower()], {}
        for pair in pairs:
            key, equals, value = pair.partition("=")
            if key not in algorithm.parameters():
                raise InputError(f"{name} has no parameter {quoted(key)}. {suggestion(key, algorithm.parameters())}")
            if not equals or key in values:
                raise InputError(f"{name}: give {key} once, as {key}=VALUE.")
            is_file = getattr(algorithm.parameters()[key].kind, "is_file", False)
            values[key] = str(folder / value) if folder and is_file else value
        return algorithm(**values)
