"""What the tolerances do, while they are being typed: at once in rows, a moment later in what the model loses."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from ....core.advice.attribution import attribution
from ....core.advice.cost import Cost, cost_of
from ....core.data import Dataset
from ....core.evaluate import Recipe
from ....core.report.tolerances import Counted
from ....core.tolerance import Profile
from ...jobs import Job
from ...services import COST, Services
from ...widgets.basic import Notice, column, label
from ...widgets.tables import TableView


class Consequences(QWidget):
    updated = Signal()

    def __init__(self, services: Services, acceptable_loss: float) -> None:
        super().__init__()
        self._services = services
        self._acceptable_loss = acceptable_loss
        self.counted: Counted | None = None
        self.cost: Cost | None = None
        self._request: tuple[Dataset, Recipe, Profile] | None = None
        self.kept = TableView(services, "Fewest rows allowed").fit_height(most_rows=4)
        self.verdict = Notice()
        self.hint = label(look="muted", wrap=True)
        self.setLayout(column(self.kept, self.verdict, self.hint))
        self._typing_pause = QTimer(self, singleShot=True, interval=350)
        self._typing_pause.timeout.connect(self._measure)

    def assess(self, data: Dataset, recipe: Recipe, profile: Profile) -> None:
        """Count the kept rows now, and measure the cost once the user stops typing."""
        request = (data, recipe, profile)
        if request == self._request:
            return
        self.withhold("Choosing rows for the classifier, and measuring the cost…", "info")
        self._request = request
        count = partial(Counted.of, data, profile)
        self._services.quick.submit(Job("Counting", count, done=self._show_counts, failed=self.withhold))
        self._typing_pause.start()

    def set_acceptable_loss(self, points: float) -> None:
        self._acceptable_loss = points
        if self.cost:
            self._show_cost(self.cost)

    def withhold(self, reason: str, tone: str = "caution") -> None:
        """Make sure that no figure for earlier tolerances looks current."""
        self._request = self.counted = self.cost = None
        self._typing_pause.stop()
        self._services.quick.discard()
        self._services.previews.supersede(COST)
        self.kept.setEnabled(False)
        self.verdict.say(reason, tone)
        self.hint.clear()
        self.updated.emit()

    def _show_counts(self, counted: Counted) -> None:
        self.counted = counted
        self.kept.setEnabled(True)
        self.kept.show_table(counted.kept)
        self.updated.emit()

    def _measure(self) -> None:
        assert self._request is not None
        failed = partial(self.verdict.say, tone="caution")
        self._services.previews.submit(Job(COST, partial(cost_of, *self._request), done=self._take_cost, failed=failed))

    def _take_cost(self, cost: Cost) -> None:
        assert self._request is not None
        self.cost = cost
        self._show_cost(cost)
        explain = partial(attribution, *self._request, cost)
        self._services.previews.submit(Job(COST, explain, done=self.hint.setText, failed=self.hint.setText))

    def _show_cost(self, cost: Cost) -> None:
        if cost.is_large:
            self.verdict.say(f"LARGE LOSS. Tighten the tolerances, or add relevant attributes.\n{cost}", "bad")
        elif cost.main_loss(standard_errors=-1) > self._acceptable_loss:
            self.verdict.say(f"More than your acceptable loss.\n{cost}", "caution")
        elif cost.main_loss() > self._acceptable_loss:
            self.verdict.say(f"Near your acceptable loss, with too few rows to tell.\n{cost}", "caution")
        else:
            self.verdict.say(str(cost), "good")
