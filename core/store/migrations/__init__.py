"""Bringing the JSON of an earlier format up to date, one format at a time.

A migration sees plain JSON and imports no stored class, so it keeps working however the code changes.
"""

from typing import Any

from .records import Records
from .to_format_2 import to_format_2

MIGRATIONS = (to_format_2,)
"""The first takes format 1 to format 2, the next would take 2 to 3, and so on."""

FORMAT = len(MIGRATIONS) + 1
"""The format that is written."""


def migrate(content: Any, saved_format: int) -> None:
    """Change the content, in place, into the current format."""
    for migration in MIGRATIONS[saved_format - 1 :]:
        migration(Records(content))
