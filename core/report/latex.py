"""Tables and documents in LaTeX. They compile with pdfLaTeX, whatever their text holds."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

_PAGE_CHARACTERS = 110
"""What fits across the page of `document`."""
_COLUMN_GAP = 2
_LONGEST_LINE = 32
"""A column with longer text is wrapped."""
_SHORTEST_HEADING_LINE = 8
_MOST_KEY_COLUMNS = 3

_GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"} | {"λ": "lambda"}
_MATHS = {
    "×": r"\times", "≥": r"\geq", "≤": r"\leq", "±": r"\pm", "·": r"\cdot", "−": "-", "µ": r"\mu", "²": "^2",
    "°": r"^\circ", "…": r"\ldots", "↑": r"\uparrow", "↓": r"\downarrow", "<": "<", ">": ">", "|": "|",
    **{letter: "\\" + name for letter, name in _GREEK.items()},
}  # fmt: skip
_ESCAPES = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}",
    "*": "{*}", "–": "--", "—": "---", "‘": "{`}", "’": "'", "“": "``", "”": "''", '"': "''", "`": "{`}",
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}",
    "\N{EM SPACE}": r"\quad{}",
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{mark: f"${formula}$" for mark, formula in _MATHS.items()},
}  # fmt: skip
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
"""For each combining accent, the name of its command."""


def escaped(text: str) -> str:
    """Text that LaTeX prints as it stands."""
    return "".join(map(_character, unicodedata.normalize("NFC", text))).replace("$$", "${}$")


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if not character.isprintable():
        return " "
    if character.isascii():
        return character
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    # pdfLaTeX stops at a character that it does not know. Only the Unicode engines define \Umathchar.
    return rf"{{\ifdefined\Umathchar {character}\else U+{ord(character):04X}\fi}}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: Sequence[int], is_long: bool) -> str:
    """A `tabular`, or a `longtable` that repeats its header on each page.

    A table too wide for a page is cut into several, each beginning with the same columns of names.
    """
    widths = [_width(name, [row[column] for row in rows]) for column, name in enumerate(header)]
    parts = []
    for columns in _pages_of_columns(widths, text_columns):
        alignments = "".join(_alignment(widths[column], column in text_columns) for column in columns)
        heading = _line([_heading(header[column], widths[column], column in text_columns) for column in columns])
        body = [_line([_cell(row[column], column in text_columns) for column in columns]) for row in rows]
        environment = "longtable" if is_long else "tabular"
        top = [rf"\begin{{{environment}}}{{{alignments}}}", r"\hline", heading, r"\hline"]
        if is_long:
            top.append(r"\endhead")
        parts.append("\n".join([*top, *body, r"\hline", rf"\end{{{environment}}}", ""]))
    return ("% Needs \\usepackage{longtable}.\n" if is_long else "") + "\n\\bigskip\n".join(parts)


def _width(name: str, cells: Sequence[str]) -> int:
    """In characters, with the heading wrapped. One more than the longest line means that the cells wrap too."""
    longest_word = max(map(len, name.split()), default=0)
    needed = max(longest_word, min(len(name), _SHORTEST_HEADING_LINE), *map(len, cells), 1)
    return min(needed, _LONGEST_LINE + 1)


def _pages_of_columns(widths: Sequence[int], text_columns: Sequence[int]) -> Iterator[list[int]]:
    def fits(columns: list[int]) -> bool:
        return sum(widths[column] + _COLUMN_GAP for column in columns) <= _PAGE_CHARACTERS

    keys: list[int] = []
    while len(keys) in text_columns and len(keys) < min(_MOST_KEY_COLUMNS, len(widths)):
        keys.append(len(keys))
    page = keys
    for column in range(len(keys), len(widths)):
        if page != keys and not fits([*page, column]):
            yield page
            page = keys
        page = [*page, column]
    yield page


def _alignment(width: int, is_text: bool) -> str:
    if width > _LONGEST_LINE:
        return f"p{{{_LONGEST_LINE // 2}em}}"
    return "l" if is_text else "r"


def _heading(name: str, width: int, is_text: bool) -> str:
    lines = [escaped(line) for line in textwrap.wrap(name, width, break_on_hyphens=False)]
    if len(lines) < 2:
        return "".join(lines)
    return rf"\shortstack[{'l' if is_text else 'r'}]{{" + r"\\".join(lines) + "}"


def _cell(text: str, is_text: bool) -> str:
    return escaped(text if is_text else re.sub(r"^-(?=\d)", "−", text))


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def document(tables: Sequence[tuple[str, str]], figures: Sequence[tuple[str, str]]) -> str:
    """A whole document that shows these files, each given with its caption."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=2cm]{geometry}",
        r"\usepackage{graphicx,longtable}",
        r"\setlength{\parindent}{0pt}",
        r"\setlength{\tabcolsep}{4pt}",
        r"\begin{document}",
    ]
    for file, caption in tables:
        lines += [escaped(caption) + r".\par\nopagebreak\medskip", rf"{{\footnotesize\input{{{file}}}\par}}\bigskip"]
    for file, caption in figures:
        image = rf"\includegraphics[width=\linewidth,height=0.9\textheight,keepaspectratio]{{{file}}}"
        lines += [r"\begin{figure}[p]\centering", image, rf"\caption{{{escaped(caption)}.}}", r"\end{figure}"]
    return "\n".join([*lines, r"\end{document}", ""])
