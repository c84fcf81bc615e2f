"""The compiled loops over a small SVM's pairs of classes: training, the loss, and the way back through both.

The SVM's rows are sorted by class, and class c has those from `edges[c]` up to `edges[c + 1]`. `alpha[r, v]` is
row v's alpha against class r. The margin of a row x of class c against a rival r is then

    Σ alpha[r, v]·K(x, v) over v in c  −  Σ alpha[c, v]·K(x, v) over v in r  +  bias[c, r].

A name that starts with `d_` is the gradient of the loss with respect to what follows.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...runtime.compiled import compiled
from ...svm.dual import Dual, extreme_gradients
from ...svm.layout import Form, aligned_zeros, lane_count, tile_count
from ...svm.smo import solve_working_set

_TOLERANCE = 0.01
"""The rows move again after every fit, so a finer one would be wasted."""
_SMO_STEPS_PER_ROW = 50
_RIDGE = 1e-3
"""Added to the kernel's diagonal, as a share of it. Without it, two rows that nearly meet get a huge gradient."""
_NEGLIGIBLE = 1e-4
"""A pull below this share of the strongest is passed over. With many classes, most are."""
_GIVEN_BLOCK = Form(degree=1, differenced=0, dense=True)


class Coefficients(NamedTuple):
    alpha: Floats
    """Shaped (classes, rows)."""
    bias: Floats
    """Shaped (classes, classes), with bias[r, c] = −bias[c, r]."""

    @classmethod
    def zeros(cls, edges: Ints) -> "Coefficients":
        class_count = len(edges) - 1
        return cls(np.zeros((class_count, edges[-1])), np.zeros((class_count, class_count)))


@compiled
def _pair_rows(edges: Ints, first: int, second: int) -> tuple[Ints, Ints, Floats]:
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
def _train_pair(gram: Floats, edges: Ints, costs: Floats, first: int, second: int, svm: Coefficients) -> None:
    """Solve one pair on the kernel matrix `gram`, starting from the alphas that it has."""
    rows, rivals, signs = _pair_rows(edges, first, second)
    size = len(rows)
    padded = tile_count(gram, size) * lane_count(gram)
    block = aligned_zeros(size * padded, gram)
    dual = Dual(np.empty(size), np.empty(size), np.empty(size), np.empty(size))
    for k, row in enumerate(rows):
        dual.beta[k] = signs[k] * svm.alpha[rivals[k], row]
        dual.lower[k] = min(signs[k] * costs[row], 0.0)
        dual.upper[k] = max(signs[k] * costs[row], 0.0)
    # Given the whole block, the solver reads its rows only for K(x, x). Under a linear kernel, these give that.
    lengths = np.zeros((size, 2), gram.dtype)
    for k, row in enumerate(rows):
        lengths[k, 0] = np.sqrt(abs(gram[row, row]))
        for other in range(size):
            block[np.uint64(k * padded + other)] = gram[row, np.uint64(rows[other])]
    _set_gradient(block, signs, dual)

    steps = _SMO_STEPS_PER_ROW * size
    beta, _ = solve_working_set(
        lengths, _GIVEN_BLOCK, dual, np.arange(size), svm.bias[first, second], _TOLERANCE, steps, block
    )
    for k, row in enumerate(rows):
        dual.beta[k] = beta[k]
        svm.alpha[rivals[k], row] = abs(beta[k])
    _set_gradient(block, signs, dual)
    max_up, min_down = extreme_gradients(dual)
    svm.bias[first, second] = (max_up + min_down) / 2
    svm.bias[second, first] = -svm.bias[first, second]


@compiled
def _set_gradient(block: Floats, signs: Floats, dual: Dual) -> None:
    size = len(signs)
    padded = len(block) // size
    for k in range(size):
        total = 0.0
        for other in range(size):
            total += block[np.uint64(k * padded + other)] * dual.beta[other]
        dual.gradient[k] = signs[k] - total


@compiled
def train_pairs(gram: Floats, edges: Ints, costs: Floats, svm: Coefficients) -> None:
    """Bring the SVM up to date with the kernel matrix `gram` of its rows."""
    for first in range(len(edges) - 1):
        for second in range(first + 1, len(edges) - 1):
            _train_pair(gram, edges, costs, first, second, svm)


@compiled
def _dot(kernel: Floats, alpha: Floats, start: int, stop: int) -> float:
    total = 0.0
    for row in range(np.uint64(start), np.uint64(stop)):
        total += kernel[row] * alpha[row]
    return total


