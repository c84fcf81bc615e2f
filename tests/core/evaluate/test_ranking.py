import csv
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from scipy import stats
from sklearn.metrics import cohen_kappa_score, matthews_corrcoef

from parelab.core.classify import Svm
from parelab.core.cli import cli
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import waveform
from parelab.core.data.saving import export
from parelab.core.errors import InputError
from parelab.core.evaluate import CrossValidation, Recipe, train
from parelab.core.experiment.files import data_files
from parelab.core.experiment.plan import Plan
from parelab.core.experiment.ranking import Ranking, holm
from parelab.core.experiment.results import CellResult, Experiment
from parelab.core.experiment.running import run_experiment
from parelab.core.progress import listening
from parelab.core.reduce import REDUCERS, ToleranceReducer
from parelab.core.reduce.random_sample import RandomSample
from parelab.core.reduce.rivals import Tomek, forecast
from parelab.core.report import latex
from parelab.core.report.figures.experiments import draw_ranks
from parelab.core.report.ranks import numeric_score_table, rank_table, ranking_notes, score_table
from parelab.core.report.sorting import sorted_by
from parelab.core.report.table import Table
from parelab.core.tolerance import Profile, Tolerance
from parelab.core.training.data_setup import DataSetup

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def ranking_of(scores, measure="accuracy"):
    scores = np.array(scores, float)
    names = [tuple(f"{stem}{at}" for at in range(count)) for stem, count in zip("dm", scores.shape, strict=True)]
    return Ranking(measure, *names, scores, np.ones(scores.shape))


@pytest.mark.parametrize("sets", [5, 18, 70])
def test_the_tests_agree_with_scipy(sets):
    hundredths = np.random.default_rng(sets).integers(70, 80, (sets, 5)) + np.arange(5)
    ranking = ranking_of(hundredths / 100)  # As floats, equal differences are no longer quite equal.
    assert ranking.friedman == pytest.approx(tuple(stats.friedmanchisquare(*hundredths.T)))
    np.testing.assert_allclose(ranking.mean_ranks, stats.rankdata(-hundredths, axis=1).mean(axis=0))
    for method, duel in ranking.against(2).items():
        differences = hundredths[:, method] - hundredths[:, 2]
        assert duel.p_value == pytest.approx(stats.wilcoxon(differences).pvalue)
        assert duel[:3] == ((differences > 0).sum(), (differences == 0).sum(), (differences < 0).sum())


def test_scores_that_differ_only_by_rounding_are_exported_as_the_tie_they_are():
    assert numeric_score_table(ranking_of([[0.1 + 0.2, 0.3]])).rows == [["d0", "0.3", "0.3"]]


def test_holms_correction():
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.6, 0.7])), [0.12, 0.05, 0.12, 1, 1])


@pytest.mark.parametrize(("methods", "quantile"), [(2, 1.960), (4, 2.569), (10, 3.164)])
def test_the_critical_difference_follows_nemenyis_table(methods, quantile):
    expected = quantile * np.sqrt(methods * (methods + 1) / (6 * 14))
    assert ranking_of(np.zeros((14, methods))).critical_difference == pytest.approx(expected, abs=0.002)


def test_the_diagram_joins_only_what_cannot_be_told_apart():
    ranking = ranking_of([[1, 4, 3, 2]] * 10)  # The critical difference is 1.48.
    assert (ranking.order, ranking.cliques()) == ([1, 2, 3, 0], [(0, 1), (1, 2), (2, 3)])
    draw_ranks(figure := Figure(), ranking)
    assert [text.get_text() for text in figure.axes[0].texts] == ["m1  1.00", "m2  2.00", "3.00  m3", "4.00  m0"]
    assert [row[-1] for row in rank_table(ranking, "m2").rows] == ["better", "baseline", "worse", "worse"]


def test_methods_that_always_tie():
    ranking = ranking_of(np.ones((4, 3)))
    assert (ranking.friedman.p_value, ranking.cliques()) == (1, [(0, 2)])
    assert ranking.against(0)[1][:5] == (0, 4, 0, 1, 1)


def test_less_of_a_cost_is_better_and_a_failure_is_worst():
    ranking = ranking_of([[5, 1, np.nan], [900, 3, 4]], "seconds")
    assert ranking.ranks.tolist() == [[2, 1, 3], [3, 1, 2]]
    assert ranking.against(0)[2][:3] == (1, 0, 1)
    assert not ranking.against(0)[2].is_ahead
    assert "1 cell has no score" in ranking_notes(ranking)[0]


