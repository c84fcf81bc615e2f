"""k nearest neighbours. scikit-learn searches; the model is the training rows themselves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from time import thread_time
from typing import Any, Literal

import numpy as np

from ..algorithm import Names, option, redefault
from ..arrays import Floats, Ints
from ..arrays.matrices import Matrix, SparseMatrix, dense
from ..data import Dataset, Encoder, Scale
from ..data.groups import groups_of
from ..errors import InputError, counted
from ..progress import report
from ..runtime.parallel import cores, parallel_map, serial_blas, serial_openmp
from ..runtime.timing import one_off
from .base import Classifier, FitResult, Population
from .class_weighting import ClassWeight, ClassWeighting, class_weight_option, label_weights_option, vote_scores
from .printout import Listing
from .svm import Svm
from .tuning import best_candidate, can_tune, what_tuning_chose

_LADDER = (127, 63, 31, 15, 7, 3, 1)
_UNTUNED_K = 5
_ROUNDING = 1e-12
"""Squared distances that differ by less than this share of the squared lengths involved are tied."""
_NEIGHBOURS_PER_PIECE = 200_000
_DISTANCES_PER_SPARSE_PIECE = 5_000_000
"""For sparse rows, scikit-learn holds all of a piece's distances at once."""
_WORTH_A_FORECAST = 1e11
"""Rows squared, times their width. Less takes under a minute."""
_TRIAL_ROWS = 256


def _most_neighbours(data: Dataset) -> int:
    """The rows of √n of the n patients. One patient's visits lie together, and tell little more than one of them."""
    patients = int(groups_of(data).max()) + 1
    return math.isqrt(patients) * len(data) // patients


