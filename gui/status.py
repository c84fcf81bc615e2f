"""The status bar: what is running, how far it is, and Cancel."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from ..core.progress import announces_compiling
from .services import Services
from .widgets.basic import button, configured, label, restyle

_PROGRESS_STEPS = 1000


class JobStatus(QStatusBar):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self.text = label(look="muted")
        self.progress = configured(QProgressBar(textVisible=False), maximumWidth=220, maximumHeight=10)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._news = ""
        self.cancel = button("Cancel (Esc)", self._cancel, "quiet")
        self.cancel.setShortcut(QKeySequence("Esc"))
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self.cancel)
        self.setMinimumHeight(self.cancel.sizeHint().height() + 6)
        services.jobs.busy_changed.connect(self._show_state)
        services.writer.busy_changed.connect(self._show_state)
        services.jobs.progressed.connect(self._show_progress)
        self._show_state()

    def show_news(self, news: str) -> None:
        """Shown in place of "Ready"."""
        if news != self._news:
            self._news = news
            self._show_state()

    def _show_state(self) -> None:
        running = self._services.jobs.current
        saving = next((job for job in self._services.writer.jobs if job.title), None)
        job = running or saving
        look = "muted"
        if job:
            self.text.setText(f"{job.title}…")
        elif self._news:
            self.text.setText(f"✓ {self._news}")
            look = "heading"
        else:
            self.text.setText("Ready")
        restyle(self.text, "look", look)
        self.progress.setRange(0, 0)  # To Qt, an empty range means busy for an unknown time.
        self.progress.setVisible(job is not None)
        self.cancel.setVisible(running is not None)

    def _show_progress(self, message: str, fraction: float) -> None:
        self.text.setText(message)
        is_measurable = fraction > 0 and not announces_compiling(message)
        self.progress.setRange(0, _PROGRESS_STEPS if is_measurable else 0)
        self.progress.setValue(round(_PROGRESS_STEPS * fraction))

    def _cancel(self) -> None:
        self._services.jobs.cancel()
        self.text.setText("Cancelled")
