import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner
from shell_words import words_of
from sklearn.metrics import roc_auc_score

from parelab.core.classify import Logistic, NaiveBayes
from parelab.core.cli import cli
from parelab.core.data.loading import Source
from parelab.core.data.saving import export
from parelab.core.errors import InputError
from parelab.core.evaluate import EachInTurn, Extras, LatestRows, Recipe, RowsWhere, ThresholdRule, evaluate
from parelab.core.evaluate.run import run_evaluation
from parelab.core.preprocess import SetRole
from parelab.core.project import Project
from parelab.core.report.commands import evaluate_command
from parelab.core.report.documents import project_report
from parelab.core.report.results import Findings
from parelab.core.store import load_project, save_project
from parelab.core.training.data_setup import DataSetup

PROTOCOLS = [RowsWhere("site == 'B'"), LatestRows("year"), EachInTurn("site")]


def with_gaps(data, name):
    return data.changed([name], lambda attribute, values: (attribute, np.where(data.row_ids <= 7, np.nan, values)))


@pytest.mark.parametrize("protocol", PROTOCOLS, ids=str)
def test_no_patient_is_on_both_sides_and_rows_left_out_are_counted(protocol, cohort):
    data = with_gaps(with_gaps(cohort(), "site"), "year")
    division = protocol.divide(data)
    for training, tested in division.splits:
        assert not set(data.column("patient")[training]) & set(data.column("patient")[tested])
        assert data.row_ids[tested].min() > 7
    assert division.notes[1].endswith(": 7 rows.")
    if len(division.splits) == 1:
        assert division.notes[0].endswith(f": {900 - 7 - len(training) - len(tested)} rows.")


def test_later_rows_have_no_say_in_the_training_rows(cohort):
    data = cohort()
    [(training, tested)] = LatestRows("year", 62).divide(data).splits
    np.testing.assert_array_equal(training, np.flatnonzero(data.column("year") < 2019))
    assert data.column("year")[tested].min() == 2019


def test_each_site_is_tested_whole_and_scored_alone(cohort):
    data = cohort()
    result = evaluate(data, Recipe(Logistic()), EachInTurn("site"), calibrate=True)
    assert sorted(result.rows) == list(range(900))
    for code, site in enumerate(Findings(result).json()["sites"]["groups"]):
        own = data.column("site")[result.rows] == code
        assert (site["label"], site["tested"]) == ("ABCD"[code], own.sum())
        assert site["auc"] == pytest.approx(roc_auc_score(result.truth[own], result.scorecard.probabilities[own]))


@pytest.mark.parametrize(
    ("protocol", "withheld"),
    [
        *zip(PROTOCOLS, ["site", "year", "site"], strict=True),
        (RowsWhere("year >= 2019"), "year"),
        (RowsWhere("marker > 1"), ""),
    ],
    ids=str,
)
def test_a_site_or_date_that_chooses_the_test_rows_is_no_predictor(protocol, withheld, cohort):
    result = evaluate(cohort(), Recipe(Logistic()), protocol, extras=Extras())
    used = {term.attribute for term in result.odds_ratios.terms}
    assert used == {"site", "year", "marker", "noise", "stage"} - {withheld}


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        (RowsWhere(""), "Give the condition"),
        (RowsWhere("year > 3000"), "No row meets"),
        (RowsWhere("year > 0"), "none to train on"),
        (RowsWhere("sight == 'B'"), "Did you mean 'site'"),
        (RowsWhere("died == 'yes'"), "is the outcome"),
        (RowsWhere("patient == 7"), "identifies patients"),
        (EachInTurn("patient"), "identifies patients"),
        (EachInTurn("marker"), "at most 200 sites"),
        (LatestRows("site"), "'A', which is not a number"),
        (LatestRows(""), "Choose the column"),
    ],
    ids=str,
)
def test_a_division_that_cannot_work_says_why(protocol, message, cohort):
    with pytest.raises(InputError, match=message):
        evaluate(cohort(), Recipe(NaiveBayes()), protocol)


@pytest.mark.parametrize("protocol", PROTOCOLS, ids=str)
def test_a_result_is_repeated_by_its_command_and_survives_saving(protocol, cohort, tmp_path):
    export(cohort(), tmp_path / "cohort.arff")
    setup = DataSetup(Source(str(tmp_path / "cohort.arff")), (SetRole(attributes=("patient",), to="patient"),))
    data = setup.load()
    options = {"baselines": False, "calibrate": True, "threshold": ThresholdRule(0.85)}
    extras = Extras(comparator=True, importance=True, subgroups=("stage", "marker"))
    result = run_evaluation(data, setup, Recipe(NaiveBayes()), protocol, extras=extras, **options)
    assert result.evaluation.withheld[0] not in [each.name for each in result.model_setup.load().predictors]

    def untimed(document):
        return {
            key: untimed(value) if key == "comparator" else value for key, value in document.items() if key != "seconds"
        }

    found = untimed(Findings(result.evaluation, result.threshold).json())
    words = [*words_of(evaluate_command(result))[1:], "--json", "--predictions", str(tmp_path / "rows.csv")]
    assert untimed(json.loads(CliRunner().invoke(cli, words).stdout)) == found
    save_project(Project(data, (), setup, protocol=protocol, results=(result,)), tmp_path / "study.parelab")
    project = load_project(tmp_path / "study.parelab")
    assert untimed(Findings(project.results[0].evaluation, project.results[0].threshold).json()) == found

    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == found["tested"]
    assert sum(row["actual"] == row["predicted"] for row in rows) == found["correct"]
    for row in rows:
        assert float(row["patient"]) == data.column("patient")[int(row["row"]) - 1]
        assert (row["predicted"] == "yes") == (float(row["probability_yes"]) >= float(row["threshold_yes"]))
    if isinstance(protocol, LatestRows):
        report = project_report(project)
        for text in ("Odds ratios for died = yes", "By stage", "Decision curve", "validating on the latest rows"):
            assert text in report
