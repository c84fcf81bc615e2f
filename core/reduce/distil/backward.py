"""The way back: from the loss's gradient in the margins, through the SVM's training, to its kernel values.

`svm/gram.py` has the way forward, and the layout. A name that starts with `d_` is the gradient of the loss with
respect to what follows.
"""

import numpy as np

from ...arrays import Floats, Ints
from ...runtime.compiled import compiled
from ...svm.gram import Coefficients, pair_rows

_RIDGE = 1e-3
"""Added to the kernel's diagonal, as a share of it. Without it, two rows that nearly meet get a huge gradient."""
_NEGLIGIBLE = 1e-4
"""A pull below this share of the strongest is passed over. With many classes, most are."""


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
            rows, rivals, signs = pair_rows(edges, first, second)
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
