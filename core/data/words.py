"""Reading a column's name, or a label, as words."""

import re
import unicodedata


def words_of(name: str) -> str:
    """In lower case, with single spaces and no digits or accents: "PatientID_2" gives "patient id"."""
    if not name.isascii():
        name = "".join(mark for mark in unicodedata.normalize("NFKD", name) if not unicodedata.combining(mark))
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall("[a-z]+", spaced.lower()))
