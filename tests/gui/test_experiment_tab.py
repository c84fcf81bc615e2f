import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog

from parelab.core.classify import Svm
from parelab.core.data.samples import waveform
from parelab.core.data.saving import export
from parelab.core.experiment.plan import Plan


@pytest.fixture
def sets(tmp_path):
    """A folder of three data sets, of which the first has a test file."""
    (tmp_path / "sets").mkdir()
    data = waveform(600)
    for at, name in enumerate(["a-train", "a-test", "b", "c"]):
        export(data.take(np.arange(150 * at, 150 * at + 150)), tmp_path / "sets" / f"{name}.arff")
    return tmp_path / "sets"


@pytest.fixture
def tab(user, sets):
    user.open(sets / "b.arff")
    user.session.update(classifier=Svm(C=1.0))
    tab = user.tab("Experiment")
    tab.form.protocol.folds.setValue(3)
    return tab


def lines_of(tab):
    return [[entry.item.text(at) for at in range(4)] for entry in tab.form.data.entries]


def open_dialog(user):
    (dialog,) = [each for each in user.window.findChildren(QDialog) if each.isVisible()]
    return dialog


def click_heading(user, view, name):
    header = view.grid.horizontalHeader()
    place = QPoint(header.sectionViewportPosition(view.table.header.index(name)) + 15, 8)
    user.qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=place)


def test_from_a_folder_to_ranks_and_files_for_a_paper(user, tab, sets, tmp_path):
    user.click(tab.form.data.folder_button, sets)
    assert lines_of(tab) == [
        ["b.arff (open)", "150", "class", ""],
        ["a-train.arff", "150", "class", "tested on a-test.arff"],
        ["c.arff", "150", "class", ""],
    ]
    tab.form.reducers.list.tick_only(["rocchio"])
    user.type(tab.form.sizes, "7,5%,30")
    assert tab.extent.text() == "3 data sets × 5 methods"
    user.click(tab.run_button)
    results = tab.results
    scores = results.scores
    assert scores.isVisible()
    assert scores.table.header[:4] == ["Data", "all rows", "rocchio keep=7.5%", "rocchio keep=30"]

    user.choose(results.measure, "Rows kept")
    user.choose(results.baseline, "random keep=30")
    user.wait()
    for expected in (["100", "100", "150"], ["150", "100", "100"], ["100", "150", "100"]):
        click_heading(user, scores, "all rows")
        assert [line[1] for line in scores.table.rows] == [*expected, "5.00"]
    assert results.ranks.table.rows[-1][:7] == ["all rows", "5.00", "117", "100.0%", "0", "0", "3"]
    assert "against random keep=30" in results.ranks.table.title
    assert len(user.figure(user.tab("Rank diagram", tab.pages)).axes[0].texts) == 5
    assert len(user.figure(user.tab("By size", tab.pages)).axes) == 3

    user.tab("Every result", tab.pages)
    user.choose(results.data, "c.arff")
    user.wait()
    user.replies.append(tmp_path / "c.csv")
    results.table.export()
    (tmp_path / "paper").mkdir()
    user.click(results.save_button, tmp_path / "paper")
    with (tmp_path / "c.csv").open(encoding="utf-8-sig") as file:
        exported = [float(line["accuracy"]) for line in csv.DictReader(file)]
    assert exported == user.session.project.experiment.values("accuracy")[2].tolist()
    assert "kept_rows" in (tmp_path / "paper" / "ranks.csv").read_text("utf-8")

    (tmp_path / "paper" / "ranks.csv").write_text("mine")
    user.click(results.save_button, tmp_path / "paper", None)
    assert (tmp_path / "paper" / "ranks.csv").read_text() == "mine"
    user.pick(user.window.menuBar(), "Write report", tmp_path / "report.html")
    assert "ranked on 3 data sets" in (tmp_path / "report.html").read_text("utf-8")


def test_a_file_that_is_not_ready_is_named_before_anything_runs(user, tab, sets):
    (sets / "broken.arff").write_text("@relation broken\n@attribute x numeric\n@data\n1,2\n")
    user.click(tab.form.data.add_button, [sets / "c.arff", sets / "broken.arff"])
    assert [line[3] for line in lines_of(tab)] == ["", "", "⚠ needs review"]
    user.click(tab.run_button)
    assert "Review or untick 'broken.arff'" in user.message
    assert "line 4" in tab.form.data.problem.text().lower()
    assert user.session.project.experiment is None
    user.click(tab.form.data.remove_button)
    assert tab.extent.text().startswith("2 data sets")


def test_a_review_changes_the_outcome_and_a_test_file_is_saved_with_the_plan(user, tab, sets, ward, tmp_path):
    user.click(tab.form.data.add_button, [sets / "c.arff", ward])
    data = tab.form.data
    data.list.setCurrentItem(data.entries[2].item)
    user.click(data.review_button)
    dialog = open_dialog(user)
    user.choose(dialog.outcome, "pain")
    user.click(dialog.import_button)
    assert lines_of(tab)[2][2] == "pain"
    data.list.setCurrentItem(data.entries[0].item)
    user.pick(data.attach_button, "A test file", sets / "a-test.arff")
    user.pick(tab.plan_button, "Save", tmp_path / "plan.toml")
    plan = Plan.read(tmp_path / "plan.toml")
    assert (plan.attached[0].test.name, plan.data[2].outcome) == ("a-test.arff", "pain")
    user.pick(data.attach_button, "Nothing")
    user.pick(tab.plan_button, "Load", tmp_path / "plan.toml")
    assert tab.form.plan() == plan


def test_two_settings_of_one_classifier_and_a_bad_size(user, tab):
    user.click(tab.form.classifiers.add_button)
    dialog = open_dialog(user)
    user.choose(dialog.picker.fields["kernel"], "linear")
    user.click(dialog.add_button)
    assert [each.kernel for each in tab.form.plan().classifiers] == ["rbf", "linear"]
    user.type(tab.form.sizes, "4%, 0.5")
    user.click(tab.run_button)
    assert "not '0.5'" in user.message
    assert tab.extent.text() == user.message
