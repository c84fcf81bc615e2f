"""The one kind of error that is the user's to fix, and wording for it."""

import os
import sys
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_MOST_LISTED = 10
# Fuzzy matching is slow, so it is bounded for tables with very many columns and for very long names.
_MOST_NAMES_COMPARED = 5000
_MOST_CHARACTERS_COMPARED = 200


class InputError(ValueError):
    """Bad input, which is the user's to put right.

    The message names the cause, and the window and the command line show it as it is, with no traceback. It is a
    `ValueError`, as scikit-learn's callers expect.
    """


class LayoutError(InputError):
    """A file that might be read as a table, given another delimiter or header line."""


def quoted(text: object, limit: int = 60) -> str:
    """A user's value, cut short enough to stand in a message."""
    shown = str(text)
    if len(shown) > limit:
        shown = shown[: limit - 1] + "…"
    return repr(shown)


def counted(count: int, one: str, many: str = "") -> str:
    """Such as "1 row" and "2,000 rows", or "1 row has" and "2 rows have"."""
    if count == 1:
        return f"{count:,} {one}"
    plural = many or f"{one}s"
    return f"{count:,} {plural}"


def listed(names: Sequence[str]) -> str:
    """The first few, quoted."""
    shown = [quoted(name) for name in names[:_MOST_LISTED]]
    if len(names) > _MOST_LISTED:
        shown.append("…")
    return ", ".join(shown)


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known name, or else the first few."""
    names = list(known)
    by_folded_case = {name.casefold(): name for name in names[:_MOST_NAMES_COMPARED]}
    if close := get_close_matches(wrong.casefold()[:_MOST_CHARACTERS_COMPARED], by_folded_case, n=1):
        return f"Did you mean {quoted(by_folded_case[close[0]])}?"
    if not names:
        return "There are none to choose from."
    return f"Choose from: {listed(names)}."


def explain(error: BaseException) -> str | None:
    """The message for a failure that users can act on; None for a fault in the program."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Close other programs, or use fewer rows or attributes."
    if isinstance(error, OSError):
        return f"{error.filename}: {system_reason(error)}" if error.filename else str(error)
    return None


def system_reason(error: OSError) -> str:
    """Why the system refused, as a sentence."""
    reason = f"{os.strerror(error.errno) if error.errno else error}."  # The same words on every system.
    # Windows locks a file that another program has open, and then says only that access is denied.
    if sys.platform == "win32" and isinstance(error, PermissionError):
        reason += " If it is open in Excel or another program, close it there and try again."
    return reason
