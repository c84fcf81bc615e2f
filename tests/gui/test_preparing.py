"""Choosing a cohort, recoding, deriving and correcting, by mouse and keyboard."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QComboBox

from parelab.core.tolerance import Profile, Tolerance
from parelab.gui.dialogs.importing import ImportDialog

VISITS = """patient_id,seen,age,glucose (mg/dL),code,discharge,result
a1,2020-03-01,50,90,428.0,1,no
a1,2020-01-01,49,180,V45,1,<30
b2,2020-02-01,17,100,250.01,11,no
c3,2020-05-01,810,,38,2,>30
c3,2020-05-01,810,,38,2,>30
d4,2021-06-01,70,126,V57,1,<30
e5,2021-07-01,,85,V58,13,no
f6,2021-08-01,66,99,E849,2,no
"""


@pytest.fixture
def clinician(user, tmp_path):
    (tmp_path / "visits.csv").write_text(VISITS)
    open_table(user, tmp_path / "visits.csv")
    return user


def open_table(user, path):
    """With any text among numbers read as labels."""
    user.open(path)
    dialog = user.window.findChild(ImportDialog)
    while not dialog.import_button.isEnabled():
        boxes = [box for box in dialog.findChildren(QComboBox) if box.isVisible() and box.findData("labels") >= 0]
        box = next(box for box in boxes if not box.currentData())
        user.choose(box, box.itemText(box.findData("labels")))
        user.wait()
    user.click(dialog.import_button)


def page(user, title):
    return user.tab(title, user.tab("Preprocess").pages)


def dialog_from(user, button, entry=None):
    user.pick(button, entry) if entry else user.click(button)
    return QApplication.activeModalWidget()


def recoding(user, entry, *names):
    attributes = user.attributes()
    for at, name in enumerate(names):
        attributes.list.grid.scrollTo(attributes.list.grid.cells.index(user.session.data.index(name), 0))
        modifier = Qt.KeyboardModifier.ControlModifier if at else Qt.KeyboardModifier.NoModifier
        user.click_row(attributes.list.grid, name, modifier)
    return dialog_from(user, attributes.recode_button, entry)


def says(user, dialog, text):
    user.qtbot.waitUntil(lambda: text in dialog.notice.text(), timeout=20_000)


def column(user, name):
    data = user.session.data
    return [data.attribute(name).text(value) for value in data.column(name)]


def exclude(user, cohort, name, values, reason):
    dialog = dialog_from(user, cohort.filter_button)
    condition = dialog.conditions[0]
    user.choose(condition.name, name)
    user.choose(condition.comparison, "is one of")
    for value in values:
        user.tick(condition.ticks, f"{value} (")
    user.type(dialog.reason, reason)
    return dialog


def test_a_cohort_is_built_in_forms_and_counted(clinician):
    user = clinician
    cohort = page(user, "Cohort")
    user.click(dialog_from(user, cohort.duplicates_button).add_button)

    dialog = exclude(user, cohort, "discharge", [11, 13], "Died")
    says(user, dialog, "Removes 2 rows, 2 patients. Leaves 5 rows, 4 patients.")
    user.click(dialog.more_button)
    user.choose(dialog.joiner, "any")
    user.choose(dialog.conditions[1].name, "seen")
    user.type(dialog.conditions[1].typed, "2021-08-01")
    user.click(dialog.as_formula)
    assert dialog.formula.text == "discharge in (11, 13) or seen >= '2021-08-01'"
    user.click(dialog.add_button)

    dialog = dialog_from(user, cohort.visit_button)
    user.choose(dialog.by, "seen")
    user.click(dialog.add_button)
    assert user.session.data.row_ids.tolist() == [2, 4, 6]
    assert cohort.table.table.rows[1:] == [
        ["Duplicate of an earlier row", "1", "0", "7", "6"],
        ["Died", "3", "3", "4", "3"],
        ["Not the patient's first row", "1", "0", "3", "3"],
    ]
    user.click(cohort.undo_button)
    assert len(cohort.table.table.rows) == 3


def test_a_bad_formula_is_marked_and_a_good_one_previewed(clinician):
    user = clinician
    dialog = recoding(user, "Derive", "age")
    user.type(dialog.name, "year")
    user.type(dialog.formula.editor, "year(sen)")
    user.click(dialog.add_button)
    says(user, dialog, "Did you mean 'seen'?")
    marks = dialog.formula.editor.extraSelections()
    assert [mark.cursor.selectedText() for mark in marks] == ["sen"]
    assert not user.session.project.setup.history

    user.type(dialog.formula.editor, "result == '<30'")
    says(user, dialog, "shares a source with the outcome")
    user.type(dialog.formula.editor, "year(seen)")
    says(user, dialog, "From 2020 to 2021")
    assert [dialog.grid.cells.cell(0, at) for at in range(3)] == ["1", "2020-03-01", "2020"]
    user.qtbot.keyClick(dialog.formula.editor, Qt.Key.Key_Return)
    assert "year" in [attribute.name for attribute in user.session.data.predictors]


def merge_outcome(user, name, positive):
    dialog = recoding(user, "Merge", name)
    [item] = dialog.table.findItems(positive, Qt.MatchFlag.MatchExactly)
    user.qtbot.mouseClick(
        dialog.table.viewport(), Qt.MouseButton.LeftButton, pos=dialog.table.visualItemRect(item).center()
    )
    user.type(dialog.merged, "yes")
    user.click(dialog.merge_button)
    user.type(dialog.others, "no")
    return dialog


def test_recoding(clinician):
    user = clinician
    user.click(merge_outcome(user, "result", "<30").add_button)
    assert column(user, "result") == ["no", "yes", "no", "no", "no", "yes", "no", "no"]

    user.click(recoding(user, "Group into ICD", "code").add_button)
    assert column(user, "code")[0] == "Circulatory (390-459)"

    dialog = recoding(user, "Cut", "age")
    user.type(dialog.cuts, "65; 18")
    user.type(dialog.new_name, "band")
    user.click(dialog.add_button)
    assert column(user, "band")[1:4] == ["18 to under 65", "under 18", "65 or over"]

    dialog = recoding(user, "Group rare", "age")
    user.click(dialog.add_button)
    assert "labels of predictors" in dialog.picker.error.text()
    dialog.reject()


def test_a_conversion_leaves_neither_a_heading_nor_a_tolerance_in_the_old_unit(clinician):
    user = clinician
    user.session.set_profile(Profile((Tolerance("glucose (mg/dL)", 10), Tolerance("age", 5))))
    dialog = recoding(user, "Convert", "glucose (mg/dL)")
    user.choose(dialog.conversion, "glucose")
    says(user, dialog, "will be cleared")
    user.click(dialog.add_button)
    assert user.session.data.column("glucose (mmol/L)")[1] == pytest.approx(10, abs=0.01)
    assert [each.attribute for each in user.session.project.profile.tolerances] == ["age"]


def test_rows_are_sorted_searched_and_corrected(clinician):
    user = clinician
    rows = page(user, "Rows")
    age = user.session.data.index("age")

    def shown():
        return [int(rows.grid.cells.row_name(line)) for line in range(rows.grid.cells.rows)]

    def click_heading():
        header = rows.grid.horizontalHeader()
        middle = QPoint(header.sectionViewportPosition(age) + header.sectionSize(age) // 2, 5)
        user.qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=middle)

    def search(text):
        user.type(rows.search, text)
        user.qtbot.keyClick(rows.search, Qt.Key.Key_Return)
        return shown()

    click_heading()
    assert shown() == [3, 2, 1, 8, 6, 4, 5, 7]
    click_heading()
    assert shown() == [4, 5, 6, 8, 1, 2, 3, 7]
    assert [search(text) for text in ("v5", "<30", "126", "2020-02-01", "agee > 1")] == [[6, 7], [6, 2], [6], [3], []]
    assert "Did you mean 'age'" in rows.count.text()
    assert search("age > 100") == [4, 5]

    rows.grid.setCurrentIndex(rows.grid.cells.index(1, age))
    dialog = dialog_from(user, rows.correct_button)
    user.type(dialog.value, "81")
    user.click(dialog.add_button)
    assert shown() == [4]
    assert user.session.project.setup.edits[-1].spec == "correct attributes=age row=5 to=81 was=810"
