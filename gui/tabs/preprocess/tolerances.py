"""The tolerance editor."""

from dataclasses import replace
from functools import partial

from matplotlib.figure import Figure
from PySide6.QtWidgets import QApplication, QDoubleSpinBox, QLayout, QWidget

from ....core.advice.suggestion import Suggestion, suggest
from ....core.data import Dataset
from ....core.data.statistics import histogram
from ....core.evaluate import Recipe
from ....core.reduce import Reducer, ToleranceReducer
from ....core.report.documents import RULES
from ....core.report.figures.data import draw_histogram
from ....core.tolerance import Profile, Tolerance
from ...dialogs.groups import GroupsDialog
from ...dialogs.questions import settle_session
from ...jobs import Job
from ...widgets.basic import (
    button,
    column,
    configured,
    label,
    menu_button,
    panel,
    row,
    scrolling,
    set_tab_order,
)
from ...widgets.page import Page
from ...widgets.plot import PlotView
from .attribute_choice import AttributeChoice
from .consequences import Consequences
from .profile_files import ProfileFiles
from .tolerance_row import ToleranceRow

_ACCEPTABLE_LOSS = 1.0
_QUESTION = "How different can two results be before you would treat the patients differently?"


class TolerancesPage(Page):
    def build(self) -> None:
        self.rows: dict[str, ToleranceRow] = {}
        self._focused_attribute = ""
        self._plotted: object = None
        self._unticked: set[str] = set()
        self.plot = PlotView(self.services, "Histogram", "Tick an attribute to begin.")
        self.consequences = Consequences(self.services, _ACCEPTABLE_LOSS)
        self.consequences.updated.connect(self._show_details)

        choices = self._build_choices()
        editor = self._build_editor()
        effects = column((self.plot, 1), self.consequences)
        self.setLayout(row(panel(choices, width=27), (editor, 3), (effects, 2), margin=4))
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def _build_choices(self) -> QLayout:
        self.attributes = AttributeChoice()
        self.choices = self.attributes.list
        self.choices.itemChanged.connect(self._choose)
        self.loss = configured(
            QDoubleSpinBox(value=_ACCEPTABLE_LOSS, singleStep=0.5, decimals=1, suffix=" points"),
            accessibleName="Acceptable loss",
        )
        self.loss.valueChanged.connect(self.consequences.set_acceptable_loss)
        self.suggest_button = button("Suggest", self._suggest)
        return column(
            label("Compare rows on", "heading"),
            (self.attributes, 1),
            label("Acceptable loss", wrap=True),
            self.loss,
            self.suggest_button,
        )

    def _build_editor(self) -> QLayout:
        self._rows_layout = column()
        self._rule_text = label(look="muted", wrap=True)
        self._files = files = ProfileFiles(self, self.session, self.services, lambda: self.consequences.cost)
        self.file_button = menu_button(
            "Profile", {"Load…": files.load, "Save…": files.save, "Sheet for sign-off…": files.save_sheet}
        )
        self.paper_rule = self.file_button.menu().addAction("Merge as in Li and Yang's paper, with no guarantee")
        self.paper_rule.setCheckable(True)
        self.paper_rule.triggered.connect(self._set_rule)
        self.groups_button = button("Who stands for…", self._show_groups)
        self.use_button = button("Use these tolerances", self._use, "primary")
        return column(
            label(_QUESTION, "heading", wrap=True),
            (scrolling(column(self._rows_layout, None)), 1),
            self._rule_text,
            row(self.file_button, self.groups_button, None, self.use_button),
        )

    @property
    def profile(self) -> Profile:
        return self.session.project.profile

    def show_data(self) -> None:
        self.attributes.offer(each.name for each in self.session.data.predictors)
        self._unticked &= set(self.choices.values)
        self._remove_rows_except([])

    def refresh(self) -> None:
        names = [tolerance.attribute for tolerance in self.profile.tolerances]
        self.attributes.tick_only(names)
        self.paper_rule.setChecked(self.profile.rule == "paper")
        self._rule_text.setText(RULES[self.profile.rule])
        self._remove_rows_except(names)
        for position, tolerance in enumerate(self.profile.tolerances):
            self._show_row(position, tolerance)
        set_tab_order(self.suggest_button, *(control for name in names for control in self.rows[name].controls))
        self._assess()

    def _show_row(self, position: int, tolerance: Tolerance) -> None:
        """An existing row is changed only if it must be, so that the user can go on typing in it."""
        tolerance_row = self.rows.get(tolerance.attribute)
        if tolerance_row is None:
            tolerance_row = ToleranceRow(self.session.data.attribute(tolerance.attribute), tolerance)
            tolerance_row.edited.connect(self._take_edit)
            self.rows[tolerance.attribute] = tolerance_row
        elif tolerance_row.tolerance != tolerance:
            tolerance_row.show_tolerance(tolerance)
        if self._rows_layout.indexOf(tolerance_row) != position:
            self._rows_layout.insertWidget(position, tolerance_row)

    def begin_typing(self) -> None:
        """Put the cursor in the first tolerance."""
        if self.profile.tolerances:
            self.rows[self.profile.tolerances[0].attribute].begin_typing()

    def _remove_rows_except(self, names: list[str]) -> None:
        for name in [name for name in self.rows if name not in names]:
            tolerance_row = self.rows.pop(name)
            self._rows_layout.removeWidget(tolerance_row)
            tolerance_row.hide()
            tolerance_row.deleteLater()

    def _take_edit(self, tolerance: Tolerance | None) -> None:
        """None means that the row holds an error."""
        if tolerance:
            self.session.set_tolerance(tolerance)
        else:
            self._assess()

    def _assess(self) -> None:
        if not self.rows:
            self.consequences.withhold(
                "Tick the attributes that matter, choose them on the PCA page, or press Suggest.", "info"
            )
        elif any(tolerance_row.error for tolerance_row in self.rows.values()):
            self.consequences.withhold("Correct the entry marked ⚠ to see what it does.")
        else:
            self.consequences.assess(self.session.data, self._recipe(), self.profile)
        self._draw()

    def _recipe(self) -> Recipe:
        """As it will be once these tolerances are used, so that using them does not measure the cost again."""
        return replace(self.session.project, reducer=self._reducer()).recipe(reduced=True)

    def _reducer(self) -> Reducer:
        """With the Reduce tab's settings for tolerances, if it is set to use them."""
        reducer = self.session.project.reducer
        return ToleranceReducer() if reducer.tolerances is None else reducer

    def _show_details(self) -> None:
        counted = self.consequences.counted
        for widget in (self.groups_button, self.use_button):
            widget.setEnabled(counted is not None)
        if counted is None:
            return
        for name, tolerance_row in self.rows.items():
            largest = counted.deviations.get(name)
            reminder = ""
            if name in self.session.project.suggested:
                reminder = "Suggested: please review." if largest else "To confirm that, say why."
            tolerance_row.show_detail(f"Largest actual difference: {largest}. {reminder}" if largest else reminder)

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        for name, tolerance_row in self.rows.items():
            if new and tolerance_row.isAncestorOf(new):
                self._focused_attribute = name
                self._draw()

    def _draw(self) -> None:
        data = self.session.data
        tolerance = self.profile.get(self._focused_attribute) or next(iter(self.profile.tolerances), None)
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
        # The attributes already there keep their order, and new ones go last.
        kept = [tolerance.attribute for tolerance in self.profile.tolerances if tolerance.attribute in ticked]
        added = [name for name in ticked if name not in kept]
        self._unticked = (self._unticked | self.rows.keys()) - set(ticked)
        self.session.choose_attributes(kept + added)

    def _set_rule(self) -> None:
        profile = Profile(self.profile.tolerances, "paper" if self.paper_rule.isChecked() else "guaranteed")
        self.session.set_profile(profile, self.session.project.suggested)

    def _expert_profile(self) -> Profile:
        """The tolerances that the expert has set."""
        own = (each for each in self.profile.tolerances if each.attribute not in self.session.project.suggested)
        return Profile(tuple(own), self.profile.rule)

    def _suggest(self) -> None:
        if not settle_session(self, self.session):
            return
        data = self.session.data
        fixed = self._expert_profile()
        chosen = [name for name in self.rows if not fixed.get(name)]
        excluded = [each.name for each in data.predictors if each.name in self._unticked]
        call = partial(suggest, data, self._recipe(), self.loss.value(), fixed, chosen=chosen, excluded=excluded)
        self.services.jobs.submit(Job("Suggesting", call, done=partial(self._adopt, data, fixed)))

    def _adopt(self, data: Dataset, fixed: Profile, suggestion: Suggestion) -> None:
        if data is not self.session.data:
            self.services.said.emit("The data was changed meanwhile, so the suggestion was dropped.", "caution")
            return
        expert = self._expert_profile()  # It may differ from `fixed`, if the expert has typed on.
        decided = {tolerance.attribute for tolerance in (*fixed.tolerances, *expert.tolerances)} | self._unticked
        added = [tolerance for tolerance in suggestion.profile.tolerances if tolerance.attribute not in decided]
        suggested = tuple(tolerance.attribute for tolerance in added)
        self.session.set_profile(Profile((*expert.tolerances, *added), expert.rule), suggested)
        self.services.said.emit(str(suggestion), "info" if suggestion.met else "caution")

    def _show_groups(self) -> None:
        if counted := self.consequences.counted:
            GroupsDialog(self, self.services, counted.data, self.profile, counted.groups).open()

    def _use(self) -> None:
        self.session.update(reducer=self._reducer(), use_reducer=True)
        self.services.said.emit("Reduce and Classify now use these tolerances.", "good")
