import json
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

from parelab.core.data.loading import Source, load
from parelab.core.errors import InputError
from parelab.core.evaluate import evaluate
from parelab.core.report.documents import project_report
from parelab.core.report.results import Findings
from parelab.core.store import load_model, load_project, save_project
from parelab.core.tolerance import Profile, Tolerance

# Files of format 1, which every later version must open. Never write them anew.
FIXTURES = Path(__file__).parents[2] / "fixtures" / "format-1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())
PROJECT = FIXTURES / "ward.parelab"


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.parelab*")), ids=lambda path: path.name)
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
        assert [entry.spec for entry in project.preparation.history] == EXPECTED["history"]
        assert project.profile == Profile.parse(str(FIXTURES / "ward.toml"))
        assert [
            Findings(each.evaluation, each.threshold).json()["sensitivity"]["hits"] for each in project.results
        ] == EXPECTED["hits"]
        assert [each.score.mean for each in project.experiment.summaries()] == pytest.approx(EXPECTED["experiment"])
        assert project.staleness(project.results[-1]) == ""
        assert "Experiment" in project_report(project)


def test_a_reopened_project_runs_to_the_same_numbers():
    project = load_project(PROJECT)
    again = evaluate(project.preparation.edited(project.original), project.recipe(), project.protocol)
    np.testing.assert_array_equal(again.arms[0].predicted, project.results[-1].evaluation.arms[0].predicted)


def rewritten(path, old, new):
    with zipfile.ZipFile(PROJECT) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(
                name, source.read(name).replace(old, new, 1) if name == "manifest.json" else source.read(name)
            )
    return path


def test_files_that_cannot_be_opened_say_why_and_are_untouched(tmp_path):
    content = PROJECT.read_bytes()
    (tmp_path / "cut").write_bytes(content[: len(content) // 2])
    (tmp_path / "flipped").write_bytes(content[:200] + bytes([content[200] ^ 255]) + content[201:])
    causes = {
        tmp_path / "cut": "damaged",
        tmp_path / "flipped": "damaged",
        rewritten(tmp_path / "newer", b'"format": 1', b'"format": 2'): "newer PareLab",
        rewritten(tmp_path / "foreign", b'"type": "Roles"', b'"type": "Popen"'): "damaged",
        FIXTURES / "svm.parelab-model": "It holds a model",
    }
    for path, cause in causes.items():
        before = path.read_bytes()
        with pytest.raises(InputError, match=cause):
            load_project(path)
        assert path.read_bytes() == before


def test_killing_the_program_mid_save_keeps_the_earlier_save(tmp_path):
    path = tmp_path / "work.parelab"
    path.write_bytes(PROJECT.read_bytes())
    script = (
        "import dataclasses, pathlib, sys; from parelab.core import store;"
        "from parelab.core.data.samples import waveform;"
        "path = pathlib.Path(sys.argv[1]);"
        "store.save_project(dataclasses.replace(store.load_project(path), original=waveform(500_000)), path)"
    )
    with subprocess.Popen([sys.executable, "-c", script, path], cwd=tmp_path) as process:
        while not any(draft.stat().st_size for draft in tmp_path.glob(".*.part")):
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert path.read_bytes() == PROJECT.read_bytes()
