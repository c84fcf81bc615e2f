import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextTable

from parelab.core.report.table import INDENT
from parelab.core.store import load_project
from parelab.gui import printing
from parelab.gui.dialogs.patient import PatientDialog
from parelab.gui.dialogs.scores import ScoresDialog


def test_results_are_named_ticked_and_removed(user, ward, tmp_path):
    user.open(ward)
    classify = user.tab("Classify")
    results = classify.history
    classify.protocol.folds.setValue(3)
    user.click(classify.run_button)
    user.pick(classify.result_button, "Name", "Main <b>model</b>")
    user.choose(classify.picker.choice, "Naive Bayes")
    assert classify.other_settings.isVisible()
    user.click(classify.run_button)
    assert not classify.other_settings.isVisible()
    assert results.item(0).text().endswith("Main <b>model</b>")
    assert "out of date" not in results.item(0).text()

    user.qtbot.keyClick(results, Qt.Key.Key_Space)
    user.pick(user.window.menuBar(), "Save project", tmp_path / "work.parelab")
    saved = load_project(tmp_path / "work.parelab").results
    assert [(each.name, each.in_report) for each in saved] == [("Main <b>model</b>", True), ("", False)]

    user.pick(classify.result_button, "Remove", None)
    assert results.count() == 2
    user.pick(classify.result_button, "Remove", "Remove")
    assert classify.view.findings.evaluation.recipe.classifier.name == "svm"
    user.pick(classify.result_button, "Remove", "Remove")
    assert not (user.session.project.results or classify.view.isVisible())


def test_table_one_follows_the_choice_of_columns(user, ward):
    user.open(ward)
    page = user.tab("Table 1", user.tab("Preprocess").pages)
    assert list(page.view.table.header[1:]) == ["All", "well", "ill", "SMD"]
    user.choose(page.by, "pain")
    user.wait()
    assert list(page.view.table.header[1:]) == ["All", "none", "mild", "it's bad", "(missing)"]


def test_no_small_table_of_a_pdf_is_split_or_parted_from_its_title(qapp, tmp_path, monkeypatch):
    pages = []

    def record(document, writer):
        def page_of(block):
            return document.documentLayout().blockBoundingRect(block).center().y() // document.pageSize().height()

        for table in document.rootFrame().childFrames():
            assert isinstance(table, QTextTable)
            title = table.firstCursorPosition().block().previous()
            pages.append((page_of(title), page_of(table.lastCursorPosition().block())))

    monkeypatch.setattr(printing, "_print_numbered", record)
    tables = (f"<h4>Title</h4><table>{'<tr><td>a</td><td>b</td></tr>' * rows}</table>" for rows in range(5, 31))
    printing.save_page("".join(tables), tmp_path / "tables.pdf")
    assert len(pages) == 26
    assert all(title == last_row for title, last_row in pages)
    assert 5 < pages[-1][1] < 15


@pytest.mark.parametrize("rows", range(20, 30, 2))
def test_a_pdf_loses_no_text_when_a_table_moves_to_the_next_page(qapp, tmp_path, monkeypatch, rows):
    unprinted = []

    def record(document, writer):
        document.pageCount()
        blocks = map(document.findBlockByNumber, range(document.blockCount()))
        unprinted.extend(block.text() for block in blocks if block.text() and not block.layout().lineCount())

    monkeypatch.setattr(printing, "_print_numbered", record)
    table = f"<h4>Title</h4><table>{'<tr><td>a</td><td>b</td></tr>' * rows}</table>"
    printing.save_page(5 * (table + "<p>A note.</p>") + 60 * "<p>The end.</p>", tmp_path / "long.pdf")
    assert unprinted == []


def test_a_pdf_keeps_the_indent_of_labels(qapp, tmp_path, monkeypatch):
    texts = []
    monkeypatch.setattr(printing, "_print_numbered", lambda document, writer: texts.append(document.toPlainText()))
    printing.save_page(f"<table><tr><td>{INDENT}mild</td></tr></table>", tmp_path / "table.pdf")
    assert "    mild" in texts[0]


def test_settings_stay_folded_away_only_while_they_are_the_defaults(user, ward):
    user.open(ward)
    user.click(user.tab("Preprocess").next_button)
    assert user.window.workspace.reduce.isVisible()
    classify = user.tab("Classify")
    assert not (classify.picker.fields["C"].isVisible() or classify.protocol.seed.isVisible())
    user.session.update(seed=7)
    assert classify.picker.fields["C"].isVisible() and classify.protocol.seed.isVisible()


def test_one_patients_risk_follows_the_form_and_is_withheld_for_a_wild_value(user, ward, tmp_path):
    user.open(ward)
    classify = user.tab("Classify")
    classify.protocol.folds.setValue(3)
    user.click(classify.run_button)
    user.click(classify.save_button, tmp_path / "m.parelab-model")

    def risk(dialog, glucose):
        user.type(dialog.entries["glucose"].input, glucose)
        user.wait(lambda: not dialog.pause.isActive())
        user.wait()
        found = re.search(r"is (\d+\.\d)%", dialog.headline.text())
        return found and float(found[1])

    user.pick(classify.result_button, "Risk")
    dialog = classify.findChild(PatientDialog)
    assert dialog.headline.text() == "Enter at least one value."
    low, high = risk(dialog, "85"), risk(dialog, "160")
    assert low < 20 < 60 < high
    assert dialog.drivers.table.rows[0][:2] == ["glucose", "160"]
    assert risk(dialog, "1600") is None
    assert "Is the unit the same?" in dialog.entries["glucose"].objection.text()
    assert not dialog.drivers.table.rows
    dialog.reject()

    user.pick(user.window.menuBar(), "Risk for", tmp_path / "m.parelab-model")
    assert risk(user.window.findChild(PatientDialog), "160") == high


def test_a_saved_model_is_scored_on_a_file_with_outcomes(user, ward, tmp_path):
    user.open(ward)
    user.click(user.tab("Classify").save_button, tmp_path / "m.parelab-model")
    user.pick(user.window.menuBar(), "Apply", tmp_path / "m.parelab-model", ward, None)
    view = user.window.findChild(ScoresDialog).view
    assert "AUC 0.9" in view.headline.text()
    assert "optimistic" in view.notes.text()
    assert not any(row[0].startswith("Time") for row in view.summary.table.rows)
