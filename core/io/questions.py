"""What a table leaves open, and the user's answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import InputError, quoted, suggestion

TOPICS: dict[str, tuple[str, dict[str, str]]] = {
    "encoding": ("The encoding of text that is not Unicode, such as windows-1250 or shift_jis.", {}),
    "sheet": ("The sheet to read.", {}),
    "delimiter": (
        "What separates values.",
        {"comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "bar": "Bar", "space": "Spaces"},
    ),
    "header": ("The line with the column names; 0 if there is none.", {}),
    "short-rows": ("For rows with too few values.", {"pad": "The last values are missing"}),
    "decimal": ("The decimal mark.", {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}),
    "dates": ("The order in a date such as 03/04/2021.", {"day-first": "Day first", "month-first": "Month first"}),
    "censored": (
        "For values such as <0.5.",
        {"limit": "Use the limit", "half": "Use half of a lower limit", "missing": "Read as missing"},
    ),
    "text": ("For text among numbers or dates.", {"missing": "Read the text as missing", "labels": "All are labels"}),
    "none": ("For the word none among numbers.", {"zero": "It means 0", "missing": "It is missing"}),
    "codes": ("For numbers that may be codes.", {"labels": "They are codes or lists", "numbers": "They are numbers"}),
    "units": (
        "For cells that may be in another unit than their column.",
        {"missing": "Read those cells as missing", "same": "All are in the same unit"},
    ),
    "percent": ("How to read 6.5%.", {"points": "As 6.5", "fraction": "As 0.065"}),
    "day-numbers": (
        "For dates that are written as a count of days.",
        {
            "excel": "From 1900, as in Excel",
            "sas": "From 1960, as in SAS and Stata",
            "unix": "From 1970, as in R",
            "numbers": "They are not dates",
        },
    ),
    "case": ("Labels that differ in letter case.", {"merge": "Are the same", "keep": "Are different"}),
    "na-labels": ("Whether NA among labels is missing.", {"missing": "Missing", "keep": "A real label"}),
    "read": (
        "How much to hold in memory. By default, a large file is read in pieces where the command can.",
        {"whole": "The whole file", "pieces": "A piece at a time", "sample": "Only a sample"},
    ),
}
"""By name: help, and the possible answers with their wording (none where the answer is free)."""

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16-le": "Unicode (UTF-16)",
    "windows-1252": "Western European (Windows)",
    "macintosh": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "windows-1250": "Central European (Windows)",
    "iso-8859-2": "Central European (ISO)",
    "windows-1251": "Cyrillic (Windows)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "windows-1258": "Vietnamese",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified (GBK)",
    "cp950": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift-JIS)",
    "euc-jp": "Japanese (EUC)",
    "cp949": "Korean",
}
"""Those that the window offers. Any that Python knows may be given."""

Answers = Mapping[str, str]
"""By topic, or by "topic:column" for one column."""

Habits = Mapping[str, set[str]]
"""How a table writes "decimal" marks, "dates" and "gaps", going by the cells that leave no doubt."""


def lasting(answers: Answers) -> Answers:
    """The answers that say what values mean, and so hold for later files. A file's layout or locale may change."""
    topics = ("censored", "case", "na-labels", "none", "percent")
    return {key: answer for key, answer in answers.items() if key.partition(":")[0] in topics}


@dataclass(frozen=True)
class Question:
    topic: str
    column: str
    text: str
    choices: Mapping[str, str]
    answer: str | None

    @property
    def key(self) -> str:
        return f"{self.topic}:{self.column}" if self.column else self.topic

    def for_command_line(self) -> str:
        return f"{self.text} Settle it with {' or '.join(f'--{self.topic} {choice}' for choice in self.choices)}."

    def for_one_column(self) -> str:
        """For a question that only a later piece raises. An answer for the whole file might not reach the sample."""
        if not self.column:
            return self.for_command_line()
        options = (f"--{self.topic} {quoted(f'{self.column}={choice}', 200)}" for choice in self.choices)
        return f"{self.text} Settle it with {' or '.join(options)}."


@dataclass
class Interview:
    """Collects an import's notes and questions. An open question is read by its first choice for the preview."""

    answers: Answers
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    assumed_encoding: str = ""
    settled: Habits | None = None
    """For a piece of a large file, what the file's sample showed. The piece must not contradict it."""
    shown: Habits = field(default_factory=dict)
    two_classes: set[str] = field(default_factory=set)
    """The columns of numbers that were taken for two classes."""

    def __post_init__(self) -> None:
        for key, answer in self.answers.items():
            topic = key.partition(":")[0]
            if topic not in TOPICS:
                raise InputError(f"There is no import option {quoted(topic)}. {suggestion(topic, TOPICS)}")
            if (choices := TOPICS[topic][1]) and answer not in choices:
                raise InputError(f"{topic} must be {' or '.join(choices)}, not {quoted(answer)}.")

    def assume(self, encoding: str) -> None:
        """Record that the text is not Unicode, and was read in this encoding."""
        self.assumed_encoding = encoding
        self.notes.append(
            f"The file is not Unicode, so its encoding is assumed to be {encoding} (Western European). "
            "If names or labels look wrong, choose another encoding (--encoding on the command line)."
        )

    def given(self, topic: str, column: str = "") -> str | None:
        """The answer for this column, or else for the whole file."""
        return self.given_for_column(topic, column) or self.answers.get(topic)

    def given_for_column(self, topic: str, column: str) -> str | None:
        return self.answers.get(f"{topic}:{column}")

    def ask(self, topic: str, text: str, column: str = "", choices: Mapping[str, str] | None = None) -> str:
        question = Question(topic, column, text, choices or TOPICS[topic][1], self.given(topic, column))
        self.questions.append(question)
        return question.answer or next(iter(question.choices))
