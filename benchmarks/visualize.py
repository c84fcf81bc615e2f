"""How quickly the Visualize tab answers: from each action until the new picture is painted."""

import os
import tempfile
from statistics import median

from common import path_of, table
from matplotlib.backend_bases import MouseEvent
from PySide6.QtCore import QSettings
from window import Driver

from parelab.core.classify import NaiveBayes
from parelab.core.evaluate import CrossValidation
from parelab.gui.application import create_application
from parelab.gui.dialogs import choose

REPEATS = 5


def actions(driver, source):
    driver.measure(lambda: driver.window.open(source))
    space = driver.window.workspace
    page = space.visualize
    space.session.update(classifier=NaiveBayes(), protocol=CrossValidation(2))

    def measure(action):
        return driver.measure(action, lambda: driver.idle() and page.plot.is_current, linger=0.1)

    def typical(action):
        runs = [measure(action) for _ in range(REPEATS)]
        return median(seconds for seconds, _ in runs), max(stall for _, stall in runs)

    def next_attribute():
        page.up.setCurrentIndex(page.up.currentIndex() + 1)
        page.up.activated.emit(page.up.currentIndex())

    def click():
        x, y = page.plot.drawn.axes.transData.transform(page.plot.drawn.points[0])
        page.plot.canvas.clicked.emit(MouseEvent("button_press_event", page.plot.figure.canvas, x, y))

    yield "Open the tab", measure(lambda: space.setCurrentWidget(page))
    yield "Another attribute", typical(next_attribute)
    yield "Click a point", typical(click)
    measure(page.boxes["errors"].click)
    yield "Show or hide the errors, once found", typical(page.boxes["errors"].click)


def run():
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
    sources = {"kddcup99-10pct": str(path_of("kddcup99-10pct")), "waveform, 1,000,000": "sample:waveform:1000000"}
    choose.answer = lambda parent, question, choices: "Discard" if "Discard" in choices else choices[0]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        _application = create_application()
        driver = Driver()
        driver.measure(lambda: None)
        columns = [dict(actions(driver, source)) for source in sources.values()]
        driver.window.close()
    rows = ([name, *(f"{1000 * each[name][0]:.0f} ({each[name][1]:.0f})" for each in columns)] for name in columns[0])
    table("Milliseconds until painted (and the longest stall)", ["Action", *sources], rows)
