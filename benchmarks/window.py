"""How the window feels: for each action, the time until it is done and the longest stall on the way."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from common import path_of, table, write_wide_sparse
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from parelab.core.classify import NaiveBayes
from parelab.core.evaluate import CrossValidation, PercentageSplit
from parelab.core.preprocess import MissingCodes
from parelab.core.reduce.boundary import Boundary
from parelab.core.reduce.tct import Tct
from parelab.core.tolerance import Profile
from parelab.gui.application import create_application
from parelab.gui.dialogs import choose
from parelab.gui.window import MainWindow

_START = """
import os
from parelab import main
from parelab.gui.welcome import Welcome
Welcome.paintEvent = lambda self, event: os._exit(0)
main.main()
"""

# With nothing compiled: the window stands for half a minute, and then a sample is opened and tested with the defaults.
_FIRST_RESULT = """
import time
from PySide6.QtCore import QTimer
from parelab.gui import application

class Window(application.MainWindow):
    def show(self):
        super().show()
        QTimer.singleShot(30_000, self.begin)

    def begin(self):
        self.began = time.perf_counter()
        self.open("sample:breast-cancer")
        self.pages.currentChanged.connect(lambda: QTimer.singleShot(0, self.classify))

    def classify(self):
        self.workspace.setCurrentWidget(self.workspace.classify)
        self.workspace.classify.run_button.click()
        self.workspace.session.changed.connect(self.finish)

    def finish(self):
        if self.workspace.session.project.results:
            print(time.perf_counter() - self.began, flush=True)
            self.services.stop()
            application.QApplication.exit()

