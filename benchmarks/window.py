"""How the window feels: for each action, the time until it is done and the longest stall on the way."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from common import path_of, table
from PySide6.QtCore import QEventLoop, QSettings, QTimer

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


class Driver:
    def __init__(self):
        self.window = MainWindow()
        self.window.resize(1280, 720)
        self.window.show()
        self.window.load_the_rest()

    def idle(self):
        services = self.window.services
        return not (services.jobs.current or services.quick.jobs or any(job.title for job in services.writer.jobs))

    def measure(self, action, done=None):
        """Seconds until `done`, and the longest gap in milliseconds between ticks of the event loop."""
        loop, timer, ticks, finished = QEventLoop(), QTimer(interval=2), [time.perf_counter()], []

        def tick():
            ticks.append(time.perf_counter())
            if not finished and (done or self.idle)():
                finished.append(ticks[-1])
            if finished and ticks[-1] > finished[0] + 0.6:  # Plots are drawn a little later.
                loop.quit()

        timer.timeout.connect(tick)
        action()
        timer.start()
        loop.exec()
        if self.window.notice.property("tone") == "bad" and self.window.notice.isVisible():
            raise RuntimeError(self.window.notice.text())
        return finished[0] - ticks[0], 1000 * max(b - a for a, b in pairwise(ticks))


def session(driver, source, folder):
    window = driver.window
    yield "Open", driver.measure(lambda: window.open(source))
    space = window.workspace
    preprocess, reduce, classify = space.preprocess, space.reduce, space.classify
    yield "Another attribute's histogram", driver.measure(lambda: preprocess.attributes.list.grid.selectRow(4))
    yield "Remove an attribute", driver.measure(preprocess.attributes.remove_button.click)
    yield "Undo", driver.measure(space.session.undo)
    yield "The rows", driver.measure(lambda: preprocess.pages.setCurrentIndex(1))
    yield "PCA", driver.measure(lambda: preprocess.pages.setCurrentIndex(2))
    yield "Biplot", driver.measure(lambda: preprocess.components.plots.setCurrentIndex(1))
    name = next(attribute.name for attribute in space.session.data.predictors if not attribute.is_coded)
    space.session.choose_attributes([name, *(a.name for a in space.session.data.predictors[-3:] if a.name != name)])
    yield "Tolerance editor", driver.measure(lambda: preprocess.pages.setCurrentIndex(3))
    yield "A keystroke, to row counts", driver.measure(lambda: preprocess.tolerances.rows[name].absolute.insert("2"))
    space.session.set_profile(type(space.session.project.profile)())
    driver.measure(lambda: space.setCurrentIndex(1))
    yield "Reduce (boundary, 4%)", driver.measure(reduce.run_button.click)
    choose.file_to_save = lambda parent, title, stem, suffixes: folder / f"out.{next(iter(suffixes.values()))}"
    yield "Export", driver.measure(reduce.export_button.click)
    driver.measure(lambda: space.setCurrentIndex(2))
    driver.measure(classify.run_button.click, lambda: "Fold" in window.status.text.text())
    worker = window.services.jobs.process
    yield "Cancel, until the worker is gone", driver.measure(window.status.cancel.click, lambda: not worker.is_alive())
    classify.protocol.kind.setCurrentIndex(1)
    classify.compare.setChecked(False)
    yield "Classify (reduced, split)", driver.measure(classify.run_button.click)
    yield "Clinical results", driver.measure(lambda: classify.view.pages.setCurrentIndex(1))
    yield "Curves", driver.measure(lambda: classify.view.pages.setCurrentIndex(3))
    yield "Report as PDF", driver.measure(window.documents.write_report)
    yield "Save the project", driver.measure(window.documents.save)
    yield "Open the project", driver.measure(lambda: window.open(str(folder / "out.parelab")))


def run():
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", _START], check=True)
    table("Start", ["", "Seconds"], [["From the command to the first paint", time.perf_counter() - start]])
    sources = {
        "support2": path_of("support2"),
        "diabetes-130": path_of("diabetes-130"),
        "kddcup99": path_of("kddcup99-10pct"),
        "waveform, 500,000": "sample:waveform:500000",
    }
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        _application, driver = create_application(), Driver()
        driver.measure(lambda: None)
        columns = [dict(session(driver, str(source), Path(folder))) for source in sources.values()]
        driver.window.close()
    rows = ((action, *("{:.2f} ({:.0f})".format(*column[action]) for column in columns)) for action in columns[0])
    table("Seconds until done (and the longest stall in ms)", ["Action", *sources], rows)
