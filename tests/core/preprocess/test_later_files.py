"""What test files, files to predict, exports and copies of a project go through."""

import csv
import json
import zipfile
from pathlib import Path

import pytest

from parelab.core.data.loading import Source, load
from parelab.core.project import Project
from parelab.core.project.removed_columns import columns_still_needed, without_removed_columns
from parelab.core.report.documents import project_report

STUDY = [
    "correct attributes='weight (kg)' row=13 to=77.125",
    "filter where=\"mrn == 'K059'\" to=exclude",
    "filter where='years(dob, seen) >= 18' reason=Children",
    "visit patient=mrn by=seen which=last",
    "missing attributes=height codes=999",
    "unit attributes=height from=cm to=m",
    "derive name=bmi formula='`weight (kg)` / height ** 2'",
    "remove attributes='weight (kg),height,dob'",
    "bands attributes=age cuts=60",
    "icd attributes=code",
    "derive name=unwell formula=\"status != 'well'\"",
    "role attributes=unwell to=outcome",
    "impute with=median indicators=yes",
]
QUICK = "--classifier naive-bayes"
HEADER = "dob,seen,age,weight (kg),height,ward,code\n"


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def predicted(run, text):
    Path("new.csv").write_text(text)
    run("predict study.model new.csv -o out.csv")
    return rows_of("out.csv")


def test_every_row_is_predicted_and_those_outside_the_cohort_are_flagged(run):
    run(f"train visits.csv {QUICK} -o study.model", *STUDY)
    notes = run("predict study.model visits.csv -o out.csv").stderr
    rows = rows_of("out.csv")
    assert len(rows) == 120
    assert all(row["predicted"] for row in rows)
    assert [row["outside_cohort"] for row in rows] == ["Children"] * 10 + [""] * 110
    assert "10 rows lie outside the cohort" in notes
    # The code for a missing height is still known, though the column was removed.
    assert [at for at, row in enumerate(rows) if row["missing_inputs"]] == [30]
    with zipfile.ZipFile("study.model") as model:
        manifest = model.read("manifest.json").decode()
    assert not [secret for secret in ("K0", "77.125") if secret in manifest]


def test_a_raw_and_an_edited_file_get_the_same_predictions(run):
    run(f"train visits.csv {QUICK} -o study.model", *STUDY)
    [raw] = predicted(run, HEADER + "1950-01-01,2020-01-01,70,100,200,medical,I63\n")
    [ready] = predicted(run, "age,bmi,ward,code\n60 or over,25,medical,Circulatory (I00-I99)\n")
    measure = next(name for name in raw if name.endswith("_yes"))
    assert raw[measure] == ready[measure]
    assert raw["missing_inputs"] == ready["missing_inputs"] == ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("age,weight (kg),ward,code\n70,80,medical,J18\n", "lacks 'height', from which 'bmi' is derived"),
        ("age,weight (lb),height,ward,code\n70,180,170,medical,J18\n", "is in lb here, but was in kg"),
        ("age,weight (kg),height (in),ward,code\n70,80,67,medical,J18\n", "has the unit 'in', not 'cm'"),
    ],
)
def test_a_file_that_cannot_give_a_derived_predictor_is_refused(run, text, message):
    run(f"train visits.csv {QUICK} -o study.model", *STUDY)
    Path("new.csv").write_text(text)
    assert message in run("predict study.model new.csv -o out.csv", code=2).output


@pytest.mark.parametrize("first", [[], ["impute"]])
def test_a_new_label_is_predicted_as_a_rare_one_not_as_the_commonest(run, first):
    steps = [*first, "rare attributes=ward percent=5"]
    run(f"train visits.csv {QUICK} -o study.model", *steps)
    text = HEADER + "".join(f",,50,80,170,{ward},J18\n" for ward in ("eye", "ear", "skin", "medical"))
    eye, ear, new, commonest = (row["probability_well"] for row in predicted(run, text))
    assert eye == ear == new != commonest

    run(f"reduce visits.csv {QUICK} --method 'random keep=60' -o kept.arff", *steps)
    run("convert new.csv like.csv --like kept.arff")
    assert [row["ward"] for row in rows_of("like.csv")] == ["other", "other", "other", "medical"]


def test_a_test_file_s_new_label_is_rare_too(run):
    def scores(ward):
        Path("test.csv").write_text(Path("visits.csv").read_text().replace("surgical", ward))
        found = run(f"evaluate visits.csv {QUICK} --test test.csv --json", "rare attributes=ward percent=5")
        return json.loads(found.stdout)["auc"]

    assert scores("skin") == scores("eye") != scores("medical")


def test_a_test_file_goes_through_the_cohort_steps_that_say_so_with_a_count(run):
    command = f"evaluate visits.csv {QUICK} --test visits.csv"
    notes = run(command, *STUDY).stderr
    for count in ("removed 2 of 120 test rows", "removed 10 of 118 test rows", "removed 54 of 108 test rows"):
        assert count in notes
    assert "The step" not in run(command, "filter where=age>18 test_files=no").stderr


def test_an_export_s_cohort_steps_remove_rows_from_a_test_file_but_not_from_one_to_predict(run):
    run(f"reduce visits.csv {QUICK} --method 'random keep=30' -o kept.arff", *STUDY)
    assert "K0" not in Path("kept.arff").read_text("utf-8")
    assert "Wrote 55 rows" in run("convert visits.csv like.csv --like kept.arff").stdout
    lines = Path("visits.csv").read_text().splitlines()
    Path("new.csv").write_text("\n".join(line.rpartition(",")[0] for line in lines))
    assert "Wrote 120 rows" in run("convert new.csv like.csv --like kept.arff").stdout
    assert [at for at, row in enumerate(rows_of("like.csv")) if row["bmi was missing"] == "yes"] == [30]
    run("train kept.arff -o study.model")
    assert len(predicted(run, Path("visits.csv").read_text())) == 120


def test_a_copy_without_removed_columns_has_the_same_cohort(run, setup_of):
    setup = setup_of(*STUDY, "remove attributes=code")
    project = Project(load(Source("visits.csv")).data, (), setup)
    copy = without_removed_columns(project)
    assert columns_still_needed(project) == ["weight (kg)", "height", "dob"]
    assert copy.original.attribute("code").labels == ()
    assert copy.setup.edited(copy.original).fingerprint == setup.edited(project.original).fingerprint


def test_the_report_has_the_flow_and_the_steps_but_no_id(run, setup_of):
    page = project_report(Project(load(Source("visits.csv")).data, (), setup_of(*STUDY)))
    assert "Derive bmi as" in page
    assert "Flow of rows into the study" in page
    assert "K059" not in page
