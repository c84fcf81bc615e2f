"""A formula as a report gives it: in words, and without the values that could identify somebody."""

import ast
from collections.abc import Collection

from .syntax import Syntax

_COMPARISONS: dict[type[ast.cmpop], str] = {
    ast.Eq: "is",
    ast.NotEq: "is not",
    ast.Lt: "is below",
    ast.LtE: "is at most",
    ast.Gt: "is above",
    ast.GtE: "is at least",
    ast.In: "is one of",
    ast.NotIn: "is none of",
}
_MATCHES = (ast.Eq, ast.NotEq, ast.In, ast.NotIn)
_TEXT_TESTS = {"starts": "starts with", "contains": "contains"}


def in_words(syntax: Syntax) -> str:
    """Conditions are put into words. Arithmetic, which would not be clearer for it, stays as it was written."""

    def words(node: ast.expr) -> str:
        match node:
            case ast.BoolOp(operator, parts):
                texts = [f"({words(part)})" if isinstance(part, ast.BoolOp) else words(part) for part in parts]
                return (" and " if isinstance(operator, ast.And) else " or ").join(texts)
            case ast.Compare(left, [ast.In() | ast.NotIn() as comparison], [ast.Name() as only]):
                return f"{words(left)} {'is' if isinstance(comparison, ast.In) else 'is not'} {words(only)}"
            case ast.Compare(left, [comparison], [right]):
                return f"{words(left)} {_COMPARISONS[type(comparison)]} {words(right)}"
            case ast.Tuple(choices):
                return ", ".join(map(words, choices))
            case ast.UnaryOp(ast.Not(), ast.Call(_, [subject]) as call) if _called(syntax, call) == "missing":
                return f"{words(subject)} is known"
            case ast.Call(_, [subject]) if _called(syntax, node) == "missing":
                return f"{words(subject)} is missing"
            case ast.Call(_, [subject, *parts]) if _called(syntax, node) in _TEXT_TESTS:
                return f"{words(subject)} {_TEXT_TESTS[_called(syntax, node)]} {' or '.join(map(words, parts))}"
            case ast.Name() if syntax.token(node).kind == "column":
                return syntax.token(node).value
        return syntax.text[slice(*syntax.span(node))]

    return words(syntax.tree)


def _called(syntax: Syntax, call: ast.expr) -> str:
    return syntax.token(call).value.lower()


def withholding(syntax: Syntax, private: Collection[str]) -> str:
    """A value that is matched, as in id == 'K07', may name somebody. A threshold, such as a study's start, does not."""
    spans: set[tuple[int, int]] = set()
    for node in ast.walk(syntax.tree):
        is_match = isinstance(node, ast.Compare) and any(isinstance(each, _MATCHES) for each in node.ops)
        is_search = isinstance(node, ast.Call) and _called(syntax, node) in _TEXT_TESTS
        if isinstance(node, ast.expr) and (is_match or is_search):
            tokens = syntax.tokens_of(node)
            if any(token.kind == "column" and token.value in private for token in tokens):
                spans.update((token.start, token.end) for token in tokens if token.kind in ("number", "text"))
    text = syntax.text
    for start, end in sorted(spans, reverse=True):
        text = f"{text[:start]}…{text[end:]}"
    return text
