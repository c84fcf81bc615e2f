"""The guide: a quick approximate SVM that tells which rows lie near the margin.

It is confined to the span of a few hundred landmarks, the rows nearest to DGSOT nodes, and its hinge
loss is rounded off, so that Newton's method applies. It minimises

    ½ aᵀ K(landmarks, landmarks) a + Σ cost·hinge(y·f),   f = K(rows, landmarks) a + b.

A linear kernel needs no landmarks: the coordinate axes span everything.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..cluster import Growth, Tree
from ..compiled import compiled
from ..parallel import parallel_map, serial_blas
from ..progress import report
from .points import Points
from .sparse import SparsePoints

_MOST_AXES = 1000
_FIRST_LANDMARKS, _BOUNDARY_LANDMARKS = 128, 288
_ROUGH_ROWS, _FINE_ROWS = 6000, 80_000
_HESSIAN_ROWS_PER_LANDMARK = 7


@compiled
def _pull(margins: Floats, rounding: float) -> Floats:
    """Minus the slope of the rounded hinge: 1 well inside the margin, 0 well outside."""
    return np.minimum(1.0, np.maximum(0.0, (1 + rounding - margins) / (2 * rounding)))


@compiled
def _step_length(margins: Floats, change: Floats, costs: Floats, rounding: float, slope: float, bend: float) -> float:
    """The minimum along a direction in which the penalty term has this slope and curvature."""
    low, high, length = 0.0, np.inf, 1.0
    for _ in range(30):
        first, second = slope + length * bend, bend
        for row in range(len(margins)):
            pull = (1 + rounding - margins[row] - length * change[row]) / (2 * rounding)
            first -= costs[row] * change[row] * min(1.0, max(0.0, pull))
            second += costs[row] * change[row] ** 2 * ((pull > 0) & (pull < 1)) / (2 * rounding)
        low, high = (length, high) if first < 0 else (low, length)
        estimate = length - first / second
        if abs(estimate - length) <= 1e-3 * length:
            break
        length = estimate if low < estimate < high else min(2 * length, (low + high) / 2)
    return length


class Guide:
    def __init__(self, basis: Points) -> None:
        self.basis, self.weights, self.bias = basis, np.zeros(len(basis)), 0.0

    @classmethod
    def on_axes(cls, points: Points) -> "Guide":
        width = points.rows.shape[1]
        return cls(Points(np.eye(width - 1, width, dtype=points.rows.dtype), points.form))

    def extend(self, more: Points) -> None:
        self.basis = Points(np.vstack([self.basis.rows, more.rows]), more.form)
        self.weights = np.pad(self.weights, (0, len(more)))

    def scores(self, tiles: Floats, count: int) -> Floats:
        return self._combine(self.weights, self.bias, tiles, count)

    def _combine(self, weights: Floats, bias: float, tiles: Floats, count: int) -> Floats:
        scores = np.full(count, bias)
        self.basis.add_sums(np.arange(len(weights)), weights, tiles, scores)
        return scores

    def train(self, points: Points, signs: Floats, costs: Floats, rounding: float, precision: float) -> Floats:
        """Newton steps from the present state, until one moves the margins by less than `precision`.

        Returns the margins.
        """
        size, tiles, own_tiles = len(self.basis), points.tiles(), self.basis.tiles()
        penalty = self.basis.block(np.arange(size), own_tiles)[:, :size].astype(np.float64)
        # Landmarks are nearly dependent, and rounding must not make the penalty indefinite.
        penalty.flat[:: size + 1] *= 1 + 200 * float(np.finfo(points.rows.dtype).eps)
        margins = signs * self.scores(tiles, len(points))
        force: Floats = np.zeros(len(points))
        pulled = np.zeros(size)
        for _ in range(60):
            # After the first step only the rows where the hinge bends change their force.
            before, force = force, _pull(margins, rounding) * costs * signs
            changed, stiffness = np.flatnonzero(force != before), penalty @ self.weights
            points.add_sums(changed, force[changed] - before[changed], own_tiles, pulled)
            downhill = np.append(pulled - stiffness, force.sum())
            curved = np.flatnonzero(np.abs(margins - 1) <= rounding)
            hessian = self._curvature(points, curved, costs[curved] / (2 * rounding), own_tiles)
            hessian[:-1, :-1] += penalty
            hessian[-1, -1] += costs.min()
            direction = _solve(hessian, downhill)
            turn = direction[:-1]
            change = signs * self._combine(turn, direction[-1], tiles, len(points))
            length = _step_length(
                margins, change, costs, rounding, float(turn @ stiffness), float(turn @ penalty @ turn)
            )
            self.weights, self.bias = self.weights + length * turn, self.bias + length * direction[-1]
            margins += length * change
            near = np.abs(margins - 1) <= max(rounding, 0.5)
            if near.any() and length * np.abs(change[near]).mean() < precision:
                break
        return margins

    def _curvature(self, points: Points, rows: Ints, costs: Floats, own_tiles: Floats) -> Floats:
        """The loss's Hessian in (a, b), estimated from a sample of the rows where the hinge bends."""
        size = len(self.basis)
        sample, costs = _thinned(rows, costs, max(3000, _HESSIAN_ROWS_PER_LANDMARK * size))

        def gram(part: slice) -> Floats:
            features = np.ones((len(sample[part]), size + 1))
            features[:, :-1] = points.block(sample[part], own_tiles)[:, :size]
            features *= np.sqrt(costs[part])[:, None]
            return features.T @ features

        parts = [slice(start, start + 1000) for start in range(0, len(sample), 1000)]
        return sum(parallel_map(gram, parts), np.zeros((size + 1, size + 1)))


