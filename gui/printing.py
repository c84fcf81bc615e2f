"""HTML pages as files: as they are, or laid out as PDF."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)

from ..core.io.files import write_bytes, write_text
from ..core.io.formats import PAGE

PAGE_FORMATS = {"PDF": "pdf", "HTML": "html"}
_FOOTER = 24
"""Its height, in the screen's pixels."""


def save_page(html: str, path: Path, one_page: bool = False) -> None:
    if PAGE.check(path) != ".pdf":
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
    page = QSizeF(writer.pageLayout().paintRectPixels(96).size()).shrunkBy(QMarginsF(0, 0, 0, _FOOTER))
    document.setPageSize(page)
    # A page is scaled to the paper, so a larger page means smaller type.
    while one_page and document.pageCount() > 1 and document.pageSize().width() < 2.5 * page.width():
        document.setPageSize(document.pageSize() * 1.08)
    _print_numbered(document, writer)
    write_bytes(path, bytes(content.data().data()))


def _print_numbered(document: QTextDocument, writer: QPdfWriter) -> None:
    """Qt's own printing numbers only pages whose size it has chosen itself."""
    page, count = document.pageSize(), document.pageCount()
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette = QPalette(Qt.GlobalColor.white)  # Whatever the window's theme.
    font = document.defaultFont()
    font.setPixelSize(11)
    with QPainter(writer) as painter:
        painter.scale(*[writer.width() / page.width()] * 2)
        for number in range(count):
            if number:
                writer.newPage()
            context.clip = QRectF(0, number * page.height(), page.width(), page.height())
            painter.save()
            painter.translate(-context.clip.topLeft())
            painter.setClipRect(context.clip)
            document.documentLayout().draw(painter, context)
            painter.restore()
            if count > 1:
                painter.setFont(font)
                footer = QRectF(0, page.height(), page.width(), _FOOTER)
                painter.drawText(footer, Qt.AlignmentFlag.AlignCenter, f"Page {number + 1} of {count}")
