import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import parelab
from parelab.core.data.loading import Source, load
from parelab.core.evaluate import evaluate
from parelab.core.report.documents import project_report
from parelab.core.report.results import Findings
from parelab.core.store import load_model, load_project, save_project
from parelab.core.store.migrations.to_format_2 import TAGS
from parelab.core.tolerance import Profile, Tolerance

# Files of format 1, which every later version must open. Never write them anew.
FIXTURES = Path(__file__).parents[2] / "fixtures" / "format-1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())
PROJECT = FIXTURES / "ward.parelab"
SAVED_FILES = sorted(FIXTURES.glob("*.parelab*"))


@pytest.mark.parametrize("path", SAVED_FILES, ids=lambda path: path.name)
def test_a_fixture_holds_and_predicts_what_it_did_also_when_saved_again(path, files, tmp_path):
    recorded = json.loads((FIXTURES / "recorded" / f"{path.name}.json").read_text())
    content = files.load(path)
    files.assert_holds(files.facts(content, recorded["table"]), recorded["facts"])
    again = files.load(files.save(content, tmp_path / path.name))
    files.assert_holds(files.facts(again, recorded["table"]), recorded["facts"])


@pytest.mark.parametrize("name", ["svm", "naive-bayes", "rbf-network"])
def test_a_model_of_format_1_predicts_as_it_did(name):
    predictions = load_model(FIXTURES / f"{name}.parelab-model").predict(load(Source(str(FIXTURES / "ward.csv"))).data)
    np.testing.assert_allclose(predictions.probabilities[:5, 1], EXPECTED[name], atol=1e-5)


def test_a_profile_of_format_1():
    assert Profile.parse(str(FIXTURES / "ward.toml")).tolerances == (
        Tolerance("glucose", 6, 10, (140, 200), unit="mg/dL", note="invented"),
        Tolerance("pain", same=(("mild", "none"),)),
    )


def test_a_project_of_format_1_opens_whole_and_saves_again(tmp_path):
    save_project(load_project(PROJECT), tmp_path / "again")
    for project in map(load_project, (PROJECT, tmp_path / "again")):
        assert project.original.fingerprint == EXPECTED["fingerprint"]
        assert [entry.spec for entry in project.setup.history] == EXPECTED["history"]
        assert project.profile == Profile.parse(str(FIXTURES / "ward.toml"))
        assert [
            Findings(each.evaluation, each.threshold).json()["sensitivity"]["hits"] for each in project.results
        ] == EXPECTED["hits"]
        assert [
            100 * each.measures[project.experiment.plan.metric].value for each in project.experiment.summaries()
        ] == pytest.approx(EXPECTED["experiment"])
        assert project.staleness(project.results[-1]) == ""
        assert "Experiment" in project_report(project)


def test_a_reopened_project_runs_to_the_same_numbers():
    project = load_project(PROJECT)
    again = evaluate(project.setup.edited(project.original), project.recipe(), project.protocol)
    np.testing.assert_array_equal(again.arms[0].predicted, project.results[-1].evaluation.arms[0].predicted)


def test_the_fixtures_cover_every_type_of_format_1(files):
    manifests = json.dumps([files.manifest(path) for path in SAVED_FILES])
    assert set(re.findall(r'"type": "(\w+)"', manifests)) == set(TAGS)
    assert len(TAGS) == 64


RESAVE = """
import pathlib, sys
from parelab.core import store
from parelab.core.classify.densities import Frequencies

assert "log_shares" in Frequencies.__dataclass_fields__
for path in pathlib.Path(sys.argv[1]).glob("*.parelab*"):
    if path.suffix == ".parelab":
        store.save_project(store.load_project(path), pathlib.Path(path.name))
    else:
        store.save_model(store.load_model(path), pathlib.Path(path.name))
"""


def test_renaming_a_class_and_its_field_takes_one_line_of_the_store_and_changes_no_file(files, tmp_path):
    package = Path(parelab.__file__).parent
    copy = tmp_path / "parelab"
    shutil.copytree(package / "core", copy / "core", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(package / "__init__.py", copy)

    def edit(file, old, new):
        source = file.read_text("utf-8")
        file.write_text(source.replace(old, new), "utf-8")
        return source.count(old)

    for file in (copy / "core" / "classify").glob("*.py"):
        edit(file, "LabelCounts", "Frequencies")
    assert edit(copy / "core" / "classify" / "densities.py", "log_probabilities", "log_shares")
    declaration = ('LabelCounts, "name log_probabilities"', 'Frequencies, "name log_probabilities=log_shares"')
    assert edit(copy / "core" / "store" / "schema" / "models.py", *declaration) == 1

    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", RESAVE, FIXTURES], cwd=tmp_path, env=environment, check=True)
    for path in SAVED_FILES:
        without_renaming = files.save(files.load(path), tmp_path / "reference")
        assert files.entries(tmp_path / path.name) == files.entries(without_renaming)
