"""Finding a stored type, by its class when saving and by its tag when opening.

There are three forms of tag:

    arm                          a type declared in `schema`
    classifier:svm               an algorithm, by its registry and its name there; its fields are its parameters
    classifier:nearest/centres   a type that an algorithm lists in its `stored_types`, such as its predictor

So an algorithm from another package needs no declaration here, and a file can name only registered classes.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..algorithm import Algorithm, Registry, spelled
from ..classify import CLASSIFIERS
from ..errors import InputError, quoted
from ..preprocess import STEPS
from ..reduce import REDUCERS
from .schema import DECLARED_TYPES
from .stored_type import StoredType

# The keys are part of the file format.
REGISTRIES: dict[str, Registry[Any]] = {"classifier": CLASSIFIERS, "reducer": REDUCERS, "step": STEPS}


class Catalogue:
    """Every type that can be stored, with the algorithms that are registered when it is made."""

    def __init__(self) -> None:
        self.types = list(DECLARED_TYPES)
        for kind, registry in REGISTRIES.items():
            for algorithm in registry:
                self.types.extend(self._types_of(algorithm, f"{kind}:{algorithm.name}"))
        self._by_tag = {stored.tag: stored for stored in self.types}
        # Where two algorithms list the same class, the first is used.
        self._by_class = {stored.python_class: stored for stored in reversed(self.types)}

    def for_class(self, python_class: type) -> StoredType | None:
        return self._by_class.get(python_class)

    def for_tag(self, tag: str) -> StoredType:
        if tag in self._by_tag:
            return self._by_tag[tag]
        algorithm_tag = tag.partition("/")[0]
        kind, _, name = algorithm_tag.partition(":")
        if kind in REGISTRIES and algorithm_tag not in self._by_tag:
            raise InputError(
                f"It uses the {kind} {quoted(name)}, which is not installed. Install the package that provides it."
            )
        raise mismatch(tag, f"the type {quoted(tag)} is unknown")

    def _types_of(self, algorithm: type[Algorithm], tag: str) -> Iterator[StoredType]:
        names = tuple(algorithm.parameters())

        def to_fields(instance: Algorithm) -> dict[str, Any]:
            return {name: self._storable(getattr(instance, name)) for name in names}

        def from_fields(values: Mapping[str, Any]) -> Algorithm:
            return algorithm(**values)

        yield StoredType(tag, algorithm, names, to_fields, from_fields)
        for owned in getattr(algorithm, "stored_types", ()):
            yield replace(owned, tag=f"{tag}/{owned.tag}")

    def _storable(self, parameter: Any) -> Any:
        """A parameter of an undeclared class is stored as in a spec, which the algorithm parses again."""
        if hasattr(parameter, "parse") and self.for_class(type(parameter)) is None:
            return spelled(parameter)
        return parameter


def mismatch(tag: str, difference: str) -> ValueError:
    """The error for a record that does not fit its type. An algorithm's package may have changed since saving."""
    kind, _, name = tag.partition("/")[0].partition(":")
    if kind in REGISTRIES:
        return InputError(f"It was saved with another version of the {kind} {quoted(name)}: {difference}.")
    return ValueError(difference)
