import csv
import gzip
import json
import os
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from shell_words import words_of

from parelab.core.cli import cli
from parelab.core.data.loading import Source, load
from parelab.core.data.saving import export
from parelab.core.errors import InputError
from parelab.core.evaluate.cautions import UNLESS_NEW
from parelab.core.store import load_model


@pytest.fixture
def run(tmp_path, monkeypatch, mixed):
    monkeypatch.chdir(tmp_path)
    export(mixed(), tmp_path / "ward.arff")

    def run(line, code=0):
        result = CliRunner().invoke(cli, words_of(line), catch_exceptions=False)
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


def test_rank_and_suggest_lead_to_a_profile_that_reduce_takes(run, tmp_path):
    assert "start with: " in run("rank ward.arff").stdout
    said = run("suggest ward.arff --loss 3 --without pain --classifier 'svm C=1' -o ward.toml").stdout
    profile = (tmp_path / "ward.toml").read_text()
    assert "[attributes.glucose]" in profile
    assert "pain" not in profile
    kept = re.search(r"(\d+) of 400 rows are kept", said)[1]
    reduced = run("reduce ward.arff --method 'tolerance profile=ward.toml' --classifier 'svm C=1' -o out.arff")
    assert f"Wrote {kept} rows" in reduced.stdout
    assert "input file" in run("suggest ward.arff --profile ward.toml -o ward.toml", 2).stderr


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
        "document.tex",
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
    errors = [text for text in result.stderr.splitlines() if not text.startswith("Note: ")]
    assert (result.stdout, len(errors)) == ("", 1)


@pytest.mark.parametrize(
    "name", ["kidney_disease", "heart_failure_clinical_records_dataset", "risk_factors_cervical_cancer"]
)
def test_clinical_exports_go_through_to_a_model(run, public, tmp_path, name):
    file = shlex.quote(str(public / "clinical" / f"{name}.csv"))
    run(f"train {file} --classifier 'svm C=1 class_weight=none' -o model")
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
    assert run("predict model days.csv -o out.csv").stderr == f"Note: {UNLESS_NEW}\n"  # About its scores.
    notes = run("predict model years.csv -o out.csv").stderr
    assert "'age' lie far outside" in notes and "no value of 'age'" in notes


def test_a_range_applies_to_a_later_file_although_its_numbers_became_labels(run, tmp_path):
    (tmp_path / "grades.csv").write_text("x,grade\n" + "".join(f"{n % 4},{(1, 2, 3, 99)[n % 4]}\n" for n in range(40)))
    found = run("evaluate grades.csv --step 'range attributes=grade high=4' --test grades.csv --json").stdout
    assert (json.loads(found)["labels"], json.loads(found)["tested"]) == (["1", "2", "3"], 30)


def test_the_positive_class_is_recorded(run, tmp_path):
    run("reduce ward.arff --method 'random keep=50' --positive well -o out.arff")
    assert "% step: role attributes=class to=outcome positive=well" in (tmp_path / "out.arff").read_text()


@pytest.mark.parametrize(
    "line",
    [
        *(f"convert absent.csv out.{suffix}" for suffix in ("xlsx", "sav", "xlsx.gz", "csv.zip", "7z")),
        "reduce absent.csv --method random -o out.json",
        "reduce absent.csv --method random -o out.arff --row-map out.xlsx",
        "train absent.csv -o out.csv",
        "train absent.csv -o out.gz",
        "predict absent absent.csv -o out.arff",
        "report absent.parelab -o out.pdf",
    ],
)
def test_a_format_that_cannot_be_written_is_refused_before_anything_is_read(run, line):
    assert "End the name in" in run(line, 2).stderr


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.TSV", "x\ty\n1.5\ta, b"), ("a.csv.gz", 'x,y\n1.5,"a, b"'), ("a.tsv.gz", "x\ty"), ("a", "%"), ("a-0.5", "%")],
)
def test_data_is_written_in_the_format_named(run, tmp_path, cells, name, start):
    (tmp_path / "in.csv").write_text('x,y\n1.5,"a, b"\n2.5,"c\td"\n')
    run(f"convert in.csv {name}")
    content = (tmp_path / name).read_bytes()
    assert (gzip.decompress(content) if name.endswith(".gz") else content).decode().startswith(start)
    assert cells(load(Source(name)).data) == cells(load(Source("in.csv")).data)


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("reduce ward.arff --method 'tolerance profile=profile' -o out.arff --row-map profile", "profile"),
        ("train ward.arff --reduce 'tolerance profile=profile' -o link", "profile"),
        ("experiment plan.toml -o .", "splits.csv"),
    ],
)
@pytest.mark.posix
def test_no_output_replaces_a_profile(run, tmp_path, line, kept):
    for name in ("profile", "splits.csv"):
        (tmp_path / name).write_text("[attributes.glucose]")
    (tmp_path / "link").symlink_to("profile")
    (tmp_path / "plan.toml").write_text('data = ["ward.arff"]\nreducers = ["tolerance profile=splits.csv"]')
    assert "never altered" in run(line, 2).stderr
    assert (tmp_path / kept).read_text() == "[attributes.glucose]"


