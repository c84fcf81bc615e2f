"""Taking a command line apart, for the tests and benchmarks that run one."""

import shlex
import sys


def words_of(line):
    """As `shlex.split`, except that on Windows a backslash is part of a path."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = "" if sys.platform == "win32" else "\\"
    return list(lexer)
