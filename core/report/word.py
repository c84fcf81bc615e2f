"""A page of ours as a Word document, with real headings, lists and tables that an author can go on editing.

It reads the few kinds of element that `resources/page.html` writes, so a report has one source for all its formats.
"""

import base64
import io
from datetime import UTC, datetime

import docx
from bs4 import BeautifulSoup, Tag
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Length, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from .table import INDENT, MOST_ROWS_UNSPLIT, printable

_TEXT_WIDTH = Mm(174)
_HEADINGS = {"h1": "Title", "h2": "Heading 1", "h3": "Heading 2", "h4": "Heading 3"}
_LOOKS = {"caution": "Caution", "small": "Note"}
_FIGURE_PIXELS_PER_MM = 3.75
_CHARACTER_WIDTH = Mm(1.6)
_CELL_PADDING = Mm(5)
_BOLD_WIDENING = 1.2
_LONGEST_UNBROKEN = 30
"""In characters. A longer word may be broken across lines."""


def word_document(html: str) -> bytes:
    """The content of a .docx file."""
    page = BeautifulSoup(html, "html.parser")
    document = _blank_document(printable(page.title.get_text()) if page.title else "")
    for element in page.select("body > *"):
        _add(document, element)
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _blank_document(title: str) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title = title[:255]
    about.author = about.comments = ""
    about.created = about.modified = datetime.now(UTC)

    section = document.sections[0]
    section.page_width = Mm(210)
    section.page_height = Mm(297)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(18)
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))

    styles = document.styles
    styles["Normal"].font.name = "Arial"
    styles["Normal"].font.size = Pt(10)
    styles["Normal"].paragraph_format.space_after = Pt(6)
    styles["Title"].font.size = Pt(20)
    for name, size in {"Caution": 10, "Note": 8, "Code": 8, "Cell": 8.5, "Cell number": 8.5}.items():
        style = styles.add_style(name, styles["Normal"].type)
        style.base_style = styles["Normal"]
        style.font.size = Pt(size)
        if name.startswith("Cell"):
            style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(1)
            style.paragraph_format.line_spacing = 1
    styles["Cell number"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    styles["Caution"].font.color.rgb = RGBColor(0x9C, 0x3A, 0x00)
    styles["Note"].paragraph_format.space_before = Pt(4)
    styles["Code"].font.name = "Courier New"
    return document


def _add(document: Document, element: Tag) -> None:
    classes = element.get_attribute_list("class")
    if element.name == "table":
        _add_table(document, element)
    elif element.name == "ul":
        for item in element.select("li"):
            _add_text(document.add_paragraph(style="List Bullet"), item)
    elif element.name == "ol":  # Word's own numbering would run on from one list to the next.
        for number, item in enumerate(element.select("li"), 1):
            _add_text(document.add_paragraph(f"{number}. ", "List"), item)
    elif element.name == "pre":
        document.add_paragraph("\n".join(map(_clean, element.get_text().splitlines())), "Code")
    elif image := element.select_one("img"):
        _add_figure(document, image)
    else:
        look = next((_LOOKS[name] for name in classes if name in _LOOKS), "Normal")
        paragraph = document.add_paragraph(style=_HEADINGS.get(element.name, look))
        paragraph.paragraph_format.page_break_before = "section" in classes
        _add_text(paragraph, element)


def _clean(text: str) -> str:
    """XML has no way to write most control characters, nor these two non-characters."""
    return printable(text).replace("\ufffe", " ").replace("\uffff", " ")


def _add_text(paragraph: Paragraph, element: Tag) -> None:
    for child in element.children:
        name = child.name if isinstance(child, Tag) else ""
        run = paragraph.add_run("\n" if name == "br" else _clean(child.get_text()))
        run.bold = name == "b" or None


def _add_figure(document: Document, image: Tag) -> None:
    png = base64.b64decode(str(image["src"]).partition(",")[2])
    caption = _clean(str(image["alt"]))
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    paragraph.paragraph_format.space_before = Pt(10)
    picture = paragraph.add_run().add_picture(io.BytesIO(png), Mm(int(str(image["width"])) / _FIGURE_PIXELS_PER_MM))
    picture._inline.docPr.set("descr", caption)
    document.add_paragraph(f"{caption}.", "Note")


def _column_widths(texts: list[list[str]]) -> list[Length]:
    """Each column has room for its longest word. What is left goes to those whose cells would wrap."""
    least = []
    wanted = []
    for heading, *cells in zip(*texts, strict=True):
        heading_word = _BOLD_WIDENING * _longest_word([heading])
        least.append(_width(min(max(heading_word, _longest_word(cells)), _LONGEST_UNBROKEN)))
        wanted.append(_width(max(heading_word, len(heading) / 2, *map(len, cells))))
    widths = list(least)
    room = max(0.0, _TEXT_WIDTH - sum(least))
    for done, at in enumerate(sorted(range(len(widths)), key=lambda at: wanted[at] - least[at])):
        extra = min(wanted[at] - least[at], room / (len(widths) - done))
        widths[at] += extra
        room -= extra
    stretch = min(_TEXT_WIDTH / sum(widths), 1.5)
    return [Length(int(width * stretch)) for width in widths]


def _longest_word(texts: list[str]) -> int:
    return max((len(word) for text in texts for word in text.split(" ")), default=0)


def _width(characters: float) -> float:
    return _CELL_PADDING + _CHARACTER_WIDTH * characters


def _add_table(document: Document, element: Tag) -> None:
    lines = [row.select("th, td") for row in element.select("tr")]
    texts = [[_clean(cell.get_text()) for cell in line] for line in lines]
    widths = _column_widths(texts)
    table = document.add_table(len(lines), len(widths))
    table.autofit = False
    rules = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="D5D9E0"/>' for side in ("top", "bottom", "insideH"))
    layout = table._tbl.tblPr.xpath("w:tblLayout")[0]  # Word insists on the order of a table's properties.
    layout.addprevious(parse_xml(f"<w:tblBorders {nsdecls('w')}>{rules}</w:tblBorders>"))
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    # Looking a style up by name for each cell would take most of the time.
    style_ids = {"left": document.styles["Cell"].style_id, "right": document.styles["Cell number"].style_id}
    is_small = len(lines) <= MOST_ROWS_UNSPLIT + 1
    for number, row in enumerate(table.rows):
        properties = row._tr.get_or_add_trPr()
        properties.append(parse_xml(f"<w:cantSplit {nsdecls('w')}/>"))
        if number == 0:
            properties.append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
        # Word keeps a table on one page if each row stays with the next. A long one parts only between entries.
        stays_with_next = number + 1 < len(lines) and (
            is_small or number == 0 or texts[number + 1][0].startswith(INDENT)
        )
        for cell, source, text, width in zip(row.cells, lines[number], texts[number], widths, strict=True):
            cell.width = width
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style_ids[str(source["align"])]
            paragraph.paragraph_format.keep_with_next = stays_with_next or None
            paragraph.add_run(text).bold = number == 0 or None
