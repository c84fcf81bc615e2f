"""The manual, from the Markdown pages that are installed with the program."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from ..widgets.basic import column, configured, panel, row

FOLDER = Path(__file__).parents[2] / "docs"
_FIRST_PAGES = ("walkthrough", "check", "preparing", "methods", "measures", "exports", "experiments", "formats")
"""The rest follow by name."""
_PICTURE_WIDTH = 720


def _pages() -> list[Path]:
    by_name = {page.stem: page for page in sorted(FOLDER.glob("*.md"))}
    return [by_name[name] for name in dict.fromkeys([*_FIRST_PAGES, *by_name]) if name in by_name]


def _markdown(page: Path) -> str:
    """Qt would set code in a heading as ordinary text, so its marks are dropped."""
    return re.sub(r"(?m)^##+ .*", lambda heading: heading[0].replace("`", ""), page.read_text("utf-8"))


def _title(page: Path) -> str:
    return page.read_text("utf-8").partition("\n")[0].removeprefix("# ")


def _anchor(heading: str) -> str:
    """The name by which Markdown links to a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


class _Browser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(str(FOLDER / QUrl(name).path()))
        picture.setDevicePixelRatio(max(1, picture.width() / _PICTURE_WIDTH))  # Smaller, with every pixel kept.
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, windowTitle="PareLab manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._pages = _pages()
        self.contents = configured(QListWidget(), accessibleName="Contents", wordWrap=True)
        self.contents.addItems([_title(page) for page in self._pages])
        self.search = configured(QLineEdit(placeholderText="Find in this page"), accessibleName="Find")
        self.text = configured(_Browser(openLinks=False), accessibleName="Page")
        self.text.document().setDocumentMargin(16)
        self.setLayout(row(panel(column(self.search, (self.contents, 1)), width=30), (self.text, 1), margin=8))
        self.resize(1040, 660)
        self.contents.currentRowChanged.connect(self._show_listed)
        self.search.returnPressed.connect(self._find_next)
        self.text.anchorClicked.connect(self.follow)
        self.contents.setCurrentRow(0)

    def _show_listed(self, index: int) -> None:
        self.text.setMarkdown(_markdown(self._pages[index]))

    def follow(self, link: QUrl) -> None:
        """Only within the manual: nothing here opens the network."""
        page = FOLDER / link.path()
        if page in self._pages:
            self.contents.setCurrentRow(self._pages.index(page))
        self._scroll_to_heading(link.fragment())

    def _scroll_to_heading(self, anchor: str) -> None:
        block = self.text.document().begin()
        while block.isValid():
            if block.blockFormat().headingLevel() and _anchor(block.text()) == anchor:
                self.text.moveCursor(QTextCursor.MoveOperation.End)  # So that the heading comes in at the top.
                self.text.setTextCursor(QTextCursor(block))
                return
            block = block.next()

    def _find_next(self) -> None:
        if not self.text.find(self.search.text()):
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(self.search.text())
