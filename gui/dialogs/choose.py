"""Every modal question that the window asks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLabel, QMessageBox, QWidget

from ...core.io.formats import READABLE
from ..widgets.basic import configured

DATA_FILES = f"Data ({' '.join(f'*{suffix}' for suffix in READABLE)})"
ROW_FORMATS = {"CSV": "csv", "Compressed CSV": "csv.gz", "TSV": "tsv"}
DATA_FORMATS = {"ARFF": "arff", "Compressed ARFF": "arff.gz", **ROW_FORMATS, "LIBSVM": "libsvm"}
PROJECT_SUFFIX = "parelab"
MODEL_SUFFIX = "parelab-model"


def _folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.cwd()))))


def _remembered(name: str) -> Path | None:
    if not name:
        return None
    QSettings().setValue("folder", str(Path(name).parent))
    return Path(name)


def file_to_open(parent: QWidget, title: str, kinds: str = DATA_FILES) -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, str(_folder()), f"{kinds};;All files (*)")[0])


def files_to_open(parent: QWidget, title: str) -> list[Path]:
    names = QFileDialog.getOpenFileNames(parent, title, str(_folder()), f"{DATA_FILES};;All files (*)")[0]
    return [path for name in names if (path := _remembered(name))]


def folder(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, str(_folder())))


def file_to_save(parent: QWidget, title: str, stem: str, suffixes: Mapping[str, str]) -> Path | None:
    """`suffixes` are by the name of the format. The path always ends in one of them."""
    kinds = {f"{name} (*.{suffix})": suffix for name, suffix in suffixes.items()}
    name, kind = QFileDialog.getSaveFileName(parent, title, str(_folder() / stem), ";;".join(kinds))
    path = _remembered(name)
    if path and not path.name.lower().endswith(tuple(f".{suffix}" for suffix in kinds.values())):
        path = path.with_name(f"{path.name}.{kinds.get(kind) or next(iter(kinds.values()))}")
        if path.exists() and answer(parent, f"{path.name} exists already.", ["Replace"]) is None:
            return None
    return path


def answer(parent: QWidget, question: str, choices: Sequence[str], refusal: str = "Cancel") -> str | None:
    box = QMessageBox(QMessageBox.Icon.Question, "PareLab", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {box.addButton(choice, QMessageBox.ButtonRole.AcceptRole): choice for choice in choices}
    box.addButton(refusal, QMessageBox.ButtonRole.RejectRole)
    box.exec()
    return next((choice for button, choice in buttons.items() if button is box.clickedButton()), None)


def text(parent: QWidget, title: str, question: str, default: str = "") -> str | None:
    dialog = configured(QInputDialog(parent), windowTitle=title)
    dialog.setLabelText(question)
    dialog.setTextValue(default)
    for prompt in dialog.findChildren(QLabel):
        prompt.setTextFormat(Qt.TextFormat.PlainText)
        prompt.setText(question.replace("&", "&&"))
    return dialog.textValue() if dialog.exec() else None


def count(parent: QWidget, title: str, question: str, default: int, most: int) -> int | None:
    value, accepted = QInputDialog.getInt(parent, title, question, default, 1, most)
    return value if accepted else None
