import csv
import json

from click.testing import CliRunner
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from shell_words import words_of

from parelab.core.cli import cli
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import waveform
from parelab.core.data.saving import export
from parelab.core.evaluate import PercentageSplit
from parelab.core.experiment.plan import Plan


def test_open_reduce_classify_export(user, tmp_path):
    export(waveform(3000), tmp_path / "waves.arff")
    user.click(user.window.welcome.open_button, tmp_path / "waves.arff")
    assert "3,000 rows" in user.tab("Preprocess").summary.text()

    reduce = user.tab("Reduce")
    user.click(reduce.method.other)
    user.choose(reduce.picker.choice, "TCT")
    user.type(reduce.picker.fields["keep"], "5%")
    user.click(reduce.run_button)
    assert list(reduce.kept.table.rows[-1]) == ["All classes", "3,000", "150", "5.0%"]
    user.qtbot.keyClick(reduce.stepper.slider, Qt.Key.Key_Left)
    root = reduce.tree.topLevelItem(0)
    root.setExpanded(True)
    reduce.tree.setCurrentItem(root.child(0))
    user.wait()
    assert "support-vector node" in [
        text.get_text() for text in user.figure(reduce.plot).axes[0].get_legend().get_texts()
    ]

    classify = user.tab("Classify")
    user.choose(classify.protocol.kind, "Percentage split")
    user.click(classify.run_button)
    assert classify.view.summary.table.header == ["", "Reduced", "All rows", "Random sample"]
    assert sum(int(cell) for row in classify.view.confusion.table.rows for cell in row[1:]) == 750
    repeated = CliRunner().invoke(cli, [*words_of(classify.view.command.field.text())[1:], "--json"])
    assert json.loads(repeated.stdout)["accuracy"] == classify.view.findings.card.accuracy.value

    user.click(user.tab("Reduce").exports.export_button, "PareLab", tmp_path / "kept.arff")
    assert load(Source(str(tmp_path / "kept.arff"))).data.fingerprint == reduce.view.reduction.data.fingerprint
    user.click(reduce.exports.export_button, "PareLab", tmp_path / "waves.arff")
    assert "never altered" in user.message


def test_a_reduced_file_asks_for_a_test_file(user, ward, tmp_path):
    CliRunner().invoke(cli, ["reduce", str(ward), "--method", "boundary keep=20%", "-o", str(tmp_path / "kept.arff")])
    user.open(tmp_path / "kept.arff")
    classify = user.tab("Classify")
    user.click(classify.test_button, ward)
    user.click(classify.run_button)
    assert not classify.view.warning.isVisible()
    user.choose(classify.protocol.kind, "Cross-validation")
    user.click(classify.run_button)
    assert classify.view.warning.text().startswith("NOT VALID")


def test_results_that_a_change_has_outdated_say_so(user, ward):
    user.open(ward)
    user.click(user.tab("Reduce").run_button)
    classify = user.tab("Classify")
    user.click(classify.run_button)
    user.click(classify.all_settings)
    user.type(classify.picker.fields["C"], "10")
    assert "settings have been changed" in classify.view.warning.text()
    assert not user.tab("Reduce").exports.export_button.isEnabled()
    user.click(user.attributes().remove_button)
    assert "data has been changed" in user.tab("Classify").view.warning.text()


def test_a_bad_setting_is_explained_and_not_run(user, ward):
    user.open(ward)
    classify = user.tab("Classify")
    user.click(classify.all_settings)
    user.type(classify.picker.fields["C"], "-1")
    user.click(classify.run_button)
    assert "C must be a number above 0" in user.message
    assert not user.session.project.results


def test_the_default_reducer_follows_the_classifier(user, ward):
    user.open(ward)
    for classifier, reducer in (("Naive Bayes", "edited"), ("SVM", "boundary")):
        user.choose(user.tab("Classify").picker.choice, classifier)
        assert user.tab("Reduce").picker.choice.currentData() == reducer


