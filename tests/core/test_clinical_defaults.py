"""What a user gets who sets nothing."""

import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.special import softmax
from shell_words import words_of
from simulation import cohort
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from parelab.core.classify import CLASSIFIERS, NaiveBayes, Svm
from parelab.core.cli import cli
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import from_matrix, waveform
from parelab.core.data.saving import export
from parelab.core.errors import InputError
from parelab.core.evaluate import (
    CrossValidation,
    Model,
    PercentageSplit,
    Recipe,
    SeparateFile,
    evaluate,
    prepare,
    train,
)
from parelab.core.experiment.plan import Plan
from parelab.core.experiment.running import run_experiment
from parelab.core.preprocess import Pca, Rescale
from parelab.core.reduce import REDUCERS
from parelab.core.reduce.boundary import Boundary
from parelab.core.reduce.random_sample import RandomSample
from parelab.core.report.experiments import experiment_table
from parelab.core.report.methods import methods
from parelab.core.report.results import Findings
from parelab.core.svm import SVC
from parelab.core.training.data_setup import DataSetup


@pytest.fixture(scope="module")
def rare():
    """A noisy outcome in about 5% of 6,000 patients."""
    random = np.random.default_rng(0)
    matrix = random.standard_normal((6000, 8))
    risk = 1 / (1 + np.exp(3.4 - matrix[:, :3] @ [0.7, 0.6, 0.5]))
    return from_matrix("rare", matrix, random.random(6000) < risk, ("no", "yes"))


def settled(spec, data):
    return train(data, Recipe(CLASSIFIERS.parse(spec))).used.classifier


def test_a_rare_outcome_is_found_as_well_as_by_logistic_regression(rare):
    result = evaluate(rare, Recipe(reducers=(Boundary(),)), CrossValidation(3), baselines=True)
    reduced, full, _ = result.scorecards.values()
    matrix = rare.values[:, :-1]
    logistic = [
        LogisticRegression().fit(matrix[training], rare.classes[training]).decision_function(matrix[test])
        for training, test in CrossValidation(3).splits(rare, 1)
    ]
    assert full.auc.value > roc_auc_score(result.truth, np.concatenate(logistic)) - 0.01
    assert reduced.auc.value > full.auc.value - 0.01
    assert min(full.sensitivity.value, reduced.sensitivity.value) > 0.6
    assert "balanced" in result.choices[0]
    assert not Findings(result).warnings()


def test_a_model_that_finds_nobody_is_called_out(rare):
    findings = Findings(evaluate(rare, Recipe(Svm().plain()), PercentageSplit()))
    assert findings.card.accuracy.value > 0.93
    assert findings.headline().startswith("WARNING: this model is not clearly better than guessing")
    assert not findings.json()["beats_guessing"]


def test_two_folds_are_blamed_for_an_interval_that_reaches_guessing(public):
    data = load(Source(str(public / "papers/diabetes.arff"))).data
    few, many = (Findings(evaluate(data, Recipe(seed=4), CrossValidation(folds))) for folds in (2, 10))
    assert few.card.auc.value > 0.8 and not few.card.beats_guessing
    assert few.warnings()[1:] == ["With only 2 folds, the intervals can be too wide to tell. Use 10."]
    assert not many.warnings()


def test_a_summary_of_many_classes_says_what_is_of_one_class(mixed):
    findings = Findings(evaluate(mixed(classes=3), Recipe(Svm().plain()), PercentageSplit()))
    summary = dict(findings.tables()[0].rows)
    assert summary["Mean AUC"] == f"{findings.card.mean_auc.value:.3f}"
    assert "Sensitivity, positive class" in summary and not {"AUC", "Sensitivity"} & summary.keys()


def test_a_given_value_is_never_changed(rare):
    data = rare.take(np.arange(900))
    assert (settled("svm C=7", data).C, settled("svm C=7", data).gamma) == (7, "scale")
    assert (settled("svm gamma=0.3", data).C, settled("svm gamma=0.3", data).gamma) == (1, 0.3)
    assert settled("svm gamma=0.3 tune=true", data).gamma == 0.3
    tuned = settled("svm C=7 tune=true", data)
    assert tuned.C == 7 and isinstance(tuned.gamma, float)
    assert settled("svm tune=false class_weight=none", data) == Svm(
        C=1.0, gamma="scale", scale="standard", class_weight="none"
    )
    assert settled(f"svm {Svm.presets['Weka SMO']}", data).class_weight == "none"
    assert settled("svm", waveform(300)).class_weight == "none"


def test_the_scale_of_survey_weights_changes_nothing():
    data = cohort(500, seed=0, weighted=True)
    small = replace(data, weights=data.weights / 1000)
    np.testing.assert_allclose(*(train(each, Recipe()).pipeline.scores(data) for each in (data, small)), atol=0.02)


def test_many_classes_are_called_by_votes():
    training = waveform(900)
    test = waveform(3000, seed=2)
    predictor = Svm(C=1.0, scale="none").fit(training).predictor
    voted = SVC(break_ties=True).fit(training.values[:, :-1], training.classes).predict(test.values[:, :-1])
    np.testing.assert_array_equal(predictor.scores(test).argmax(axis=1), voted)
    assert roc_auc_score(test.classes, softmax(predictor.scores(test), axis=1), multi_class="ovr") > 0.95


def test_the_scale_step_is_not_undone_and_the_report_says_what_was_used(mixed):
    data = mixed(classes=2)
    result = evaluate(data, Recipe(steps=(Rescale(to="minmax"),)), CrossValidation(2), calibrate=True)
    assert all("scale=none" in spec for spec in result.arms[0].classifiers)
    text = methods(evaluate(data, Recipe(steps=(Pca(),)), PercentageSplit(), calibrate=True), data)
    for fact in (
        "The outcome was 'class', and 'ill' counted as positive",
        "no scaling of its own",
        "chose C = ",
        "mean or commonest",
        "were calibrated",
    ):
        assert fact in text
    assert "Missing values were skipped" in methods(evaluate(data, Recipe(NaiveBayes()), PercentageSplit()), data)