@compiled
def margins_of(kernel: Floats, classes: Ints, edges: Ints, svm: Coefficients) -> Floats:
    """Each batch row's margin against each class, from its kernel values. Against its own class it is 0."""
    margins = np.zeros((len(classes), len(edges) - 1))
    for position, own in enumerate(classes):
        for rival in range(len(edges) - 1):
            if rival != own:
                support = _dot(kernel[position], svm.alpha[rival], edges[own], edges[own + 1])
                opposition = _dot(kernel[position], svm.alpha[own], edges[rival], edges[rival + 1])
                margins[position, rival] = support - opposition + svm.bias[own, rival]
    return margins


@compiled
def back_through_margins(
    kernel: Floats, classes: Ints, edges: Ints, svm: Coefficients, d_margins: Floats, d_svm: Coefficients
) -> Floats:
    """The gradient in the batch's kernel values. That in the coefficients is added to `d_svm`."""
    d_kernel = np.zeros_like(kernel)
    negligible = _NEGLIGIBLE * np.abs(d_margins).max()
    for position, own in enumerate(classes):
        for rival in range(len(edges) - 1):
            pull = d_margins[position, rival]
            if abs(pull) <= negligible:
                continue
            for row in range(np.uint64(edges[own]), np.uint64(edges[own + 1])):
                d_kernel[position, row] += pull * svm.alpha[rival, row]
                d_svm.alpha[rival, row] += pull * kernel[position, row]
            for row in range(np.uint64(edges[rival]), np.uint64(edges[rival + 1])):
                d_kernel[position, row] -= pull * svm.alpha[own, row]
                d_svm.alpha[own, row] -= pull * kernel[position, row]
            d_svm.bias[own, rival] += pull
    return d_kernel


@compiled
def back_through_training(gram: Floats, edges: Ints, costs: Floats, svm: Coefficients, d_svm: Coefficients) -> Floats:
    """The gradient in the kernel matrix that the SVM was trained on.

    A row at a bound keeps its β when the rows move a little. The free rows F stay on the margin, so their β and
    the bias solve a linear system:

        [K(F, F)  1] [β(F)]   [y(F) − K(F, bounded)·β(bounded)]
        [   1ᵀ    0] [bias] = [        −Σ β(bounded)          ]

    Solving that same symmetric system for the gradient in β(F) and the bias gives the *adjoint* λ. The gradient
    in K(f, v) is then −λ(f)·β(v).
    """
    d_gram = np.zeros_like(gram)
    for first in range(len(edges) - 1):
        for second in range(first + 1, len(edges) - 1):
            rows, rivals, signs = _pair_rows(edges, first, second)
            beta = np.empty(len(rows), gram.dtype)
            free = np.empty(len(rows), np.int64)
            d_beta = np.empty(len(rows) + 1, gram.dtype)
            count = 0
            for k, row in enumerate(rows):
                alpha = svm.alpha[rivals[k], row]
                beta[k] = signs[k] * alpha
                if 0 < alpha < costs[row]:
                    free[count] = row
                    d_beta[count] = signs[k] * d_svm.alpha[rivals[k], row]
                    count += 1
            d_bias = d_svm.bias[first, second] - d_svm.bias[second, first]
            d_beta[count] = d_bias
            if count > 0:
                deciding: Ints = free[:count]
                adjoint = np.linalg.solve(_margin_system(gram, deciding), d_beta[: count + 1])
            else:
                deciding = _rows_that_bracket_bias(gram, rows, signs, beta)
                adjoint = np.full(2, d_bias / 2, gram.dtype)
            for position, decider in enumerate(deciding):
                for k, row in enumerate(rows):
                    d_gram[decider, np.uint64(row)] -= adjoint[position] * beta[k]
    return d_gram


@compiled
def _margin_system(gram: Floats, free: Ints) -> Floats:
    system = np.ones((len(free) + 1, len(free) + 1), gram.dtype)
    system[-1, -1] = 0
    for i, row in enumerate(free):
        for j, other in enumerate(free):
            system[i, j] = gram[row, np.uint64(other)]
        system[i, i] += _RIDGE * abs(system[i, i]) + _RIDGE**2
    return system


@compiled
def _rows_that_bracket_bias(gram: Floats, rows: Ints, signs: Floats, beta: Floats) -> Ints:
    """With no row free, the bias is midway between the gradients y − Kβ of these two."""
    bracket = np.zeros(2, np.int64)
    max_up = -np.inf
    min_down = np.inf
    for k, row in enumerate(rows):
        gradient = signs[k]
        for other in range(len(rows)):
            gradient -= gram[row, rows[other]] * beta[other]
        can_rise = (beta[k] == 0) == (signs[k] > 0)
        if can_rise and gradient > max_up:
            max_up = gradient
            bracket[0] = row
        if not can_rise and gradient < min_down:
            min_down = gradient
            bracket[1] = row
    return bracket
