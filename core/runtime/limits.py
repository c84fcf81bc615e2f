"""Sizes beyond which input is refused at once rather than left to exhaust memory."""

from dataclasses import dataclass

from ..errors import InputError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    advice: str

    def check(self, amount: int, where: str = "") -> None:
        if amount > self.most:
            raise InputError(f"{where}PareLab takes at most {self.most:,} {self.unit}. {self.advice}")


FILE_BYTES = Limit(
    2**30,
    "bytes in a file that is read whole, after decompression",
    "reduce, train and predict take any size in pieces, and other commands can use --read sample.",
)
LINE_LENGTH = Limit(10_000_000, "characters on a line", "Check that the file is a table with line ends.")
ATTRIBUTES = Limit(200_000, "attributes", "Leave out columns.")
CELLS = Limit(400_000_000, "cells (rows × attributes)", "Use part of the data.")
ODS_CELLS = Limit(
    20_000_000, "cells in an .ods sheet, empty ones included", "Delete any stray cell far from the table, or use .xlsx."
)
DENSE_CELLS = Limit(400_000_000, "cells, zeros included, in work that cannot stay sparse", "Remove some attributes.")
ENCODED_CELLS = Limit(400_000_000, "cells after encoding labels", "Remove or ignore some attributes.")
LABELS = Limit(100_000, "labels of a nominal column that is read in pieces", "Make it text with a retype step.")
COVER_CELLS = Limit(100_000_000, "cells in the rows that tolerances keep of a file in pieces", "Widen the tolerances.")
CLASSES = Limit(200, "classes", "Is the right attribute chosen as the outcome?")
FORM_FIELDS = Limit(300, "predictors on a form for one patient", "Apply the model to a file instead.")

# A project may hold a training and a test table of CELLS each, at 8 bytes a cell: 6 GiB. The rest is for results.
ARCHIVE_BYTES = Limit(2**33, "bytes in a project or model, after decompression", "Keep fewer rows or results.")
# Text has a lower limit than arrays because, once parsed, it takes many times its size in memory.
MANIFEST_BYTES = Limit(2**30, "bytes of text in a project or model", "Leave out columns of free text.")