def test_an_unfinished_data_set_is_not_ranked(tmp_path):
    (tmp_path / "plan.toml").write_text('data = ["a", "b", "c"]\nreducers = ["cnn"]')
    done = [CellResult(kept_rows=[rows]) for rows in (100, 10)]
    ranking = Ranking.of(Experiment(Plan.read(tmp_path / "plan.toml"), (*done, done[0], None, *done)), "kept_rows")
    assert (ranking.data_names, ranking.left_out, ranking.mean_ranks.tolist()) == (("a", "c"), ("b",), [2, 1])


def test_a_folder_pairs_training_and_test_files_and_skips_what_is_no_data(tmp_path):
    names = "a-train.arff a-test.arff B_TRAIN.csv.gz B_TEST.csv.gz c1tra.dat c1tst.dat strain.csv stest.csv"
    for name in (*names.split(), "README.txt", "plan.toml", ".hidden.csv", "~$lock.xlsx"):
        (tmp_path / name).touch()
    assert {each.path.name: each.test and each.test.name for each in data_files(tmp_path)} == {
        "a-train.arff": "a-test.arff", "B_TRAIN.csv.gz": "B_TEST.csv.gz", "c1tra.dat": "c1tst.dat",
        "strain.csv": None, "stest.csv": None,
    }  # fmt: skip
    assert len(data_files(tmp_path / "*.csv")) == 2
    with pytest.raises(InputError, match="no data files"):
        data_files(tmp_path / "*.sav")


PLAN = """
format = 2
data = [{ path = "sets", profile = "own.toml", steps = ["rename attributes=x2 to=second"] }]
reducers = ["kmeans", "cnn", "tolerance"]
sizes = ["7.5%", 40]
classifiers = ["svm C=1"]
split = 70
metric = "mcc"
"""


