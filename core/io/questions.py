"""What a table leaves open, and the user's answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import InputError, quoted, suggestion

TOPICS: dict[str, tuple[str, dict[str, str]]] = {
    "sheet": ("The sheet to read.", {}),
    "delimiter": ("What separates values.", {"comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "bar": "Bar"}),
    "header": ("The line with the column names; 0 if there is none.", {}),
    "short-rows": ("For rows with too few values.", {"pad": "The last values are missing"}),
    "decimal": ("The decimal mark.", {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}),
    "dates": ("The order in a date such as 03/04/2021.", {"day-first": "Day first", "month-first": "Month first"}),
    "censored": (
        "For values such as <0.5.",
        {"limit": "Use the limit", "half": "Use half of a lower limit", "missing": "Read as missing"},
    ),
    "text": ("For text among numbers or dates.", {"missing": "Read the text as missing", "labels": "All are labels"}),
    "case": ("Labels that differ in letter case.", {"merge": "Are the same", "keep": "Are different"}),
    "na-labels": ("Whether NA among labels is missing.", {"missing": "Missing", "keep": "A real label"}),
}
"""By name: help, and the possible answers with their wording (none where the answer is free)."""

Answers = Mapping[str, str]
"""By topic, or by "topic:column" for one column."""


def lasting(answers: Answers) -> Answers:
    """The answers that say what values mean, and so hold for later files. A file's layout or locale may change."""
    topics = ("censored", "case", "na-labels")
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


@dataclass
class Interview:
    """Collects an import's notes and questions. An open question is read by its first choice for the preview."""

    answers: Answers
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def __post_init__(self) -> None:
        for key, answer in self.answers.items():
            topic = key.partition(":")[0]
            if topic not in TOPICS:
                raise InputError(f"There is no import option {quoted(topic)}. {suggestion(topic, TOPICS)}")
            if (choices := TOPICS[topic][1]) and answer not in choices:
                raise InputError(f"{topic} must be {' or '.join(choices)}, not {quoted(answer)}.")

    def given(self, topic: str, column: str = "") -> str | None:
        return self.answers.get(f"{topic}:{column}") or self.answers.get(topic)

    def ask(self, topic: str, text: str, column: str = "", choices: Mapping[str, str] | None = None) -> str:
        question = Question(topic, column, text, choices or TOPICS[topic][1], self.given(topic, column))
        self.questions.append(question)
        return question.answer or next(iter(question.choices))
