from functools import partial

import pytest
from click.testing import CliRunner
from PySide6.QtWidgets import QFileDialog

from parelab.core.cli import cli, options
from parelab.core.runtime.log import log_file
from parelab.gui.dialogs import choose
from parelab.gui.dialogs.importing import ImportDialog
from parelab.gui.dialogs.log import LogDialog
from parelab.gui.jobs import Job

pytestmark = pytest.mark.own_workers


@pytest.fixture(autouse=True)
def own_log(private_log, tmp_path, monkeypatch):
    monkeypatch.setenv("PARELAB_LOG", str(tmp_path / "log"))


def test_a_workers_fault_is_logged_with_its_trace_and_without_its_values(user, tmp_path):
    user.window.services.jobs.submit(Job("Failing", partial(float, "patient 4711")))
    user.wait()
    assert "fault of its own" in user.message
    user.pick(user.window.menuBar(), "Log")
    text = user.window.findChild(LogDialog).text.toPlainText()
    assert "parelab.gui.worker, line" in text and "ValueError" in text
    assert "4711" not in text and "/" not in text


def test_the_command_line_logs_its_faults_but_not_bad_input(monkeypatch):
    assert CliRunner().invoke(cli, ["info", "sample:absent"]).exit_code == 2
    assert not log_file().exists()
    monkeypatch.setattr(options, "read", lambda source: {}["patient 4711"])
    assert isinstance(CliRunner().invoke(cli, ["info", "sample:digits"]).exception, KeyError)
    assert "KeyError" in log_file().read_text() and "4711" not in log_file().read_text()


@pytest.mark.parametrize(
    ("name", "content", "rescuable"),
    [
        ("attribute.csv", "a,b\n1,x\n2,y\n3,x,9\n4,y\n", True),
        ("table.arff", "a,b\n1,x\n2,y\n", True),
        ("line 1.arff", "@relation r\n@attribute x numeric\n@data\nabc\n", False),
    ],
)
def test_only_a_fault_of_layout_opens_the_import_dialog(user, tmp_path, name, content, rescuable):
    (tmp_path / name).write_text(content)
    user.open(tmp_path / name)
    assert (user.window.findChild(ImportDialog) is not None) == rescuable
    assert bool(user.message) != rescuable


@pytest.mark.parametrize(("reply", "replaced"), [("Replace", True), (None, False)])
def test_a_name_that_exists_once_its_suffix_is_added_is_asked_about(qtbot, tmp_path, monkeypatch, reply, replaced):
    """The system's dialog saw the name without the suffix, so it could not ask."""
    (tmp_path / "kept.csv").write_text("earlier")
    questions = []
    monkeypatch.setattr(choose, "_remembered", lambda name: tmp_path / name)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *arguments: ("kept", "CSV (*.csv)"))
    monkeypatch.setattr(choose, "answer", lambda parent, question, choices: questions.append(question) or reply)
    path = choose.file_to_save(None, "Export", "kept", choose.DATA_FORMATS)
    assert path == (tmp_path / "kept.csv" if replaced else None)
    assert questions == ["kept.csv exists already."]
