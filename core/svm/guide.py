"""The guide: a quick approximate SVM that tells which rows lie near the margin.

It is confined to the span of a few hundred landmarks, the rows nearest to DGSOT nodes, and its hinge
loss is smoothed (see `newton.py`), so that Newton's method applies. Over weights a and a bias b it minimises

    ½ aᵀ K(landmarks, landmarks) a + Σ cost·hinge(y·f),   f = K(rows, landmarks) a + b.

The first term is the *penalty*, and the second the *loss*. A linear kernel needs no landmarks: the coordinate
axes span everything.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..dgsot import Growth, Tree
from ..progress import report
from ..runtime.parallel import parallel_map, serial_blas
from .newton import dual_shares, line_search, newton_direction
from .points import Points
from .sparse import SparsePoints

_MAX_AXES = 1000
"""With more columns, a Hessian over the coordinate axes takes too long to factor."""
_FIRST_LANDMARKS = 128
_BOUNDARY_LANDMARKS = 288
_ROUGH_ROWS = 6000
_FINE_ROWS = 80_000
_ROUGH_HALF_WIDTH = 0.7
_FINE_HALF_WIDTH = 0.2
_MAX_NEWTON_STEPS = 60
_HESSIAN_ROWS_PER_LANDMARK = 7
_HESSIAN_ROWS_PER_TASK = 1000


class Guide:
    """The function f, as `weights` on a `basis` of landmarks or axes, and a `bias`."""

    def __init__(self, basis: Points) -> None:
        self.basis = basis
        self.weights: Floats = np.zeros(len(basis))
        self.bias = 0.0

    @classmethod
    def on_axes(cls, points: Points) -> Guide:
        width = points.rows.shape[1]
        axes = np.eye(width - 1, width, dtype=points.rows.dtype)  # The last column is the additive term.
        return cls(Points(axes, points.form))

    def extend(self, landmarks: Points) -> None:
        """Add landmarks with weights of 0, which leaves f as it is."""
        self.basis = Points(np.vstack([self.basis.rows, landmarks.rows]), landmarks.form)
        self.weights = np.pad(self.weights, (0, len(landmarks)))

    def scores(self, tiles: Floats, count: int) -> Floats:
        """f at the `count` rows in the tiles."""
        return self._evaluate(self.weights, self.bias, tiles, count)

    def _evaluate(self, weights: Floats, bias: float, tiles: Floats, count: int) -> Floats:
        scores = np.full(count, bias)
        self.basis.add_sums(np.arange(len(weights)), weights, tiles, scores)
        return scores

    def train(self, points: Points, signs: Floats, costs: Floats, half_width: float, tolerance: float) -> Floats:
        """Take Newton steps from the present state, until one moves the margins by less than `tolerance`.

        Returns the margins. Gradients and Hessians are over the weights and then, in the last place, the bias.
        """
        size = len(self.basis)
        tiles = points.tiles()
        basis_tiles = self.basis.tiles()
        penalty_hessian = self.basis.block(np.arange(size), basis_tiles)[:, :size].astype(np.float64)
        # Landmarks are nearly dependent, so rounding could make their kernel matrix indefinite. Raise its diagonal.
        penalty_hessian.flat[:: size + 1] *= 1 + 200 * float(np.finfo(points.rows.dtype).eps)
        margins = signs * self.scores(tiles, len(points))
        # The loss's gradient in f is −β, where β are the signed dual coefficients that the margins imply.
        beta: Floats = np.zeros(len(points))
        kernel_times_beta = np.zeros(size)

        for _ in range(_MAX_NEWTON_STEPS):
            # After the first step few β change, so K(landmarks, rows)·β is updated rather than computed anew.
            previous_beta = beta
            beta = dual_shares(margins, half_width) * costs * signs
            changed = np.flatnonzero(beta != previous_beta)
            points.add_sums(changed, beta[changed] - previous_beta[changed], basis_tiles, kernel_times_beta)
            penalty_gradient = penalty_hessian @ self.weights
            gradient = np.append(penalty_gradient - kernel_times_beta, -beta.sum())

            curved = np.flatnonzero(np.abs(margins - 1) <= half_width)
            hessian = self._loss_hessian(points, curved, costs[curved] / (2 * half_width), basis_tiles)
            hessian[:-1, :-1] += penalty_hessian
            hessian[-1, -1] += costs.min()  # The bias has no penalty, and with no curved row would have no curvature.

            direction = newton_direction(hessian, gradient)
            weight_change = direction[:-1]
            bias_change = direction[-1]
            margin_change = signs * self._evaluate(weight_change, bias_change, tiles, len(points))
            penalty_slope = float(weight_change @ penalty_gradient)
            penalty_curvature = float(weight_change @ penalty_hessian @ weight_change)
            length = line_search(margins, margin_change, costs, half_width, penalty_slope, penalty_curvature)
            self.weights = self.weights + length * weight_change
            self.bias += length * bias_change
            margins += length * margin_change

            near = np.abs(margins - 1) <= max(half_width, 0.5)
            if near.any() and length * np.abs(margin_change[near]).mean() < tolerance:
                break
        return margins

    def _loss_hessian(self, points: Points, rows: Ints, curvatures: Floats, basis_tiles: Floats) -> Floats:
        """The loss's Hessian, estimated from a sample of the rows at which the hinge is curved."""
        size = len(self.basis)
        sample, curvatures = _weighted_sample(rows, curvatures, max(3000, _HESSIAN_ROWS_PER_LANDMARK * size))

        def partial_hessian(start: int) -> Floats:
            part = slice(start, start + _HESSIAN_ROWS_PER_TASK)
            features = np.ones((len(sample[part]), size + 1))
            features[:, :-1] = points.block(sample[part], basis_tiles)[:, :size]
            features *= np.sqrt(curvatures[part])[:, None]
            return features.T @ features

        parts = parallel_map(partial_hessian, range(0, len(sample), _HESSIAN_ROWS_PER_TASK))
        return sum(parts, np.zeros((size + 1, size + 1)))


