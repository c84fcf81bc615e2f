"""Cohort steps, and the count of what each removed."""

import pytest

from parelab.core.errors import InputError
from parelab.core.preprocess import STEPS, Filter
from parelab.core.report.flow import flow_table
from parelab.core.training.flow import Flow

VISITS = """who,seen,age,result
a,2020-03-01,50,ill
a,2020-01-01,49,well
b,,17,well
b,2020-05-01,18,dead
c,2020-02-01,,ill
c,2020-02-01,,ill
,2020-06-01,70,well
,2020-07-01,71,
"""


@pytest.mark.parametrize(
    ("spec", "rows"),
    [
        ("filter where='age >= 18'", [1, 2, 4, 7, 8]),
        ("filter where='age < 18' to=exclude", [1, 2, 4, 5, 6, 7, 8]),
        ("deduplicate", [1, 2, 3, 4, 5, 7, 8]),
        ("deduplicate attributes=who", [1, 3, 5, 7, 8]),
        ("visit patient=who", [1, 3, 5, 7, 8]),
        ("visit patient=who which=last", [2, 4, 6, 7, 8]),
        ("visit patient=who by=seen", [2, 4, 5, 7, 8]),
        ("visit patient=who by=seen which=last", [1, 4, 6, 7, 8]),
    ],
)
def test_the_rows_that_stay(edited, spec, rows):
    assert edited(VISITS, spec).row_ids.tolist() == rows


def test_visits_in_the_order_of_a_numbered_id_and_by_prefix(edited):
    table = "sample,encounter_id,y\nK1_a,100,0\nK1_b,99,1\nK2_a,7,0\n"
    data = edited(table, "retype attributes=encounter_id to=string", "visit patient=sample prefix=yes by=encounter_id")
    assert data.row_ids.tolist() == [2, 3]
    assert (data.roles.patient, data.roles.by_prefix) == ("sample", True)


def test_an_excluded_class_is_no_class(edited, texts):
    data = edited(VISITS, "filter where=\"result == 'dead'\" to=exclude")
    assert set(data.outcome.labels) == {"ill", "well"}
    assert texts(data, "result") == ["ill", "well", "well", "ill", "ill", "well", "?"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("filter where='age > 100'", "No row would be left"),
        ("filter", "empty"),
        ("filter attributes=age", "no parameter 'attributes'"),
        ("visit", "name the patient id"),
        ("visit patient=who by=result", "need not be that of time"),
    ],
)
def test_refusals(edited, spec, message):
    with pytest.raises(InputError, match=message):
        edited(VISITS, spec)


def test_the_flow_counts_patients_by_an_id_that_is_named_last(read, setup_of):
    original = read(VISITS).data
    setup = setup_of(
        "deduplicate",
        "filter where='age >= 18' reason=Children",
        "rename attributes=who to=person",
        "role attributes=person to=patient",
    )
    flow = Flow.of(original, setup, setup.edited(original))
    assert flow_table(flow).lines() == [
        ["Step", "Rows removed", "Patients removed", "Rows left", "Patients left"],
        ["In the file", "", "", "8", "5"],
        ["Duplicate of an earlier row", "1", "0", "7", "5"],
        ["Children", "2", "1", "5", "4"],
        ["No known outcome", "1", "1", "4", "3"],
    ]
    assert "1 undecided, which were removed" in flow.exclusions[1].caution
    assert dict(flow.classes) == {"ill": 1, "well": 2, "dead": 1}


@pytest.mark.parametrize("where", ["site == 'B'", 'site == "St Mary\'s"', "`a b` >= 1 and\nx = 2"])
def test_a_condition_survives_its_spec(where):
    step = Filter(where=where)
    assert STEPS.parse(step.spec) == STEPS.parse(step.full_spec) == step


def test_a_condition_in_words():
    step = Filter(where="(`a b` in (1, 2) or starts(code, 'I')) and not missing(x) and y / 2 >= 3", to="exclude")
    words = "(a b is one of 1, 2 or code starts with 'I') and x is known and y / 2 is at least 3"
    assert step.in_words() == f"Exclude the rows where {words}"


def test_the_command_writes_the_table_and_the_diagram_without_ids(run, tmp_path):
    steps = ["filter where=\"mrn in ('K007', 'K008')\" to=exclude", "filter where='seen >= 2020-09-01'"]
    printed = run("cohort visits.csv -o flow.csv --diagram flow.svg", *steps).stdout
    assert (tmp_path / "flow.csv").read_text("utf-8-sig").splitlines()[-1].endswith("2020-09-01,58,0,58,58")
    drawn = (tmp_path / "flow.svg").read_text("utf-8")
    assert "Removed 4 rows, 2 patients" in drawn
    assert "K007" not in printed + drawn


def test_first_admissions_of_the_living_in_diabetes_130(public, run):
    """Counted apart from PareLab, with the csv module."""
    steps = [
        "filter where='discharge_disposition_id in (11, 13, 14, 19, 20, 21)' to=exclude",
        "visit patient=patient_nbr by=encounter_id",
    ]
    printed = run(f"cohort {public / 'clinical' / 'diabetes-130-raw.csv.gz'} --text labels", *steps).stdout
    assert [line.split()[-4:] for line in printed.splitlines()[-2:]] == [
        ["2,423", "1,528", "99,343", "69,990"],
        ["29,353", "0", "69,990", "69,990"],
    ]
