"""The sentence that says whether to trust a result, and what a report tells of how it was reached."""

from dataclasses import replace

import numpy as np
import pytest

from parelab.core.classify import Logistic
from parelab.core.data import Attribute, Kind
from parelab.core.evaluate import (
    CrossValidation,
    EachInTurn,
    Extras,
    LatestRows,
    OnTraining,
    PercentageSplit,
    Recipe,
    SeparateFile,
    evaluate,
)
from parelab.core.report import table_one
from parelab.core.report.methods import methods
from parelab.core.report.results import Findings
from parelab.core.report.table import INDENT

LOGISTIC = Recipe(Logistic())


def verdict_on(data, test):
    return Findings(evaluate(data, LOGISTIC, SeparateFile("later.csv"), test=test, calibrate=True)).verdict()


def of_other_patients(data):
    return data.changed(["patient"], lambda attribute, values: (attribute, values + 10_000))


def test_a_sound_result_is_graded_by_its_auc(cohort):
    findings = Findings(evaluate(cohort(), LOGISTIC, CrossValidation(5), calibrate=True))
    auc = findings.card.auc.value
    assert 0.8 < auc < 0.9
    assert findings.verdict() == (f"In a fair test, the model tells the classes apart well (AUC {auc:.3f}).", "info")


def test_a_test_on_patients_that_were_trained_on_is_never_called_fair(cohort):
    on_training = Findings(evaluate(cohort(), LOGISTIC, OnTraining())).verdict()
    with_shared_ids = verdict_on(cohort(), cohort(seed=1))
    copies = verdict_on(cohort(), of_other_patients(cohort().take(np.arange(500))))
    assert on_training == with_shared_ids == copies
    assert on_training.sentence.startswith("These scores flatter the model")
    assert verdict_on(cohort(), of_other_patients(cohort(seed=1))).tone == "info"


@pytest.mark.parametrize(("baseline", "flaw"), [(-3.0, "too high"), (0.0, "too low")])
def test_risks_that_are_off_in_a_new_cohort_are_not_passed_over(cohort, baseline, flaw):
    sentence, tone = verdict_on(cohort(), of_other_patients(cohort(2000, seed=1, baseline=baseline)))
    assert tone == "caution"
    assert sentence.endswith(f"but the risks that it gives are {flaw}.")


def test_a_small_test_is_said_to_be_small(cohort):
    sentence, tone = verdict_on(cohort(baseline=0), of_other_patients(cohort(50, seed=1, baseline=0)))
    assert (sentence.partition(":")[0], tone) == ("Too few patients were tested to trust this", "caution")


def test_a_test_of_one_class_judges_nothing(cohort):
    later = of_other_patients(cohort(seed=1))
    assert "one class" in verdict_on(cohort(), later.take(np.flatnonzero(later.classes == 0))).sentence


def test_a_leak_that_nobody_was_asked_about_spoils_the_verdict(cohort):
    data = cohort(2000)
    data = data.with_added([(Attribute("autopsy", Kind.NOMINAL, ("no", "yes")), data.classes.astype(float))])
    findings = Findings(evaluate(data.with_roles(checked=True), LOGISTIC, PercentageSplit()))
    assert findings.verdict().sentence == "Do not trust this result until the data check's questions are answered."


@pytest.mark.parametrize(
    ("protocol", "allows_for_training"),
    [(CrossValidation(3), True), (PercentageSplit(), False), (EachInTurn("site"), False)],
)
def test_the_methods_claim_only_the_allowances_that_were_made(cohort, protocol, allows_for_training):
    data = cohort()
    text = methods(evaluate(data, LOGISTIC, protocol), data)
    assert ("Nadeau" in text) == allows_for_training
    assert "one cluster" in text
    assert "sampling weights" not in text


def test_the_methods_name_the_predictors_and_tell_the_division_with_the_test(cohort):
    data = cohort()
    evaluation = evaluate(data, LOGISTIC, LatestRows("year"))
    on_data, on_model, on_test, _ = methods(evaluation, data.with_roles(ignored=("year",))).split("\n\n")
    assert "4 predictors: site, marker, noise and stage." in on_data
    assert "year" not in on_model
    assert all(choice in on_test for choice in evaluation.choices[-2:])


def test_odds_ratios_of_labels_stand_under_their_reference(cohort):
    labels = ("A vs B", "B vs C", "late")
    data = cohort().changed(["stage"], lambda attribute, values: (replace(attribute, labels=labels), values))
    table = Findings(evaluate(data, LOGISTIC, OnTraining(), extras=Extras())).predictor_tables()["odds_ratios"]
    assert [row[0] for row in table.rows[-4:]] == [
        "noise, per 1", "stage, vs B vs C", f"{INDENT}A vs B", f"{INDENT}late",
    ]  # fmt: skip


def test_table_one_counts_the_positive_class_even_if_it_is_the_commoner(cohort):
    data = cohort(baseline=1.5).with_roles(positive="yes")
    rows = {row[0]: row[1] for row in table_one.overall(data).rows}
    assert rows["died: yes"].startswith(f"{data.class_counts()[1]} (")
