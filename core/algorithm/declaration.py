"""Declaring an algorithm as a dataclass of options."""

from __future__ import annotations

import dataclasses
import inspect
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import UnionType
from typing import Any, ClassVar, Literal, Self, Union, cast, get_args, get_origin, get_type_hints

from ..errors import InputError
from .parameter import Parameter, spelled

_PLAIN = r"""[^\s'"]+"""
"""A value that needs no quotes in a spec."""


def option(default: Any, label: str, help: str, **constraints: Any) -> Any:
    """A dataclass field that is a `Parameter` of an algorithm."""
    return dataclasses.field(default=default, metadata={"parameter": Parameter(label, help, **constraints)})


def redefault(algorithm: type, name: str, default: Any) -> Any:
    """An inherited parameter with another default."""
    inherited = next(field for field in dataclasses.fields(algorithm) if field.name == name)
    return dataclasses.field(default=default, metadata=inherited.metadata)


@cache
def _parameters(algorithm: Any) -> dict[str, Parameter]:
    found = {}
    hints = get_type_hints(algorithm)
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
    """Subclasses are immutable dataclasses of `option` fields. Their docstring opens with a sentence for users."""

    name: ClassVar[str]
    title: ClassVar[str]
    presets: ClassVar[Mapping[str, str]] = {}
    """Named settings, as `key=value` pairs."""

    def __post_init__(self) -> None:
        for name, parameter in self.parameters().items():
            try:
                object.__setattr__(self, name, parameter.accept(getattr(self, name)))
            except InputError as error:
                raise InputError(f"{self.name}: {error}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        # Unlike frozen=True, this also binds a subclass whose author does not think of it.
        if name in vars(self) or name not in self.__dataclass_fields__:
            raise dataclasses.FrozenInstanceError(f"{type(self).__name__} is immutable: use replace({name}=...).")
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        raise dataclasses.FrozenInstanceError(f"{type(self).__name__} is immutable.")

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

    def replace(self, **changes: Any) -> Self:
        """A copy with these parameters changed."""
        return dataclasses.replace(self, **changes)
