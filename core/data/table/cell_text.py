"""A typed cell as the text that a CSV file would hold, so that every format is interpreted alike."""

import datetime
from decimal import Decimal

from ..dataset import number_text


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return number_text(cell)
    if isinstance(cell, str):
        return cell
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    if isinstance(cell, datetime.timedelta):
        return _duration_text(cell)
    return str(cell)


def percent_text(fraction: float) -> str:
    """0.065 as 6.5%. Decimal arithmetic, because in floating point 0.07 * 100 is not 7."""
    return f"{Decimal(f'{fraction:.15g}').scaleb(2):f}%"


def _duration_text(duration: datetime.timedelta) -> str:
    sign = "-" if duration < datetime.timedelta() else ""
    minutes, seconds = divmod(round(abs(duration.total_seconds()), 3), 60)
    hours, minutes = divmod(int(minutes), 60)
    return f"{sign}{hours}:{minutes:02d}:{seconds:06.3f}"
