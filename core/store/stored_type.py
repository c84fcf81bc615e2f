"""Declaring how a class is stored, so that its Python name and layout are no part of the file format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class StoredType:
    """How instances of one class are written to a file and rebuilt from it.

    `record` makes one for a class whose attributes are stored as they are.

    Parameters
    ----------
    tag : str
        The type's name in files. It must stay the same when the class is renamed or moved.
    python_class : type
        The class. A subclass needs a declaration of its own.
    fields : tuple of str
        The fields' names in files.
    to_fields : callable
        Takes an instance, and returns a dict with a value for each of `fields`. A value may be None, a number,
        text, a NumPy array, a CSR or CSC array, another stored type, or a tuple or text-keyed dict of these.
        A list comes back as a tuple.
    from_fields : callable
        Takes such a dict, and returns an instance.
    """

    tag: str
    python_class: type
    fields: tuple[str, ...]
    to_fields: Callable[[Any], Mapping[str, Any]]
    from_fields: Callable[[Mapping[str, Any]], Any]


def record(tag: str, python_class: type, fields: str = "") -> StoredType:
    """Declare a class that is stored as its attributes, and rebuilt by passing them as keyword arguments.

    Parameters
    ----------
    tag : str
        The type's name in files.
    python_class : type
        The class, usually a dataclass.
    fields : str
        The fields' names in files, with spaces between. Write ``stored=attribute`` for a field whose
        attribute has another name.

    Returns
    -------
    StoredType

    Examples
    --------
    >>> from fractions import Fraction
    >>> record("fraction", Fraction, "top=numerator denominator").to_fields(Fraction(1, 3))
    {'top': 1, 'denominator': 3}
    """
    attributes = {}
    for field in fields.split():
        stored_name, _, attribute = field.partition("=")
        attributes[stored_name] = attribute or stored_name

    def to_fields(instance: Any) -> dict[str, Any]:
        return {name: getattr(instance, attribute) for name, attribute in attributes.items()}

    def from_fields(values: Mapping[str, Any]) -> Any:
        return python_class(**{attribute: values[name] for name, attribute in attributes.items()})

    return StoredType(tag, python_class, tuple(attributes), to_fields, from_fields)


def text(tag: str, python_class: type[str]) -> StoredType:
    """Declare a subclass of `str`, such as a `StrEnum`, that is stored as its text."""
    return StoredType(
        tag,
        python_class,
        fields=("text",),
        to_fields=lambda instance: {"text": str(instance)},
        from_fields=lambda values: python_class(values["text"]),
    )
