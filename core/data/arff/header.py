"""The declarations before @data."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ...errors import InputError, LayoutError, quoted
from ...runtime import limits
from ..dataset import Attribute, Kind
from .dates import DatePattern
from .grammar import tokens, unquote

# KEEL's files may lack the space after a keyword.
_GLUED_KEYWORD = re.compile(r"^(\s*@(?:relation|attribute|inputs|outputs))(?=[^\s,])", re.IGNORECASE)


@dataclass
class Header:
    relation: str | None = None
    attributes: dict[str, Attribute] = field(default_factory=dict)
    outcome: str | None = None
    comments: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    data_offset: int = 0
    """Where the rows begin in the text: straight after the keyword, since a row may share its line."""
    data_line: int = 0


def read_header(text: str) -> Header:
    header = Header()
    start = 0
    number = 0
    while start < len(text):
        number += 1
        stop = text.find("\n", start)
        if stop < 0:
            stop = len(text)
        limits.LINE_LENGTH.check(stop - start, f"line {number}: ")
        line = text[start:stop]
        try:
            if line.startswith("%"):
                header.comments.append(line[1:].strip())
            elif _declare(header, line):
                header.data_offset = start + line.index("@") + len("@data")
                header.data_line = number
                return header
        except InputError as error:
            raise type(error)(f"line {number}: {error}") from None
        start = stop + 1
    if header.relation is None:
        raise InputError("line 1: the file is empty.")
    raise InputError(f"line {number}: the file ends before @data.")


def _declare(header: Header, line: str) -> bool:
    """Take in one line; True once it is @data."""
    if header.relation is None and line.lstrip(" \t,")[:1] not in ("", "%", "@"):
        raise LayoutError("there is no @relation. If this is a CSV table, name the file .csv to import it.")
    if not (found := tokens(line)):
        return False
    if _GLUED_KEYWORD.match(found[0]):
        found = tokens(_GLUED_KEYWORD.sub(r"\1 ", line))
    keyword = found[0].lower()
    rest = found[1:]
    if header.relation is None:
        if keyword != "@relation":
            raise InputError(f"expected @relation, found {quoted(found[0])}.")
        header.relation = " ".join(map(unquote, rest))
    elif keyword == "@attribute":
        attribute = _attribute(rest, line, header.notes)
        if attribute.name in header.attributes:
            raise InputError(f"the attribute name {quoted(attribute.name)} is used twice.")
        header.attributes[attribute.name] = attribute
        limits.ATTRIBUTES.check(len(header.attributes))
    elif keyword in ("@output", "@outputs"):
        header.outcome = unquote(rest[-1]) if rest else None
    elif keyword == "@data":
        if not header.attributes:
            raise InputError("no attribute is declared before @data.")
        return True
    elif keyword not in ("@input", "@inputs"):
        raise InputError(f"expected @attribute or @data, found {quoted(found[0])}.")
    return False


def _attribute(words: list[str], line: str, notes: list[str]) -> Attribute:
    if len(words) < 2:
        raise InputError("@attribute needs a name and a type.")
    name = unquote(words[0])
    try:
        attribute, rest = _nominal(name, words[2:], line) if words[1] == "{" else _typed(name, words[1:], notes)
        if len(rest) == 3 and rest[0] == "{" and rest[2] == "}":
            notes.append(f"The attribute weight of {quoted(name)} is ignored.")
        elif rest:
            raise InputError(f"unexpected {quoted(rest[0])} after the type.")
    except InputError as error:
        raise InputError(f"attribute {quoted(name)}: {error}") from None
    return attribute


def _nominal(name: str, words: list[str], line: str) -> tuple[Attribute, list[str]]:
    if "}" not in words:
        hint = " A % starts a comment: put quotes round labels that contain one." if "%" in line else ""
        raise InputError(f"the list of labels is never closed.{hint}")
    end = words.index("}")
    labels = tuple(map(unquote, words[:end]))
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise InputError(f"the label {quoted(repeated[0])} is declared twice.")
    return Attribute(name, Kind.NOMINAL, labels), words[end + 1 :]


def _typed(name: str, words: list[str], notes: list[str]) -> tuple[Attribute, list[str]]:
    kind = words[0].lower()
    rest = words[1:]
    if kind.partition("[")[0] in ("numeric", "real", "integer"):
        # A range such as [0,10] may follow. Like Weka, do not enforce it.
        has_range = "[" in kind or (rest and rest[0][0] in "[(")
        if has_range:
            rest = rest[rest.index("{") :] if "{" in rest else []
        return Attribute(name), rest
    if kind == "string":
        return Attribute(name, Kind.STRING), rest
    if kind == "date":
        has_pattern = bool(rest) and rest[0] != "{"
        dates = DatePattern(unquote(rest.pop(0)) if has_pattern else "")
        if dates.has_short_year:
            notes.append(f"{name}: two-digit years are read as from 80 years ago to 20 years ahead.")
        return Attribute(name, Kind.DATE, date_pattern=dates.pattern), rest
    if kind == "relational":
        raise InputError("relational attributes are not supported. Flatten them into ordinary columns.")
    raise InputError(f"{quoted(words[0])} is not a type. Put quotes round a name that contains spaces.")
