"""ARFF's words: splitting a line into tokens, and quoting text so that it stays one token."""

import re

import arff

from ...errors import InputError, quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_BARE = r"""[^\x00-\x20,{}%'"]++"""
# Commas count as white space, as in Weka. A lone quote is caught as a token so that it can be reported.
_TOKEN = re.compile(rf"""{_QUOTED}|{_BARE}|[{{}}'"]|%.*""", re.DOTALL)
_ONE_VALUE = re.compile(rf"[\x00-\x20]*({_QUOTED}|{_BARE})[\x00-\x20]*")
_ESCAPE = re.compile(r"\\(?:([0-3][0-7]{2}|[0-7]{1,2}|u(?!d[89a-f])[0-9a-f]{4}|[\\\"'tnrbf%])|(.))")

MISSING = ("?", "<null>")
"""Unquoted spellings of a missing value; the second is KEEL's."""


def tokens(line: str) -> list[str]:
    """The line's tokens, quotes still on, without its comment."""
    found: list[str] = _TOKEN.findall(line)
    if found and found[-1][0] == "%":
        found.pop()
    if "'" in found or '"' in found:
        raise InputError("a quote is opened and never closed. Write an apostrophe as \\' inside quotes.")
    return found


def single_token(field: str) -> str | None:
    """The token, if the field is exactly one value."""
    match = _ONE_VALUE.fullmatch(field)
    return match[1] if match else None


def unquote(token: str) -> str:
    if token in ("{", "}"):
        raise InputError(f"expected a value, found {quoted(token)}.")
    if token[0] not in "'\"":
        return token
    # liac-arff refuses escapes that it does not know, where Weka keeps the escaped character.
    return _ESCAPE.sub(lambda escape: escape[2] or arff._escape_sub_callback(escape), token[1:-1])


def quote(text: str) -> str:
    """A label or string as one token."""
    token: str = arff.encode_string(text)
    if token == text and (text in MISSING or not re.fullmatch(_BARE, text)):
        return f"'{text}'"
    # liac-arff takes a double quote before white space for the end of the attribute's name.
    return re.sub(r'\\"(?=\s)', r"\\042", token)


def quote_name(name: str) -> str:
    """A name as one token, with as few escapes as possible, because liac-arff undoes none in names."""
    if quote(name) == name:
        return name
    escaped = name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")
    mark = "'" if '"' in name and "'" not in name else '"'
    return mark + escaped.replace(mark, "\\" + mark) + mark
