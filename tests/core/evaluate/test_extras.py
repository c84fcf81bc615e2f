"""The comparator, odds ratios, importance, subgroups and threshold rules."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression

from parelab.core.classify import Logistic, NaiveBayes
from parelab.core.classify.odds_ratios import ALIASED, SEPARATED
from parelab.core.data import Attribute, Kind
from parelab.core.errors import InputError
from parelab.core.evaluate import (
    CrossValidation,
    Extras,
    Model,
    OnTraining,
    PercentageSplit,
    Recipe,
    SeparateFile,
    ThresholdRule,
    evaluate,
    prepare,
)  # fmt: skip
from parelab.core.reduce import REDUCERS
from parelab.core.report.figures.results import draw_calibration
from parelab.core.report.results import Findings
from parelab.core.scoring.thresholds import parse_threshold

LOGISTIC = Recipe(Logistic())
SAMPLED = Recipe(Logistic(), (REDUCERS.parse("random keep=20%"),))


def adding(data, attribute, values):
    return data.with_columns([*data.columns_except(()), (attribute, np.asarray(values, float))])


def odds_ratios(data, recipe=LOGISTIC):
    found = evaluate(data, recipe, OnTraining(), extras=Extras()).odds_ratios
    return {f"{term.attribute} {term.contrast}": term for term in found.terms}, " ".join(found.notes)


def test_the_comparator_is_logistic_regression_on_all_rows_of_the_same_splits(cohort):
    beside = evaluate(cohort(), replace(SAMPLED, classifier=NaiveBayes()), CrossValidation(3), extras=Extras(True))
    alone = evaluate(cohort(), LOGISTIC, CrossValidation(3), extras=Extras(True))
    np.testing.assert_array_equal(beside.comparator.log_probabilities, alone.arms[0].log_probabilities)
    assert (alone.comparator, beside.odds_ratios.terms) == (None, alone.odds_ratios.terms)
    change = Findings(beside).json()["comparator"]["change"]["auc"]
    assert change["value"] == pytest.approx(beside.scorecard.auc.value - alone.scorecard.auc.value)


def test_odds_ratios_never_come_from_reduced_rows(cohort):
    assert odds_ratios(cohort(), SAMPLED)[0] == odds_ratios(cohort())[0]
    terms, notes = odds_ratios(prepare(cohort(), SAMPLED).reduction.data)
    assert not terms
    assert "reduced rows are no sample" in notes


def test_odds_ratios_follow_the_reference_and_the_positive_class(cohort):
    usual = odds_ratios(cohort())[0]["stage I vs II"].odds_ratio
    inverse = [1 / usual.value, 1 / usual.high, 1 / usual.low]
    chosen = odds_ratios(cohort(), Recipe(Logistic(reference=("stage=I",))))[0]
    np.testing.assert_allclose(chosen["stage II vs I"].odds_ratio, inverse, rtol=1e-5)
    np.testing.assert_allclose(odds_ratios(cohort().with_roles(positive="no"))[0]["stage I vs II"].odds_ratio, inverse)
    with pytest.raises(InputError, match="no label 'IV'"):
        odds_ratios(cohort(), Recipe(Logistic(reference=("stage=IV",))))


@pytest.mark.parametrize("separating", [0, 1], ids=["the reference", "another label"])
def test_a_label_seen_in_one_class_has_no_odds_ratio_and_no_certain_risk(separating, cohort):
    data = cohort()
    is_rare = (data.classes == 1) & (data.row_ids < 30)
    data = adding(data, Attribute("sign", Kind.NOMINAL, ("a", "b")), is_rare == separating)
    terms = odds_ratios(data)[0]
    assert [name for name, term in terms.items() if term.remark == SEPARATED] == ["sign b vs a"]
    assert np.isnan(terms["sign b vs a"].odds_ratio).all()
    # In the limit, maximum likelihood learns the rest from the other rows alone.
    without = odds_ratios(data.take(np.flatnonzero(~is_rare)))[0]
    np.testing.assert_allclose(terms["marker per 1"].odds_ratio, without["marker per 1"].odds_ratio, rtol=0.03)
    assert Model.train(data, LOGISTIC).predict(data).probabilities.max() < 0.9999


def test_a_rare_flag_held_as_a_number_is_treated_as_a_label_is(cohort):
    data = cohort(4000)
    flags = {"rare": data.row_ids <= 20, "certain": (data.classes == 1) & (data.row_ids % 100 == 0)}
    for name, flag in flags.items():
        data = adding(data, Attribute(name), flag)
    terms = odds_ratios(data)[0]
    assert (terms["rare per 1"].remark != SEPARATED, terms["certain per 1"].remark) == (True, SEPARATED)
    risks = Model.train(data, LOGISTIC).predict(data).probabilities[:, 1]
    assert risks[flags["certain"]].max() < 0.9999


def test_complete_separation_leaves_no_odds_ratio_at_all(cohort):
    data = cohort()
    terms = odds_ratios(adding(data, Attribute("giveaway"), data.classes + data.column("noise") / 20))[0]
    assert {term.remark for term in terms.values()} == {SEPARATED}


def test_a_repeated_or_constant_column_changes_nothing(cohort):
    data = cohort()
    wider = adding(adding(data, Attribute("twice"), 2 * data.column("marker") + 1), Attribute("one"), np.ones(900))
    terms = odds_ratios(wider)[0]
    assert [name for name, term in terms.items() if term.remark == ALIASED] == ["twice per 1", "one per 1"]
    np.testing.assert_allclose(terms["marker per 1"].odds_ratio, odds_ratios(data)[0]["marker per 1"].odds_ratio)


def test_a_ridge_is_scikit_learns_and_has_no_intervals(cohort):
    data = cohort().with_roles(ignored=("site", "stage"))
    numbers = np.column_stack([data.column(name) for name in ("year", "marker", "noise")])
    standardised = (numbers - numbers.mean(axis=0)) / numbers.std(axis=0)
    theirs = LogisticRegression(C=1 / 30, tol=1e-10).fit(standardised, data.classes).coef_[0] / numbers.std(axis=0)
    ours = np.array([term.odds_ratio for term in odds_ratios(data, Recipe(Logistic(ridge=30)))[0].values()])
    np.testing.assert_allclose(np.log(ours[:, 0]), theirs, atol=1e-6)
    assert np.isnan(ours[:, 1:]).all()


def test_a_rare_outcome_is_found_and_its_calibration_fills_the_plot(cohort):
    data = cohort(4000, baseline=-5.5)
    findings = Findings(evaluate(data, LOGISTIC, CrossValidation(3), calibrate=True))
    assert findings.card.sensitivity.value > 0.6
    assert findings.card.observed_over_expected.value == pytest.approx(1, abs=0.05)
    draw_calibration(figure := Figure(), findings)
    assert figure.axes[0].get_xlim()[1] < 0.2


@pytest.mark.parametrize("protocol", [CrossValidation(3), CrossValidation(60)], ids=["folds", "one row a fold"])
def test_importance_tells_signal_from_noise(protocol, cohort):
    data = cohort(900 if protocol.folds == 3 else 60, baseline=0).with_roles(patient=None, ignored=("patient", "site"))
    found = evaluate(data, Recipe(NaiveBayes()), protocol, extras=Extras(importance=True)).importances
    assert found[0].attribute == "marker"
    assert found[0].auc_lost.low > 0
    noise = next(each.auc_lost for each in found if each.attribute == "noise")
    assert noise.low < 0.005 and noise.high > -0.005


def test_a_test_files_subgroups_come_from_its_own_rows_and_need_not_be_predictors(cohort):
    data, test = (cohort(seed=seed).with_roles(ignored=("site",)) for seed in (0, 1))
    test = test.changed(["died"], lambda attribute, values: (attribute, np.where(test.row_ids % 3, values, np.nan)))
    extras = Extras(subgroups=("site", "marker"))
    sites, bands = evaluate(data, LOGISTIC, SeparateFile("test"), test, extras=extras).subgroups
    np.testing.assert_array_equal(sites.codes, test.labelled().column("site"))
    assert np.bincount(bands.codes).tolist() == [150] * 4


@pytest.mark.parametrize("rule", [ThresholdRule(), ThresholdRule(0.9)], ids=str)
def test_no_test_row_has_a_say_in_a_threshold(rule, cohort):
    data = cohort()
    thresholds = [
        evaluate(data, Recipe(NaiveBayes()), SeparateFile("test"), test, calibrate=True).arms[0].thresholds(rule)
        for test in (cohort(seed=1), cohort(seed=2, baseline=1))
    ]
    assert thresholds[0] == thresholds[1] == Model.train(data, Recipe(NaiveBayes()), threshold=rule).threshold


@pytest.mark.parametrize("recipe", [LOGISTIC, Recipe()], ids=["logistic", "svm"])
def test_a_target_sensitivity_holds_on_new_patients(recipe, cohort):
    result = evaluate(cohort(8000), recipe, PercentageSplit(25), calibrate=True)
    assert Findings(result, ThresholdRule(0.9)).card.sensitivity.value == pytest.approx(0.9, abs=0.035)


def test_a_column_that_singles_out_rows_makes_no_subgroups(cohort):
    data = adding(cohort(100), Attribute("remark", Kind.STRING, tuple(map(str, range(100)))), np.arange(100))
    with pytest.raises(InputError, match="singles out"):
        evaluate(data, LOGISTIC, OnTraining(), extras=Extras(subgroups=("remark",)))


def test_a_perfect_sensitivity_still_bounds_the_likelihood_ratio(cohort):
    card = evaluate(cohort(), LOGISTIC, OnTraining(), calibrate=True).scorecard
    ratio = card.at_threshold(card.probabilities[card.is_case].min()).negative_likelihood_ratio
    assert ratio.value == ratio.low == 0 < ratio.high < 1


def test_thresholds_are_read_from_text():
    texts = ["0.2", "20%", "Youden", "sensitivity=95%"]
    assert list(map(parse_threshold, texts)) == [0.2, 0.2, ThresholdRule(), ThresholdRule(0.95)]
    for text in ("20", "nan", "specificity=0.9", "sensitivity=90", "sensitivity="):
        with pytest.raises(InputError):
            parse_threshold(text)
