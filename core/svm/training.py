"""Training on any number of classes: one two-class SVM for each pair of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..arrays.matrices import Matrix
from ..errors import InputError
from ..progress import part, stage
from ..runtime.parallel import cores, parallel_map
from .class_groups import GramSolution, class_groups, solve_group
from .distinct import distinct_rows
from .frame import as_matrix, frame_for
from .huge_columns import scaled, shrinking_factors
from .kernel import Kernel
from .machine import Machine, all_pairs
from .points import Points
from .solver import Solution, SolverOptions, most_kernel_bytes, solve

_TINY_PAIR_CELLS = 5000
"""Smaller pairs spend their time in Python, where threads would only wait for each other."""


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

    def take(self, chosen: Ints) -> Pair:
        return Pair(self.first, self.second, self.rows[chosen], self.signs[chosen], self.costs[chosen])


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
        self._members: list[Ints] = [np.flatnonzero(self.distinct_classes == own) for own in range(class_count)]
        if sum(len(rows) > 0 for rows in self._members) < 2:
            raise InputError("An SVM needs rows of positive weight from at least two classes; got one class.")
        self._frame = frame_for(kernel, self.matrix, self.distinct.rows)
        precision = np.float64 if kernel.is_linear else np.float32
        self._points = self._frame.prepare(self.matrix, self.distinct.rows, precision)

    def points(self, pair: Pair) -> Points:
        """The pair's rows in the quickest precision that suits the kernel."""
        return self._points if len(pair.rows) == len(self._points) else self._points.take(pair.rows)

    def each_pair[Result](
        self, task: Callable[[Pair], Result], options: SolverOptions, chosen: Ints | slice = slice(None)
    ) -> list[Result]:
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
        if in_turn < len(pairs):
            at_once = self._pairs_that_fit(sizes[largest_first[in_turn]], options)
            results += parallel_map(run, range(in_turn, len(pairs)), most_threads=at_once)
        return [results[rank] for rank in np.argsort(largest_first)]

    def _pairs_that_fit(self, pair_rows: int, options: SolverOptions) -> int:
        """How many pairs may hold kernel values at once: within the cache, plus as much again as the data."""
        cache_bytes = options.block_megabytes * 2**20
        bytes_per_pair = most_kernel_bytes(self._points, pair_rows, cache_bytes)
        return max(1, int((cache_bytes + 2 * self._points.rows.nbytes) / bytes_per_pair))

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

    def solve_on_one_gram_matrix(self, tolerance: float) -> GramSolution | None:
        """All the pairs, if one Gram matrix suits them."""
        if len(class_groups(self._points, self._members, SolverOptions())) != 1:
            return None
        return solve_group(self._points, self._members, self.distinct.costs, all_pairs(self.class_count), tolerance)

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
        else:
            self._solve_on_gram_matrices(options, alphas, biases, steps, converged)

        def fit(pair: Pair) -> tuple[float, int, bool]:
            cells = (pair.coefficient_lines(), pair.rows)
            guess = alphas[cells]
            solution = self.solve(pair, options, guess if guess.any() and np.isfinite(guess).all() else None)
            alphas[cells] = solution.alpha
            return solution.bias, solution.steps, solution.converged

        if len(unsolved := np.flatnonzero(~converged)):
            biases[unsolved], steps[unsolved], converged[unsolved] = zip(
                *self.each_pair(fit, options, unsolved), strict=True
            )
        if not (np.isfinite(biases).all() and np.isfinite(alphas).all()):
            raise InputError(
                "The dual coefficients or intercepts are not finite, because the kernel's values overflow. "
                "Scale the attributes, or lower gamma or the degree."
            )

        support, coefficients = self._share_among_copies(alphas)
        counts = np.bincount(self.classes[support], minlength=self.class_count)
        # The rows to be scored are not shrunk, so the vectors take the factors twice.
        vectors = scaled(self.matrix[support], self._factors)
        machine = Machine(self.kernel, vectors, counts, coefficients, biases)
        if self.kernel.is_linear:  # The solver saw centred rows, so its intercepts are the decisions at the centre.
            centre = self._frame.centre if self._factors is None else self._frame.centre / self._factors
            machine.intercepts[:] -= (machine.normals * centre).sum(axis=1)
        return TrainingResult(machine, support, steps, bool(converged.all()))

    def _solve_on_gram_matrices(
        self, options: SolverOptions, alphas: Floats, biases: Floats, steps: Ints, converged: Mask
    ) -> None:
        """Fill in the results for the pairs that suit a Gram matrix."""
        pairs = all_pairs(self.class_count)
        groups = class_groups(self._points, self._members, options)
        waiting = np.ones(len(pairs), bool)
        for number, classes in enumerate(groups):
            chosen = np.flatnonzero(waiting & np.isin(pairs, classes).all(axis=1))
            waiting[chosen] = False
            members = [self._members[own] for own in classes]
            pairs_in_group = np.searchsorted(classes, pairs[chosen])
            with part("Solving", number, len(groups)):
                order, svm, steps[chosen], converged[chosen] = solve_group(
                    self._points, members, self.distinct.costs, pairs_in_group, options.tolerance
                )[1:]  # Dropping the Gram matrix here frees it before the next is made.
            biases[chosen] = svm.bias[pairs_in_group[:, 0], pairs_in_group[:, 1]]
            rivals, rows = np.nonzero(svm.alpha)
            # `alphas` has no line for a row's own class.
            lines = classes[rivals] - (classes[rivals] > self.distinct_classes[order[rows]])
            alphas[lines, order[rows]] = svm.alpha[rivals, rows]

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
