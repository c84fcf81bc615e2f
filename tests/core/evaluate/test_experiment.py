import subprocess
import sys
import time

import pytest
from distributed import LocalCluster

from parelab.core.errors import InputError
from parelab.core.experiment import running
from parelab.core.experiment.plan import Plan
from parelab.core.report.experiments import experiment_table

PLAN = """
data = ["sample:waveform:400", { path = "sample:breast-cancer", steps = ["pca variance=90"] }]
reducers = ["boundary", "tct"]
sizes = ["10%", 30]
classifiers = ["svm C=1"]
folds = 3
repeats = 2
"""


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "plan.toml").write_text(PLAN)
    return Plan.read(tmp_path / "plan.toml")


def run(plan, folder, **options):
    return running.run_experiment(plan, [each.load() for each in plan.data], folder, **options)


def scores(result):
    return [list(cell.measures["accuracy"].by_split) for cell in result.results]


@pytest.fixture
def cells_run(monkeypatch):
    ran, original = [], running.run_cell
    monkeypatch.setattr(running, "run_cell", lambda *job: (ran.append(job), original(*job))[1])
    return ran


def test_every_cell_has_its_baselines(plan, tmp_path):
    seen = []
    rows = experiment_table(run(plan, tmp_path, on_result=lambda so_far: seen.append(so_far.results.count(None)))).rows
    assert [row[2] for row in rows[:7]] == [
        "all rows", "boundary keep=10%", "tct keep=10%", "boundary keep=30", "tct keep=30",
        "random keep=10% weights=auto", "random keep=30 weights=auto",
    ]  # fmt: skip
    assert seen == list(range(14, -1, -1))


@pytest.mark.parametrize(("loss", "verdict"), [(20, "acceptable"), (6, "inconclusive"), (0.5, "worse")])
def test_the_verdict_follows_the_acceptable_loss(loss, verdict, tmp_path):
    text = 'data = ["sample:waveform:1500"]\nreducers = ["random keep=40"]\nclassifiers = ["naive-bayes"]\n'
    (tmp_path / "plan.toml").write_text(f"{text}acceptable_loss = {loss}")
    assert experiment_table(run(Plan.read(tmp_path / "plan.toml"), tmp_path)).rows[1][-1] == verdict


def test_a_rerun_does_only_what_is_missing_or_damaged(plan, tmp_path, cells_run):
    first = run(plan, tmp_path)
    files = sorted((tmp_path / "cells").iterdir())
    files[0].unlink()
    files[1].write_text('{"format": 1, "accur')
    cells_run.clear()
    assert scores(run(plan, tmp_path)) == scores(first)
    assert len(cells_run) == 2


def test_a_failed_cell_spoils_no_other_and_is_tried_again(tmp_path, cells_run):
    (tmp_path / "plan.toml").write_text('data = ["sample:waveform:200"]\nreducers = ["dgsot keep=2"]\nsplit = 70')
    for _ in range(2):
        result = run(Plan.read(tmp_path / "plan.toml"), tmp_path)
    assert [bool(cell.error) for cell in result.results] == [False, True, True]
    assert len(cells_run) == 5


def test_killing_the_program_loses_no_finished_cell(tmp_path, cells_run):
    (tmp_path / "plan.toml").write_text(PLAN.replace("repeats = 2", "repeats = 8"))
    command = [sys.executable, "-m", "parelab.main", "experiment", tmp_path / "plan.toml", "-o", tmp_path]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while len(list(tmp_path.glob("cells/*.json"))) < 3 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    finished = len(list(tmp_path.glob("cells/*.json")))
    assert all(run(Plan.read(tmp_path / "plan.toml"), tmp_path).results)
    assert finished >= 3
    assert len(cells_run) == 14 - finished


def test_a_cluster_gives_the_same_scores_and_a_finished_plan_can_be_rerun(plan, tmp_path):
    with LocalCluster(
        host="127.0.0.1",
        n_workers=1,
        threads_per_worker=2,
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        remote = run(plan, tmp_path / "remote", scheduler=cluster.scheduler_address)
        again = run(plan, tmp_path / "remote", scheduler=cluster.scheduler_address)
    assert scores(remote) == scores(again) == scores(run(plan, tmp_path / "local"))


def test_a_plan_survives_saving(plan, tmp_path):
    plan.save(tmp_path / "again.toml")
    assert Plan.read(tmp_path / "again.toml") == plan


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "at least one data set"),
        ('data = ["a"]\nfold = 3', "Did you mean 'folds'"),
        ('data = ["a"]\nfolds = "3"', "whole number"),
        ("data = [3]", "list of texts"),
    ],
)
def test_a_bad_plan_names_its_fault(text, cause, tmp_path):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Plan.read(tmp_path / "plan.toml")
