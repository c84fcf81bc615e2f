import random
import subprocess
import sys

import psutil
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from parelab.gui import documents
from parelab.gui.welcome import recent_files

pytestmark = pytest.mark.own_workers


@pytest.fixture
def busy(user):
    """A user whose window is in the middle of a long job."""
    user.open("sample:waveform:60000")
    classify = user.tab("Classify")
    classify.protocol.repeats.setValue(50)
    user.click(classify.run_button, wait=False)
    user.wait(lambda: "Fold" in user.window.status.text.text())
    return user


def test_cancel_really_stops_and_the_next_job_runs(busy):
    process = busy.window.services.jobs.process
    busy.click(busy.window.status.cancel)
    busy.wait(lambda: not process.is_alive())
    assert not busy.session.project.results
    busy.click(busy.tab("Reduce").run_button)
    assert len(busy.window.workspace.reduce.view.reduction.data) == 2400


def test_a_killed_worker_is_an_ordinary_error(busy):
    busy.window.services.jobs.process.kill()
    busy.wait()
    assert "worker process stopped" in busy.message
    busy.click(busy.tab("Reduce").run_button)
    assert busy.window.workspace.reduce.view


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="another process's memory cannot be capped here")
@pytest.mark.parametrize("spare", [10, 150], ids=["too little to receive the data", "too little to reduce it"])
def test_a_worker_short_of_memory_is_an_ordinary_error(user, capfd, spare):
    user.open("sample:waveform:500000")
    worker = psutil.Process(user.window.services.jobs.process.pid)
    worker.rlimit(psutil.RLIMIT_AS, (worker.memory_info().vms + (spare << 20), psutil.RLIM_INFINITY))
    user.click(user.tab("Reduce").run_button)
    assert "memory" in user.message
    assert len(user.session.data) == 500_000
    assert "Traceback" not in capfd.readouterr().err


def test_opening_another_file_mid_job_leaves_no_stale_result(busy, ward):
    busy.open(ward, "Discard")
    assert len(busy.session.data) == 400
    assert busy.tab("Classify").history.count() == 0


def test_a_long_job_is_not_given_up_without_asking(busy, ward, monkeypatch):
    monkeypatch.setattr(documents, "_LONG_JOB", 0)
    job = busy.window.services.jobs.current
    busy.replies += ["Discard", None, "Discard", None]
    busy.window.open(str(ward))
    assert not busy.window.close()
    assert busy.window.services.jobs.current is job
    busy.open(ward, "Discard", "Stop it")
    assert len(busy.session.data) == 400


def test_closing_mid_job_leaves_no_process(busy):
    process = busy.window.services.jobs.process
    busy.replies.append("Discard")
    assert busy.window.close()
    assert not process.is_alive()


def test_cancelling_at_random_moments(user, ward):
    user.open(ward)
    classify, chance = user.tab("Classify"), random.Random(0)
    for _ in range(8):
        user.click(classify.run_button, wait=False)
        user.qtbot.wait(chance.randrange(400))
        user.window.services.jobs.cancel()
    finished = len(user.session.project.results)
    user.click(classify.run_button)
    assert (len(user.session.project.results), user.message) == (finished + 1, "")


