"""Stepping or playing through the stages of a reduction."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider, QWidget

from ...widgets.basic import button, configured, label, row

_MILLISECONDS_PER_STAGE = 350
_RESULT = "The result"


class Stepper(QWidget):
    """A slider with a position for each stage, and a last one for the result. It hides if there are no stages."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._captions = [_RESULT]
        self._title = label()
        self.caption = label()
        self.play_button = button("Play", self._play_or_pause)
        self.slider = configured(QSlider(Qt.Orientation.Horizontal), pageStep=1, maximum=0, accessibleName="Stage")
        self._timer = QTimer(self, interval=_MILLISECONDS_PER_STAGE)
        self.setLayout(row(self._title, self.play_button, (self.slider, 1), self.caption))
        self.slider.valueChanged.connect(self._announce)
        self.slider.actionTriggered.connect(self._pause)  # Only the user's own moves trigger it.
        self._timer.timeout.connect(self._advance)
        self.hide()

    @property
    def stage(self) -> int | None:
        """The stage on show, or None for the result."""
        return self.slider.value() if self.slider.value() < self.slider.maximum() else None

    def show_stages(self, title: str, captions: Sequence[str]) -> None:
        """Start afresh, at the result."""
        self._pause()
        self._title.setText(title)
        self._captions = [*captions, _RESULT]
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(len(captions))
            self.slider.setValue(len(captions))
        # As wide as the widest, or the slider would change its length under the pointer.
        self.caption.setMinimumWidth(max(map(self.caption.fontMetrics().horizontalAdvance, self._captions)))
        self.setVisible(bool(captions))
        self._announce()

    def hideEvent(self, event: QHideEvent) -> None:
        self._pause()

    def _announce(self) -> None:
        self.caption.setText(self._captions[self.slider.value()])
        self.moved.emit()

    def _play_or_pause(self) -> None:
        if self._timer.isActive():
            self._pause()
            return
        if self.stage is None:
            self.slider.setValue(0)
        self.play_button.setText("Pause")
        self._timer.start()

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.stage is None:
            self._pause()

    def _pause(self) -> None:
        self._timer.stop()
        self.play_button.setText("Play")
