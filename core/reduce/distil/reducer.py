"""The `distil` reducer: start from good rows, move them in stages, and keep the stage that validates best."""

from dataclasses import dataclass

import numpy as np

from ...progress import part, stage
from ...runtime.parallel import serial_blas
from ..base import Reduction, Task
from ..sized import SizedReducer
from .journey import Journey
from .judge import Judge
from .nearness import nearness
from .space import Space
from .start import starts
from .valid_rows import ValidRows

MOST_ROWS = 2000
"""The kernel matrix of the moving rows grows as their square, and solving with it as their cube."""
_MOST_CELLS = 20_000_000


@dataclass(kw_only=True)
class Distil(SizedReducer):
    """Makes synthetic rows, moved until an SVM trained on them alone fits all the rows. The fewest rows for an SVM."""

    name = "distil"
    title = "Distil"

    @property
    def consults_classifier(self) -> bool:
        return True

    def _shrink(self, task: Task, budget: int) -> Reduction:
        most = max(task.data.classes_present(), min(MOST_ROWS, _MOST_CELLS // task.matrix.shape[1]))
        with serial_blas():
            reduction = _distilled(task, min(budget, most), self.weights)
        if budget > most:
            return reduction.noting(f"{self.title} makes at most {most:,} rows, fewer than the {budget:,} allowed.")
        return reduction


def _distilled(task: Task, budget: int, weighted: bool) -> Reduction:
    with stage("Choosing rows to start from", 0, 0.2):
        judge = Judge(task)
        valid = ValidRows(task.data, task.population.encoder, Space(task.matrix, task.kernel))
        training = np.flatnonzero(judge.training_weights)
        journeys = [
            Journey(task, each, weighted, valid, judge) for each in starts(task, training, budget, weighted, valid)
        ]
    with stage("Moving rows", 0.2, 0.95):
        for number, journey in enumerate(journeys):
            with part(f"Run {number + 1}", number, len(journeys)):
                journey.travel()
    best = min(journeys, key=lambda journey: journey.loss)

    motion = tuple(valid.table(encoded, best.classes, best.weights) for encoded in best.way)
    notes = [nearness(task.matrix, valid.space, best.way[-1], task.random())]
    if len(motion) == 1:
        notes.insert(0, "Moving the rows did not help in validation, so they stay where they started.")
    return Reduction(motion[-1], np.full(len(task.data), -1), tuple(notes), motion=motion)
