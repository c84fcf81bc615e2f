"""The rows that stand for a whole file in memory."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..data import Dataset
from ..data.groups import has_groups
from ..data.outcomes import positive_class
from ..data.splits import holdout
from ..errors import InputError, quoted
from ..reduce.representatives import class_totalled
from .held_out import Exclusion
from .large_file import LargeFile
from .reservoir import Draw, Sample, drawn

SUMMARY_CELLS = 10_000_000
"""80 MB. Reducing them takes several times that."""
_LEAST_ROWS = 20_000


def room_for(file: LargeFile) -> int:
    """How many of its rows to hold in memory."""
    cells_per_row = max(1, file.sample.storage.size / max(1, len(file.sample)))
    return max(_LEAST_ROWS, int(SUMMARY_CELLS / cells_per_row))


@dataclass(frozen=True, eq=False)
class Summary:
    """A random sample of the training rows, in which a rare class is whole, and the test rows that were set apart."""

    file: LargeFile
    seed: int
    room: int
    """How many rows it may hold."""
    sample: Sample
    file_counts: Ints
    """The rows of each class in the file, test rows included."""
    test: Dataset | None = None
    """With weights, 1 on average, that restore the file's proportions of the classes."""

    @classmethod
    def of(cls, file: LargeFile, seed: int, least_rows: int = 0, test_share: float = 0.0) -> Summary:
        """Make the first pass. `test_share` of the sampled rows are held out, by whole patients."""
        room = max(least_rows, room_for(file))
        sample = drawn(file, "First pass", Draw(seed), int(room / (1 - min(test_share, 0.5))))
        if sample is None:
            raise InputError(f"There are no rows with a value of the outcome {quoted(file.sample.outcome.name)}.")
        summary = cls(file, seed, room, _with_positive(sample, sample.counts), sample.counts)
        return summary._holding_out(test_share) if test_share else summary

    def _holding_out(self, share: float) -> Summary:
        sample = self.sample
        training, tested = holdout(sample.rows, 1 - share, np.random.default_rng(self.seed))
        weighted = self.weighted
        # A sampled row takes its patient's other rows with it, so they can only be estimated. Otherwise it goes alone.
        gone = (weighted if has_groups(weighted) else sample.rows).take(tested)
        totals = np.maximum(sample.totals - gone.class_weights(), 0)
        rows = sample.rows.take(training)
        shares_left = np.divide(totals, sample.totals, out=np.zeros(len(totals)), where=sample.totals > 0)
        counts = np.maximum(np.rint(sample.counts * shares_left).astype(np.int64), rows.class_counts())
        if self.is_whole:
            counts = rows.class_counts()
        left = sample._replace(rows=rows, counts=counts, totals=totals)
        test_weights = weighted.weights[tested]
        return replace(self, sample=left, test=weighted.take(tested, test_weights / test_weights.mean()))

    @property
    def training_rows(self) -> int:
        """How many rows of the file it stands for."""
        return int(self.sample.counts.sum())

    @property
    def is_whole(self) -> bool:
        """Whether it has every training row."""
        return len(self.sample.rows) == self.training_rows

    @property
    def weighted(self) -> Dataset:
        """Its rows, each with the weight of those that it stands for."""
        rows = self.sample.rows
        if self.is_whole:
            return rows
        weights: Floats = class_totalled(rows.weights, rows.classes, self.sample.totals)
        return replace(rows, weights=weights)

    @property
    def excluded(self) -> Exclusion | None:
        """What a later pass must leave out."""
        return None if self.test is None else Exclusion.for_test(self.test)

    def redrawn(self, title: str, shares: Ints) -> Summary:
        """From a further pass over the training rows, which draws so many of each class."""
        sample = drawn(self.file, title, Draw(self.seed, self.excluded), int(shares.sum()), shares)
        assert sample is not None
        return replace(self, sample=_with_positive(sample, self.file_counts))


def _with_positive(sample: Sample, file_counts: Ints) -> Sample:
    """Where the rarest class is taken as positive, that must be the file's. The sample has as many of each."""
    rows = sample.rows
    return sample._replace(rows=rows.with_roles(positive=rows.outcome.labels[positive_class(rows, file_counts)]))
