import csv
import re

import numpy as np
import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import QComboBox, QLabel

from parelab.core.data.saving import export
from parelab.core.errors import InputError
from parelab.core.preprocess import Remove
from parelab.core.reduce import ToleranceReducer
from parelab.core.store import load_model
from parelab.core.tolerance import Profile, Tolerance
from parelab.gui.dialogs.groups import GroupsDialog
from parelab.gui.dialogs.importing import ImportDialog
from parelab.gui.dialogs.labels import SameLabelsDialog
from parelab.gui.widgets.numbers import read_number, read_numbers


def tolerances(user):
    return user.tab("Tolerances", user.tab("Preprocess").pages)


def test_the_clinicians_job_on_pima(user, public, tmp_path):
    user.open(public / "papers" / "diabetes.arff")
    preprocess = user.tab("Preprocess")
    attributes = user.attributes()
    user.click_row(attributes.list.grid, "plas")
    assert "0 lies far" in attributes.hint.text()
    for name in ("pres", "skin", "insu", "mass"):
        user.click_row(attributes.list.grid, name, Qt.KeyboardModifier.ControlModifier)
    user.click(attributes.missing_button, "0")
    assert np.isnan(user.session.data.values).sum(axis=0).tolist() == [0, 5, 35, 227, 374, 11, 0, 0, 0]

    components = user.tab("PCA", preprocess.pages)
    components.ranking.grid.clearSelection()
    for name in ("plas", "mass", "age"):
        user.click_row(components.ranking.grid, name)
    user.click(components.choose_button)
    page = preprocess.tolerances
    glucose = page.rows["plas"]
    user.choose(glucose.mode, "The greater")
    for field, text in (
        (glucose.absolute, "6"), (glucose.percent, "10"), (glucose.unit, "mg/dL"), (glucose.cutoffs, "140; 200"),
        (page.rows["mass"].absolute, "2.5"), (page.rows["age"].absolute, "6"),
    ):  # fmt: skip
        user.type(field, text)
    user.wait(lambda: page.consequences.cost is not None)
    assert glucose.sentence.text().startswith(
        "Values within 6 mg/dL or 10%, whichever is greater, count as the same, but never across 140 or 200 mg/dL "
        "(an equal value counts as above)."
    )
    assert "Largest actual difference: 2.5." in page.rows["mass"].sentence.text()
    kept = int(page.consequences.kept.table.rows[-1][2])
    assert 150 < kept < 400
    assert re.search(r"Sensitivity \d+\.\d% → \d+\.\d%", page.consequences.verdict.text())

    user.click(page.groups_button)
    dialog = page.findChild(GroupsDialog)
    user.type(dialog.query, "17")
    assert dialog.answer.text().startswith("Row 17 is")
    assert dialog.members.table.rows[0][1] == "kept"
    user.replies.append(tmp_path / "map.csv")
    dialog.export()
    dialog.close()
    user.pick(page.file_button, "Save", tmp_path / "ward.toml")
    user.pick(page.file_button, "Sheet", tmp_path / "sheet.pdf")
    assert (
        len({row["represented_by_row"] for row in csv.DictReader((tmp_path / "map.csv").read_text().splitlines())})
        == kept
    )
    assert Profile.parse(str(tmp_path / "ward.toml")).get("plas") == Tolerance("plas", 6, 10, (140, 200), unit="mg/dL")
    assert b"/Count 1\n" in (tmp_path / "sheet.pdf").read_bytes()

    user.wait(lambda: "holds most rows back" in page.consequences.hint.text())
    kept = page.consequences.cost.kept_rows
    user.click(page.use_button)
    user.click(user.tab("Reduce").run_button)
    assert len(user.window.workspace.reduce.view.reduction.data) == kept
    classify = user.tab("Classify")
    user.click(classify.run_button)
    assert "ward.toml" in classify.view.command.field.text()
    user.tab("Clinical", classify.view.pages)
    assert "tested_positive" in classify.view.clinical.table.title
    assert classify.view.clinical.table.rows[0][3].endswith("of 268")