@dataclass(frozen=True, eq=False)
class NeighbourPredictor:
    """Copies of a row within a class are held once."""

    encoder: Encoder
    rows: Matrix
    classes: Ints
    copies: Ints
    votes: Floats
    """The weight of each row with its copies, after any weighting of the classes."""
    class_count: int
    k: int
    by_distance: bool

    def __post_init__(self) -> None:
        consistent = (
            self.rows.shape == (len(self.classes), self.encoder.width)
            and self.classes.shape == self.copies.shape == self.votes.shape
            and ((self.classes >= 0) & (self.classes < self.class_count) & (self.copies > 0) & (self.votes > 0)).all()
            and 1 <= self.k <= self.copies.sum()
        )
        if not consistent:
            raise ValueError("the neighbours' parts do not fit together")

    def scores(self, data: Dataset) -> Floats:
        queries = self._coordinates(self.encoder.transform(data))
        votes = np.empty((len(data), self.class_count))
        waiting: Ints = np.arange(len(data))
        count = self.k + 4  # A few to spare show whether the k-th is tied.
        while len(waiting):
            waiting = self._search(queries, waiting, min(count, len(self.rows)), votes)
            count *= 4
        return vote_scores(votes, 0.5 / self.k, np.bincount(self.classes, minlength=self.class_count) > 0)

    def seconds_per_row(self) -> float:
        """What one core takes to find a row's neighbours, measured on some of the training rows."""
        index = self._index
        queries = self._coordinates(self.rows[:_TRIAL_ROWS])
        with serial_blas(), serial_openmp():
            started = thread_time()
            index.kneighbors(queries, min(self.k, len(self.rows)))
            return float((thread_time() - started) / queries.shape[0])

    def printout(self, columns: Dataset) -> list[Listing]:
        """It has learned nothing but the rows, which must not be quoted."""
        counts = np.bincount(self.classes, self.copies)
        shares = np.bincount(self.classes, self.votes) / self.votes.sum()
        labels = columns.outcome.labels
        lines = [[labels[own], f"{counts[own]:,.0f}", f"{shares[own]:.1%}"] for own in np.flatnonzero(counts)]
        return [Listing(f"Stored rows, of which the nearest {self.k} vote", ["Class", "Rows", "Share of votes"], lines)]

    @cached_property
    def _centre(self) -> Floats:
        """Distances are found from dot products, in which a large common offset would cancel the digits that matter."""
        return self.rows.base if isinstance(self.rows, SparseMatrix) else np.median(self.rows[:1000], axis=0)

    def _coordinates(self, matrix: Matrix) -> Any:
        if isinstance(self.rows, SparseMatrix):
            return SparseMatrix.about(self._centre, matrix).deviations
        return dense(matrix) - self._centre

    @cached_property
    def _index(self) -> Any:
        with one_off:
            from sklearn.neighbors import NearestNeighbors
        return NearestNeighbors().fit(self._coordinates(self.rows))

    def _search(self, queries: Any, chosen: Ints, count: int, votes: Floats) -> Ints:
        """Fill in the chosen queries' votes from `count` neighbours. Returns those whose ties may reach further."""
        index = self._index
        step = min(1024, 1 + _NEIGHBOURS_PER_PIECE // count)
        if isinstance(self.rows, SparseMatrix):
            step = min(step, 1 + _DISTANCES_PER_SPARSE_PIECE // len(self.rows))

        def search(start: int) -> Ints:
            report("Finding neighbours", start / len(chosen))
            piece = chosen[start : start + step]
            points = queries[piece]
            with serial_openmp():
                distances, found = index.kneighbors(points, count)
            strengths = self._strengths(np.square(distances), found, (points * points).sum(axis=1))
            # Summing in the rows' order keeps the last digit from depending on how ties were listed.
            order = np.argsort(found, axis=1)
            cells = np.arange(len(piece))[:, None] * self.class_count + self.classes[np.sort(found, axis=1)]
            sums = np.bincount(cells.ravel(), np.take_along_axis(strengths, order, 1).ravel(), votes[piece].size)
            votes[piece] = sums.reshape(len(piece), -1)
            return piece[(strengths[:, -1] > 0) & (count < len(self.rows))]

        with serial_blas():
            return np.concatenate(parallel_map(search, range(0, len(chosen), step)))

    def _strengths(self, squares: Floats, found: Ints, query_squares: Floats) -> Floats:
        """Each neighbour's vote, from its squared distance. It is 0 beyond the k-th row and those tied with it."""
        kth = (np.cumsum(self.copies[found], axis=1) >= self.k).argmax(axis=1, keepdims=True)
        reach = np.take_along_axis(squares, kth, axis=1)
        rounding = _ROUNDING * (reach + query_squares[:, None]) + np.finfo(float).tiny
        strengths = self.votes[found] * (squares <= reach + rounding)
        return np.asarray(strengths / np.sqrt(np.maximum(squares, rounding)) if self.by_distance else strengths)


@dataclass(kw_only=True)
class Knn(ClassWeighting):
    """Lets the most similar training rows vote.

    Distances are Euclidean. A vote counts as much as the row's weight, and all rows tied with the k-th vote too.

    Parameters
    ----------
    k : int or "auto", default="auto"
        How many rows vote. "auto" is tuned inside the training rows, and then sets `capped`.
    capped : bool, default=False
        Whether k is at most the rows of √n of the n patients, which suits it to a reduced set.
    vote : {"equal", "distance"}, default="equal"
        "distance" divides each vote by the row's distance.
    scale, class_weight, label_weights
        As for `Svm`. The classes' weights multiply the votes.
    max_minutes : float, default=60
        Training is refused if scoring as many rows as it is trained on would take longer.

    Examples
    --------
    >>> Knn(k=1, class_weight="none").spec
    'knn k=1 class_weight=none'
    """

    name = "knn"
    title = "Nearest neighbours"
    holds_rows = True

    k: int | Literal["auto"] = option("auto", "Neighbours", "How many rows vote (k). auto is tuned.", least=1)
    class_weight: ClassWeight = class_weight_option()
    label_weights: Names = label_weights_option()
    vote: Literal["equal", "distance"] = option(
        "equal", "Votes", "distance gives a nearer row a larger vote.", advanced=True
    )
    capped: bool = option(
        False, "Fewer for few rows", "Use at most the square root of the number of patients. A tuned k always does.",
        advanced=True,
    )  # fmt: skip
    scale: Literal["auto"] | Scale = redefault(Svm, "scale", "auto")
    max_minutes: float = option(
        60.0, "Longest wait", "Minutes that testing may be expected to take. Beyond them, it does not start.",
        least=0, advanced=True,
    )  # fmt: skip

    @property
    def weights_words(self) -> bool:
        return self.scale == "auto"

    def population(self, data: Dataset) -> Population:
        return Svm(scale=self.scale).population(data)

    def after_scaling(self, into_components: bool) -> Knn:
        return self.replace(scale=Svm(scale=self.scale).after_scaling(into_components).scale)

    def plain(self) -> Knn:
        return super().plain().replace(k=_UNTUNED_K if self.k == "auto" else self.k)

    def settled(self, population: Population, seed: int) -> Knn:
        data = population.data
        knn = self._with_weights_settled(data).replace(scale=population.scale)
        if self.k != "auto":
            return knn
        if not can_tune(data):
            return knn.replace(k=_UNTUNED_K, capped=True)
        candidates = [knn.replace(k=k, capped=True) for k in _LADDER if k <= _most_neighbours(data)]
        return best_candidate(candidates, [], population, knn._aim, seed)

    def choices_made(self, settled: Sequence[Classifier], data: Dataset) -> list[str]:
        tuned = ["k"] if self.k == "auto" else []
        return super().choices_made(settled, data) + what_tuning_chose("the neighbours' vote", tuned, settled, data)

    def _fit(self, data: Dataset, population: Population, seed: int) -> FitResult:
        with one_off:
            from ..svm.distinct import distinct_rows

        knn = self.settled(population, seed)
        matrix = population.matrix(data)
        distinct = distinct_rows(
            matrix, data.classes.astype(np.int64), knn.class_weighted(data.classes, data.weights).copy()
        )
        k = min(int(knn.k), _most_neighbours(data) if knn.capped else len(data))
        predictor = NeighbourPredictor(
            encoder=population.encoder,
            rows=matrix[distinct.rows],
            classes=data.classes[distinct.rows],
            copies=np.bincount(distinct.merged_into),
            votes=distinct.costs,
            class_count=len(data.outcome.labels),
            k=k,
            by_distance=self.vote == "distance",
        )
        self._refuse_if_too_slow(predictor, len(data))
        if k < int(knn.k) and not knn.capped:
            return FitResult(predictor, (f"There are fewer training rows than k = {knn.k}, so all of them vote.",))
        return FitResult(predictor)

    def _refuse_if_too_slow(self, predictor: NeighbourPredictor, row_count: int) -> None:
        """Training takes no time, so the wait would come unannounced, in testing."""
        if row_count * math.prod(predictor.rows.shape) < _WORTH_A_FORECAST:
            return
        with one_off:
            minutes = predictor.seconds_per_row() * row_count / cores() / 60
        if minutes > self.max_minutes:
            raise InputError(
                f"knn would take about {counted(math.ceil(minutes), 'minute')} to score {row_count:,} rows against "
                "as many, as a cross-validation does. Reduce the rows first. "
                f"To wait for it, set max_minutes={math.ceil(2 * minutes)}."
            )
