"""The one kind of error that is the user's to fix, and wording for it."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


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
    return repr(shown if len(shown) <= limit else shown[: limit - 1] + "…")


def counted(count: int, one: str, many: str = "") -> str:
    """Such as "1 row" and "2,000 rows", or "1 row has" and "2 rows have"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(names: Sequence[str]) -> str:
    """The first few, quoted."""
    return ", ".join(map(quoted, names[:10])) + (", …" if len(names) > 10 else "")


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known name, or else the first few."""
    names = list(known)
    by_case = {name.casefold(): name for name in names[:5000]}
    if close := get_close_matches(wrong.casefold()[:200], by_case, n=1):
        return f"Did you mean {quoted(by_case[close[0]])}?"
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
        return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    return None
