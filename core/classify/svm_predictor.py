"""A trained SVM's scores for each class."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .. import svm
from ..arrays import Floats, Ints
from ..arrays.matrices import Matrix
from ..data import Dataset, Encoder
from .printout import Listing
from .svm_printout import svm_listings

if TYPE_CHECKING:  # It imports numba.
    from ..svm import Machine

_LOG_ODDS_PER_MARGIN = 2.0
"""Roughly what Platt's sigmoid finds. Calibration corrects the scale afterwards."""


@dataclass(frozen=True, eq=False)
class SvmPredictor:
    encoder: Encoder
    machine: Machine
    trained: Ints
    """The classes that had rows, which are the machine's."""
    class_count: int
    coupled: bool = True
    """Whether many classes are scored by pairwise coupling. Votes, the alternative, rank rows only coarsely."""

    def scores(self, data: Dataset) -> Floats:
        matrix = self.encoder.transform(data)
        scores = np.full((len(data), self.class_count), -np.inf)
        if self.coupled and len(self.trained) > 2:
            for piece in self.machine.pieces(len(data)):
                scores[piece, self.trained] = self._coupled_scores(matrix[piece])
        else:
            scores[:, self.trained] = self.machine.scores(matrix)
        return scores

    def printout(self, columns: Dataset) -> list[Listing]:
        return svm_listings(self.machine, self.encoder, [columns.outcome.labels[own] for own in self.trained], columns)

    def _coupled_scores(self, matrix: Matrix) -> Floats:
        """Price's coupling: a class's probability is 1 / (1 + the sum of the odds of each other against it)."""
        decisions = self.machine.decisions(matrix)
        odds = np.exp(np.clip(_LOG_ODDS_PER_MARGIN * decisions.T, -300, 300, order="C"))
        first, second = svm.all_pairs(len(self.trained)).T
        against = [
            (1 / odds[first == own]).sum(axis=0) + odds[second == own].sum(axis=0) for own in range(len(self.trained))
        ]
        scores = -np.log1p(against).T
        # The prediction stays the winner of the vote, as in LIBSVM and Weka. The two seldom differ.
        # Rounding drops the tie-break: Weka can only give a tie to the first class, and exports must agree with it.
        winners = np.rint(self.machine.votes(decisions)).argmax(axis=1)
        overruled = np.flatnonzero(scores.argmax(axis=1) != winners)
        scores[overruled, winners[overruled]] = scores[overruled].max(axis=1) + 1e-6
        return np.asarray(scores)
