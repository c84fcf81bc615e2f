"""Asking the data check's open questions before anything is run."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from ...core.check import open_questions
from ...core.data import Dataset
from ...core.preprocess import Edit
from ..session import Session
from . import choose


def settle(parent: QWidget, data: Dataset, apply: Callable[[Edit], Dataset]) -> bool:
    """Ask each question, and pass its answer to `apply`, which returns the edited data. False if the user cancels."""
    while questions := open_questions(data):
        steps = {fix.title: fix.step for fix in questions[0].fixes}
        answer = choose.answer(parent, questions[0].text, list(steps))
        if answer not in steps:
            return False
        data = apply(steps[answer])
    return True


def settle_session(parent: QWidget, session: Session) -> bool:
    """The same for the open data, where each answer is a step that can be undone."""

    def apply(step: Edit) -> Dataset:
        session.add_step(step)
        return session.data

    return settle(parent, session.data, apply)
