import numpy as np
from PySide6.QtWidgets import QApplication

from parelab.core.classify import NaiveBayes
from parelab.core.evaluate import CrossValidation
from parelab.core.preprocess import Remove, Select, Text
from parelab.core.report.marks import errors_in
from parelab.gui.dialogs.printout import PrintoutDialog
from parelab.gui.dialogs.step import StepDialog


def legend_of(user, plot):
    return [text.get_text() for text in user.figure(plot).legends[0].texts]


def test_marks_follow_the_settings_and_a_click_shows_the_row(user):
    user.open("sample:breast-cancer")
    data = user.session.data
    user.session.update(classifier=NaiveBayes(), protocol=CrossValidation(3))
    classify = user.tab("Classify")
    user.click(classify.run_button)
    evaluation = user.session.project.results[0].evaluation
    page = user.tab("Visualize")
    assert not page.boxes["support"].isEnabled()
    x, y = (data.predictors[at].name for at in (3, 4))
    user.choose(page.across, x)
    user.choose(page.up, y)
    user.click(page.boxes["errors"])
    wrong = np.count_nonzero(evaluation.arms[0].predicted != evaluation.truth)
    assert legend_of(user, page.plot)[-1] == f"Cross-validation errors ({wrong})"

    errors = errors_in(data, evaluation).rows
    row = errors[data.column(y)[errors].argmax()]
    user.click_plot(page.plot, user.figure(page.plot).axes[0], (data.column(x)[row], data.column(y)[row]))
    assert page.details.title.text() == f"Row {row + 1}"
    assert dict(page.details.table.rows)["Mistaken for"] == data.outcome.labels[1 - data.classes[row]]

    user.click(page.boxes["errors"])
    user.session.set_classifier(NaiveBayes())
    user.click(page.boxes["boundary"])
    assert [text.split()[2] for text in legend_of(user, page.plot)[-2:]] == ["all", "22"]
    user.choose(page.up, x)
    assert "two different attributes" in page.problem.text()
    assert legend_of(user, page.plot) == list(data.outcome.labels)
    assert user.figure(page.plot).legends[0].get_title().get_text() == data.outcome.name
    user.session.add_step(Remove(attributes=(x,)))
    user.wait()
    assert page.across.currentData() != x and page.hint.isVisible() and not page.details.isVisible()


def test_reuters_corn_by_clicking(user, public):
    user.open(public / "classic/ReutersCorn-train.arff.gz")
    classify = user.tab("Classify")
    user.choose(classify.protocol.kind, "Separate")
    user.click(classify.test_button, public / "classic/ReutersCorn-test.arff.gz")
    user.click(classify.run_button)
    assert classify.view.findings.card.f1.value >= 0.75
    assert "words of 'Text'" in classify.view.notes.text()
    user.pick(classify.result_button, "What the model learned")
    dialog = classify.findChild(PrintoutDialog)
    assert dialog.text.toPlainText().partition("Slope, scaled")[2].split()[0] == "Text:corn"
    dialog.reject()


def test_steps_are_added_by_a_form(user, tmp_path):
    rows = "".join(f"{20 + row % 7},'seen on the ward in bed b{row}',{'ab'[row % 2]}\n" for row in range(40))
    header = "@relation r\n@attribute age numeric\n@attribute remarks string\n@attribute y {a,b}\n@data\n"
    (tmp_path / "ward.arff").write_text(header + rows)
    user.open(tmp_path / "ward.arff")
    page = user.attributes()
    for entry in ("Learn from text", "Select attributes"):
        user.pick(page.add_button, entry)
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, StepDialog)
        if field := dialog.picker.fields.get("attributes"):
            user.type(field, "age")
            user.click(dialog.add_button)
            assert "no words" in dialog.picker.error.text()
            user.type(field, "remarks")
        user.click(dialog.add_button)
    assert user.session.project.recipe().steps == (Text(attributes=("remarks",)), Select())
