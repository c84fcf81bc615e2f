"""Training on any number of classes: one two-class SVM for each pair of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..arrays.matrices import Matrix
from ..errors import InputError
from ..progress import report, stage
from ..runtime.parallel import cores, parallel_map, parallel_ranges
from .distinct import distinct_rows
from .frame import as_matrix, frame_for
from .gram import Coefficients, GramProblem, all_pairs, class_edges, solve_pairs
from .huge_columns import scaled, shrinking_factors
from .kernel import Kernel
from .machine import Machine
from .points import Points
from .solver import Solution, SolverOptions, solve

Result = TypeVar("Result")

_TINY_PAIR_CELLS = 5000
"""Smaller pairs spend their time in Python, where threads would only wait for each other."""
_GRAM_PAIR_ROWS = 256
_GRAM_PAIR_ROWS_IF_WIDE = 1500
"""In larger pairs, the many rows that never become support vectors would waste too much of a Gram matrix."""
_WORK_PER_PAIR_ROW = 5000


class Pair(NamedTuple):
    """Two classes' share of a problem. `rows` index the distinct rows; the first class has sign +1."""

    first: int
    second: int
    rows: Ints
    signs: Floats
    costs: Floats

    def coefficient_lines(self) -> Ints:
        """For each row, the line of `Machine.coefficients` that is for its rival in this pair."""
        return np.where(self.signs > 0, self.second - 1, self.first)

    def take(self, chosen: Ints) -> "Pair":
        return Pair(self.first, self.second, self.rows[chosen], self.signs[chosen], self.costs[chosen])


class GramSolution(NamedTuple):
    problem: GramProblem
    order: Ints
    """The distinct row that each row of the Gram matrix is."""
    svm: Coefficients
    steps: Ints
    converged: Mask


@dataclass(frozen=True, eq=False)
class TrainingResult:
    machine: Machine
    support: Ints
    """The original rows that are the machine's vectors."""
    steps: Ints
    """The SMO steps that each pair took."""
    converged: bool