def test_clicking_a_point_of_the_trade_off_takes_its_setting(user, ward, tmp_path):
    user.open(ward)
    reduce = user.tab("Reduce")
    page = user.tab("Trade-off", reduce.pages)
    user.click(page.run_button)
    axes = user.figure(page.plot).axes[1]
    user.click_plot(page.plot, axes, axes.lines[0].get_xydata()[-1])
    assert (reduce.picker.choice.currentData(), reduce.picker.fields["keep"].text()) == ("boundary", "32%")

    user.open(tmp_path / "work.parelab", "Save", tmp_path / "work.parelab")
    reopened = user.tab("Trade-off", user.tab("Reduce").pages)
    assert reopened.points.currentText() == "boundary keep=32%"
    user.session.update(seed=2)
    assert reopened.stale.text().startswith("Out of date")
    user.pick(user.window.menuBar(), "Write report", tmp_path / "report.html")
    assert "against the rows kept" in (tmp_path / "report.html").read_text("utf-8")


def test_an_experiment_from_ticks_to_a_table_for_a_paper(user, ward, tmp_path):
    user.click(user.window.welcome.samples["Waveform, at any size…"], 500)
    tab = user.tab("Experiment")
    user.click(tab.form.data.add_button, [ward])
    user.tick(tab.form.reducers.list, "DGSOT")
    user.tick(tab.form.classifiers.list, "Naive Bayes")
    tab.form.protocol.folds.setValue(3)
    user.click(tab.run_button)
    rows = tab.results.table.table.rows
    assert len(rows) == 16
    assert all(row[4] for row in rows)
    user.tab("Changes", tab.pages)
    user.wait(lambda: bool(tab.results.plot.figure.axes))
    user.replies += [tmp_path / "table.tex", tmp_path / "plot.svg"]
    tab.results.table.export()
    tab.results.plot.export()
    tab.results.table.copy()
    user.pick(tab.plan_button, "Save", tmp_path / "plan.toml")
    assert r"keep=4\%" in (tmp_path / "table.tex").read_text()
    assert b"<svg" in (tmp_path / "plot.svg").read_bytes()
    assert len(list(csv.reader(QGuiApplication.clipboard().text().splitlines(), delimiter="\t"))) == 17
    assert Plan.read(tmp_path / "plan.toml") == tab.form.plan()
    before = tab.form.plan()
    user.tab("Set-up", tab.pages)
    user.tick(tab.form.reducers.list, "OCT")
    user.pick(tab.plan_button, "Load", tmp_path / "plan.toml")
    assert tab.form.plan() == before


def test_a_million_rows_scroll(user):
    user.open("sample:waveform:1000000")
    grid = user.tab("Rows", user.tab("Preprocess").pages).grid
    grid.scrollToBottom()
    assert grid.rowAt(grid.viewport().height() - 30) > 999_990


def test_a_replaced_test_file_outdates_its_results(user, ward, tmp_path, mixed):
    user.open(ward)
    classify = user.tab("Classify")
    user.choose(classify.protocol.kind, "Separate")
    for seed in (1, 2):
        export(mixed(seed=seed, classes=2), tmp_path / "test.arff")
        user.click(classify.test_button, tmp_path / "test.arff")
        user.click(classify.run_button)
    assert ["out of date" in classify.history.item(at).text() for at in (0, 1)] == [True, False]


def test_an_edit_outdates_the_experiment_and_the_next_run_uses_it(user, ward, tmp_path):
    user.open(ward)
    user.click(user.tab("Experiment").run_button)
    user.click(user.attributes().remove_button)
    user.open(tmp_path / "work.parelab", "Save", tmp_path / "work.parelab")
    tab = user.tab("Experiment")
    assert tab.results.notice.text().startswith("Out of date")
    assert tab.form.plan().data == (user.session.project.setup,)


def test_a_preview_is_shown_and_then_replaced_by_the_whole_result(user, ward, monkeypatch):
    user.open(ward)
    user.session.update(use_reducer=True, protocol=PercentageSplit())
    classify = user.tab("Classify")
    jobs = []
    monkeypatch.setattr(user.window.services.jobs, "submit", jobs.append)
    user.click(classify.run_button)
    (job,) = jobs
    job.partial(job.call(baselines=False))
    assert [len(each.evaluation.arms) for each in user.session.project.results] == [1]
    job.done(job.call())
    assert [len(each.evaluation.arms) for each in user.session.project.results] == [3]