def test_a_write_protected_file_is_not_replaced(run, tmp_path, mixed):
    path = tmp_path / "signed.csv"
    path.write_text("kept")
    path.chmod(0o444)
    assert "write-protected" in run("reduce ward.arff --method random -o out.arff --row-map signed.csv", 2).stderr
    with pytest.raises(InputError, match="write-protected"):
        export(mixed(), path)
    assert path.read_text() == "kept"
    assert not (tmp_path / "out.arff").exists()


@pytest.mark.parametrize(("mode", "allowed"), [(0o600, 0o700), (0o400, 0o700), (0o640, 0o770), (0o644, 0o777)])
@pytest.mark.posix
def test_outputs_are_no_more_readable_than_their_input(run, tmp_path, mode, allowed):
    out = tmp_path / "out"
    out.mkdir()
    (out / "old.csv").touch()
    (tmp_path / "plan.toml").write_text('data = ["ward.arff"]\nreducers = ["random keep=50"]\nfolds = 2')
    usual = {False: (out / "old.csv").stat().st_mode, True: out.stat().st_mode}
    (tmp_path / "ward.arff").chmod(mode)
    run("convert ward.arff out/old.csv")
    run("reduce ward.arff --method 'random keep=50' -o out/kept.arff --row-map out/map.csv")
    run("train ward.arff -o out/model")
    run("predict out/model out/kept.arff -o out/predictions.csv")
    run("experiment plan.toml -o out/experiment")
    for path in out.rglob("*"):
        assert path.stat().st_mode & 0o777 == usual[path.is_dir()] & allowed, path


@pytest.mark.posix
def test_an_output_in_another_group_is_closed_to_that_group(run, tmp_path):
    data = tmp_path / "ward.arff"
    data.chmod(0o640)
    try:
        os.chown(data, -1, data.stat().st_gid + 1)
    except PermissionError:
        pytest.skip("this user cannot give a file to another group")
    run("convert ward.arff out.csv")
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "steps",
    [
        "remove attributes=a; rename attributes=b to=a",
        "rename attributes=a to=t; rename attributes=b to=a; rename attributes=t to=b",
        "rename attributes=a to=c; rename attributes=b to=a",
        "remove attributes=a; rename attributes=b to=a; retype attributes=a to=nominal",
        "remove attributes=a; rename attributes=b to=A; missing attributes=A codes=0",
        "rename attributes=a to=c; missing attributes=c codes=low,high; retype attributes=c to=numeric",
        "rename attributes=class to=y; rename attributes=a to=class",
    ],
)
def test_a_later_file_is_edited_as_the_training_file_was(run, tmp_path, steps):
    rows = [f"{('low', 'high', '3')[n % 3]};{n % 10},5 mg;{'xy'[n % 10 > 4]}" for n in range(90)]
    (tmp_path / "lab.csv").write_text("\n".join(["a;b;class", *rows]))
    options = " ".join(f"--step '{step}'" for step in steps.split("; "))
    run(f"train lab.csv {options} -o model")
    run("predict model lab.csv -o out.csv")
    predicted = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["predicted"] for row in predicted] == [row[-1] for row in rows]
    assert json.loads(run(f"evaluate lab.csv {options} --test lab.csv --json").stdout)["correct"] == 90


def test_a_removed_column_never_stands_in_for_the_one_that_took_its_name(run, tmp_path):
    run("train ward.arff --step 'remove attributes=bmi' --step 'rename attributes=glucose to=bmi' -o model")
    run("convert ward.arff new.csv --step 'remove attributes=glucose'")
    assert "lacks 'glucose'" in run("predict model new.csv -o out.csv", 2).stderr


def test_later_rows_are_checked_alike_for_predicting_and_testing(run, tmp_path):
    rows = "".join(f"{20 + 2 * n},{n % 9},{'ab'[n > 25]}\n" for n in range(50))
    (tmp_path / "old.csv").write_text(f"age,dose,class\n{rows}")
    (tmp_path / "new.csv").write_text("age,dose,class\n25,3,a\n,3,a\n9000,,b\n,,b\n")
    run("train old.csv -o model")
    predicting = run("predict model new.csv -o out.csv")
    assert "Predicted 3 rows" in predicting.stdout
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(row["missing_inputs"], row["out_of_range_inputs"]) for row in rows] == [
        ("", ""), ("age", ""), ("dose", "age"), ("age, dose", ""),
    ]  # fmt: skip
    assert [bool(row["predicted"] or row["probability_a"]) for row in rows] == [True, True, True, False]
    predictions = load_model(tmp_path / "model").predict(load(Source("new.csv")).data)
    assert predictions.classes[3] == -1
    assert np.isnan(predictions.probabilities[3]).all()

    testing = run("evaluate old.csv --test new.csv --json")
    assert json.loads(testing.stdout)["tested"] == 3
    *about_inputs, about_guessing, about_overlap = predicting.stderr.splitlines(keepends=True)
    assert "guessing" in about_guessing and UNLESS_NEW in about_overlap
    assert len(about_inputs) == 3
    assert "".join(about_inputs) in testing.stderr.replace("test ", "")
