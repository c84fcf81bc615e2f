from PySide6.QtCore import Qt, QUrl

from parelab.gui.dialogs.manual import Manual
from parelab.gui.tour import Tour


def test_the_manual_opens_follows_its_links_and_finds_words(user):
    user.pick(user.window.menuBar(), "Manual")
    manual = user.window.findChild(Manual)
    assert manual.text.toPlainText().startswith(manual.contents.item(0).text())
    manual.follow(QUrl("solver.md#precision"))
    assert manual.text.textCursor().block().text() == "Precision"
    user.type(manual.search, "DGSOT tree")  # It stands above that heading.
    user.qtbot.keyClick(manual.search, Qt.Key.Key_Return)
    assert manual.text.textCursor().selectedText() == "DGSOT tree"
    manual.close()


def test_the_tour_ends_with_tolerances_that_cost_little(user):
    user.pick(user.window.menuBar(), "Tour of tolerances")
    tour = user.window.findChild(Tour)
    editor = user.window.workspace.preprocess.tolerances
    assert editor.isVisible()
    while tour.next_button.isVisible():
        user.click(tour.next_button)
    assert list(editor.rows) == ["fasting glucose", "body mass index", "age"]
    user.wait(lambda: editor.consequences.cost is not None)
    assert editor.consequences.verdict.property("tone") == "good"
    user.open("sample:digits", "Discard")
    user.wait(lambda: user.window.findChild(Tour) is None)