def experiment(folder, *options, exit_code=0):
    arguments = ["experiment", str(folder / "plan.toml"), "-o", str(folder / "out"), *options]
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A finished experiment on a folder of four data sets, one of which has a test file."""
    folder = tmp_path_factory.mktemp("study")
    (folder / "sets").mkdir()
    data = waveform(1000)
    for at, name in enumerate(["a-train", "a-test", "b & 50%", "病院_é", "=d"]):
        export(data.take(np.arange(200 * at, 200 * at + 200)), folder / "sets" / f"{name}.arff")
    Profile((Tolerance("x7", 0.5),)).save(folder / "own.toml")
    (folder / "plan.toml").write_text(PLAN)
    assert "are against random keep=40 weights=auto" in experiment(folder, "--baseline", "random 40")
    return folder


def rows_of(study, name):
    with (study / "out" / name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_test_file_is_what_its_data_set_is_scored_on(study):
    training, test = (load(Source(str(study / "sets" / f"a-{part}.arff"))).data for part in ("train", "test"))
    pipeline = train(training, Recipe(Svm(C=1.0))).pipeline
    predicted = pipeline.scores(test).argmax(axis=1)
    row = next(row for row in rows_of(study, "results.csv") if row["data"] == "a-train.arff")
    assert float(row["kept_rows"]) == 200
    assert float(row["support_vectors"]) == len(pipeline.predictor.machine.vectors)
    assert float(row["kappa"]) == pytest.approx(cohen_kappa_score(test.classes, predicted))
    assert float(row["mcc"]) == pytest.approx(matthews_corrcoef(test.classes, predicted))


def test_the_ranks_can_be_recomputed_from_the_exported_numbers(study):
    scores = rows_of(study, "scores.csv")
    columns = {name: np.array([float(row[name]) for row in scores]) for name in list(scores[0])[1:]}
    assert np.array(list(columns.values())).T.ravel().tolist() == [
        np.round(float(r["mcc"]), 12) for r in rows_of(study, "results.csv")
    ]
    ranks = rows_of(study, "ranks.csv")
    assert float(ranks[0]["friedman_p"]) == pytest.approx(stats.friedmanchisquare(*columns.values()).pvalue)
    for row in (row for row in ranks if row["method"] != row["baseline"]):
        expected = stats.wilcoxon(columns[row["method"]], columns[row["baseline"]]).pvalue
        assert float(row["wilcoxon_p"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--baseline random", "could be any of"), ("--baseline cnm", "Did you mean 'cnn'"), ("--rank-by kapa", "'kappa'")],
)
def test_a_bad_baseline_or_measure_is_named(study, options, cause):
    assert cause in experiment(study, *options.split(), exit_code=2)


def test_test_files_and_profiles_survive_saving(study, tmp_path):
    plan = Plan.read(study / "plan.toml")
    plan.save(tmp_path / "again.toml")
    assert Plan.read(tmp_path / "again.toml") == plan


def test_a_rival_is_judged_by_its_wait_over_all_folds(tmp_path, monkeypatch):
    monkeypatch.setattr(forecast, "expected_seconds", lambda trial, rows: 9 * 60)
    plan = Plan((DataSetup(Source("sample:waveform:100")),), (Tomek(),), classifiers=(Svm(C=1.0),))
    messages = []

    def run(protocol):
        with listening(lambda message, fraction: messages.append(message)):
            return run_experiment(replace(plan, protocol=protocol), [waveform(100)], tmp_path).results[1]

    assert "tomek would take about 3 hours for 20 splits" in run(CrossValidation(2, 10)).error
    assert not run(CrossValidation(2)).error
    assert any("(about 18 minutes for 2 splits)" in message for message in messages)


def test_arrows_mark_the_scores_that_clearly_differ_from_the_baseline(tmp_path):
    sets = tuple(DataSetup(Source(f"sample:waveform:{rows}")) for rows in (300, 400))
    plan = Plan(sets, (RandomSample(keep="3"), RandomSample(keep="100%")), (), (Svm(C=1.0),), CrossValidation(3))
    finished = run_experiment(plan, [each.load() for each in sets], tmp_path)

    def marks(baseline):
        line = score_table(finished, Ranking.of(finished), baseline).rows[0]
        return [cell.rstrip("0123456789. ") for cell in line[1:4]]

    assert marks("all rows") == ["", "↓", ""]
    assert marks("random keep=3") == ["↑", "", "↑"]


def test_the_kept_plan_has_every_reducer_on_15_data_sets_or_more():
    plan = Plan.read(Path(__file__).parents[3] / "benchmarks" / "comparison" / "plan.toml")
    cells = [cell for cell in plan.cells() if cell.reducer]
    assert len(plan.data) >= 15
    assert {type(cell.reducer) for cell in cells} == set(REDUCERS)
    assert all(cell.reducer.profile.tolerances for cell in cells if isinstance(cell.reducer, ToleranceReducer))


def pages_of(document):
    """Compile it, and count its pages. Nothing may run off the page."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", document.name]
    run = subprocess.run(command, cwd=document.parent, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout
    assert "Overfull" not in run.stdout
    return int(run.stdout.replace("\n", "").partition(".pdf (")[2].split()[0])


@needs_latex
def test_the_results_compile(study):
    assert pages_of(study / "out" / "document.tex") >= 2


@needs_latex
def test_a_long_wide_table_of_any_text_compiles_and_breaks_across_pages(tmp_path):
    texts = [r"\input{/x} ~^_&%$#", "[1] *", "χ² ≥ ± µ λ Ω", "Größe ą ð 病院 🙂", "a\nb\x00", "a long note " * 9]
    rows = [[texts[line % len(texts)], *["-1,234.50 ± 0.25"] * 6] for line in range(120)]
    Table("", ["Name", *["[a] heading of several words"] * 6], rows).save(tmp_path / "long.tex")
    (tmp_path / "document.tex").write_text(latex.document([("long.tex", "50% & more")], []))
    assert pages_of(tmp_path / "document.tex") >= 4


@pytest.mark.parametrize(
    "ascending",
    [
        ["900", "1,000", "20,000", ""],
        ["9.0 ms", "80.0 ms", "0.20 s", "undefined"],
        ["-10.00 ± 9.00", "-2.00 ± 0.10", "+0.50 ± 1.00", "–"],
        ["<0.001", "0.001", "0.020", ""],
        ["keep=4%", "Keep=12%", "tct", ""],
    ],
)
def test_a_column_sorts_by_what_it_means_with_blanks_last(ascending):
    table = Table("", ["x"], [[cell] for cell in reversed(ascending)], (0,) if "tct" in ascending else ())
    assert [cell for (cell,) in sorted_by(table, 0).rows] == ascending
    assert [cell for (cell,) in sorted_by(table, 0, descending=True).rows] == [*ascending[-2::-1], ascending[-1]]
