"""Reading a formula's text as a tree, and pointing at the place where it is wrong.

The text is split into tokens, and each column, number and quoted text is replaced by a placeholder. Python's parser
then sees only placeholders, operators and brackets, so a column may be called `class` or `Sepal.Length`.
"""

import ast
import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from ...errors import InputError, quoted
from ...runtime.limits import Limit

_LENGTH = Limit(20_000, "characters in a formula", "Split it into several steps.")
_CONTEXT = 40
"""How many characters a message shows on each side of the place."""

_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""(?P<date>\d{{4}}-\d\d-\d\d(?!\w))
    |(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
    |(?P<text>'(?:[^']|'')*'|"(?:[^"]|"")*"|‘[^’]*’|“[^”]*”)
    |(?P<column>`(?:[^`]|``)*`)
    |(?P<word>{_NAME})
    |(?P<operator>\*\*|//|[=!<>]=|<>|[-+*/%^<>=(),\[\]≤≥≠×−])
    |(?P<withheld>…)
    |(?P<stray>\S)""",
    re.VERBOSE,
)
_KEYWORDS = ("and", "or", "not", "in")
_SPELLINGS = {"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "^": "**", "×": "*", "−": "-", "[": "(", "]": ")"}
_INSTEAD = {"&": "and", "|": "or", "!": "not", ";": "a comma"}
_OPENERS = {"-", "+", "(", "not"}
"""The operators with which a value may begin."""


class FormulaError(InputError):
    """Its message shows the formula, with a mark under the characters from `start` to `end`."""

    def __init__(self, reason: str, formula: str, start: int, end: int) -> None:
        super().__init__(reason, formula, start, end)  # All of them, so that it can come back from a worker process.
        self.reason = reason
        self.formula = formula
        self.start = start
        self.end = end

    def __str__(self) -> str:
        first = max(0, self.start - _CONTEXT)
        marked = min(max(1, self.end - self.start), 2 * _CONTEXT)
        shown = re.sub(r"\s", " ", self.formula[first : self.start + marked + _CONTEXT])
        mark = " " * (self.start - first) + "^" * marked
        return f"{self.reason} See character {self.start + 1}:\n    {shown}\n    {mark}"


class Token(NamedTuple):
    kind: str
    """column, function, number, text, operator, or withheld: a value that was left out of a report."""
    value: str
    """Without any quotes."""
    start: int
    end: int


@dataclass(frozen=True)
class Syntax:
    text: str
    tokens: tuple[Token, ...]
    offsets: tuple[int, ...]
    """Where each token begins in what Python's parser was given."""
    tree: ast.expr

    def token(self, node: ast.expr) -> Token:
        """The node's first token."""
        return self.tokens[bisect_right(self.offsets, node.col_offset) - 1]

    def tokens_of(self, node: ast.expr) -> tuple[Token, ...]:
        first = bisect_right(self.offsets, node.col_offset) - 1
        return self.tokens[first : bisect_right(self.offsets, (node.end_col_offset or 1) - 1)]

    def span(self, node: ast.expr) -> tuple[int, int]:
        """Where the node begins and ends in the text."""
        tokens = self.tokens_of(node)
        return tokens[0].start, tokens[-1].end

    def error(self, reason: str, node: ast.expr) -> FormulaError:
        return FormulaError(reason, self.text, *self.span(node))


def parse(text: str) -> Syntax:
    _LENGTH.check(len(text))
    tokens = tuple(_token(found) for found in _TOKEN.finditer(text))
    if not tokens:
        raise InputError("The formula is empty.")
    _check_brackets(text, tokens)
    _check_order(text, tokens)
    words = [token.value if token.kind == "operator" else f"_{at}" for at, token in enumerate(tokens)]
    offsets = tuple(accumulate((len(word) + 1 for word in words[:-1]), initial=0))
    try:
        tree = ast.parse(" ".join(words), mode="eval").body
    except SyntaxError as error:
        token = tokens[bisect_right(offsets, (error.offset or 1) - 1) - 1]
        raise FormulaError("This cannot stand here.", text, token.start, token.end) from None
    except RecursionError, MemoryError:
        raise too_deep() from None
    return Syntax(text, tokens, offsets, tree)


def too_deep() -> InputError:
    return InputError("The formula has too many parts. Split it into several steps, or use sum(…) or in (…).")


def _token(found: re.Match[str]) -> Token:
    kind = str(found.lastgroup)
    value = found[0]
    if kind == "stray":
        raise FormulaError(_why_stray(value), found.string, *found.span())
    if kind in ("text", "column"):
        quote = value[-1]
        value = value[1:-1].replace(2 * quote, quote)
    elif kind == "date":
        kind = "text"
    elif kind == "operator":
        value = _SPELLINGS.get(value, value)
    elif kind == "word" and value.lower() in _KEYWORDS:
        kind = "operator"
        value = value.lower()
    elif kind == "word":
        is_called = found.string[found.end() :].lstrip().startswith("(")
        kind = "function" if is_called else "column"
    return Token(kind, value, *found.span())


def _why_stray(character: str) -> str:
    if character in "'\"`‘“":
        return "This quote is never closed."
    if character in _INSTEAD:
        return f"Write {_INSTEAD[character]} in place of {character}."
    return f"{quoted(character)} means nothing in a formula. Put a name that contains it between backticks (`)."


def _check_brackets(text: str, tokens: tuple[Token, ...]) -> None:
    unclosed = []
    for token in tokens:
        if token[:2] == ("operator", "("):
            unclosed.append(token)
        elif token[:2] == ("operator", ")"):
            if not unclosed:
                raise FormulaError("This bracket was never opened.", text, token.start, token.end)
            unclosed.pop()
    if unclosed:
        raise FormulaError("This bracket is never closed.", text, unclosed[-1].start, unclosed[-1].end)


def _check_order(text: str, tokens: tuple[Token, ...]) -> None:
    """Values and operators alternate. Python's own messages about that would speak of Python."""
    wants_value = True
    previous = None
    for token in tokens:
        operator = token.value if token.kind == "operator" else None
        completes_pair = (previous, operator) in (("(", ")"), (",", ")"), ("not", "in"))
        if wants_value and operator and operator not in _OPENERS and not completes_pair:
            raise FormulaError("A value is missing before this.", text, token.start, token.end)
        if not wants_value and operator in (None, "("):
            reason = "An operator is missing before this. Put a name with spaces between backticks (`)."
            raise FormulaError(reason, text, token.start, token.end)
        wants_value = token.kind == "function" or operator not in (None, ")")
        previous = operator
    if wants_value:
        raise FormulaError("A value is missing after this.", text, tokens[-1].start, tokens[-1].end)


def name_in_formula(name: str) -> str:
    """A column's name as a formula must spell it."""
    if re.fullmatch(_NAME, name) and name.lower() not in _KEYWORDS:
        return name
    return "`" + name.replace("`", "``") + "`"


def text_in_formula(text: str) -> str:
    """A label or a date as a formula must spell it."""
    return "'" + text.replace("'", "''") + "'"
