"""Declaring an algorithm as a dataclass of options."""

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

_NEEDS_NO_QUOTES = r"""[^\s'"]+"""
"""Matches a value that can stand in a spec as it is."""


def option(default: Any, label: str, help: str, **constraints: Any) -> Any:
    """A dataclass field that is a `Parameter` of an algorithm."""
    return dataclasses.field(default=default, metadata={"parameter": Parameter(label, help, **constraints)})


def redefault(algorithm: type, name: str, default: Any) -> Any:
    """An inherited parameter with another default."""
    inherited = next(field for field in dataclasses.fields(algorithm) if field.name == name)
    return dataclasses.field(default=default, metadata=inherited.metadata)


@cache
def _parameters(algorithm: Any) -> dict[str, Parameter]:
    """An algorithm's options by name, each completed with its field's name, default and type."""
    parameters = {}
    hints = get_type_hints(algorithm)
    for field in dataclasses.fields(algorithm):
        if declared := field.metadata.get("parameter"):
            kind, choices = _kind_and_choices(hints[field.name])
            parameters[field.name] = dataclasses.replace(
                declared,
                key=declared.key or field.name,
                name=field.name,
                default=field.default,
                kind=kind,
                choices=choices,
            )
    return parameters


def _kind_and_choices(hint: Any) -> tuple[Any, tuple[str, ...]]:
    """Split a type such as `float | Literal["auto"]` into `float` and `("auto",)`."""
    alternatives = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    kind = None
    choices: list[str] = []
    for alternative in alternatives:
        if get_origin(alternative) is Literal:
            choices.extend(get_args(alternative))
        elif kind is None:
            kind = alternative
    return kind, tuple(choices)


def _as_one_word(text: str) -> str:
    if re.fullmatch(_NEEDS_NO_QUOTES, text):
        return text
    if "'" in text and '"' not in text:  # shlex would quote each of a formula's quotes in turn.
        return f'"{text}"'
    return shlex.quote(text)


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
        # Each field may be set once, by __init__. With frozen=True instead, every subclass would have to repeat it.
        if name in vars(self) or name not in self.__dataclass_fields__:
            raise dataclasses.FrozenInstanceError(f"{type(self).__name__} is immutable: use replace({name}=...).")
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        raise dataclasses.FrozenInstanceError(f"{type(self).__name__} is immutable.")

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        """The options by name, in the order in which they were declared."""
        return _parameters(cast("type", cls))

    @classmethod
    def summary(cls) -> str:
        """The first paragraph of the docstring, on one line. Forms and help show it to users."""
        first_paragraph = (inspect.getdoc(cls) or "").split("\n\n")[0]
        return " ".join(first_paragraph.split())

    @property
    def spec(self) -> str:
        """The name and whatever differs from the defaults, as the command line takes it."""
        names = []
        for name, parameter in self.parameters().items():
            # A reducer's size is always shown, because a result cannot be read without it.
            if getattr(self, name) != parameter.default or name == "keep":
                names.append(name)
        return self._spec(names)

    @property
    def full_spec(self) -> str:
        """With every parameter, so that no later change of a default can change its meaning."""
        return self._spec(list(self.parameters()))

    def _spec(self, names: list[str]) -> str:
        words = [self.name]
        for name in names:
            words.append(f"{self.parameters()[name].key}={_as_one_word(spelled(getattr(self, name)))}")
        return " ".join(words)

    def replace(self, **changes: Any) -> Self:
        """A copy with these parameters changed."""
        return dataclasses.replace(self, **changes)
