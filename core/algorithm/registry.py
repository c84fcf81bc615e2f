"""The algorithms of one kind: PareLab's own, and those that other installed packages declare as entry points."""

import re
import shlex
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ..errors import InputError, quoted, suggestion
from ..runtime.log import log_fault
from .declaration import Algorithm


class Registry[Family: Algorithm]:
    """Offers PareLab's own in the order given, and then other packages' by name.

    Parameters
    ----------
    noun : str
        What messages call a member.
    *members : type
        PareLab's own. No other package can replace one.
    entry_points : str, optional
        The group in which other packages declare theirs, such as "parelab.reducers".
    base : type, default=Algorithm
        What those must inherit from.
    """

    def __init__(self, noun: str, *members: type[Family], entry_points: str = "", base: type = Algorithm) -> None:
        self.noun = noun
        self._own = {member.name: member for member in members}
        self._group = entry_points
        self._base = base

    @cached_property
    def _outside(self) -> dict[str, type[Family] | str]:
        """By name: the class, or why it cannot be used. They load late, because they import PareLab themselves."""
        if not self._group:
            return {}

        from importlib.metadata import entry_points

        found: dict[str, type[Family] | str] = {}
        for entry in sorted(entry_points(group=self._group), key=lambda entry: entry.name):
            if entry.name in self._own:
                continue
            try:
                member = entry.load()
                if not (issubclass(member, self._base) and member.name == entry.name):
                    raise TypeError(f"it is not a subclass of {self._base.__name__} with name = {entry.name!r}")
                member.parameters()
            except Exception as error:  # One broken package must not take the other algorithms with it.
                log_fault(error)
                found[entry.name] = f"{entry.value} cannot be loaded: {error}"
            else:
                found[entry.name] = member
        return found

    def __iter__(self) -> Iterator[type[Family]]:
        yield from self._own.values()
        yield from (member for member in self._outside.values() if not isinstance(member, str))

    def __getitem__(self, name: str) -> type[Family]:
        member = self._own.get(name) or self._outside.get(name)
        if member is None:
            names = [each.name for each in self]
            raise InputError(f"There is no {self.noun} {quoted(name)}. {suggestion(name, names)}")
        if isinstance(member, str):
            raise InputError(f"The {self.noun} {quoted(name)} is installed, but {member}.")
        return member

    def parse(self, spec: str, folder: Path | None = None) -> Family:
        """The algorithm that a spec such as "svm kernel=rbf C=1" describes. Files are looked for in `folder`."""
        name, *pairs = _words(spec) or [""]
        algorithm = self[name.lower()]
        parameters = {parameter.key: parameter for parameter in algorithm.parameters().values()}
        values = {}
        for pair in pairs:
            key, equals, value = pair.partition("=")
            if key not in parameters:
                raise InputError(f"{name} has no parameter {quoted(key)}. {suggestion(key, parameters)}")
            if not equals or key in values:
                raise InputError(f"{name}: give {key} once, as {key}=VALUE.")
            is_file = getattr(parameters[key].kind, "is_file", False)
            if folder and is_file:
                value = str(folder / value)
            values[key] = value
        return algorithm(**{parameters[key].name: value for key, value in values.items()})


def _words(spec: str) -> list[str]:
    """Split a spec at spaces, as a shell would."""
    # Remove the spaces that people type round an equals sign. Quoted text matches first, and is put back unchanged.
    tight = re.sub(r"""('[^']*'|"[^"]*")|\s*=\s*""", lambda found: found[1] or "=", spec)
    lexer = shlex.shlex(tight, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""  # Windows paths keep their backslashes.
    try:
        return list(lexer)
    except ValueError:
        raise InputError(f"A quote is not closed in {quoted(spec)}.") from None
