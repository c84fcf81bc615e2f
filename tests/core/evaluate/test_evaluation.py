import weakref
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from parelab.core.classify import NaiveBayes
from parelab.core.data import Attribute
from parelab.core.data.samples import waveform
from parelab.core.errors import InputError
from parelab.core.evaluate import (
    CrossValidation,
    Model,
    OnTraining,
    PercentageSplit,
    Recipe,
    SeparateFile,
    evaluate,
    prepare,
)
from parelab.core.evaluate.arms import try_recipe
from parelab.core.evaluate.cautions import NOT_VALID
from parelab.core.experiment.trade_off import trade_off
from parelab.core.reduce.boundary import Boundary
from parelab.core.report.results import Findings


def test_measures_agree_with_scikit_learn(mixed):
    result = evaluate(mixed(classes=2), Recipe(), CrossValidation(5), calibrate=True)
    findings, pair, weights = (
        Findings(result),
        (result.truth, result.arms[0].predicted),
        {"sample_weight": result.weights},
    )
    found = findings.json()
    assert found["positive"] == "ill"
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(*pair, **weights))
    assert found["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(*pair, **weights))
    assert found["kappa"] == pytest.approx(metrics.cohen_kappa_score(*pair, **weights))
    assert found["sensitivity"]["value"] == pytest.approx(metrics.recall_score(*pair, **weights))
    assert found["specificity"]["value"] == pytest.approx(metrics.recall_score(*pair, pos_label=0, **weights))
    assert found["ppv"]["value"] == pytest.approx(metrics.precision_score(*pair, **weights))
    assert found["npv"]["value"] == pytest.approx(metrics.precision_score(*pair, pos_label=0, **weights))
    assert found["f1"] == pytest.approx(metrics.f1_score(*pair, **weights))
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(result.truth, findings.card.probabilities, **weights))
    assert found["brier"] == pytest.approx(
        metrics.brier_score_loss(result.truth, findings.card.probabilities, **weights)
    )


def test_folds_are_stratified_and_test_each_row_once(mixed):
    data = mixed()
    tests = [test for _, test in CrossValidation(6).splits(data, 1)]
    assert sorted(np.concatenate(tests)) == list(range(len(data)))
    assert np.ptp([data.class_counts(test) for test in tests], axis=0).max() <= 1


@pytest.mark.parametrize("protocol", [CrossValidation(5, 2), PercentageSplit(70, 3)], ids=str)
def test_no_split_parts_a_patient(protocol, mixed):
    patients = np.random.default_rng(0).integers(90, size=400).astype(float)
    data = mixed().with_columns([(Attribute("who"), patients), *mixed().columns()])
    for training, test in protocol.splits(replace(data, roles=replace(data.roles, patient="who")), 1):
        assert len(test) and not set(patients[training]) & set(patients[test])


def test_repeats_do_not_inflate_the_count():
    assert Findings(evaluate(waveform(300), Recipe(NaiveBayes()), CrossValidation(5, 4))).json()["tested"] == 300


def test_too_many_folds(mixed):
    assert "6 folds would test it in each" in evaluate(mixed(), Recipe(NaiveBayes()), CrossValidation(10)).notes[0]
    with pytest.raises(InputError, match="Use fewer folds"):
        evaluate(mixed(), Recipe(), CrossValidation(401))


def test_baselines_share_the_rows_and_the_size(mixed):
    result = evaluate(mixed(), Recipe(reducers=(Boundary(keep="20%"),)), CrossValidation(3), baselines=True)
    reduced, full, random = result.arms
    np.testing.assert_array_equal(random.kept_rows, reduced.kept_rows)
    np.testing.assert_array_equal(full.predicted, evaluate(mixed(), Recipe(), CrossValidation(3)).arms[0].predicted)
    ours, theirs = (result.scorecards[arm.name].accuracy.value for arm in (reduced, full))
    assert Findings(result).gains(reduced) == pytest.approx(
        ((full.seconds - reduced.seconds) / full.seconds, (ours - theirs) / theirs)
    )


def test_a_score_on_reduced_rows_is_marked_not_valid(mixed):
    kept = prepare(mixed(), Recipe(reducers=(Boundary(keep="30%"),))).reduction.data
    for protocol in (CrossValidation(3), OnTraining()):
        assert NOT_VALID in evaluate(kept, Recipe(), protocol).notes
    assert evaluate(kept, Recipe(), SeparateFile("new"), mixed(seed=1)).valid
    assert Model.train(kept, Recipe()).predict(mixed()).probabilities is None


def test_a_class_that_only_the_test_file_has_counts_as_wrong(read):
    training, test = read("x,c\n3,a\n4,a\n8,b\n9,b\n").data, read("c,x\nb,9\nA,3\nz,4\n,5\n").data
    found = Findings(evaluate(training, Recipe(), SeparateFile("t"), test)).json()
    assert (found["correct"], found["tested"]) == (2, 3)
    assert "weight: 1 test row." in " ".join(found["notes"])


def test_probabilities_from_boundary_rows_are_calibrated_on_unreduced_ones():
    def two_classes(rows, seed):
        data = waveform(rows, seed)
        attribute = replace(data.outcome, labels=("other", "first"))
        return data.with_columns([*data.columns()[:-1], (attribute, data.classes == 0)])

    model, new = Model.train(two_classes(20_000, 1), Recipe(reducers=(Boundary(),))), two_classes(80_000, 2)
    predictions = model.predict(new)
    risk = predictions.probabilities[:, 1]
    for rows in np.array_split(np.argsort(risk), 8):
        assert abs(risk[rows].mean() - new.classes[rows].mean()) < 0.04
    np.testing.assert_array_equal(predictions.classes == 1, risk > predictions.threshold)
    np.testing.assert_array_equal(replace(model, threshold=0.1).predict(new).classes == 1, risk >= 0.1)


def test_the_trade_off_has_its_references(mixed):
    result = trade_off(mixed(), Recipe(), [Boundary()])
    assert {point.reducer.name for point in result.points} == {"boundary", "random"}
    assert result.all_rows.kept_rows == 300 > max(point.kept_rows for point in result.points)


def test_a_finished_fold_lets_go_of_its_training_rows():
    training = waveform(300)
    watched = weakref.ref(training)
    result = try_recipe(training, waveform(50), Recipe(), None, with_random=False, calibrate=False)
    del training
    assert watched() is None
    assert result.training_rows == 300
