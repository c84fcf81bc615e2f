import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollBar,
    QTabBar,
    QWidget,
)

from parelab.gui.dialogs.importing import ImportDialog

CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit, QTabBar)


@pytest.fixture
def active(user, ward):
    user.open(ward)
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    return user


def press(user, key, modifier=Qt.KeyboardModifier.NoModifier):
    user.qtbot.keyClick(QApplication.focusWidget() or user.window, key, modifier)


def tab_stops(user):
    stops = []
    while not stops or stops.count(stops[-1]) < 2:
        press(user, Qt.Key.Key_Tab)
        stops.append(QApplication.focusWidget())
    return stops


def test_tab_reaches_every_control_on_every_page(active):
    space = active.window.workspace
    active.session.choose_attributes(["glucose", "pain"])
    for title in ("Preprocess", "Reduce", "Classify", "Experiment"):
        tab = active.tab(title)
        if title != "Preprocess":
            active.click(tab.run_button)
        pages = tab.view.pages if tab is space.classify else tab.pages
        for at in range(pages.count()):
            active.tab(pages.tabText(at), pages)
            controls = {
                each
                for each in space.findChildren(QWidget)
                if isinstance(each, CONTROLS) and each.isVisible() and each.isEnabled()
                if not isinstance(each, QHeaderView | QScrollBar)
                if not isinstance(each.parent(), QAbstractSpinBox | QAbstractItemView)  # Parts of another control.
            }
            assert controls and controls <= set(tab_stops(active)), (title, pages.tabText(at))


def test_from_pca_to_using_tolerances_without_the_mouse(active):
    preprocess = active.tab("Preprocess")
    active.tab("PCA", preprocess.pages).choose_button.setFocus()
    press(active, Qt.Key.Key_Return)
    page = preprocess.tolerances
    first, *_, last = (page.rows[each.attribute] for each in page.profile.tolerances)
    assert QApplication.focusWidget() in (first.absolute, first.same_button)
    active.wait()
    stops = tab_stops(active)
    assert stops[stops.index(last.note) + 1 :][:3] == [page.file_button, page.groups_button, page.use_button]
    page.use_button.setFocus()
    press(active, Qt.Key.Key_Return)
    assert active.session.project.use_reducer


def test_enter_imports_a_table(user, tmp_path):
    (tmp_path / "lab.csv").write_text("crp,outcome\n1,a\n48,b\n")
    user.open(tmp_path / "lab.csv")
    user.qtbot.keyClick(user.window.findChild(ImportDialog).outcome, Qt.Key.Key_Return)
    assert len(user.session.data) == 2


def test_scrolling_changes_no_tolerance(active):
    active.session.choose_attributes(["glucose"])
    mode = active.tab("Tolerances", active.tab("Preprocess").pages).rows["glucose"].mode
    buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    notch = QWheelEvent(
        QPointF(5, 5), QPointF(), QPoint(), QPoint(0, -120), *buttons, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(mode, notch)
    assert mode.currentData() == "absolute"
