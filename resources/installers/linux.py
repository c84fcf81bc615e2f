"""Adds this clone's PareLab to the desktop's menu and to "Open with", for this user.

sh resources/run.sh resources/installers/linux.py
"""

import re
import sys
from pathlib import Path

from platformdirs import user_data_path

ICON = Path(__file__).resolve().parents[1] / "icon.svg"


def quoted(path: str) -> str:
    """For the Exec key, whose value is unescaped twice: as a string, and then as a quoted argument."""
    argument = re.sub(r'["`$\\]', r"\\\g<0>", path)
    return '"' + argument.replace("\\", "\\\\").replace("%", "%%") + '"'


def main() -> None:
    entry = user_data_path("applications", ensure_exists=True) / "parelab.desktop"
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=PareLab",
        "Comment=Shrink a training set for an SVM",
        f"Exec={quoted(sys.executable)} -I -m parelab.main %f",
        f"Icon={ICON}",
        "Categories=Science;",
        "MimeType=text/csv;text/x-arff;",
        "StartupWMClass=PareLab",
    ]
    entry.write_text("\n".join(lines) + "\n", "utf-8")
    print(f"Wrote {entry}. Delete it to undo this.")


if __name__ == "__main__":
    main()
