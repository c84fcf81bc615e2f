from pathlib import Path

import pytest

from parelab.core.data.loading import Source, load
from parelab.core.data.saving import export
from parelab.core.report.commands import evaluate_command
from parelab.core.store import load_project

IGNORE = "role attributes=died_code to=ignored"


@pytest.fixture
def leaky(tmp_path):
    source = Source(str(Path(__file__).parents[1] / "check_cases" / "outcome_copy.csv"))
    export(load(source).data, tmp_path / "leaky.arff")
    return tmp_path / "leaky.arff"


def test_the_page_opens_on_a_finding_whose_fix_can_be_undone(user, leaky):
    user.open(leaky)
    page = user.window.workspace.preprocess.check
    assert page.isVisible()
    user.click(page.buttons[IGNORE])
    assert (user.session.data.roles.ignored, page.findings) == (("died_code",), [])
    user.click(page.undo_button)
    assert user.session.data.roles.ignored == ()
    assert page.buttons[IGNORE].isVisible()
    user.open("sample:waveform:200", "Discard")
    assert user.window.workspace.preprocess.attributes.isVisible()


def test_classifying_asks_first_and_the_project_keeps_the_answer(user, leaky, tmp_path):
    user.open(leaky)
    classify = user.tab("Classify")
    user.click(classify.run_button, None)
    assert not user.session.project.results
    user.click(classify.run_button, "No, ignore it")
    user.pick(user.window.menuBar(), "Save", tmp_path / "study.parelab")
    [result] = load_project(tmp_path / "study.parelab").results
    assert IGNORE in evaluate_command(result)
