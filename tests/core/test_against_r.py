"""Agreement with R's pROC, rms and metafor on an invented study. tests/reference/make.R made both files."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from parelab.core.classify import Logistic
from parelab.core.data.loading import Source, load
from parelab.core.evaluate import Extras, OnTraining, Recipe, evaluate
from parelab.core.scoring import HeldOut, Scorecard, ThresholdRule
from parelab.core.scoring.curves import net_benefit
from parelab.core.scoring.pooling import pooled_auc
from parelab.core.scoring.thresholds import Cutoffs

FOLDER = Path(__file__).parents[1] / "reference"
R = {name: np.array(values, float) for name, *values in csv.reader((FOLDER / "expected.csv").read_text().splitlines())}


@pytest.fixture(scope="module")
def study():
    data = load(Source(str(FOLDER / "study.csv"))).data
    ignored = ("patient", "site", "weight", "risk", "rival")
    return data.with_roles(outcome="died", positive="1", patient=None, ignored=ignored, checked=False)


def card(data, name="risk"):
    risks = data.column(name)
    return Scorecard(HeldOut.of(data, [np.arange(len(data))]), risks.round().astype(int), np.log([1 - risks, risks]).T)


def test_the_auc_and_its_interval(study):
    auc = card(study).auc
    assert auc.value == pytest.approx(R["auc"][0], abs=1e-9)
    # pROC divides by n − 1, and its interval is Wald's. Ours is Wilson's, which cannot pass 1.
    assert np.sqrt(auc.variance) == pytest.approx(R["auc_error"][0], rel=0.004)
    np.testing.assert_allclose(auc.interval, R["auc"][1:], atol=0.004)


def test_the_paired_test_of_two_aucs(study):
    change = card(study).auc.change_from(card(study, "rival").auc)
    assert change.value == pytest.approx(R["auc_change"][0], abs=1e-9)
    np.testing.assert_allclose(change.interval, R["auc_change"][1:], atol=2e-4)  # Student's t against the normal.
    assert change.p_value == pytest.approx(R["auc_change_p"][0], abs=0.002)


@pytest.mark.parametrize(("name", "rule"), [("youden", ThresholdRule()), ("sensitivity_90", ThresholdRule(0.9))])
def test_threshold_rules(study, name, rule):
    scored = card(study)
    threshold = Cutoffs.of(scored.log_probabilities, study.classes, study.weights).chosen(rule)[1]
    called = scored.at_threshold(threshold)
    np.testing.assert_allclose([called.sensitivity.value, called.specificity.value], R[name], atol=1e-9)


def test_net_benefit(study):
    # A hair less, so that the logarithm's rounding cannot put a risk of exactly 0.2 below that threshold.
    thresholds = np.array([0.05, 0.1, 0.2, 0.4]) - 1e-12
    np.testing.assert_allclose(net_benefit(card(study), thresholds), R["net_benefit"], atol=1e-9)


@pytest.mark.parametrize(
    "name", ["positive_likelihood_ratio", "negative_likelihood_ratio", "calibration_slope", "calibration_intercept"]
)
def test_ratios_and_calibration_with_their_intervals(study, name):
    np.testing.assert_allclose(getattr(card(study).at_threshold(0.2 - 1e-12), name), R[name], rtol=1e-5)


def test_the_brier_score_and_a_slope_among_repeated_patients(study):
    scored = card(study.with_roles(patient="patient"))
    assert scored.brier.value == pytest.approx(R["brier"][0])
    np.testing.assert_allclose(scored.calibration_slope, R["calibration_slope_clustered"], rtol=1e-5)


def fitted(data):
    return evaluate(data, Recipe(Logistic()), OnTraining(), calibrate=True, extras=Extras())


@pytest.mark.parametrize("name", ["odds_ratios", "odds_ratios_clustered", "odds_ratios_weighted"])
def test_odds_ratios(study, name):
    if name.endswith("clustered"):
        study = study.with_roles(patient="patient")
    if name.endswith("weighted"):
        study = replace(study, weights=study.column("weight").copy())
    terms = fitted(study).odds_ratios.terms
    assert [term.contrast for term in terms] == ["per 1", "per 100", "male vs female", "I vs II", "III vs II"]
    np.testing.assert_allclose(np.ravel([term.odds_ratio for term in terms]), R[name], rtol=1e-5)


def test_a_logistic_models_p_values_and_risks_are_the_plain_fits(study):
    result = fitted(study)
    np.testing.assert_allclose([term.p_value for term in result.odds_ratios.terms], R["odds_ratio_p"], rtol=1e-3)
    np.testing.assert_allclose(result.scorecard.probabilities[:5], R["fitted"], rtol=1e-6)


def test_pooling_sites(study):
    aucs = [card(study).among(np.flatnonzero(study.column("site") == site)).auc for site in range(1, 9)]
    np.testing.assert_allclose([auc.value for auc in aucs], R["site_aucs"], atol=1e-9)
    # Given pROC's very variances, which at so few cases a site are a few percent above ours.
    variances = zip(aucs, R["site_variances"], strict=True)
    pooled = pooled_auc([replace(auc, influence=[np.sqrt(variance)]) for auc, variance in variances])
    np.testing.assert_allclose(pooled.mean, R["pooled_auc"], rtol=1e-6)
    np.testing.assert_allclose(pooled.new_site, R["new_site"], rtol=1e-6)
    assert pooled.i_squared == pytest.approx(R["i_squared"][0])