@compiled
def _substitute(lower: Floats, target: Floats) -> Floats:
    """x with lower · lowerᵀ · x = target."""
    x = target.copy()
    for row in range(len(x)):
        known = 0.0
        for column in range(row):
            known += lower[row, column] * x[column]
        x[row] = (x[row] - known) / lower[row, row]
    for row in range(len(x) - 1, -1, -1):
        x[row] = value = x[row] / lower[row, row]
        for column in range(row):
            x[column] -= lower[row, column] * value
    return x


def _solve(hessian: Floats, downhill: Floats) -> Floats:
    """By numpy's Cholesky factor. scipy's BLAS, if it is denied memory, tries again for ever."""
    diagonal, ridge = hessian.diagonal().copy(), 1e-12
    while True:
        np.fill_diagonal(hessian, diagonal * (1 + ridge) + ridge)
        try:
            factor = np.linalg.cholesky(hessian.T)
        except np.linalg.LinAlgError:  # A polynomial kernel with a negative coef0 is indefinite.
            ridge *= 100
        else:
            return _substitute(factor, downhill)


def _thinned(rows: Ints, costs: Floats, most: int) -> tuple[Ints, Floats]:
    """At most `most` of the rows, drawn in proportion to cost, with the costs of all shared among them."""
    if len(rows) <= most:
        return rows, costs
    running = np.cumsum(costs)
    draws = np.bincount(np.searchsorted(running, (np.arange(most) + 0.5) * (running[-1] / most)))
    drawn = np.flatnonzero(draws)
    return rows[drawn], draws[drawn] * (running[-1] / most)


def _landmarks(points: Points, rows: Ints, count: int, seed: int) -> Points:
    sample = rows[:: max(1, len(rows) // (8 * count))]
    tree = Tree(points.rows[sample, :-1], growth=Growth(max_children=4, k_level=0, sample=64), seed=seed)
    tree.grow_to(count)
    return points.take(sample[tree.nodes.nearest[tree.leaves]])


def _sample_of(signs: Floats, costs: Floats, most: int) -> tuple[Ints, Floats]:
    """Like `_thinned`, but class by class, so that a rare class keeps all its rows."""
    fewer, more = sorted((np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)), key=len)
    rare, rare_costs = _thinned(fewer, costs[fewer], most // 2)
    common, common_costs = _thinned(more, costs[more], most - len(rare))
    return np.concatenate([rare, common]), np.concatenate([rare_costs, common_costs])


def can_be_guided(points: Points) -> bool:
    return not isinstance(points, SparsePoints)


def spanned_by_axes(points: Points) -> bool:
    return can_be_guided(points) and points.form.degree == 1 and points.rows.shape[1] <= _MOST_AXES


def rough_guide(points: Points, signs: Floats, costs: Floats, seed: int) -> Guide:
    """A first guide, from a small sample. The rows must be in no meaningful order."""
    report("Fitting the guide")
    if spanned_by_axes(points):
        guide = Guide.on_axes(points)
    else:
        guide = Guide(_landmarks(points, np.arange(len(points)), _FIRST_LANDMARKS, seed))
    sample, shares = _sample_of(signs, costs, _ROUGH_ROWS)
    guide.train(points.take(sample), signs[sample], shares, rounding=0.7, precision=0.07)
    return guide


def sharpen(guide: Guide, points: Points, signs: Floats, costs: Floats, margins: Floats, seed: int) -> None:
    """Add landmarks from near the boundary that the `margins` show, and train on more rows."""
    if not spanned_by_axes(points) and len(near := np.flatnonzero(np.abs(margins) < 1)):
        guide.extend(_landmarks(points, near, _BOUNDARY_LANDMARKS, seed))
    # Rows far outside the margin only have to stay there, for which a few of them are enough.
    interest = np.where(margins < 1.5, 1, 0.1)
    sample, shares = _sample_of(signs, costs * interest, _FINE_ROWS)
    guide.train(points.take(sample), signs[sample], shares / interest[sample], rounding=0.2, precision=0.03)


def linear_start(points: Points, signs: Floats, costs: Floats, tolerance: float) -> Floats:
    """Dual coefficients for a linear kernel, usually optimal as they stand.

    At the minimum of a hinge rounded over ±r, the pull on each row satisfies the exact problem's
    optimality conditions to within 2r. So the rounding is narrowed until that is inside the tolerance.
    """
    narrowest = min(0.4 * tolerance, 0.1)
    with serial_blas():
        guide, rounding = rough_guide(points, signs, costs, seed=0), 0.7
        while rounding > narrowest:
            rounding = max(rounding / 5, narrowest)
            report("Following the guide")
            precision = rounding * (0.03 if rounding > narrowest else 1e-6)
            margins = guide.train(points, signs, costs, rounding, precision)
    return _pull(margins, rounding) * costs
