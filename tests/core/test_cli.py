import csv
import json
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from parelab.core.cli import cli
from parelab.core.data.saving import export


@pytest.fixture
def run(tmp_path, monkeypatch, mixed):
    monkeypatch.chdir(tmp_path)
    export(mixed(), tmp_path / "ward.arff")

    def run(line, code=0):
        result = CliRunner().invoke(cli, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


def test_info(run):
    found = json.loads(run("info ward.arff --json --class pain").stdout)
    assert (found["rows"], found["class"]) == (400, "pain")
    assert found["attributes"][1:3] == [
        {"name": "bmi", "type": "numeric"},
        {"name": "pain", "type": "nominal", "labels": ["none", "mild", "it's bad"]},
    ]
    assert "400 rows" in run("info ward.arff").stdout


def test_reduce_writes_its_recipe_and_marks_the_file(run, tmp_path):
    run("reduce ward.arff --method 'tct keep=10%' --classifier 'svm C=2' --seed 7 -o out.arff --row-map map.csv")
    text = (tmp_path / "out.arff").read_text()
    for line in ("% source: ward.arff", "% method: tct keep=10%", "% classifier: svm C=2", "% seed: 7", "PareLab 0."):
        assert line in text
    assert len((tmp_path / "map.csv").read_text().splitlines()) == 401
    assert "NOT VALID" in run("evaluate out.arff --cv 2").stderr
    assert json.loads(run("evaluate out.arff --test ward.arff --json").stdout)["valid"]
    run("reduce ward.arff --method 'boundary keep=40' -o plain.arff --no-weights")
    assert "{" not in (tmp_path / "plain.arff").read_text().partition("@data")[2]


def test_evaluate_json(run):
    found = json.loads(run("evaluate sample:waveform:400 --reduce 'random keep=50' --split 75 --json").stdout)
    assert (found["tested"], found["training_rows"], found["kept_rows"]) == (100, 300, 50)
    assert found["accuracy"] == found["correct"] / 100 > 0.6
    assert set(found["seconds"]) == {"reduce", "train", "predict"}
    assert set(found["baselines"]) == {"all_rows", "random_sample"}


def test_train_and_predict_keep_the_inputs_rows_and_flag_unseen_labels(run, tmp_path):
    (tmp_path / "p.toml").write_text("[attributes.glucose]\nabsolute = 2\n[attributes.pain]")
    steps = "--step 'missing attributes=glucose codes=0' --step 'remove attributes=seen,constant,unmeasured'"
    assert "contains rows" in run(f"train ward.arff {steps} --reduce 'tolerance profile=p.toml' -o model").stderr
    (tmp_path / "new.csv").write_text(
        "id;Pain;bmi;glucose\n007;none;22,5;80\n008;awful;31;150\n009;mild;27;0\n010;mild;27;\n"
    )
    run("predict model new.csv -o out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(row["id"], row["predicted"], row["unseen_labels_in"]) for row in rows[:2]] == [
        ("007", "well", ""),
        ("008", "ill", "pain"),
    ]
    assert rows[2]["probability_ill"] == rows[3]["probability_ill"]


def test_convert_takes_answers_for_one_column(run, tmp_path):
    (tmp_path / "lab.csv").write_text("crp,egfr,c\n<1,>90,0\n4,50,1\n")
    assert "--censored limit" in run("convert lab.csv lab.arff", 2).stderr
    run("convert lab.csv lab.arff --censored half --censored egfr=missing")
    assert (tmp_path / "lab.arff").read_text().endswith("@attribute c {0,1}\n\n@data\n0.5,?,0\n4,50,1\n")


def test_experiment(run, tmp_path):
    (tmp_path / "plan.toml").write_text('data = ["ward.arff"]\nreducers = ["dgsot keep=10%"]\nfolds = 3')
    assert "random keep=10%" in run("experiment plan.toml -o out").stdout
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "cells",
        "results.csv",
        "results.tex",
        "results.png",
        "splits.csv",
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("info absent.arff", "No such file"),
        ("info .", "directory"),
        ("evaluate ward.arff --class clas", "Did you mean 'class'"),
        ("evaluate ward.arff --class bmi", "is numeric"),
        ("evaluate ward.arff --cv 1", "at least 2"),
        ("evaluate ward.arff --cv 3 --split 50", "only one"),
        ("evaluate ward.arff --reduce 'tolerance profile=none.toml'", "none.toml"),
        ("reduce ward.arff --method random -o ward.arff", "never altered"),
        ("reduce ward.arff --method random -o a.csv --row-map a.csv", "different names"),
        ("convert ward.arff ./ward.arff", "never altered"),
        ("reduce ward.arff --method random -o absent/out.arff", "Cannot write"),
        ("predict ward.arff ward.arff -o out.csv", "not a PareLab model"),
    ],
)
def test_bad_input_exits_2_with_one_message(run, line, cause):
    result = run(line, 2)
    assert cause in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


