import csv
import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from shell_words import words_of

from parelab.core.check import Level, check, open_questions
from parelab.core.cli import cli
from parelab.core.data.groups import groups_of
from parelab.core.data.loading import Source, load, preview
from parelab.core.data.outcomes import positive_class, positive_is_guessed
from parelab.core.data.saving import export
from parelab.core.data.splits import folds
from parelab.core.evaluate import CrossValidation, Recipe, SeparateFile, evaluate
from parelab.core.evaluate.run import run_evaluation
from parelab.core.experiment.plan import Plan
from parelab.core.preprocess import STEPS
from parelab.core.preprocess.roles import with_outcome
from parelab.core.report.commands import evaluate_command
from parelab.core.scoring.held_out import patients_of
from parelab.core.store import load_project
from parelab.core.training.data_setup import DataSetup

FIELD = Path(__file__).parents[1] / "check_cases"
FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
ROWS = 120
PATIENT = np.arange(ROWS) // 4


def field(name):
    return with_outcome(load(Source(str(FIELD / f"{name}.csv"))).data)


def noise(seed=0):
    random = np.random.default_rng(seed)
    columns = {name: random.normal(50, 10, ROWS).round(2) for name in "abcd"}
    return columns, random.choice(["no", "yes"], ROWS)


def visits():
    random = np.random.default_rng(0)
    columns = {name: (random.normal(50, 10, ROWS)[PATIENT] + random.normal(0, 2, ROWS)).round(2) for name in "abcd"}
    return columns, random.choice(["no", "yes"], ROWS)[PATIENT]


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Write these columns as a CSV file, and load it."""
    monkeypatch.chdir(tmp_path)

    def table(columns, rows=slice(None), name="t.csv"):
        with Path(name).open("w", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*(np.array(v)[rows] for v in columns.values()), strict=True)])
        return with_outcome(load(Source(name)).data)

    return table


def run(line, code=0):
    result = CliRunner().invoke(cli, words_of(line), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def names(data):
    return [attribute.name for attribute in data.predictors]


def found(data, test=None):
    return [(finding.kind, finding.level, *finding.columns) for finding in check(data, test)]


@pytest.mark.parametrize(
    ("case", "outcome", "predictors", "groups"),
    [
        ("id_subject_numeric", "event", "m1 m2 m3 m4 m5", 12),
        ("id_with_repeat_suffix", "event", "m1 m2 m3 m4 m5", 12),
        ("redcap_few_patients", "event", "redcap_event_name hb", 6),
        ("redcap_complete_last", "died", "lactate pulse", 40),
        ("stray_last_column", "condition", "hormone weight", 40),
        ("file_number_predictor", "event", "noise", 40),
        ("date_predictor", "event", "noise", 40),
        ("inner_diameter", "event", "weight LV ID", 40),
    ],
)
def test_a_field_case_is_read_safely_without_a_question(case, outcome, predictors, groups):
    data = field(case)
    assert (data.outcome.name, " ".join(names(data)), patients_of(data).max() + 1) == (outcome, predictors, groups)
    assert open_questions(data) == []


@pytest.mark.parametrize(
    ("case", "positive", "guessed"),
    [("dead", "Dead", False), ("redcap_label", "Checked", False), ("spanish", "Positivo", False), ("1_2", "2", True)],
)
def test_the_positive_class_is_evident_or_shown_as_a_guess(case, positive, guessed):
    data = field(f"positive_{case}")
    assert (data.outcome.labels[positive_class(data)], positive_is_guessed(data)) == (positive, guessed)
    notes = evaluate(data, Recipe(), CrossValidation(2)).notes
    assert any("is a guess" in note for note in notes) == guessed


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    "ids",
    [
        700 + 3 * PATIENT,
        [f"Z{patient}" for patient in PATIENT],
        [f"Z{patient:02}-v{row % 4}" for row, patient in enumerate(PATIENT)],
        [f"Z{patient:02}_{row % 4}.wav" for row, patient in enumerate(PATIENT)],
    ],
    ids=["number", "text", "suffix", "file"],
)
def test_a_patient_id_is_found_by_its_values_and_asked_about(table, ids, shuffled):
    columns, outcome = visits()
    order = np.random.default_rng(1).permutation(ROWS) if shuffled else np.arange(ROWS)
    data = table({**columns, "Kennung": ids, "event": outcome}, order)
    assert names(data) == list("abcd")
    for training, test in folds(data, 5, np.random.default_rng(0)):
        assert not set(PATIENT[order][training]) & set(PATIENT[order][test])
    [question] = open_questions(data)
    assert question.columns == ("Kennung",)
    assert "Z0" not in json.dumps(question.json())
    confirmed, refused = (fix.step.apply(data) for fix in question.fixes)
    assert (groups_of(confirmed).max() + 1, groups_of(refused).max() + 1) == (30, ROWS)
    assert open_questions(confirmed) == open_questions(refused) == []


@pytest.mark.parametrize("seed", range(5))
def test_ordinary_data_raises_no_question_and_keeps_its_predictors_and_folds(table, seed):
    random = np.random.default_rng(seed)
    ill = random.integers(2, size=ROWS)
    age = random.integers(20, 90, ROWS)
    columns = {
        "age": age,
        "pressure": 90 + age + random.integers(5, size=ROWS),
        "clearance": (140 - age + random.normal(0, 1, ROWS)).round(1),
        "separating": (10 * ill + random.random(ROWS)).round(2),
        "test": np.where(np.arange(ROWS) % 12, ill, 1 - ill),
        "platelets": random.integers(100_000, 400_000, ROWS),
        "ill": ill,
    }
    data = table(columns, np.argsort(age))
    assert (names(data), data.roles.patient, data.roles.duplicates) == (list(columns)[:-1], None, "")
    assert found(data) == [("leak", Level.WARNING, "separating")]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (np.random.default_rng(0).permutation(ROWS) + 10_500, "identifier"),
        (5000 + np.cumsum(np.random.default_rng(0).integers(1, 90, ROWS)), "identifier"),
        (20210101 + np.arange(ROWS) % 28 + 100 * (np.arange(ROWS) % 11), "date"),
    ],
)
def test_serial_numbers_and_dates_are_no_predictors_until_the_user_says_so(table, values, kind, tmp_path):
    columns, outcome = noise()
    data = table({**columns, "Akte": values, "event": outcome})
    [finding] = check(data)
    assert (finding.kind, finding.level, names(data)) == (kind, Level.HANDLED, list("abcd"))
    export(finding.fixes[0].step.apply(data), tmp_path / "kept.arff")
    assert "Akte" in names(load(Source("kept.arff")).data)
    assert "Akte" in names(DataSetup(Source("t.csv"), check=False).load())


@pytest.mark.parametrize(
    ("name", "change", "kind"),
    [
        ("x", lambda x, ill: np.where(ill, "gone", "home"), "leak"),
        ("x", lambda x, ill: np.where(ill, x.astype(str), ""), "leak"),
        ("x", lambda x, ill: np.where(np.arange(ROWS) % 9, x, 888888), "missing-codes"),
        ("x", lambda x, ill: np.where(np.arange(ROWS) % 9, x, 0), "missing-codes"),
        ("x", lambda x, ill: np.where(np.arange(ROWS) == 7, 100 * x, x), "outliers"),
        ("x", lambda x, ill: np.where(np.arange(ROWS) < 4, x.astype(str), ""), "nearly-empty"),
        ("ward_code", lambda x, ill: x.astype(int) % 5 + 11, "codes"),
    ],
)
def test_each_fix_settles_its_finding(table, name, change, kind):
    columns, outcome = noise()
    data = table({**columns, name: change(noise(1)[0]["a"], outcome == "yes"), "event": outcome})
    [finding] = check(data)
    assert (finding.kind, finding.columns) == (kind, (name,))
    for fix in finding.fixes:
        assert STEPS.parse(fix.spec) == fix.step
        assert check(fix.step.apply(data)) == []


def test_codes_are_found_by_how_the_outcome_jumps_between_them(table):
    random = np.random.default_rng(0)
    unit = random.integers(20, size=2000)
    grade = random.integers(20, size=2000)
    ill = random.random(2000) < random.uniform(0, 0.6, 20)[unit] + grade / 50
    assert found(table({"unit": unit, "grade": grade, "ill": ill.astype(int)})) == [("codes", Level.WARNING, "unit")]


def test_accidental_copies_stay_in_one_fold_and_chance_ones_do_not(table):
    columns, outcome = noise()
    rows = np.r_[np.arange(ROWS), np.arange(30)]
    data = table({**columns, "event": outcome}, rows)
    for training, test in folds(data, 5, np.random.default_rng(0)):
        assert not set(rows[training]) & set(rows[test])
    assert patients_of(data).max() + 1 == ROWS
    assert patients_of(STEPS.parse("duplicates to=apart").apply(data)).max() + 1 == len(rows)
    coarse = table({**{name: values // 15 for name, values in columns.items()}, "event": outcome})
    assert len(np.unique(coarse.values, axis=0)) < patients_of(coarse).max() + 1 == ROWS


def test_patients_who_share_a_copied_row_are_one_group(table):
    columns, outcome = noise()
    columns = {name: np.r_[values, values[:1]] for name, values in {**columns, "event": outcome}.items()}
    groups = groups_of(table({"patient_id": np.r_[PATIENT, 1], **columns}))
    assert (len(set(groups[:8])), groups.max() + 1) == (1, 29)


def test_copies_in_a_test_file_are_counted_and_can_be_left_out(table):
    columns, outcome = noise()
    data = table({**columns, "event": outcome}, slice(80))
    test = table({**columns, "event": outcome}, slice(70, None), "test.csv")
    [finding] = check(data, test)
    assert finding.text.startswith("10 test rows")
    assert finding.text in evaluate(data, Recipe(), SeparateFile(""), test).notes
    assert len(evaluate(finding.fixes[0].step.apply(data), Recipe(), SeparateFile(""), test).rows) == 40
    assert "10 test rows" in run("check t.csv --test test.csv").stdout


def test_the_default_outcome_is_no_free_text_or_word_count(table, read):
    columns, outcome = noise()
    remarks = [f"seen by doctor {row}" for row in range(ROWS)]
    data = table({"sex": noise(1)[1], **columns, "relapse": outcome, "remark": remarks})
    assert [question.columns for question in open_questions(data)] == [("relapse", "sex")]
    assert "--class sex" in run("evaluate t.csv", 2).stderr
    run("evaluate t.csv --cv 2 --class relapse")
    words = "".join(f"@attribute w{word} numeric\n" for word in range(30))
    rows = "".join(f"{{0 {'ab'[row % 2]},{1 + row % 30} 1}}\n" for row in range(60))
    data = read(f"@relation r\n@attribute topic {{a,b}}\n{words}@data\n{rows}", "words.arff").data
    assert (data.roles.outcome, len(data.predictors)) == ("topic", 30)


def test_a_leak_stops_the_command_line_until_it_is_answered_but_never_python(tmp_path):
    path = shlex.quote(str(FIELD / "outcome_copy.csv"))
    [finding] = json.loads(run(f"check {path} --json").stdout)["findings"]
    assert (finding["level"], finding["columns"]) == ("question", ["died_code"])
    stopped = run(f"train {path} -o {shlex.quote(str(tmp_path / 'model'))}", 2)
    assert not list(tmp_path.iterdir())
    accuracies = []
    for fix in finding["fixes"]:
        assert fix["option"] in stopped.stderr
        accuracies.append(json.loads(run(f"evaluate {path} --cv 2 --json {fix['option']}").stdout)["accuracy"])
    assert accuracies[0] < accuracies[1]
    assert finding["text"] in evaluate(field("outcome_copy"), Recipe(), CrossValidation(2)).notes


def test_a_plan_stores_the_answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = Source(str(FIELD / "outcome_copy.csv"))
    Plan((DataSetup(source),), protocol=CrossValidation(2)).save(Path("open.toml"))
    assert '"role attributes=died_code to=ignored"' in run("experiment open.toml -o out", 2).stderr
    answered = DataSetup(source, (STEPS.parse("role attributes=died_code to=ignored"),))
    Plan((answered, DataSetup(source, check=False)), protocol=CrossValidation(2)).save(Path("answered.toml"))
    run("experiment answered.toml -o out")


def test_a_project_of_format_1_keeps_its_date_and_its_command_repeats_it():
    project = load_project(FIXTURES / "results.parelab")
    data = project.setup.edited(project.original)
    assert "seen" in names(data)
    setup = DataSetup(Source(str(FIXTURES / "clinic.arff")), project.setup.history, check=project.setup.check)
    options = {"baselines": False, "calibrate": True, "threshold": None}
    result = run_evaluation(data, setup, project.recipe(reduced=False), CrossValidation(2), **options)
    again = json.loads(run(evaluate_command(result).removeprefix("parelab") + " --json").stdout)
    assert again["auc"] == pytest.approx(result.evaluation.scorecard.auc.value, abs=1e-9)


def test_the_public_sets(public):
    for path in [*(public / "papers").iterdir(), public / "clinical" / "ist.csv.gz"]:
        assert open_questions(load(Source(str(path))).data) == [], path.name
    source = Source(str(public / "clinical" / "ist-all-columns.csv.gz"))
    stroke = with_outcome(preview(source).data, "OCCODE")
    assert {"DIED", "FDEAD", "FDENNIS", "FRECOVER"} <= {question.columns[0] for question in open_questions(stroke)}
