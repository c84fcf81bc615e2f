from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, matthews_corrcoef, roc_auc_score

from parelab.core.scoring import Change, HeldOut, Scorecard
from parelab.core.scoring.calibration import Calibration


def card(truth, scores, weights=None, patients=None, splits=1):
    rows = np.arange(len(truth))
    weights = np.ones(len(rows)) if weights is None else weights
    patients = rows if patients is None else patients
    held_out = HeldOut(truth, weights, rows, patients, rows * splits // len(rows), 1 / (splits - 1 or 1))
    return Scorecard.of_scores(held_out, np.column_stack([np.zeros(len(rows)), scores]))


@pytest.fixture(scope="module")
def noisy():
    random = np.random.default_rng(0)
    truth = (random.random(400) < 0.3).astype(int)
    return truth, (truth - 0.5 + random.standard_normal(400)).round(1)


@pytest.mark.parametrize(("hits", "total"), [(0, 7), (7, 7), (81, 263)])
def test_independent_rows_get_wilsons_interval(hits, total):
    accuracy = card(np.ones(total, int), np.where(np.arange(total) < hits, 1, -1)).accuracy
    assert accuracy.interval == pytest.approx(tuple(stats.binomtest(hits, total).proportion_ci(method="wilson")))


def test_the_auc_has_delongs_variance(noisy):
    truth, scores = noisy
    wins = (np.sign(scores[truth == 1, None] - scores[truth == 0]) + 1) / 2
    auc = card(truth, scores).auc
    assert auc.value == pytest.approx(roc_auc_score(truth, scores))
    assert auc.variance == pytest.approx(sum(wins.mean(axis).var() / wins.shape[1 - axis] for axis in (0, 1)))


@pytest.mark.parametrize("measure", ["accuracy", "sensitivity", "ppv", "f1", "auc", "brier", "balanced_accuracy"])
def test_copies_of_a_visit_and_larger_weights_add_no_certainty(noisy, measure):
    truth, scores = noisy
    plain = getattr(card(truth, scores), measure).interval
    visits = card(truth.repeat(10), scores.repeat(10), patients=np.arange(400).repeat(10))
    assert getattr(visits, measure).interval == pytest.approx(plain, abs=0.002)
    assert getattr(card(truth, scores, np.full(400, 5000.0)), measure).interval == pytest.approx(plain)


def test_a_change_has_the_paired_interval(noisy):
    truth, scores = noisy
    first = card(truth, scores)
    second = card(truth, scores + 0.5)
    better = (first.predicted == truth) * 1.0 - (second.predicted == truth)
    change = first.accuracy.change_from(second.accuracy)
    assert change.interval == pytest.approx(tuple(stats.ttest_1samp(better, 0).confidence_interval()), abs=5e-4)
    assert first.accuracy.change_from(first.accuracy).half_width > 0


def test_splits_that_disagree_widen_the_interval(noisy):
    truth, scores = noisy
    lucky = np.where(np.arange(400) < 200, truth - 0.5, scores)
    assert card(truth, lucky, splits=4).accuracy.variance > 4 * card(truth, lucky).accuracy.variance


def test_scores_stored_without_influences_get_the_corrected_t_test(noisy):
    differences = np.array([-1.0, 0.5, -0.5, -2, 0]) / 100
    stored = replace(card(*noisy).brier, influence=[], patients=5, rows=np.inf, test_to_training=1 / 4)
    baseline = replace(stored, value=0.8, by_split=np.full(5, 0.8))
    change = replace(stored, value=0.8 + differences.mean(), by_split=0.8 + differences).change_from(baseline)
    # The variance grows by (1/5 + 1/4) / (1/5) = 1.5².
    assert change.p_value == pytest.approx(2 * stats.t.sf(abs(stats.ttest_1samp(differences, 0).statistic) / 1.5, 4))


def test_a_verdict_takes_the_whole_interval():
    assert [Change(-0.01, 0.004, 1000).verdict(loss) for loss in (0.02, 0.01, 0.002)] == [
        "acceptable",
        "inconclusive",
        "worse",
    ]


def test_what_is_undefined_is_not_zero():
    found = card(np.array([0, 0, 0]), -np.ones(3))
    assert np.isnan([found.ppv.value, *found.ppv.interval, found.auc.value, found.sensitivity.value]).all()


def test_guessing_is_told_from_skill(noisy):
    truth, scores = noisy
    assert card(truth, scores).beats_guessing
    assert not card(truth, scores[::-1]).beats_guessing
    assert not card(truth, scores - 100).beats_guessing  # It ranks well, but calls nobody positive.


def test_among_many_classes_the_luck_of_one_row_does_not_outweigh_hundreds():
    truth = np.append(np.arange(2000) % 2, 2)
    rows = np.arange(len(truth))
    held_out = HeldOut(truth, np.ones(len(rows)), rows, rows, np.zeros(len(rows), int))
    misses_the_one = Scorecard.of_scores(held_out, np.eye(3)[truth % 2])
    misses_a_tenth = Scorecard.of_scores(held_out, np.eye(3)[np.where(rows < 200, 1 - truth, truth)])
    assert misses_the_one.balanced_accuracy.value < misses_a_tenth.balanced_accuracy.value
    assert misses_the_one.merit(balanced=True).value > misses_a_tenth.merit(balanced=True).value


def test_the_calibration_slope_is_a_logistic_regressions(noisy):
    truth, scores = noisy
    theirs = LogisticRegression(C=1e9, tol=1e-9).fit(3 * scores[:, None], truth).coef_[0, 0]
    assert card(truth, 3 * scores).calibration_slope.value == pytest.approx(theirs, rel=1e-3)


def test_calibration_restores_the_shares_of_many_classes():
    random = np.random.default_rng(0)
    classes = random.choice(3, 20_000, p=[0.8, 0.15, 0.05])
    scores = np.eye(3)[classes] + random.standard_normal((20_000, 3))  # As if all classes were equally common.
    fitted = Calibration.fit(scores, classes, np.ones(20_000), np.arange(20_000))
    np.testing.assert_allclose(np.exp(fitted.log_probabilities(scores)).mean(axis=0), [0.8, 0.15, 0.05], atol=0.01)


@pytest.mark.parametrize(("name", "theirs"), [("kappa", cohen_kappa_score), ("mcc", matthews_corrcoef)])
def test_agreement_is_scikit_learns_and_its_variance_the_jackknifes(name, theirs):
    random = np.random.default_rng(0)
    rows = np.arange(200)
    truth = random.choice(3, 200, p=[0.6, 0.3, 0.1])
    scores = np.eye(3)[truth] + random.standard_normal((200, 3))
    whole = Scorecard.of_scores(HeldOut(truth, np.ones(200), rows, rows, np.zeros(200, int)), scores)
    ours = getattr(whole, name)
    assert ours.value == pytest.approx(theirs(truth, whole.predicted))
    without_one = [getattr(whole.among(np.delete(rows, row)).confusion, name) for row in rows]
    assert ours.variance == pytest.approx(199 * np.var(without_one), rel=0.03)
    negative = getattr(Scorecard.of_scores(whole.held_out, -scores), name)
    assert -1 < negative.interval[0] < negative.value < negative.interval[1] < 0
