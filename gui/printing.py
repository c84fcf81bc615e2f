"""HTML pages as files: as they are, or laid out as PDF."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QSizeF
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextDocument

from ..core.files import write_bytes, write_text

PAGE_FORMATS = {"PDF": "pdf", "HTML": "html"}


def save_page(html: str, path: Path, one_page: bool = False) -> None:
    if path.suffix.lower() != ".pdf":
        write_text(path, html)
        return
    QEventLoop()  # Layout starts timers, and this gives the writer's thread a dispatcher for them.
    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, document = QPdfWriter(content), QTextDocument()
    writer.setPageLayout(
        QPageLayout(QPageSize(QPageSize.PageSizeId.A4), QPageLayout.Orientation.Portrait, QMarginsF(45, 45, 45, 45))
    )
    document.setHtml(html)
    # Printing scales a page from the screen's resolution to the paper, so a larger page means smaller type.
    page = QSizeF(writer.pageLayout().paintRectPixels(96).size())
    document.setPageSize(page)
    while one_page and document.pageCount() > 1 and document.pageSize().width() < 2.5 * page.width():
        document.setPageSize(document.pageSize() * 1.08)
    document.print_(writer)
    write_bytes(path, bytes(content.data().data()))
