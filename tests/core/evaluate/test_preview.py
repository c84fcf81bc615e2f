"""A slow comparison with all rows follows the reduced result, and tuning and keep=auto bound their work."""

import numpy as np
import pytest

from parelab.core.classify import Svm
from parelab.core.classify.tuning import Race
from parelab.core.data.samples import waveform
from parelab.core.data.splits import folds
from parelab.core.evaluate import CrossValidation, Recipe, estimate, evaluate, evaluation
from parelab.core.reduce import REDUCERS, Task, automatic_size


def test_the_reduced_result_comes_before_all_rows_are_trained_on(monkeypatch):
    data, recipe = waveform(600), Recipe(reducers=(REDUCERS.parse("boundary keep=10%"),))
    events = []
    with_all_rows = evaluation.with_all_rows
    monkeypatch.setattr(evaluation, "training_seconds", lambda *arguments: 20.0)
    monkeypatch.setattr(evaluation, "with_all_rows", lambda *given: events.append("all") or with_all_rows(*given))
    result = evaluate(data, recipe, CrossValidation(2), baselines=True, on_preview=events.append)

    preview, *later = events
    assert later == ["all", "all"]
    assert "about 40 s" in preview.promise
    (reduced,) = preview.evaluation.arms
    np.testing.assert_array_equal(reduced.predicted, result.arms[0].predicted)
    alone = evaluate(data, Recipe(), CrossValidation(2))
    np.testing.assert_array_equal(result.arms[1].log_probabilities, alone.arms[0].log_probabilities)


@pytest.mark.parametrize(("per_row", "per_pair"), [(1e-4, 0), (0, 1e-8), (1e-4, 1e-8)])
def test_the_estimate_extrapolates_linear_and_quadratic_times(per_row, per_pair, monkeypatch):
    monkeypatch.setattr(estimate, "_seconds", lambda data, recipe, rows: per_row * rows + per_pair * rows**2)
    expected = per_row * 12_000 + per_pair * 12_000**2
    assert estimate.training_seconds(waveform(12_000), Recipe(), calibrate=False) == pytest.approx(expected)


def test_a_setting_that_falls_behind_is_dropped_after_one_split(monkeypatch):
    data = waveform(900)
    good, hopeless = Svm(C=1.0, gamma=0.02), Svm(C=1.0, gamma=20.0)
    fitted = []
    rough_fit = Svm.rough_fit
    monkeypatch.setattr(Svm, "rough_fit", lambda self, *given: fitted.append(self) or rough_fit(self, *given))
    splits = folds(data, 3, np.random.default_rng(0))
    for first, second in ((good, hopeless), (hopeless, good)):
        race = Race(first, good.population(data), splits, 1)
        race.enter(second)
        assert race.best is good
    assert fitted == [good] * 3 + [hopeless] + [hopeless] * 3 + [good] * 3


def test_the_automatic_size_of_a_large_set_is_chosen_on_a_sample(monkeypatch):
    monkeypatch.setattr(automatic_size, "_MOST_ROWS", 1500)
    sizes = []
    fit = Svm._fit
    monkeypatch.setattr(Svm, "_fit", lambda self, rows, *given: sizes.append(len(rows)) or fit(self, rows, *given))
    reduction = REDUCERS.parse("random keep=auto loss=10").reduce(Task.of(waveform(6000), Svm(C=1.0)))
    assert max(sizes) < 1500
    assert "in a sample of 1,50" in reduction.notes[-1]