application.MainWindow = Window
application.run(None)
"""


class Driver:
    def __init__(self):
        self.window = MainWindow()
        self.window.resize(1280, 720)
        self.window.show()
        self.window.load_the_rest()

    def idle(self):
        services = self.window.services
        return not (services.jobs.current or services.quick.jobs or any(job.title for job in services.writer.jobs))

    def measure(self, action, done=None, linger=0.6):
        """Seconds until `done`, and the longest gap in milliseconds between ticks of the event loop."""
        loop, timer, ticks, finished = QEventLoop(), QTimer(interval=2), [time.perf_counter()], []

        def tick():
            ticks.append(time.perf_counter())
            if not finished and (done or self.idle)():
                finished.append(ticks[-1])
            if finished and ticks[-1] > finished[0] + linger:  # Plots are drawn a little later.
                loop.quit()

        timer.timeout.connect(tick)
        action()
        timer.start()
        loop.exec()
        if self.window.notice.property("tone") == "bad" and self.window.notice.isVisible():
            raise RuntimeError(self.window.notice.text())
        return finished[0] - ticks[0], 1000 * max(b - a for a, b in pairwise(ticks))


def preprocessing(driver, space):
    preprocess, attributes = space.preprocess, space.preprocess.attributes
    driver.measure(lambda: preprocess.pages.setCurrentIndex(0))  # The Check page opens if it has findings.
    yield "Another attribute's histogram", driver.measure(lambda: attributes.list.grid.selectRow(4))
    yield "Remove an attribute", driver.measure(attributes.remove_button.click)
    yield "Undo", driver.measure(space.session.undo)
    name = next(attribute.name for attribute in space.session.data.predictors if not attribute.is_coded)
    yield (
        "Missing codes",
        driver.measure(lambda: space.session.add_step(MissingCodes(attributes=(name,), codes=("1",)))),
    )
    yield "The rows", driver.measure(lambda: preprocess.pages.setCurrentIndex(1))
    yield "PCA", driver.measure(lambda: preprocess.pages.setCurrentWidget(preprocess.components))
    yield "Biplot", driver.measure(lambda: preprocess.components.plots.setCurrentIndex(1))
    space.session.choose_attributes([name, *(a.name for a in space.session.data.predictors[-3:] if a.name != name)])
    yield "Tolerance editor", driver.measure(lambda: preprocess.pages.setCurrentWidget(preprocess.tolerances))
    amount = preprocess.tolerances.rows[name].absolute
    yield "A keystroke, to row counts", driver.measure(lambda: amount.insert("2"))
    yield "Who stands for whom", driver.measure(preprocess.tolerances.groups_button.click)
    QApplication.activeModalWidget().close()
    space.session.set_profile(Profile())


def modelling(driver, space):
    window, reduce, classify = driver.window, space.reduce, space.classify
    driver.measure(lambda: space.setCurrentIndex(1))
    space.session.update(reducer=Tct(keep=min(2000, len(space.session.data) // 25)))
    yield "Reduce (tct)", driver.measure(reduce.run_button.click)
    yield "An epoch of its tree", driver.measure(lambda: reduce.stepper.slider.setValue(1))
    space.session.update(reducer=Boundary())
    yield "Reduce (boundary, 4%)", driver.measure(reduce.run_button.click)
    yield "Export", driver.measure(reduce.exports.export_button.click)
    driver.measure(lambda: space.setCurrentIndex(2))
    classify.protocol.repeats.setValue(20)
    driver.measure(classify.run_button.click, lambda: "Fold" in window.status.text.text(), linger=0)
    worker = window.services.jobs.process
    yield "Cancel, until the worker is gone", driver.measure(window.status.cancel.click, lambda: not worker.is_alive())
    space.session.update(protocol=PercentageSplit())
    classify.compare.setChecked(False)
    yield "Classify (reduced, split)", driver.measure(classify.run_button.click)
    yield "Clinical results", driver.measure(lambda: classify.view.pages.setCurrentIndex(1))
    yield "Curves", driver.measure(lambda: classify.view.pages.setCurrentIndex(3))
    space.session.update(protocol=CrossValidation(3), classifier=NaiveBayes(), use_reducer=False)
    yield "Classify (Naive Bayes, 3 folds)", driver.measure(classify.run_button.click)
    yield "Results by class", driver.measure(lambda: classify.view.pages.setCurrentIndex(2))
    yield "Visualize", driver.measure(lambda: space.setCurrentWidget(space.visualize))
    driver.measure(lambda: space.setCurrentIndex(3))
    space.experiment.form.reducers.list.tick_only(["rocchio"])
    space.experiment.form.protocol.folds.setValue(2)
    yield "An experiment of 3 cells", driver.measure(space.experiment.run_button.click)


def session(driver, source, folder):
    window = driver.window
    choose.answer = lambda parent, question, choices: choices[0]
    choose.file_to_save = lambda parent, title, stem, suffixes: folder / f"out.{next(iter(suffixes.values()))}"
    yield "Open", driver.measure(lambda: window.open(source))
    yield from preprocessing(driver, window.workspace)
    yield from modelling(driver, window.workspace)
    yield "Report as PDF", driver.measure(window.documents.write_report)
    yield "Save the project", driver.measure(window.documents.save)
    yield "Open the project", driver.measure(lambda: window.open(str(folder / "out.parelab")))


def run():
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", _START], check=True)
    starts = [["From the command to the first paint", time.perf_counter() - start]]
    with tempfile.TemporaryDirectory() as folder:
        fresh = os.environ | dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), folder)
        seconds = subprocess.run(
            [sys.executable, "-c", _FIRST_RESULT], env=fresh, capture_output=True, check=True
        ).stdout
    starts.append(["From opening a sample to its result, 30 s after the first launch", float(seconds)])
    table("Start", ["", "Seconds"], starts)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder  # Or experiments would be found in the cache.
        sources = {name: path_of(name) for name in ("support2", "diabetes-130")}
        sources["wide sparse"] = write_wide_sparse(Path(folder) / "wide.arff")
        sources["waveform, 500,000"] = "sample:waveform:500000"
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        _application, driver = create_application(), Driver()
        driver.measure(lambda: None)
        columns = [dict(session(driver, str(source), Path(folder))) for source in sources.values()]
        driver.window.close()
    rows = ((action, *("{:.2f} ({:.0f})".format(*column[action]) for column in columns)) for action in columns[0])
    table("Seconds until done (and the longest stall in ms)", ["Action", *sources], rows)
