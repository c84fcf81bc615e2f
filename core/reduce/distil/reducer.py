"""The `distil` reducer: start from good rows, move them in stages, and keep the stage that validates best."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...arrays.matrices import Matrix, SparseMatrix
from ...progress import report, stage
from ...runtime.parallel import serial_blas
from ...svm import Problem
from ..base import Reduction, Task
from ..representatives import class_totalled
from ..sized import SizedReducer
from .descent import Descent
from .gradient import SmallSvm
from .judge import Judge
from .nearness import nearness
from .space import Space
from .start import start_from
from .valid_rows import ValidRows

MOST_ROWS = 2000
"""The kernel matrix of the moving rows grows as their square, and solving with it as their cube."""
_MOST_CELLS = 20_000_000
_MOST_CELLS_TO_WATCH = 500_000
"""Beyond this many in the kept rows, only their start and their end are recorded."""

_STAGES = 12
_SETTLING = range(4, 12)
"""The stages before which coarse cells are rounded, some at a time, so that the others can make up for them."""
_STEPS_PER_STAGE = (4, 25)
_WORK = 6e10
_WORK_PER_CELL = (12_000, 500_000)
"""The multiply-adds to spend: `_WORK`, but within these bounds for each cell of the data."""
_FIRST_STEP = 0.1
"""As a share of the kernel's width. It falls linearly to 0."""
_FINE = 0.01
"""Rounding by less than this share of the kernel's width can wait until the end."""
_SPARSE_FILL = 8
"""A sparse row may end with this many times the non-zero cells of an average real one."""
_SPARSE_DENSITY = 0.04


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
            with stage("Choosing rows to start from", 0, 0.2):
                distillation = _Distillation(task, min(budget, most), self.weights)
            with stage("Moving rows", 0.2, 1):
                reduction = distillation.run()
        if budget > most:
            return reduction.noting(f"{self.title} makes at most {most:,} rows, fewer than the {budget:,} allowed.")
        return reduction


class _Distillation:
    def __init__(self, task: Task, budget: int, weighted: bool) -> None:
        self._task = task
        self._judge = Judge(task)
        start, classes, teacher = start_from(task, np.flatnonzero(self._judge.training_weights), budget, weighted)
        self._classes = classes
        self._weights: Floats = np.ones(len(classes))
        if weighted:  # Equal within a class, so that a tool without row weights can use class weights instead.
            self._weights = class_totalled(self._weights, classes, task.data.class_weights())
        self._random = task.random()
        self._space = Space(task.matrix, task.kernel)
        self._valid = ValidRows(task.data, task.population.encoder, self._space)
        # Without a kernel narrower than the data, the spread of the data sets the scale.
        self._width = 1 / math.sqrt(max(task.population.gamma, task.kernel.gamma if task.kernel.name == "rbf" else 0))

        problem = self._problem(start)
        self._svm = SmallSvm(self._space, self._judge.classes, problem.classes, problem.costs, teacher)
        kept = self._space.coordinates(start)
        self._descent = Descent(self._svm, self._valid, kept, self._judge.training_weights, self._random)

    def run(self) -> Reduction:
        way = self._way()
        notes = []
        # The descent's own SVM is solved roughly, in float32. The real one has the last word.
        if len(way) == 1 or self._exact_loss(way[-1]) > self._exact_loss(way[0]):
            way = way[:1]
            notes.append("Moving the rows did not help in validation, so they stay where they started.")
        motion = tuple(self._valid.table(encoded, self._classes, self._weights) for encoded in way)
        notes.append(nearness(self._task.matrix, self._space, way[-1], self._random))
        return Reduction(motion[-1], np.full(len(self._task.data), -1), tuple(notes), motion=motion)

    def _way(self) -> list[Floats]:
        """The stages from the start up to the one that validates best."""
        way: list[Floats] = []
        since_accepted = []
        for encoded in self._stages():
            since_accepted.append(encoded)
            if self._judge.accepts(self._svm.margins(self._space.coordinates(encoded), self._judge.rows)) or not way:
                way += since_accepted
                since_accepted = []
            if encoded.size > _MOST_CELLS_TO_WATCH:
                del way[1:-1]
                since_accepted = []
        return way

    def _exact_loss(self, encoded: Floats) -> float:
        matrix = self._task.matrix
        rows = SparseMatrix.about(matrix.base, encoded) if isinstance(matrix, SparseMatrix) else encoded
        return self._judge.loss(self._problem(rows).train().machine)

    def _stages(self) -> Iterator[Floats]:
        """Valid encoded rows: those at the start, and after each stage."""
        descent = self._descent
        yield self._valid.rounded(descent.kept)
        for number, stage_lengths in enumerate(np.split(self._step_lengths(), _STAGES)):
            report(f"Stage {number + 1} of {_STAGES}", number / _STAGES)
            if number in _SETTLING:
                self._settle(stages_left=_SETTLING.stop - number)
            if not descent.advance(stage_lengths):
                return
            yield self._valid.rounded(descent.kept)

    def _step_lengths(self) -> Floats:
        """Many kept rows make each step slow, but start so well that fewer and shorter steps will do."""
        kept, columns = self._descent.kept.shape
        cells = self._space.rows.size  # Of a sparse array, this counts the stored cells.
        work_per_value = cells / len(self._task.data) + 150
        work_per_step = kept * ((self._descent.batch_size + kept) * work_per_value + 1000 * columns)
        affordable = cells * np.clip(_WORK / max(cells, 1), *_WORK_PER_CELL) / work_per_step / _STAGES
        steps = int(np.clip(affordable, *_STEPS_PER_STAGE))
        first = _FIRST_STEP * self._width * (steps / _STEPS_PER_STAGE[1]) ** 0.75
        return np.linspace(first, 0, steps * _STAGES, endpoint=False)

    def _settle(self, stages_left: int) -> None:
        """Round a random share of the coarse cells for good. At the last call, that is all of them."""
        descent = self._descent
        owners = self._valid.owners
        draws = self._random.random((len(descent.kept), owners[-1] + 1), np.float32)[:, owners]
        due = (draws * stages_left < 1) & self._valid.coarse(_FINE * self._width)
        np.copyto(descent.kept, self._space.coordinates(self._valid.rounded(descent.kept)), where=due)
        descent.settled |= due
        if isinstance(self._task.matrix, SparseMatrix):
            rows, columns = self._task.matrix.shape
            fill = min(_SPARSE_FILL * self._space.rows.nnz / rows, _SPARSE_DENSITY * columns)
            dropped = columns - min(columns, int(fill * 1.5 ** (stages_left - 1)) + 1)
            sizes = np.abs(descent.kept)
            faint = sizes < np.partition(sizes, dropped, axis=1)[:, dropped, None]
            descent.kept[faint] = 0
            descent.settled |= faint

    def _problem(self, encoded: Matrix) -> Problem:
        return self._task.svm.problem(encoded, self._classes, self._weights, self._task.kernel)[0]
