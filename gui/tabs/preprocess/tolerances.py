"""The tolerance editor."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure
from PySide6.QtWidgets import QApplication, QDoubleSpinBox, QWidget

from ....core.advice.cost import Cost
from ....core.advice.suggestion import Suggestion, suggest_and_check
from ....core.data import Dataset
from ....core.data.statistics import histogram
from ....core.reduce import ToleranceReducer
from ....core.report.documents import RULES, tolerance_sheet
from ....core.report.figures.data import draw_histogram
from ....core.tolerance import Profile, Tolerance
from ...dialogs import choose
from ...dialogs.groups import GroupsDialog
from ...jobs import Job
from ...printing import PAGE_FORMATS, save_page
from ...widgets.basic import (
    button,
    column,
    combo,
    configured,
    label,
    menu_button,
    panel,
    row,
    scrolling,
    select,
    set_tab_order,
)
from ...widgets.checklist import Checklist
from ...widgets.page import Page
from ...widgets.plot import PlotView
from .consequences import Consequences
from .tolerance_row import ToleranceRow

_ACCEPTABLE_LOSS = 1.0
_QUESTION = "How different can two results be before you would treat the patients differently?"


class TolerancesPage(Page):
    def build(self) -> None:
        self.rows: dict[str, ToleranceRow] = {}
        self._focused = ""
        self._plotted: object = None
        self.choices = Checklist[str]("Attributes to compare")
        self.plot = PlotView(self.services, "Histogram", "Tick an attribute to begin.")
        self.consequences, self._cards = Consequences(self.services, _ACCEPTABLE_LOSS), column()
        self.rule = combo("Rule", {"guaranteed": "Guaranteed", "paper": "As in the paper"})
        self._rule_text = label(look="muted", wrap=True)
        self.loss = configured(
            QDoubleSpinBox(value=_ACCEPTABLE_LOSS, singleStep=0.5, decimals=1, suffix=" points"),
            accessibleName="Acceptable loss",
        )
        self.suggest_button = button("Suggest", self._suggest)
        self.file_button = menu_button(
            "Profile", {"Load…": self._load, "Save…": self._save, "Sheet for sign-off…": self._print}
        )
        self.groups_button = button("Who stands for…", self._show_groups)
        self.use_button = button("Use these tolerances", self._use, "primary")

        left = column(
            label("Compare rows on", "heading"), (self.choices, 1), label("Acceptable loss", wrap=True),
            self.loss, self.suggest_button, label("Rule"), self.rule,
        )  # fmt: skip
        middle = column(
            label(_QUESTION, "heading", wrap=True), (scrolling(column(self._cards, None)), 1), self._rule_text,
            row(self.file_button, self.groups_button, None, self.use_button),
        )  # fmt: skip
        self.setLayout(row(panel(left, 27), (middle, 3), (column((self.plot, 1), (self.consequences, 1)), 2), margin=4))
        self.choices.itemChanged.connect(self._choose)
        self.loss.valueChanged.connect(self.consequences.set_acceptable_loss)
        self.rule.activated.connect(self._set_rule)
        self.consequences.updated.connect(self._show_details)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    @property
    def profile(self) -> Profile:
        return self.session.project.profile

    def show_data(self) -> None:
        self.choices.set_entries((each.name, each.name, False) for each in self.session.data.predictors)
        self._keep_rows([])

    def refresh(self) -> None:
        names = [tolerance.attribute for tolerance in self.profile.tolerances]
        for name in names:  # One that is no predictor can still be compared, and must be there to untick.
            if name not in self.choices.values:
                self.choices.add(name, name)
        self.choices.tick_only(names)
        select(self.rule, self.profile.rule)
        self._rule_text.setText(RULES[self.profile.rule])
        self._keep_rows(names)
        for at, tolerance in enumerate(self.profile.tolerances):
            if (card := self.rows.get(tolerance.attribute)) is None:
                card = self.rows[tolerance.attribute] = ToleranceRow(
                    self.session.data.attribute(tolerance.attribute), tolerance
                )
                card.edited.connect(self._take)
            elif card.tolerance != tolerance:
                card.show_tolerance(tolerance)
            if self._cards.indexOf(card) != at:
                self._cards.insertWidget(at, card)
        set_tab_order(self.rule, *(control for name in names for control in self.rows[name].controls))
        self._assess()

    def begin_typing(self) -> None:
        if self.profile.tolerances:
            self.rows[self.profile.tolerances[0].attribute].begin_typing()

    def _keep_rows(self, names: list[str]) -> None:
        for name in [name for name in self.rows if name not in names]:
            card = self.rows.pop(name)
            self._cards.removeWidget(card)
            card.hide()
            card.deleteLater()

    def _take(self, tolerance: Tolerance | None) -> None:
        if tolerance:
            self.session.set_tolerance(tolerance)
        else:
            self._assess()

    def _assess(self) -> None:
        if not self.rows:
            self.consequences.withhold(
                "Tick the attributes that matter, choose them on the PCA page, or press Suggest.", "info"
            )
        elif any(card.error for card in self.rows.values()):
            self.consequences.withhold("Correct the entry marked ⚠ to see what it does.")
        else:
            self.consequences.assess(self.session.data, self.session.project.recipe(reduced=False), self.profile)
        self._draw()

    def _show_details(self) -> None:
        counted, project = self.consequences.counted, self.session.project
        for widget in (self.groups_button, self.use_button):
            widget.setEnabled(counted is not None)
        for name, card in self.rows.items() if counted else ():
            largest = counted and counted.deviations.get(name)
            proposed = "Suggested: please review." if name in project.suggested else ""
            card.show_detail(f"Largest actual difference: {largest}. {proposed}" if largest else "")

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        for name, card in self.rows.items():
            if new and card.isAncestorOf(new):
                self._focused = name
                self._draw()

    def _draw(self) -> None:
        data = self.session.data
        tolerance = self.profile.get(self._focused) or next(iter(self.profile.tolerances), None)
        if self._plotted == (data, tolerance):
            return
        self._plotted = (data, tolerance)

        def draw(figure: Figure) -> None:
            assert tolerance is not None
            attribute = data.attribute(tolerance.attribute)
            draw_histogram(figure, attribute, histogram(data, attribute), tolerance)

        self.plot.show_drawing(draw if tolerance else None, delay=250)  # The counts go first.

    def _choose(self) -> None:
        ticked = self.choices.ticked()
        kept = [each.attribute for each in self.profile.tolerances if each.attribute in ticked]
        self.session.choose_attributes(list(dict.fromkeys(kept + ticked)))

    def _set_rule(self) -> None:
        self.session.set_profile(
            Profile(self.profile.tolerances, self.rule.currentData()), self.session.project.suggested
        )

    def _own(self) -> Profile:
        """The tolerances that the expert has set."""
        own = (each for each in self.profile.tolerances if each.attribute not in self.session.project.suggested)
        return Profile(tuple(own), self.profile.rule)

    def _suggest(self) -> None:
        data, fixed, loss = self.session.data, self._own(), self.loss.value()
        call = partial(suggest_and_check, data, self.session.project.recipe(reduced=False), loss, fixed)
        self.services.jobs.submit(Job("Suggesting", call, lambda found: self._adopt(data, fixed, loss, *found)))

    def _adopt(self, data: Dataset, fixed: Profile, loss: float, suggestion: Suggestion, cost: Cost) -> None:
        if data is not self.session.data:
            self.services.said.emit("The data was changed meanwhile, so the suggestion was dropped.", "caution")
            return
        own = self._own()  # As they are now: the expert may have typed on.
        added = [t for t in suggestion.profile.tolerances if not (fixed.get(t.attribute) or own.get(t.attribute))]
        self.session.set_profile(Profile((*own.tolerances, *added), own.rule), tuple(t.attribute for t in added))

        within = cost.main_loss <= loss
        found = (
            "Suggested from three quarters of the rows."
            if suggestion.met
            else "No tolerances were found within that loss."
        )
        check = f"On the other quarter, accuracy changed by {cost.change('accuracy')} points, and AUC by "
        check += cost.change("AUC")
        check += "." if within else ", which is more than you accept."
        tone = "info" if suggestion.met and within else "caution"
        self.services.said.emit(f"{found} {check} They are statistical, not clinical: review each.", tone)

    def _load(self) -> None:
        if path := choose.file_to_open(self, "Load profile", "Profile (*.toml)"):
            with self.services.guard():
                profile = Profile.parse(str(path))
                for tolerance in profile.tolerances:
                    tolerance.check(self.session.data)
                self.services.documents.add(path)
                self.session.set_profile(profile)

    def _save(self) -> None:
        def saved(profile: Profile, path: Path) -> None:
            if profile == self.profile:  # Command lines can now name the file.
                self.session.update(profile=replace(profile, source=str(path)))

        if path := choose.file_to_save(self, "Save profile", f"{self.session.stem}-tolerances", {"Profile": "toml"}):
            self.services.write(
                path, partial(self.profile.save, path), partial(saved, self.profile, path), revises=True
            )

    def _print(self) -> None:
        if path := choose.file_to_save(self, "Sheet for sign-off", f"{self.session.stem}-tolerances", PAGE_FORMATS):
            name, cost = self.session.project.setup.source.name, str(self.consequences.cost or "")
            sheet = partial(
                tolerance_sheet, self.session.data, self.profile, name, cost, self.session.project.suggested
            )
            self.services.write(path, lambda: save_page(sheet(), path, one_page=True))

    def _show_groups(self) -> None:
        if counted := self.consequences.counted:
            GroupsDialog(self, self.services, counted.data, self.profile, counted.groups).open()

    def _use(self) -> None:
        self.session.update(reducer=ToleranceReducer(), use_reducer=True)
        self.services.said.emit("Reduce and Classify now use these tolerances.", "good")