@pytest.mark.parametrize(
    "name", ["kidney_disease", "heart_failure_clinical_records_dataset", "risk_factors_cervical_cancer"]
)
def test_clinical_exports_go_through_to_a_model(run, public, tmp_path, name):
    file = shlex.quote(str(public / "clinical" / f"{name}.csv"))
    run(f"train {file} -o model")
    run(f"predict model {file} -o out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    at = header.index("predicted")
    assert sum(row[at - 1] == row[at] for row in rows) > 0.85 * len(rows)


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("core.cli", "numpy"),
        ("gui.application", "numba sklearn matplotlib numpy"),
        ("gui.tasks", "PySide6"),
        ("core.evaluate", "numba scipy sklearn"),
    ],
)
def test_start_up_imports_stay_light(module, heavy, tmp_path):
    script = f"import sys, parelab.{module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=tmp_path
    ).stdout
    assert not set(heavy.split()) & set(loaded.split())


def test_later_files_are_read_with_the_training_files_lasting_answers(run, tmp_path):
    lines = [f"{'<4' if row % 10 == 0 else 4 + row % 7},03/04/2021,{'ab'[row % 10 < 3]}" for row in range(60)]
    (tmp_path / "lab.csv").write_text("\n".join(["crp,seen,class", *lines]))
    run("train lab.csv --censored half --dates day-first -o model")
    assert "--dates" in run("predict model lab.csv -o out.csv", 2).stderr  # Another file may have another locale.
    for options, first in (("", "2,"), ("--censored limit", "4,")):
        run(f"predict model lab.csv --dates day-first {options} -o out.csv")
        assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith(first)
    run("evaluate lab.csv --censored half --dates day-first --test lab.csv --test-import dates=day-first")


def test_the_outcome_cannot_be_the_patient_id(run):
    assert "cannot be both" in run("evaluate ward.arff --class pain --patient pain", 2).stderr


def test_a_patient_id_that_is_named_replaces_the_one_guessed(run, tmp_path):
    rows = "".join(f"{n // 2},{n // 4},{n % 7},{'ab'[n % 2]}\n" for n in range(80))
    (tmp_path / "kin.csv").write_text(f"patient_id,family,x,class\n{rows}")
    assert "'family' is the patient id instead" in run("evaluate kin.csv --patient family").stderr
    assert "instead" not in run("evaluate kin.csv --patient patient_id").stderr


def test_predicting_in_another_unit_is_queried(run, tmp_path):
    (tmp_path / "days.csv").write_text(
        "age,class\n" + "".join(f"{12000 + 200 * n},{'ab'[n > 25]}\n" for n in range(50))
    )
    (tmp_path / "years.csv").write_text("age\n48\n61\n?\n")
    run("train days.csv -o model")
    assert run("predict model days.csv -o out.csv").stderr == ""
    notes = run("predict model years.csv -o out.csv").stderr
    assert "'age' lie far outside" in notes and "no value of 'age'" in notes


def test_a_range_applies_to_a_later_file_although_its_numbers_became_labels(run, tmp_path):
    (tmp_path / "grades.csv").write_text("x,grade\n" + "".join(f"{n % 4},{(1, 2, 3, 99)[n % 4]}\n" for n in range(40)))
    found = run("evaluate grades.csv --step 'range attributes=grade high=4' --test grades.csv --json").stdout
    assert (json.loads(found)["labels"], json.loads(found)["tested"]) == (["1", "2", "3"], 30)
