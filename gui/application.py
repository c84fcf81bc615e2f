"""Starting the explorer."""

import signal
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from .jobs import Job
from .theme import apply_theme
from .widgets.basic import configured
from .window import MainWindow
from .worker import failure_message


def create_application() -> QApplication:
    application = configured(QApplication(sys.argv[:1]), applicationName="PareLab", organizationName="PareLab")
    application.setStyle("Fusion")
    apply_theme()
    application.styleHints().colorSchemeChanged.connect(lambda: apply_theme())
    # Background threads must hand the interpreter back often enough for the window to stay smooth.
    sys.setswitchinterval(0.0005)
    return application


def run(path: str | None) -> int:
    """Show the window, open the file if one is given, and return the exit status once it closes."""
    application = create_application()
    window = MainWindow()
    sys.excepthook = lambda kind, error, trace: window.say(failure_message(error), "bad")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler for Ctrl+C cannot run while Qt waits.

    def begin() -> None:
        from .tasks import warm_up

        window.services.previews.submit(Job("Warming up", warm_up, failed=lambda message: None))
        if window.documents:
            recovered = window.documents.offer_recovery()
            if path and not recovered:
                window.open(path)

    window.show()
    QTimer.singleShot(0, lambda: window.load_the_rest(begin))
    return application.exec()
