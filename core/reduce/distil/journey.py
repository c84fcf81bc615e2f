"""One run from a start: moving the rows in stages, rounding them on the way, and ending where they validate best."""

import math
from collections.abc import Iterator

import numpy as np

from ...arrays import Floats
from ...arrays.matrices import Matrix, SparseMatrix
from ...progress import report
from ...svm import Problem
from ..base import Task
from ..representatives import class_totalled
from .descent import Descent
from .gradient import SmallSvm
from .judge import Judge, is_acceptable
from .start import Start
from .valid_rows import ValidRows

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


class Journey:
    """The way that some rows go. `travel` finds it.

    Attributes
    ----------
    classes, weights : arrays with an entry per kept row
    way : list of arrays
        Valid encoded rows, at each stage from the start up to the best.
    loss : float
        The judge's, at the last of those.
    """

    def __init__(self, task: Task, start: Start, weighted: bool, valid: ValidRows, judge: Judge) -> None:
        self.classes = start.classes
        self.weights: Floats = np.ones(len(start.classes))
        if weighted:  # Equal within a class, so that a tool without row weights can use class weights instead.
            self.weights = class_totalled(self.weights, start.classes, task.data.class_weights())
        self.way: list[Floats] = []
        self.loss = math.inf
        self._task = task
        self._valid = valid
        self._space = valid.space
        self._judge = judge
        self._random = task.random()
        # Without a kernel narrower than the data, the spread of the data sets the scale.
        self._width = 1 / math.sqrt(max(task.population.gamma, task.kernel.gamma if task.kernel.name == "rbf" else 0))
        problem = self._problem(start.rows)
        self._svm = SmallSvm(self._space, judge.classes, problem.classes, problem.costs, start.teacher)
        kept = self._space.coordinates(start.rows)
        self._descent = Descent(self._svm, valid, kept, judge.training_weights, start.most_sharpness, self._random)

    def travel(self) -> None:
        since_accepted = []
        losses = []
        for encoded in self._stages():
            since_accepted.append(encoded)
            margins = self._svm.margins(self._space.coordinates(encoded), self._judge.rows)
            losses.append(self._judge.loss_shares(margins))
            if not self.way or is_acceptable(losses):
                self.way += since_accepted
                since_accepted = []
            if encoded.size > _MOST_CELLS_TO_WATCH:
                del self.way[1:-1]
                since_accepted = []
        # The descent's own SVM is solved roughly, in float32. The real one has the last word.
        at_start = self._exact_loss(self.way[0])
        self.loss = self._exact_loss(self.way[-1])
        if self.loss > at_start:
            del self.way[1:]
            self.loss = at_start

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
        return self._task.svm.problem(encoded, self.classes, self.weights, self._task.kernel)[0]
