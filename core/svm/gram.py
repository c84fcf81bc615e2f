"""Solving all the pairs of classes on one kernel matrix, the *Gram matrix*, in a compiled loop.

With many classes, that computes each class's own block once instead of once for each rival, and spends no time in
Python on a pair.

The rows are sorted by class, and class c has those from `edges[c]` up to `edges[c + 1]`. `alpha[r, v]` is row v's
alpha against class r. The margin of a row x of class c against a rival r is then

    Σ alpha[r, v]·K(x, v) over v in c  −  Σ alpha[c, v]·K(x, v) over v in r  +  bias[c, r].
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..runtime.compiled import compiled, inlined
from .dual import Dual, extreme_gradients, intercept
from .layout import ALIGNMENT_SLACK, Form, aligned, lane_count, tile_count
from .smo import solve_working_set

_GIVEN_BLOCK = Form(degree=1, differenced=0, dense=True)
_PASSES = 4
_STEPS_PER_ROW = 100
"""A pair that needs more is ill-conditioned, and is left unconverged."""


class Coefficients(NamedTuple):
    alpha: Floats
    """Shaped (classes, rows)."""
    bias: Floats
    """Shaped (classes, classes), with bias[r, c] = −bias[c, r]."""

    @classmethod
    def zeros(cls, edges: Ints) -> Coefficients:
        class_count = len(edges) - 1
        return cls(np.zeros((class_count, edges[-1])), np.zeros((class_count, class_count)))


class GramProblem(NamedTuple):
    gram: Floats
    """It may have further columns of padding."""
    edges: Ints
    costs: Floats
    tolerance: float
    error: float = 0.0
    """That rounding leaves in a sum of kernel values, per unit norm of its weights."""


def class_edges(classes: Ints, class_count: int = 0) -> Ints:
    return np.append(0, np.cumsum(np.bincount(classes, minlength=class_count)))


@compiled
def pair_rows(edges: Ints, first: int, second: int) -> tuple[Ints, Ints, Floats]:
    """The pair's rows, the rival class of each, and its sign."""
    first_count = edges[first + 1] - edges[first]
    size = first_count + edges[second + 1] - edges[second]
    rows = np.empty(size, np.int64)
    rivals = np.empty(size, np.int64)
    signs = np.empty(size)
    for k in range(size):
        is_first = k < first_count
        rows[k] = edges[first] + k if is_first else edges[second] + k - first_count
        rivals[k] = second if is_first else first
        signs[k] = 1.0 if is_first else -1.0
    return rows, rivals, signs


@compiled
def solve_pairs(problem: GramProblem, pairs: Ints, svm: Coefficients) -> tuple[Ints, Mask]:
    """Improve `svm` in place, from feasible alphas. Returns each pair's steps, and whether it converged."""
    edges = problem.edges
    largest = 0
    for first, second in pairs:
        largest = max(largest, edges[first + 1] - edges[first] + edges[second + 1] - edges[second])
    padded = tile_count(problem.gram, largest) * lane_count(problem.gram)
    block = aligned(np.empty(largest * padded + ALIGNMENT_SLACK, problem.gram.dtype))
    steps = np.empty(len(pairs), np.int64)
    converged = np.empty(len(pairs), np.bool_)
    for number, (first, second) in enumerate(pairs):
        steps[number], converged[number] = _solve_pair(problem, first, second, svm, block)
    return steps, converged


@compiled
def _solve_pair(problem: GramProblem, first: int, second: int, svm: Coefficients, block: Floats) -> tuple[int, bool]:
    gram, edges, costs, tolerance, error = problem
    rows, rivals, signs = pair_rows(edges, first, second)
    size = len(rows)
    padded = tile_count(gram, size) * lane_count(gram)
    dual = Dual(np.empty(size), np.empty(size), np.empty(size), np.empty(size))
    # Given the whole block, SMO reads its rows only for K(x, x). Under a linear kernel, these give that.
    diagonal = np.zeros((size, 1), gram.dtype)
    for k, row in enumerate(rows):
        dual.beta[k] = signs[k] * svm.alpha[rivals[k], row]
        dual.lower[k] = min(signs[k] * costs[row], 0.0)
        dual.upper[k] = max(signs[k] * costs[row], 0.0)
        diagonal[k, 0] = gram[row, row] / 2
        place = _copy(gram[row], edges[first], edges[first + 1], block, k * padded)
        place = _copy(gram[row], edges[second], edges[second + 1], block, place)
        block[place : (k + 1) * padded] = 0

    everyone = np.arange(size)
    steps = 0
    converged = False
    # SMO keeps its gradient in the kernel's precision, so it is checked, and if need be run again.
    for remaining in range(_PASSES, -1, -1):
        beta_norm = _set_gradient(block, padded, signs, dual)
        max_up, min_down = extreme_gradients(dual)
        allowed = tolerance - 2 * error * beta_norm
        converged = max_up - min_down <= allowed
        if converged or not remaining or not allowed > 0 or steps >= _STEPS_PER_ROW * size:
            break
        bias = (max_up + min_down) / 2
        steps_left = _STEPS_PER_ROW * size - steps
        beta, _, taken = solve_working_set(
            diagonal, _GIVEN_BLOCK, dual, everyone, bias, 0.9 * allowed, steps_left, block, everyone
        )
        steps += taken
        for k in range(size):
            dual.beta[k] = beta[k]

    for k, row in enumerate(rows):
        svm.alpha[rivals[k], row] = abs(dual.beta[k])
    svm.bias[first, second] = intercept(dual)
    svm.bias[second, first] = -svm.bias[first, second]
    return steps, converged and np.isfinite(svm.bias[first, second])


@inlined
def _copy(values: Floats, start: int, stop: int, block: Floats, place: int) -> int:
    """Copy a range of the values to a place in the block, and return the place after them."""
    for offset in range(stop - start):
        block[np.uint64(place + offset)] = values[np.uint64(start + offset)]
    return place + stop - start


@compiled
def _set_gradient(block: Floats, padded: int, signs: Floats, dual: Dual) -> float:
    """Compute the gradient anew from β, and return the norm of β."""
    square = 0.0
    for k in range(len(signs)):
        dual.gradient[k] = signs[k]
    for source, beta in enumerate(dual.beta):
        if beta != 0:
            square += beta * beta
            for k in range(len(signs)):
                dual.gradient[k] -= beta * block[np.uint64(source * padded + k)]
    return float(np.sqrt(square))


@inlined
def _dot(kernel: Floats, alpha: Floats, start: int, stop: int) -> float:
    total = 0.0
    for row in range(np.uint64(start), np.uint64(stop)):
        total += kernel[row] * alpha[row]
    return total


@compiled
def margins_of(kernel: Floats, classes: Ints, edges: Ints, svm: Coefficients) -> Floats:
    """The margin of some rows against each class, from their kernel values. Against its own class it is 0."""
    margins = np.zeros((len(classes), len(edges) - 1))
    for position, own in enumerate(classes):
        for rival in range(len(edges) - 1):
            if rival != own:
                support = _dot(kernel[position], svm.alpha[rival], edges[own], edges[own + 1])
                opposition = _dot(kernel[position], svm.alpha[own], edges[rival], edges[rival + 1])
                margins[position, rival] = support - opposition + svm.bias[own, rival]
    return margins


def smallest_margins(kernel: Floats, classes: Ints, edges: Ints, svm: Coefficients) -> Floats:
    """Each row's margin against its strongest rival."""
    margins = margins_of(kernel, classes, edges, svm)
    margins[np.arange(len(classes)), classes] = np.inf
    return np.asarray(margins.min(axis=1))