def test_a_worker_does_not_outlive_a_killed_window(tmp_path):
    script = (
        "import functools, time; from PySide6.QtCore import QCoreApplication; from parelab.gui.jobs import *;"
        "application, runner = QCoreApplication(), ProcessRunner();"
        "runner.submit(Job('long', functools.partial(time.sleep, 600)));"
        "print(runner.process.pid, flush=True); application.exec()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=tmp_path) as window:
        worker = psutil.Process(int(window.stdout.readline()))
        window.kill()
    _, alive = psutil.wait_procs([worker], timeout=5)
    assert not alive or worker.status() == psutil.STATUS_ZOMBIE


def test_a_bad_file_leaves_the_open_one_as_it_was(user, ward, tmp_path):
    user.open(ward)
    (tmp_path / "bad.arff").write_text("@relation r\n@attribute x numeric\n@data\nabc\n")
    user.open(tmp_path / "bad.arff")
    assert "line 4: attribute 'x'" in user.message
    assert len(user.session.data) == 400


def test_unsaved_work_is_asked_about_and_a_project_reopens_to_the_same_numbers(user, ward, tmp_path):
    user.open(ward)
    user.click(user.attributes().remove_button)
    user.click(user.tab("Classify").run_button)
    table = user.window.workspace.classify.view.summary.table
    user.replies.append(None)
    assert not user.window.close()
    user.open("sample:digits", "Save", tmp_path / "absent" / "work.parelab")
    assert "Cannot write" in user.message
    assert user.session.unsaved
    user.open("sample:digits", "Save", tmp_path / "work.parelab")
    assert len(user.session.data) == 1797
    ward.unlink()
    user.open(recent_files()[0])
    assert user.tab("Classify").view.summary.table == table
    user.pick(user.window.menuBar(), "Undo")
    assert "glucose" in user.session.data.positions


def test_work_is_offered_back_after_a_crash(new_user, ward):
    crashed = new_user()
    crashed.open(ward)
    crashed.click(crashed.attributes().remove_button)
    crashed.wait(lambda: bool(list(ward.parent.glob("recovery/*.parelab"))))
    user = new_user()
    assert not user.window.documents.offer_recovery()  # The first window still lives.
    crashed.window.documents._recovery.release()
    user.replies.append("Recover")
    assert user.window.documents.offer_recovery()
    user.wait()
    assert user.session.unsaved
    assert "glucose" not in user.session.data.positions


def test_dropping_a_file_opens_it(user, ward):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(ward))])
    user.window.dropEvent(
        QDropEvent(
            QPointF(), Qt.DropAction.CopyAction, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        )
    )
    user.wait(lambda: user.window.workspace is not None)
    assert len(user.session.data) == 400


@pytest.mark.parametrize(
    "body", ["", "1,a\n", "?,?\n?,a\n", "1e308,a\n-1e308,b\n0,a\n"], ids=["no rows", "one row", "all missing", "huge"]
)
def test_every_page_copes_with_degenerate_data(user, tmp_path, body):
    (tmp_path / "odd.arff").write_text("@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n" + body)
    user.open(tmp_path / "odd.arff")
    said = []
    user.window.services.said.connect(lambda message, tone: said.append(message))
    preprocess = user.tab("Preprocess")
    for title in ("Rows", "PCA", "Tolerances"):
        user.tab(title, preprocess.pages)
    user.tick(preprocess.tolerances.choices, "x")
    user.click(preprocess.tolerances.suggest_button)
    for title in ("Reduce", "Classify", "Experiment"):
        user.tab(title).run()
        user.wait()
    user.pick(user.window.menuBar(), "Write report", tmp_path / "report.html")
    assert not [text for text in (*said, preprocess.components.problem.text()) if "fault of its own" in text]


def test_the_window_fits_1280_by_720_in_both_themes(user, ward):
    user.open(ward)
    for theme in ("Dark", "Light"):
        user.pick(user.window.menuBar(), theme)
        for title in ("Preprocess", "Reduce", "Classify", "Experiment"):
            user.tab(title)
        assert (user.window.palette().window().color().lightness() < 128) == (theme == "Dark")
    for title in ("PCA", "Tolerances"):
        user.tab(title, user.tab("Preprocess").pages)
    assert user.window.minimumSizeHint().width() <= 1280
    assert user.window.minimumSizeHint().height() <= 680


def test_undo_after_reopening_takes_tolerances_back_through_a_rename(user, ward, tmp_path):
    user.open(ward)
    user.session.choose_attributes(["glucose"])
    user.click(user.attributes().rename_button, "sugar")
    user.open(tmp_path / "work.parelab", "Save", tmp_path / "work.parelab")
    page = user.tab("Tolerances", user.tab("Preprocess").pages)
    user.pick(user.window.menuBar(), "Undo")
    assert list(page.rows) == ["glucose"]


def test_an_edit_made_while_another_file_loads_is_asked_about(user, ward):
    user.open(ward)
    user.replies.append(None)
    user.window.open("sample:digits")
    user.session.update(seed=5)
    user.wait()
    assert (len(user.session.data), user.session.project.seed) == (400, 5)


def test_a_large_tables_counts_follow_its_names_and_are_never_copied_unfinished(user):
    user.open("sample:waveform:60000")
    page = user.attributes()
    page.remove_button.click()
    cells = page.list.grid.cells
    assert (cells.shown(9, 2), cells.cell(8, 2)) == ("…", "0")
    user.wait()
    assert cells.shown(9, 2) == "0"
