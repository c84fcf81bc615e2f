"""HTML pages as files: as they are, for Word, or laid out as PDF."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)

from ..core.io.files import write_bytes
from ..core.io.formats import PAGE
from ..core.report.documents import write_page
from ..core.report.table import INDENT, MOST_ROWS_UNSPLIT

PAGE_FORMATS = {"PDF": "pdf", "Word": "docx", "HTML": "html"}
_FOOTER_HEIGHT = 24
"""In the screen's pixels."""
_SCREEN_DPI = 96
_MOST_SHRINKAGE = 2.5
"""How many times smaller the type may become to fit one page."""
_LEAST_OPENING_ROWS = 4
"""Of a long table, on the page of its title."""
_NEAR_TOP = 60
"""In pixels. What starts here has a page to itself already."""
_TABLE_FOOT = 24
"""In pixels, below the last text. If this margin spills over, Qt repeats the header on the next page."""
_PICTURE = "\N{OBJECT REPLACEMENT CHARACTER}"


def save_page(html: str, path: Path, one_page: bool = False) -> None:
    """As PDF, Word or HTML, by the name. With `one_page`, a PDF's type is shrunk until it fits."""
    if PAGE.check(path) == ".pdf":
        write_bytes(path, _as_pdf(html, one_page))
    else:
        write_page(html, path)


def _as_pdf(html: str, one_page: bool) -> bytes:
    QEventLoop()  # Layout starts timers, and this gives the writer's thread a dispatcher for them.
    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(content)
    writer.setPageLayout(
        QPageLayout(QPageSize(QPageSize.PageSizeId.A4), QPageLayout.Orientation.Portrait, QMarginsF(45, 45, 45, 45))
    )
    document = QTextDocument()
    document.setHtml(html.replace(INDENT, 4 * "&nbsp;"))  # Qt drops any other space at the start of a cell.
    printable_area = QSizeF(writer.pageLayout().paintRectPixels(_SCREEN_DPI).size())
    page = printable_area.shrunkBy(QMarginsF(0, 0, 0, _FOOTER_HEIGHT))
    document.setPageSize(page)
    # A page is scaled to the paper, so a larger page means smaller type.
    while one_page and document.pageCount() > 1 and document.pageSize().width() < _MOST_SHRINKAGE * page.width():
        document.setPageSize(document.pageSize() * 1.08)
    if not one_page:
        _keep_together(document)
    _print_numbered(document, writer)
    return bytes(content.data().data())


def _units(document: QTextDocument) -> Iterator[tuple[QTextBlock, QTextBlock]]:
    """The first and last block of each run that belongs on one page: a figure, or headings and what follows them."""
    first = None
    block = document.begin()
    while block.isValid():
        last = end = block
        if isinstance(table := QTextCursor(block).currentFrame(), QTextTable):
            end = table.lastCursorPosition().block()
            is_small = table.rows() <= MOST_ROWS_UNSPLIT + 1
            last = end if is_small else table.cellAt(_LEAST_OPENING_ROWS, 0).firstCursorPosition().block()
        if block.blockFormat().headingLevel():
            first = first or block
        elif block.text() or table.parentFrame():  # Qt puts an empty block after some tables.
            if first or _PICTURE in block.text():
                yield first or block, last
            first = None
        block = end.next()


def _keep_together(document: QTextDocument) -> None:
    """Qt knows no `break-inside: avoid`, so start a new page wherever a unit would be split."""
    layout = document.documentLayout()
    height = document.pageSize().height()
    for first, last in list(_units(document)):
        top = layout.blockBoundingRect(first).top()
        bottom = layout.blockBoundingRect(last).bottom() + _TABLE_FOOT
        if top // height != bottom // height and top % height > _NEAR_TOP:
            look = first.blockFormat()
            look.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(first).setBlockFormat(look)
            # Qt's partial update can leave later text with no lines, which would then not be printed.
            document.markContentsDirty(0, document.characterCount())


def _print_numbered(document: QTextDocument, writer: QPdfWriter) -> None:
    """Qt's own printing numbers only pages whose size it has chosen itself."""
    page = document.pageSize()
    count = document.pageCount()
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette = QPalette(Qt.GlobalColor.white)  # Whatever the window's theme.
    font = document.defaultFont()
    font.setPixelSize(11)
    with QPainter(writer) as painter:
        scale = writer.width() / page.width()
        painter.scale(scale, scale)
        for number in range(count):
            if number > 0:
                writer.newPage()
            context.clip = QRectF(0, number * page.height(), page.width(), page.height())
            painter.save()
            painter.translate(-context.clip.topLeft())
            painter.setClipRect(context.clip)
            document.documentLayout().draw(painter, context)
            painter.restore()
            if count > 1:
                painter.setFont(font)
                footer = QRectF(0, page.height(), page.width(), _FOOTER_HEIGHT)
                painter.drawText(footer, Qt.AlignmentFlag.AlignCenter, f"Page {number + 1} of {count}")