def test_a_hospital_export_is_previewed_and_its_questions_asked(user, tmp_path, cells):
    (tmp_path / "lab.csv").write_text("Lab export\nrecord_id;outcome;crp\n007;0;<0,5\n007;0;3,1\n012;1;48\n013;1;12\n")
    user.open(tmp_path / "lab.csv")
    dialog = user.window.findChild(ImportDialog)
    assert not dialog.import_button.isEnabled()
    assert "1 line skipped" in dialog.notes.toPlainText()
    user.choose(
        next(box for box in dialog.findChildren(QComboBox) if box.accessibleName() == "censored:crp"), "Use half"
    )
    user.wait()
    user.click(dialog.import_button)
    assert cells(user.session.data)[0] == ["007", "0", 0.25]
    assert (user.session.data.roles.outcome, user.session.data.roles.patient) == ("outcome", "record_id")


def test_edits_undo_and_redo_and_tolerances_follow_them(user, ward):
    user.open(ward)
    user.tick(tolerances(user).choices, "glucose")
    page = user.tab("Attributes", user.tab("Preprocess").pages)
    original = user.session.data.fingerprint
    user.click(page.rename_button, "<b>sugar</b>")
    assert user.session.project.profile.get("<b>sugar</b>")
    assert all(
        label.textFormat() == Qt.TextFormat.PlainText
        for label in user.window.findChildren(QLabel)
        if "<b>" in label.text()
    )
    user.click_row(page.list.grid, "pain")
    user.pick(page.type_button, "Numeric")
    assert "not a number" in user.message
    user.pick(page.role_button, "Ignored")
    user.pick(page.add_button, "Fill")
    assert page.steps.count() == 3
    for _ in range(3):
        user.click(page.undo_button)
    assert (user.session.data.fingerprint, page.steps.count()) == (original, 0)
    user.pick(user.window.menuBar(), "Redo")
    assert user.session.data.attributes[0].name == "<b>sugar</b>"


def test_a_large_loss_and_a_bad_entry_cannot_be_missed(user, ward):
    user.open(ward)
    user.session.update(reducer=ToleranceReducer(rows="fewest"))
    page = tolerances(user)
    user.tick(page.choices, "constant")
    user.wait(lambda: page.consequences.cost is not None)
    assert page.consequences.verdict.text().startswith("LARGE LOSS")
    user.type(page.rows["constant"].absolute, "-3")
    assert "cannot be negative" in page.rows["constant"].sentence.text()
    assert not page.use_button.isEnabled()


def test_a_cut_off_with_a_comma_is_not_taken_for_two(user, ward):
    user.open(ward)
    page = tolerances(user)
    user.tick(page.choices, "bmi")
    user.type(page.rows["bmi"].cutoffs, "18,5")
    assert "unclear" in page.rows["bmi"].sentence.text()
    assert not page.use_button.isEnabled()


def test_impossible_values_are_blanked_by_range(user, ward):
    user.open(ward)
    page, before = user.attributes(), user.session.data.column("glucose")
    user.click(page.range_button, "150; 80")
    assert "cannot be above" in user.message
    user.click(page.range_button, "80; 150")
    after = user.session.data.column("glucose")
    assert (np.nanmin(after), np.nanmax(after)) == (80, 150)
    assert np.isnan(after).sum() == len(before) - np.sum((before >= 80) & (before <= 150))
    assert page.steps.item(0).text() == "1. Read values below 80 or above 150 as missing in glucose"


def test_suggest_leaves_what_the_expert_set(user, ward):
    user.open(ward)
    page = tolerances(user)
    user.tick(page.choices, "bmi")
    user.tick(page.choices, "pain")
    user.type(page.rows["bmi"].absolute, "3")
    user.click(page.rows["pain"].same_button)
    dialog = page.findChild(SameLabelsDialog)
    for line in (0, 1):
        dialog.list.item(line).setSelected(True)
    user.click(dialog.join_button)
    dialog.accept()
    user.click(page.suggest_button)
    profile = user.session.project.profile
    assert profile.tolerances[:2] == (Tolerance("bmi", 3), Tolerance("pain", same=(("none", "mild"),)))
    assert profile.get("glucose").absolute > 0
    assert "Suggested" in page.rows["glucose"].sentence.text()


