"""The walk-through's study, by clicking: readmission within 30 days, from a hospital export to a Word report."""

import csv
import gzip
from itertools import islice

import docx
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox

from parelab.gui.dialogs.importing import ImportDialog

DIED_OR_HOSPICE = ("11", "13", "14", "19", "20", "21")
SLICE = 1200
"""Of the 101,766 visits, to keep the test quick."""
CONTROL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


def page(user, title):
    return user.tab(title, user.tab("Preprocess").pages)


def select(user, first, *others, modifier=CONTROL):
    attributes = user.attributes()
    grid = attributes.list.grid
    for name in (first, *others):
        grid.scrollTo(grid.cells.index(user.session.data.index(name), 0))
        user.click_row(grid, name, Qt.KeyboardModifier.NoModifier if name == first else modifier)
    return attributes


def open_export(user, path):
    user.open(path)
    dialog = user.window.findChild(ImportDialog)
    for name in ("diag_1", "diag_2", "diag_3"):
        box = next(box for box in dialog.findChildren(QComboBox) if box.accessibleName() == f"text:{name}")
        user.choose(box, box.itemText(box.findData("labels")))
        user.wait()
    return dialog


def read_codes_as_labels(user):
    check = page(user, "Check")
    for name in ("admission_type_id", "discharge_disposition_id", "admission_source_id"):
        user.click(check.buttons[f"retype attributes={name} to=nominal"])


def choose_cohort(user):
    cohort = page(user, "Cohort")
    user.click(cohort.filter_button)
    dialog = QApplication.activeModalWidget()
    [condition] = dialog.conditions
    user.choose(condition.name, "discharge_disposition_id")
    user.choose(condition.comparison, "is one of")
    for code in set(DIED_OR_HOSPICE) & set(condition.ticks.values):
        user.tick(condition.ticks, f"{code} (")
    user.type(dialog.reason, "Died, or went to a hospice")
    user.click(dialog.add_button)
    user.click(cohort.visit_button)
    dialog = QApplication.activeModalWidget()
    user.choose(dialog.by, "encounter_id")
    user.click(dialog.add_button)


def recode(user):
    user.pick(select(user, "readmitted").recode_button, "Merge")
    dialog = QApplication.activeModalWidget()
    [early] = dialog.table.findItems("<30", Qt.MatchFlag.MatchExactly)
    place = dialog.table.visualItemRect(early).center()
    user.qtbot.mouseClick(dialog.table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.type(dialog.merged, "yes")
    user.click(dialog.merge_button)
    user.type(dialog.others, "no")
    user.click(dialog.add_button)

    user.pick(select(user, "diag_1", "diag_2", "diag_3").recode_button, "Group into ICD")
    user.click(QApplication.activeModalWidget().add_button)
    user.click(select(user, "weight", "payer_code", "medical_specialty").remove_button)
    for first, last in (("repaglinide", "citoglipton"), ("glyburide-metformin", "metformin-pioglitazone")):
        user.click(select(user, first, last, modifier=SHIFT).remove_button)


def set_tolerances(user):
    tolerances = page(user, "Tolerances")
    for name in ("time_in_hospital", "num_medications", "number_inpatient", "age", "discharge_disposition_id"):
        user.tick(tolerances.choices, tolerances.choices.item(tolerances.choices.values.index(name)).text())
    user.type(tolerances.rows["time_in_hospital"].absolute, "1")
    user.type(tolerances.rows["num_medications"].absolute, "3")
    user.wait()
    return tolerances


def classify(user):
    tab = user.tab("Classify")
    user.choose(tab.protocol.kind, "Percentage")
    user.click(tab.extras.comparator)
    user.click(tab.run_button)
    user.pick(tab.result_button, "Name", "Readmission within 30 days")
    return tab


def test_from_the_raw_export_to_a_word_report(user, public, tmp_path):
    with gzip.open(public / "clinical" / "diabetes-130-raw.csv.gz", "rt") as export:
        lines = list(islice(export, SLICE + 1))
    (tmp_path / "visits.csv").write_text("".join(lines))
    alive = [row for row in csv.DictReader(lines) if row["discharge_disposition_id"] not in DIED_OR_HOSPICE]
    latest_first = sorted(alive, key=lambda row: -int(row["encounter_id"]))
    firsts = {row["patient_nbr"]: row for row in latest_first}.values()
    cases = sum(row["readmitted"] == "<30" for row in firsts)
    circulatory = sum(row["diag_1"][:3].isdigit() and 390 <= int(row["diag_1"][:3]) <= 459 for row in firsts)

    user.click(open_export(user, tmp_path / "visits.csv").import_button)
    read_codes_as_labels(user)
    choose_cohort(user)
    recode(user)
    user.click(set_tolerances(user).use_button)
    user.click(user.tab("Reduce").run_button)
    assert len(user.window.workspace.reduce.view.reduction.data) < len(firsts)
    tab = classify(user)
    assert "Against logistic regression" in tab.view.details.text()
    user.click(tab.report_button, tmp_path / "report.docx")

    report = docx.Document(tmp_path / "report.docx")
    rows = {}
    for table in reversed(report.tables):  # So that the first row with a caption is the one kept.
        rows |= {row.cells[0].text.strip(): [cell.text for cell in row.cells[1:]] for row in reversed(table.rows)}
    assert rows["Died, or went to a hospice"][0] == f"{SLICE - len(alive):,}"
    assert rows["Rows"][:3] == [f"{len(firsts):,}", f"{cases:,}", f"{len(firsts) - cases:,}"]
    assert rows["Circulatory (390-459)"][0].startswith(f"{circulatory:,} (")
    assert rows[""][:4] == ["Reduced", "All rows", "Random sample", "Logistic"]
    text = "\n".join(paragraph.text for paragraph in report.paragraphs)
    for fact in (
        "Result 1: Readmission within 30 days", "We kept each patient's first row", "into ICD-9 chapters",
        "'yes' counted as positive", "by the method Tolerances", "Odds ratios", "Decision curve", "TRIPOD+AI",
    ):  # fmt: skip
        assert fact in text
    assert "Out of date" not in text
    cells = " ".join(" ".join(row) for row in rows.values())
    assert not any(row["patient_nbr"] in text + cells for row in alive if len(row["patient_nbr"]) > 6)