class Problem:
    """An SVM's training problem, with its rows merged and prepared.

    Parameters
    ----------
    matrix : array or SparseMatrix of shape (rows, columns)
    classes : int array of shape (rows,)
        From 0 to `class_count` − 1.
    class_count : int
    costs : array of shape (rows,)
        The upper bound on each row's alpha: C × its weight. Rows of no cost are left out.
    kernel : Kernel

    Attributes
    ----------
    distinct : Distinct
        The rows that the solver sees, in which copies are merged.
    distinct_classes : int array
        The class of each of those.
    """

    def __init__(self, matrix: Matrix, classes: Ints, class_count: int, costs: Floats, kernel: Kernel) -> None:
        self._factors = shrinking_factors(matrix, float(np.mean(costs))) if kernel.name == "linear" else None
        self.matrix = scaled(as_matrix(matrix), self._factors)
        self.classes = np.array(classes, np.int64)
        self.class_count = class_count
        self.costs = np.array(costs, np.float64)
        self.kernel = kernel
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

    def each_pair(self, task: Callable[[Pair], Result], chosen: Ints | slice = slice(None)) -> list[Result]:
        """The task's result for each chosen pair of classes, numbered as in `Machine`.

        Large pairs run in turn, each on all cores. The rest run side by side, each on one.
        """
        pairs = all_pairs(self.class_count)[chosen].tolist()
        if len(pairs) == 1:
            return [task(self._pair(*pairs[0]))]
        sizes = np.array([len(self._members[first]) + len(self._members[second]) for first, second in pairs])
        largest_first = np.argsort(-sizes, kind="stable")
        progress = np.concatenate([[0], np.cumsum(sizes[largest_first])]) / sizes.sum()

        def run(rank: int) -> Result:
            with stage(f"Pair {rank + 1} of {len(pairs)}", progress[rank], progress[rank + 1]):
                return task(self._pair(*pairs[largest_first[rank]]))

        if sizes.mean() * self.matrix.shape[1] < _TINY_PAIR_CELLS:
            in_turn = len(pairs)
        else:  # On one core, a pair of over half a core's share of the work could leave the others idle at the end.
            in_turn = int(np.count_nonzero(sizes > sizes.sum() / (2 * cores())))
        results = [run(rank) for rank in range(in_turn)]
        results += parallel_map(run, range(in_turn, len(pairs)))
        return [results[rank] for rank in np.argsort(largest_first)]

    def _pair(self, first: int, second: int) -> Pair:
        rows = np.sort(np.concatenate([self._members[first], self._members[second]]), kind="stable")
        signs = np.where(self.distinct_classes[rows] == first, 1.0, -1.0)
        return Pair(first, second, rows, signs, self.distinct.costs[rows])

    def solve(self, pair: Pair, options: SolverOptions, start: Floats | None = None) -> Solution:
        """Solve one pair. `start` is a guess at the alpha of each of its rows."""
        size = len(pair.rows)
        if abs(pair.signs.sum()) == size:  # A class has no rows. A constant decision makes it lose the vote.
            bias = float(pair.signs[0]) if size else 0.0
            return Solution(np.zeros(size), bias, margins=np.full(size, np.inf), steps=0, converged=True)

        def in_float64(chosen: Ints) -> Points:
            return self._frame.prepare(self.matrix, self.distinct.rows[pair.rows[chosen]])

        return solve(self.points(pair), in_float64, pair.signs, pair.costs, options, start)

    def suits_gram_matrix(self, options: SolverOptions) -> bool:
        """Whether to solve all pairs on one kernel matrix: it fits, and its values are dear or the pairs tiny."""
        rows = len(self._points)
        pair_rows = 2 * rows / self.class_count
        fits = rows * rows * self._points.rows.itemsize <= options.block_megabytes * 2**20
        most_rows = _GRAM_PAIR_ROWS_IF_WIDE if self._points.form.dense else _GRAM_PAIR_ROWS
        return fits and pair_rows <= most_rows and all(map(len, self._members)) and options.max_steps is None

    def solve_on_gram_matrix(self, tolerance: float) -> GramSolution:
        order = np.concatenate(self._members)
        points = self._points.take(order)
        edges = class_edges(self.distinct_classes)
        gram = points.block(np.arange(len(order)), points.tiles())
        problem = GramProblem(gram, edges, self.distinct.costs[order], float(tolerance), points.rounding_error())
        svm = Coefficients.zeros(edges)
        pairs = all_pairs(self.class_count)
        steps = np.empty(len(pairs), np.int64)
        converged = np.empty(len(pairs), bool)

        def solve_range(start: int, stop: int) -> None:
            report("Solving", start / len(pairs))
            steps[start:stop], converged[start:stop] = solve_pairs(problem, pairs[start:stop], svm)

        parallel_ranges(solve_range, len(pairs), work=_WORK_PER_PAIR_ROW * len(order) * self.class_count)
        return GramSolution(problem, order, svm, steps, converged)

    def train(self, options: SolverOptions | None = None, start: Floats | None = None) -> TrainingResult:
        """Solve every pair.

        `start` is a guess at each original row's alpha against each other class, shaped (classes − 1, rows).
        """
        options = options or SolverOptions()
        pairs = all_pairs(self.class_count)
        alphas = np.zeros((self.class_count - 1, len(self.distinct.rows)))
        biases: Floats = np.zeros(len(pairs))
        steps: Ints = np.zeros(len(pairs), np.int64)
        converged: Mask = np.zeros(len(pairs), bool)
        if start is not None:
            alphas[:] = [self._sum_over_copies(line) for line in start]
        elif self.suits_gram_matrix(options):
            _, order, svm, steps, converged = self.solve_on_gram_matrix(options.tolerance)
            # `alphas` has no line for a row's own class.
            before_own = np.arange(self.class_count - 1)[:, None] < self.distinct_classes[order]
            alphas[:, order] = np.where(before_own, svm.alpha[:-1], svm.alpha[1:])
            biases = svm.bias[pairs[:, 0], pairs[:, 1]]

        def fit(pair: Pair) -> tuple[float, int, bool]:
            cells = (pair.coefficient_lines(), pair.rows)
            guess = alphas[cells]
            solution = self.solve(pair, options, guess if guess.any() and np.isfinite(guess).all() else None)
            alphas[cells] = solution.alpha
            return solution.bias, solution.steps, solution.converged

        if len(unsolved := np.flatnonzero(~converged)):
            biases[unsolved], steps[unsolved], converged[unsolved] = zip(*self.each_pair(fit, unsolved), strict=True)
        if not (np.isfinite(biases).all() and np.isfinite(alphas).all()):
            raise InputError("The kernel's values overflow. Scale the attributes, or lower gamma or the degree.")

        support, coefficients = self._share_among_copies(alphas)
        counts = np.bincount(self.classes[support], minlength=self.class_count)
        # The rows to be scored are not shrunk, so the vectors take the factors twice.
        vectors = scaled(self.matrix[support], self._factors)
        machine = Machine(self.kernel, vectors, counts, coefficients, biases)
        if self.kernel.is_linear:  # The solver saw centred rows, so its intercepts are the decisions at the centre.
            centre = self._frame.centre if self._factors is None else self._frame.centre / self._factors
            machine.intercepts[:] -= (machine.normals * centre).sum(axis=1)
        return TrainingResult(machine, support, steps, bool(converged.all()))

    def _sum_over_copies(self, values: Floats) -> Floats:
        """From a value for each original row, a value for each distinct row."""
        # Shifted by one, so that the dropped rows, marked -1, fall in a first bin that is then left off.
        sums = np.bincount(self.distinct.merged_into + 1, values, minlength=len(self.distinct.rows) + 1)
        return np.asarray(sums[1:], np.float64)

    def _share_among_copies(self, alphas: Floats) -> tuple[Ints, Floats]:
        """From the distinct rows' alphas, the original support rows, by class, and their signed coefficients.

        A merged row's alpha fills its copies to their bounds one after another, which keeps the support small.
        """
        merged_into = self.distinct.merged_into
        cost_before = self.distinct.cost_before
        largest_alpha = np.append(alphas.max(axis=0), 0.0)[merged_into]  # Index -1 reads the 0, for dropped rows.
        support = np.flatnonzero(largest_alpha > cost_before * (1 + 1e-12))
        support = support[np.argsort(self.classes[support], kind="stable")]
        shares = np.clip(alphas[:, merged_into[support]] - cost_before[support], 0, self.costs[support])
        # From a row's own class on, the lines are for later classes, against which it has the sign +1.
        lines = np.arange(self.class_count - 1)[:, None]
        signs = np.where(lines >= self.classes[support], 1.0, -1.0)
        return support, shares * signs