def test_suggest_does_not_bring_back_an_unticked_attribute(user, ward):
    user.open(ward)
    page = tolerances(user)
    user.type(page.attributes.search, "GLU")
    assert [name for at, name in enumerate(page.choices.values) if not page.choices.isRowHidden(at)] == ["glucose"]
    user.tick(page.choices, "glucose")
    user.tick(page.choices, "glucose")
    user.click(page.suggest_button)
    assert page.rows
    assert "glucose" not in page.rows


def test_threshold_model_predictions_and_report(user, ward, tmp_path):
    user.open(ward)
    classify = user.tab("Classify")
    user.click(classify.run_button)
    view = classify.view
    user.tab("Clinical", view.pages)
    before = view.findings.card.confusion.rates(1)
    user.click(view.threshold.chosen)
    view.threshold.risk.setValue(5)
    after = view.findings.card.confusion.rates(1)
    assert after.sensitivity.value > before.sensitivity.value
    assert after.specificity.value < before.specificity.value
    user.tab("Curves", view.pages)
    assert len(user.figure(view.curves).axes) == 2

    classify.protocol.folds.setValue(5)  # How it was tested has no bearing on the model.
    user.click(classify.save_button, tmp_path / "m.parelab-model")
    assert "patient rows" in user.message
    user.pick(user.window.menuBar(), "Apply", tmp_path / "m.parelab-model", ward, tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert len(rows) == 400
    assert f"{sum(row['predicted'] == 'ill' for row in rows)} as 'ill'" in user.message
    assert all((row["predicted"] == "ill") == (float(row["probability_ill"]) >= 0.05) for row in rows)
    for name in ("report.html", "report.pdf"):
        user.pick(user.window.menuBar(), "Write report", tmp_path / name)
    assert "called from a probability of 0.05" in (tmp_path / "report.html").read_text("utf-8")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("locale", "typed", "cutoffs", "unclear"),
    [("de_DE", "1,250", "5,5; 7, 9", "1.250"), ("en_GB", "1.250", "5.5, 7 9", "1,250")],
)
def test_numbers_are_typed_in_the_users_locale(locale, typed, cutoffs, unclear):
    QLocale.setDefault(QLocale(locale))
    try:
        assert read_number(typed) == 1.25
        assert read_numbers(cutoffs) == [5.5, 7, 9]
        with pytest.raises(InputError, match="unclear"):
            read_number(unclear)
    finally:
        QLocale.setDefault(QLocale.system())


def test_a_model_no_better_than_guessing_gets_a_warning_banner(user, ward):
    user.open(ward)
    classify = user.tab("Classify")
    classify.protocol.folds.setValue(3)
    user.click(classify.run_button)
    assert classify.view.headline.property("tone") == "info"
    user.session.add_step(Remove(attributes=("glucose", "bmi", "pain")))
    user.click(classify.run_button)
    assert classify.view.headline.property("tone") == "caution"
    assert classify.view.headline.text().startswith("WARNING")


def test_a_threshold_survives_a_test_file_and_the_selected_result_is_what_is_saved(user, ward, tmp_path, mixed):
    export(mixed(seed=1, classes=2), tmp_path / "later.arff")
    user.open(ward)
    classify = user.tab("Classify")
    view = classify.view
    classify.protocol.folds.setValue(3)
    user.click(classify.run_button)
    user.tab("Clinical", view.pages)
    user.click(view.threshold.chosen)
    view.threshold.risk.setValue(10)
    user.choose(classify.protocol.kind, "Separate")
    user.click(classify.test_button, tmp_path / "later.arff")
    user.click(classify.run_button)
    assert "separate test file" in view.details.text()
    assert "probability of 0.1." in view.details.text()
    assert view.clinical.table.rows[0][3].startswith(f"{view.confusion.table.rows[1][2]} of")

    user.choose(classify.picker.choice, "Naive Bayes")
    user.session.add_step(Remove(attributes=("glucose",)))
    user.click(classify.save_button, tmp_path / "m.parelab-model")
    model = load_model(tmp_path / "m.parelab-model")
    assert (model.recipe.classifier.name, model.threshold, model.predictors[0].name) == ("svm", 0.1, "glucose")