def test_the_random_baseline_gets_the_better_of_weighted_and_unweighted_rows():
    """Weights amount to a larger C, which helps a small C and harms a large one."""
    data = waveform(3000)
    for cost, weighted in ((0.001, True), (0.1, False)):
        recipe = Recipe(Svm(kernel="linear", C=cost), (RandomSample.baseline("100"),))
        assert train(data, recipe).used.reducers == (RandomSample(keep="100", weights=weighted),)


def test_a_result_records_when_boundary_gave_way():
    result = evaluate(waveform(1500), Recipe(NaiveBayes(), (Boundary(keep="10%"),)), PercentageSplit())
    assert result.arms[0].reducers[0].startswith(("random", "dgsot"))
    assert any("did better in validation" in note for note in result.notes)


def test_auto_says_when_there_are_too_few_rows_to_tell():
    for patients in (20, 250):
        reduction = prepare(cohort(patients, 0), Recipe(reducers=(REDUCERS.parse("random keep=auto"),))).reduction
        assert len(reduction.data) == patients
        assert "too few rows or patients to tell" in reduction.notes[-1]


def test_one_threshold_rules_the_whole_result(rare):
    result = evaluate(rare, Recipe(reducers=(Boundary(),)), PercentageSplit(), baselines=True, calibrate=True)
    findings = Findings(result, 0.2)
    found = findings.json()
    for arm, reported in zip(result.arms, (found, *found["baselines"].values()), strict=True):
        called = np.exp(arm.log_probabilities[:, 1]) >= 0.2
        assert reported["accuracy"] == pytest.approx(np.mean(called == result.truth))
        assert reported["accuracy"] != pytest.approx(result.scorecards[arm.name].accuracy.value)
    assert (found["threshold"], found["confusion"][1][1]) == (0.2, found["sensitivity"]["hits"])
    assert f"{found['accuracy']:.2%} right" in findings.headline()
    with pytest.raises(InputError, match="needs probabilities"):
        Findings(evaluate(rare, Recipe(NaiveBayes()), PercentageSplit()), 0.2)


def test_a_test_files_intervals_are_clustered_by_patient():
    training = cohort(100, 0, visits=10)
    test = cohort(100, 1, visits=10)
    clustered = evaluate(training, Recipe(NaiveBayes()), SeparateFile(""), test).scorecard.accuracy
    assert clustered.patients == pytest.approx(100)
    assert clustered.effective_size < 200


@pytest.mark.parametrize("metric", ["accuracy", "auc", "sensitivity", "f1"])
def test_classify_and_experiment_give_one_interval(metric, tmp_path):
    data = cohort(150, 0, visits=3)
    plan = Plan((DataSetup(Source("cohort")),), (Boundary(keep="10%"),), protocol=CrossValidation(3), metric=metric)
    run_experiment(plan, [data], tmp_path)
    experiment = run_experiment(plan, [data], tmp_path)  # From the stored cells.
    result = evaluate(data, Recipe(reducers=plan.reducers), plan.protocol, baselines=True)
    assert experiment_table(experiment).rows[1][5] == Findings(result).change(metric, result.arms[1]).in_points()
    assert experiment_table(experiment).rows[1][-3:-1] == ["class", "yes"]


def test_an_experiment_does_not_accept_accuracy_bought_by_giving_up_on_a_class(rare, tmp_path):
    plan = Plan((DataSetup(Source("rare")),), (RandomSample(),), (), (Svm().plain(),), PercentageSplit())
    summary = run_experiment(plan, [rare], tmp_path).summaries()[1]
    assert summary.changes["accuracy"].verdict(0.005) == "acceptable"
    assert summary.verdict == "not shown to beat guessing"


def test_a_plan_of_format_1_keeps_its_meaning(tmp_path):
    for number, tunes in ((1, False), (2, "auto")):
        (tmp_path / "plan.toml").write_text(f'format = {number}\ndata = ["sample:digits"]\nclassifiers = ["svm"]')
        (svm,) = Plan.read(tmp_path / "plan.toml").classifiers
        assert (svm.tune, svm.class_weight) == (tunes, tunes or "none")


def test_a_reduced_file_is_trained_with_the_settings_that_it_was_made_for(rare, tmp_path):
    rows = prepare(rare, Recipe(reducers=(Boundary(),)))
    export(rows.reduction.data, tmp_path / "kept.arff")
    model = Model.train(load(Source(str(tmp_path / "kept.arff"))).data, Recipe())
    assert model.recipe.classifier == rows.task.classifier
    assert "was used again" in " ".join(model.notes)


def test_every_command_names_the_outcome_and_the_positive_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export(cohort(200, 0), tmp_path / "ward.arff")
    for line in (
        "evaluate ward.arff --cv 2",
        "reduce ward.arff --method 'tct keep=20' -o kept.arff",
        "train ward.arff -o model",
        "predict model ward.arff -o out.csv",
    ):
        assert "Outcome 'class', positive class 'yes'" in CliRunner().invoke(cli, words_of(line)).stdout
    found = json.loads(
        CliRunner().invoke(cli, ["evaluate", "ward.arff", "--cv", "2", "--json", "--probabilities"]).stdout
    )
    assert (found["outcome"], found["positive"]) == ("class", "yes")
    assert found["auc_interval"][0] < found["auc"] < found["auc_interval"][1]
    assert found["brier_interval"][0] < found["brier"] < found["brier_interval"][1]
