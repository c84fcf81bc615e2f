"""An earlier reduction or model, and putting new rows into its terms."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..classify import Classifier, default_classifier
from ..data import Attribute, Dataset
from ..data.conversion import as_labels
from ..data.identifiers import private_columns
from ..data.loading import Source, load
from ..data.matching import match, positions_in
from ..errors import InputError, quoted
from ..io import formats
from ..io.questions import Answers
from ..preprocess.history import before_edits
from ..preprocess.replay import Replay
from ..reduce import REDUCERS, Reducer, SizedReducer
from ..reduce.budget import Keep
from ..store import load_model
from ..training.carried import CarriedSteps, in_terms_of
from ..training.model import Model
from ..training.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Earlier:
    """Reduced rows, by themselves or inside a model."""

    kept: Dataset
    model: Model | None = None

    @classmethod
    def load(cls, path: Path) -> Earlier:
        """From a model's file, or a reduced one."""
        if formats.suffix_of(path) in (*formats.MODEL.suffixes, ""):
            return cls.of_model(load_model(path))
        return cls.of_rows(load(Source(str(path))).data)

    @classmethod
    def of_rows(cls, kept: Dataset) -> Earlier:
        if not kept.frame:
            raise InputError("Rows can be added only to a model, or to an ARFF file that reduce or add wrote.")
        if tool := CarriedSteps.parse(kept.steps).target:
            raise InputError(f"These rows were coded for {tool}. Rows can be added only to an export without --for.")
        return cls(kept)

    @classmethod
    def of_model(cls, model: Model) -> Earlier:
        if model.kept is None:
            raise InputError("This model holds no reduced rows to add to. An SVM that was trained with --reduce does.")
        return cls(model.kept, model)

    @property
    def classifier(self) -> Classifier:
        return self.model.recipe.classifier if self.model else default_classifier(self.kept)

    @property
    def answers(self) -> Answers:
        """To the earlier file's import questions, as far as they are known."""
        return self.model.answers if self.model else {}

    @property
    def expected(self) -> list[Attribute]:
        """The names and types with which to read the new file."""
        if self.model:
            return [*self.model.expected, *before_edits([self.model.outcome], self.model.edits)]
        return CarriedSteps.parse(self.kept.steps).expected(self.kept.attributes)

    def recipe(self, reducers: tuple[Reducer, ...] = (), seed: int = 1) -> Recipe:
        """For the new rows. With no reducers given, the earlier one keeps the same share of them."""
        return Recipe(self.classifier, reducers or (self._reducer(),), seed=seed)

    def _reducer(self) -> Reducer:
        kept = self.kept
        unknown = InputError(
            f"How {quoted(kept.reduced_by, 200)} applies to new rows cannot be told. Use parelab add with --method."
        )
        if " then " in kept.reduced_by or kept.reduced_by.startswith("tolerance"):
            raise unknown
        reducer = REDUCERS.parse(kept.reduced_by)
        if not isinstance(reducer, SizedReducer) or reducer.keep.endswith("%"):
            return reducer
        if not (self.model or kept.is_weighted):
            raise unknown
        rows = self.model.training_rows if self.model else kept.weights.sum()
        return reducer.replace(keep=Keep(f"{min(100, 100 * len(kept) / rows):.8f}%"))

    def in_its_terms(self, raw: Dataset) -> Dataset:
        """New rows after the earlier edits and steps, under the earlier header and with the earlier frame."""
        return self.with_notes(raw)[0]

    def with_notes(self, raw: Dataset) -> tuple[Dataset, list[str]]:
        kept = self.kept
        data, notes = self._through_model(raw, self.model) if self.model else in_terms_of(kept, raw)
        wanted = [_with_new_classes(each, data) if each is kept.outcome else each for each in kept.attributes]
        patient = data.roles.patient
        if patient and patient not in kept.positions:  # Validation must not part a patient's rows.
            wanted.append(data.attribute(patient))
        matched = match(data, wanted, optional=private_columns(kept))
        roles = replace(kept.roles, patient=patient or kept.roles.patient, by_prefix=data.roles.by_prefix)
        rows = replace(kept, attributes=matched.data.attributes, storage=matched.data.storage, roles=roles)
        rows = replace(rows, weights=data.weights, row_ids=data.row_ids, reduced_by="", marked_synthetic=False)
        return rows, [*notes, *matched.notes()]

    def _through_model(self, raw: Dataset, model: Model) -> tuple[Dataset, list[str]]:
        replay = Replay(raw, testing=True)
        CarriedSteps.parse(model.carried).continue_on(replay, model.predictors)
        data = replay.make(model.edits).data
        others = [_with_new_classes(model.outcome, data)]
        others += [data.attribute(name)] if (name := data.roles.patient) and name != model.outcome.name else []
        names = {each.name for each in model.predictors}
        matched = match(data, [*model.predictors, *(each for each in others if each.name not in names)])
        data = matched.data.with_roles(outcome=model.outcome.name, ignored=(), patient=None if name in names else name)
        for transform in model.pipeline.transforms:
            data = transform.apply(data)
        return data, [*replay.notes, *matched.notes()]


def _with_new_classes(outcome: Attribute, data: Dataset) -> Attribute:
    """The earlier outcome, with any class that only these rows have."""
    at = positions_in(list(data.positions), [outcome.name])[0]
    if at is None:
        raise InputError(f"The new file lacks the outcome {quoted(outcome.name)}.")
    labels = as_labels(data.attributes[at], data.storage.column(at))[0]
    new = (label for label, place in zip(labels, positions_in(outcome.labels, labels), strict=True) if place is None)
    return replace(outcome, labels=(*outcome.labels, *new))