def _weighted_sample(rows: Ints, weights: Floats, limit: int) -> tuple[Ints, Floats]:
    """At most `limit` of the rows, and new weights with the same total.

    This is systematic sampling: draws are evenly spaced along the running total of the weights.
    """
    if len(rows) <= limit:
        return rows, weights
    running_total = np.cumsum(weights)
    spacing = running_total[-1] / limit
    times_drawn = np.bincount(np.searchsorted(running_total, (np.arange(limit) + 0.5) * spacing))
    drawn = np.flatnonzero(times_drawn)
    return rows[drawn], times_drawn[drawn] * spacing


def _stratified_sample(signs: Floats, costs: Floats, limit: int) -> tuple[Ints, Floats]:
    """Like `_weighted_sample`, but class by class, so that a rare class keeps all its rows."""
    minority, majority = sorted((np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)), key=len)
    rare, rare_costs = _weighted_sample(minority, costs[minority], limit // 2)
    common, common_costs = _weighted_sample(majority, costs[majority], limit - len(rare))
    return np.concatenate([rare, common]), np.concatenate([rare_costs, common_costs])


def _landmarks(points: Points, rows: Ints, count: int, seed: int) -> Points:
    """Up to `count` of the rows, spread over them all: those nearest to the leaves of a tree on a sample."""
    sample = rows[:: max(1, len(rows) // (8 * count))]
    tree = Tree(points.rows[sample, :-1], growth=Growth(max_children=4, k_level=0, sample=64), seed=seed)
    tree.grow_to(count)
    return points.take(sample[tree.nodes.nearest[tree.leaves]])


def spanned_by_axes(points: Points) -> bool:
    """Whether the guide can use the coordinate axes as its basis, and so approximates only the loss."""
    return not isinstance(points, SparsePoints) and points.form.degree == 1 and points.rows.shape[1] <= _MAX_AXES


def rough_guide(points: Points, signs: Floats, costs: Floats, seed: int) -> Guide:
    """A first guide, from a small sample. The rows must be shuffled, since the sample is evenly spaced."""
    report("Fitting the guide")
    if spanned_by_axes(points):
        guide = Guide.on_axes(points)
    else:
        guide = Guide(_landmarks(points, np.arange(len(points)), _FIRST_LANDMARKS, seed))
    sample, sample_costs = _stratified_sample(signs, costs, _ROUGH_ROWS)
    guide.train(points.take(sample), signs[sample], sample_costs, _ROUGH_HALF_WIDTH, tolerance=0.07)
    return guide


def sharpen(guide: Guide, points: Points, signs: Floats, costs: Floats, margins: Floats, seed: int) -> None:
    """Add landmarks from near the boundary that the `margins` show, and train on more rows."""
    near = np.flatnonzero(np.abs(margins) < 1)
    if len(near) and not spanned_by_axes(points):
        guide.extend(_landmarks(points, near, _BOUNDARY_LANDMARKS, seed))
    # Rows far outside the margin only have to stay there. So a tenth as many are drawn, at ten times the cost.
    sampling_rate = np.where(margins < 1.5, 1, 0.1)
    sample, sample_costs = _stratified_sample(signs, costs * sampling_rate, _FINE_ROWS)
    sample_costs = sample_costs / sampling_rate[sample]
    guide.train(points.take(sample), signs[sample], sample_costs, _FINE_HALF_WIDTH, tolerance=0.03)


def linear_start(points: Points, signs: Floats, costs: Floats, tolerance: float) -> Floats:
    """Each row's alpha for a linear kernel, usually optimal as it stands.

    At the minimum of a hinge smoothed over ±h, the alphas that the margins imply satisfy the exact problem's
    optimality conditions to within 2h. So the smoothing is narrowed until that is inside the tolerance.
    """
    narrowest = min(0.4 * tolerance, 0.1)
    half_width = _ROUGH_HALF_WIDTH
    with serial_blas():
        guide = rough_guide(points, signs, costs, seed=0)
        while half_width > narrowest:
            half_width = max(half_width / 5, narrowest)
            report("Following the guide")
            # Only the last stage must be precise. The others just give the next its start.
            relative_tolerance = 0.03 if half_width > narrowest else 1e-6
            margins = guide.train(points, signs, costs, half_width, half_width * relative_tolerance)
    return dual_shares(margins, half_width) * costs
