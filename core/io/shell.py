"""Commands written for the user's shell: Command Prompt on Windows, and a POSIX shell elsewhere."""

import re
import shlex
import sys
from collections.abc import Iterable

IS_WINDOWS = sys.platform == "win32"


def command_line(words: Iterable[str], remark: str = "") -> str:
    """A line that passes these words to a program exactly as they are. The shell ignores `remark`."""
    if not IS_WINDOWS:
        return " ".join(map(_for_posix, words)) + (f"  # {remark}" if remark else "")
    return " ".join(map(_for_command_prompt, words)) + (f" & rem {remark}" if remark else "")


def file_word(path: str) -> str:
    """So that a file's name is never taken for an option."""
    return f"./{path}" if path.startswith("-") else path


def _for_posix(word: str) -> str:
    # Single quotes nest unreadably, so double ones are used where nothing in them is special. A "!" is, save in "!=".
    if "'" in word and not re.search(r'["$`\\]|!(?!=)', word):
        return f'"{word}"'
    return shlex.quote(word)


def _for_command_prompt(word: str) -> str:
    if re.fullmatch(r"[\w.:/\\-]+", word):
        return word
    # Command Prompt expands %NAME% even inside quotes. Outside them, a caret prevents that.
    if re.search(r"%[\w()]+[%:]", word):
        return "^%".join(part and _in_quotes(part) for part in word.split("%"))
    return _in_quotes(word)


def _in_quotes(text: str) -> str:
    # Backslashes are special only before a quote. A doubled quote keeps Command Prompt inside the quotes.
    doubled = re.sub(r'(\\+)(?="|$)', r"\1\1", text).replace('"', '""')
    return f'"{doubled}"'
