"""Training on any number of classes, one pair at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, TypeVar

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..matrices import Matrix
from ..parallel import cores, parallel_map
from ..progress import stage
from .distinct import distinct_rows
from .frame import as_matrix, frame_for
from .kernel import Kernel
from .machine import Machine
from .points import Points
from .solver import Effort, Solution, solve

Result = TypeVar("Result")


class Pair(NamedTuple):
    """Two classes' share of a problem. `rows` index the distinct rows; the first class has sign +1."""

    first: int
    second: int
    rows: Ints
    signs: Floats
    costs: Floats

    def slots(self) -> Ints:
        """For each row, where its coefficient goes in a table with a line per other class."""
        return np.where(self.signs > 0, self.second - 1, self.first)


@dataclass(frozen=True, eq=False)
class Training:
    machine: Machine
    support: Ints
    """The rows that are the machine's vectors."""
    steps: Ints
    converged: bool


class Problem:
    """Rows with classes from 0 to `class_count` − 1, and for each the bound on its alpha: C × weight."""

    def __init__(self, matrix: Matrix, classes: Ints, class_count: int, costs: Floats, kernel: Kernel) -> None:
        self.matrix, self.classes = as_matrix(matrix), np.array(classes, np.int64)
        self.class_count, self.costs, self.kernel = class_count, np.array(costs, np.float64), kernel
        self.distinct = distinct_rows(self.matrix, self.classes, self.costs)
        self.distinct_classes = self.classes[self.distinct.rows]
        self._members = [np.flatnonzero(self.distinct_classes == own) for own in range(class_count)]
        if sum(len(rows) > 0 for rows in self._members) < 2:
            raise InputError("An SVM needs rows of positive weight from at least two classes; got one class.")
        self._frame = frame_for(kernel, self.matrix, self.distinct.rows)
        precision = np.float64 if kernel.is_linear else np.float32
        self._points = self._frame.prepare(self.matrix, self.distinct.rows, precision)

    def points(self, pair: Pair) -> Points:
        """The pair's rows in the quickest precision that suits the kernel."""
        return self._points if len(pair.rows) == len(self._points) else self._points.take(pair.rows)

    def each_pair(self, task: Callable[[Pair], Result]) -> list[Result]:
        """Run the task on all pairs: large ones in turn, each on all cores, and the rest side by side."""
        pairs = list(combinations(range(self.class_count), 2))
        sizes = np.array([len(self._members[first]) + len(self._members[second]) for first, second in pairs])
        order = np.argsort(-sizes, kind="stable")
        done = np.concatenate([[0], np.cumsum(sizes[order])]) / sizes.sum()

        def run(rank: int) -> Result:
            first, second = pairs[order[rank]]
            rows = np.sort(np.concatenate([self._members[first], self._members[second]]), kind="stable")
            signs = np.where(self.distinct_classes[rows] == first, 1.0, -1.0)
            pair = Pair(first, second, rows, signs, self.distinct.costs[rows])
            if len(pairs) == 1:
                return task(pair)
            with stage(f"Pair {rank + 1} of {len(pairs)}", done[rank], done[rank + 1]):
                return task(pair)

        # Threads would only queue for the interpreter if the pairs are tiny.
        tiny = sizes.mean() * self.matrix.shape[1] < 5000
        alone = len(pairs) if tiny else int((sizes > sizes.sum() / (2 * cores())).sum())
        results = [*map(run, range(alone)), *parallel_map(run, range(alone, len(pairs)))]
        return [results[rank] for rank in np.argsort(order)]

    def solve(self, pair: Pair, effort: Effort, start: Floats | None = None) -> Solution:
        if abs(pair.signs.sum()) == len(pair.signs):  # A class with no rows loses every vote.
            bias = float(pair.signs[:1].sum())
            return Solution(np.zeros(len(pair.rows)), bias, np.full(len(pair.rows), np.inf), 0, True)
        points = self.points(pair)
        if points.rows.dtype == np.float64:
            return solve(None, lambda: points, pair.signs, pair.costs, effort, start)
        originals = self.distinct.rows[pair.rows]
        return solve(points, lambda: self._frame.prepare(self.matrix, originals), pair.signs, pair.costs, effort, start)

    def train(self, effort: Effort | None = None, start: Floats | None = None) -> Training:
        """`start` is a guess at each row's alpha against each other class, shaped (classes − 1, rows)."""
        merged_into, count = self.distinct.merged_into, len(self.distinct.rows)
        if start is not None:
            start = np.array([np.bincount(merged_into + 1, line, count + 1)[1:] for line in start])
        alphas = np.zeros((self.class_count - 1, count))

        def fit(pair: Pair) -> tuple[float, int, bool]:
            cells = pair.slots(), pair.rows
            solution = self.solve(pair, effort or Effort(), None if start is None else start[cells])
            alphas[cells] = solution.alpha
            return solution.bias, solution.steps, solution.converged

        biases, steps, converged = map(np.array, zip(*self.each_pair(fit), strict=True))
        if not (np.isfinite(biases).all() and np.isfinite(alphas).all()):
            raise InputError("The kernel's values overflow. Scale the attributes, or lower gamma or the degree.")

        # A merged row's alpha fills its copies one after another, which keeps the support small.
        largest = np.append(alphas.max(axis=0), 0.0)[merged_into]
        support = np.flatnonzero(largest > self.distinct.cost_before * (1 + 1e-12))
        support = support[np.argsort(self.classes[support], kind="stable")]
        shares = np.clip(alphas[:, merged_into[support]] - self.distinct.cost_before[support], 0, self.costs[support])
        signs = np.where(np.arange(self.class_count - 1)[:, None] >= self.classes[support], 1.0, -1.0)
        counts = np.bincount(self.classes[support], minlength=self.class_count)
        machine = Machine(self.kernel, self.matrix[support], counts, shares * signs, biases)
        if self.kernel.is_linear:  # The solver's intercepts are the decisions at the frame's centre.
            machine.intercepts[:] -= (machine.normals * self._frame.centre).sum(axis=1)
        return Training(machine, support, steps, bool(converged.all()))
