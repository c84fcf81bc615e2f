"""The measures of one way of training. What is undefined is NaN, never 0."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask
from .calibration import Calibration
from .confusion import Confusion
from .estimate import Estimate
from .held_out import HeldOut
from .regression import BinaryFit
from .statistic import Statistic

_ENOUGH_TO_COUNT_FULLY = 30.0
"""Patients of one class, among many classes."""
_SUREST = 1e-12
"""A probability is kept this far from 0 and 1, so that its log-odds are finite."""


def at_threshold(log_probabilities: Floats, positive: int, threshold: float | Floats) -> Ints:
    """The positive class where its probability reaches the threshold; elsewhere the likeliest other."""
    others = np.maximum(log_probabilities, -1e300)
    others[:, positive] = -np.inf
    return np.where(np.exp(log_probabilities[:, positive]) >= threshold, positive, others.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class Scorecard:
    held_out: HeldOut
    predicted: Ints
    log_probabilities: Floats
    """A line per test and a column per class. Unless calibrated, they are good only for ranking the tests."""
    positive: int = 1

    @classmethod
    def of_scores(cls, held_out: HeldOut, scores: Floats) -> Scorecard:
        """From a classifier's own scores, which are highest for the predicted class."""
        return cls(held_out, scores.argmax(axis=1), Calibration().log_probabilities(scores))

    def at_threshold(self, threshold: float | Floats) -> Scorecard:
        """With one threshold for all the tests, or one for each."""
        changed = replace(self, predicted=at_threshold(self.log_probabilities, self.positive, threshold))
        # These are slow, and no threshold changes them.
        vars(changed).update(_aucs=self._aucs, _recalibrations=self._recalibrations)
        return changed

    def among(self, tests: Ints) -> Scorecard:
        """The measures of some of the tests, such as a subgroup's."""
        return Scorecard(
            self.held_out.among(tests), self.predicted[tests], self.log_probabilities[tests], self.positive
        )

    @cached_property
    def confusion(self) -> Confusion:
        held_out = self.held_out
        return Confusion.of(held_out.truth, self.predicted, held_out.counted, self.log_probabilities.shape[1])

    @cached_property
    def is_case(self) -> Mask:
        return np.asarray(self.held_out.truth == self.positive)

    @cached_property
    def _is_called(self) -> Mask:
        return np.asarray(self.predicted == self.positive)

    @property
    def probabilities(self) -> Floats:
        """Of the positive class."""
        return np.exp(self.log_probabilities[:, self.positive])

    def _share_of(self, among: Mask, hits: Mask) -> Statistic:
        return self.held_out.ratio(among & hits, among)

    @cached_property
    def accuracy(self) -> Statistic:
        return self.held_out.ratio(self.predicted == self.held_out.truth)

    @cached_property
    def balanced_accuracy(self) -> Statistic:
        """The mean sensitivity over the classes that were tested."""
        return Statistic.mean(self._sensitivities)

    @cached_property
    def _sensitivities(self) -> list[Statistic]:
        truth = self.held_out.truth
        return [self._share_of(truth == own, self.predicted == own) for own in self.held_out.classes]

    @cached_property
    def sensitivity(self) -> Statistic:
        return self._share_of(self.is_case, self._is_called)

    @cached_property
    def specificity(self) -> Statistic:
        return self._share_of(~self.is_case, ~self._is_called)

    @cached_property
    def ppv(self) -> Statistic:
        return self._share_of(self._is_called, self.is_case)

    @cached_property
    def npv(self) -> Statistic:
        return self._share_of(~self._is_called, ~self.is_case)

    @property
    def positive_likelihood_ratio(self) -> Estimate:
        """How many times a positive call multiplies the odds of the outcome."""
        return self.sensitivity.ratio_to(self.specificity.complement())

    @property
    def negative_likelihood_ratio(self) -> Estimate:
        return self.sensitivity.complement().ratio_to(self.specificity)

    @cached_property
    def kappa(self) -> Statistic:
        """Cohen's."""
        return self.held_out.agreement(self.predicted, self.log_probabilities.shape[1], Confusion.kappa_with_gradient)

    @cached_property
    def mcc(self) -> Statistic:
        """Matthews' correlation coefficient."""
        return self.held_out.agreement(self.predicted, self.log_probabilities.shape[1], Confusion.mcc_with_gradient)

    @cached_property
    def f1(self) -> Statistic:
        return self.held_out.ratio(2.0 * (self.is_case & self._is_called), 1.0 * self.is_case + self._is_called)

    @cached_property
    def brier(self) -> Statistic:
        return self.held_out.ratio(np.square(self.probabilities - self.is_case), is_count=False)

    @cached_property
    def prevalence(self) -> Statistic:
        return self.held_out.ratio(self.is_case)

    @property
    def observed_over_expected(self) -> Estimate:
        """The positive rows over the sum of the predicted risks."""
        return self.prevalence.ratio_to(self.held_out.ratio(self.probabilities, is_count=False))

    @property
    def calibration_slope(self) -> Estimate:
        """Of the outcome's logistic regression on the predicted log-odds. Below 1, they are too extreme."""
        return self._recalibration(with_slope=True)

    @property
    def calibration_intercept(self) -> Estimate:
        """What must be added to the predicted log-odds to get the mean risk right. Below 0, they are too high."""
        return self._recalibration(with_slope=False)

    @cached_property
    def _recalibrations(self) -> dict[bool, Estimate]:
        return {}

    def _recalibration(self, with_slope: bool) -> Estimate:
        if with_slope not in self._recalibrations:
            self._recalibrations[with_slope] = self._recalibrated(with_slope)
        return self._recalibrations[with_slope]

    def _recalibrated(self, with_slope: bool) -> Estimate:
        probabilities = np.clip(self.probabilities, _SUREST, 1 - _SUREST)
        log_odds = np.log(probabilities / (1 - probabilities))
        if self.is_case.all() or not self.is_case.any() or (with_slope and np.ptp(log_odds) < 1e-9):
            return Estimate()
        ones = np.ones(len(log_odds))
        if with_slope:
            fit = BinaryFit.of(np.array([ones, log_odds]).T, self.is_case, self.held_out.counted)
        else:
            fit = BinaryFit.of(ones[:, None], self.is_case, self.held_out.counted, offset=log_odds)
        if fit.diverging.any():
            return Estimate()
        return Estimate.normal(fit.coefficients[-1], fit.standard_errors(self.held_out.patients)[-1])

    def ranking(self, own: int) -> Floats:
        """How strongly each test points to this class."""
        logs = self.log_probabilities
        # Log-odds keep apart the rows that a confident model puts at a probability of 1.
        return logs[:, own] - logs[:, 1 - own] if logs.shape[1] == 2 else logs[:, own]

    @cached_property
    def _aucs(self) -> dict[int, Statistic]:
        return {}

    def auc_of(self, own: int) -> Statistic:
        """For this class against all the others."""
        if self.log_probabilities.shape[1] == 2:
            own = 1  # Both classes have the same.
        if own not in self._aucs:
            self._aucs[own] = self.held_out.auc(self.held_out.truth == own, self.ranking(own))
        return self._aucs[own]

    @property
    def auc(self) -> Statistic:
        return self.auc_of(self.positive)

    @cached_property
    def mean_auc(self) -> Statistic:
        """Over the classes that were tested."""
        classes = self.held_out.classes
        if self.log_probabilities.shape[1] == 2 or len(classes) == 1:
            return self.auc
        return Statistic.mean([self.auc_of(own) for own in classes])

    def decision_measure(self, balanced: bool) -> Statistic:
        return self.balanced_accuracy if balanced else self.accuracy

    def merit(self, balanced: bool) -> Statistic:
        """What candidates are chosen by: the mean of AUC and accuracy, or of AUC and balanced accuracy.

        Accuracy alone favours a model that never finds a rare class, and AUC alone ignores where it draws the line.
        """
        classes = self.held_out.classes
        if len(classes) == 1:
            return self.accuracy
        if len(classes) == 2:
            return Statistic.mean([self.mean_auc, self.decision_measure(balanced)])
        # The luck of a class of three rows must not drown what thousands of other rows tell.
        weights = [min(each.patients, _ENOUGH_TO_COUNT_FULLY) for each in self._sensitivities]
        auc = Statistic.mean([self.auc_of(own) for own in classes], weights)
        return Statistic.mean([auc, Statistic.mean(self._sensitivities, weights) if balanced else self.accuracy])

    @property
    def beats_guessing(self) -> bool:
        """Whether both its ranking and its decisions are clearly better than any guess that ignores the rows."""
        classes = len(self.held_out.classes)
        if classes == 1:  # There is nothing to tell apart.
            return True
        return self.mean_auc.interval[0] > 0.5 and self.balanced_accuracy.interval[0] > 1 / classes
