"""Adding new rows to an earlier reduction or model, without the earlier file.

The new rows are reduced by themselves, to the same share and in the same frame, and join the earlier ones. Reducing
the two together would do worse: kept rows are no sample, and a reducer that takes them for one drifts further at
every addition. Apart, each batch's errors are its own, and average out.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..classify import Classifier, default_classifier
from ..data import Attribute, Dataset
from ..data.conversion import as_labels
from ..data.identifiers import private_columns
from ..data.matching import match, positions_in
from ..data.pieces.labels import joined
from ..errors import InputError, quoted
from ..preprocess.history import before_edits
from ..preprocess.replay import Replay
from ..reduce import REDUCERS, Reducer, SizedReducer
from ..reduce.budget import Keep
from ..reduce.representatives import class_totalled
from ..training.carried import CarriedSteps, in_terms_of
from ..training.input_checks import training_ranges
from ..training.model import Model
from ..training.pipeline import prepare
from ..training.probabilities import Scorer, calibrated
from ..training.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Earlier:
    """Reduced rows, by themselves or inside a model."""

    kept: Dataset
    model: Model | None = None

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
    def expected(self) -> list[Attribute]:
        """The names and types with which to read the new file."""
        if self.model:
            return [*self.model.expected, *before_edits([self.model.outcome], self.model.edits)]
        return CarriedSteps.parse(self.kept.steps).expected(self.kept.attributes)

    def recipe(self, reducers: tuple[Reducer, ...], seed: int) -> Recipe:
        """For the new rows. With no reducers given, the earlier one keeps the same share of them."""
        return Recipe(self.classifier, reducers or (self._reducer(),), seed=seed)

    def _reducer(self) -> Reducer:
        kept = self.kept
        unknown = InputError(f"Give --method: how {quoted(kept.reduced_by, 200)} applies to new rows cannot be told.")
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

    def with_rows(self, new: Dataset, new_kept: Dataset) -> Dataset:
        """The earlier rows, and after them those kept of the `new` ones, weighted on the same footing."""
        kept = self.kept
        # A reducer may give way to a sample without weights, for one batch and not for another.
        weights: Floats = new_kept.weights / new_kept.weights.mean()
        if kept.is_weighted:
            weights = class_totalled(weights, new_kept.classes, new.class_weights())
        new_kept = replace(new_kept, weights=weights)
        new_kept = new_kept.with_columns([(new_kept.attribute(name), new_kept.index(name)) for name in kept.positions])
        return joined([kept, new_kept])

    def retrained(self, new: Dataset, new_kept: Dataset, new_rows: int, recipe: Recipe) -> Model:
        """The model on all the kept rows. Its probabilities are calibrated on the `new` rows, which are unreduced."""
        model = self.model
        assert model is not None
        kept = self.with_rows(new, new_kept)
        classifier = self.classifier
        predictor, notes = classifier.fit(kept, seed=recipe.seed)

        def copy_without(rows: Dataset) -> Scorer:
            both = self.with_rows(rows, prepare(rows, recipe).reduction.data)
            return classifier.fit(both, seed=recipe.seed).predictor.scores

        probabilities = calibrated(predictor.scores, new, copy_without, recipe.seed)
        if probabilities is None and model.pipeline.calibration is not None:
            raise InputError("The new rows are too few to calibrate the model's probabilities again. Wait for more.")
        calibration = probabilities.calibration if probabilities else None
        # After a step the values are no longer those that the ranges describe.
        seen = {} if model.pipeline.transforms else training_ranges(new)
        ranges = {name: _spanning(ends, seen.get(name, ends)) for name, ends in model.ranges.items()}
        return replace(
            model,
            outcome=kept.outcome,
            pipeline=replace(model.pipeline, predictor=predictor, calibration=calibration),
            training_rows=model.training_rows + new_rows,
            kept_rows=len(kept),
            notes=tuple(dict.fromkeys((*model.notes, *notes))),
            ranges=ranges,
            kept=replace(kept, row_ids=np.zeros(len(kept), np.int64)),
        )


def _with_new_classes(outcome: Attribute, data: Dataset) -> Attribute:
    """The earlier outcome, with any class that only these rows have."""
    at = positions_in(list(data.positions), [outcome.name])[0]
    if at is None:
        raise InputError(f"The new file lacks the outcome {quoted(outcome.name)}.")
    labels = as_labels(data.attributes[at], data.storage.column(at))[0]
    new = (label for label, place in zip(labels, positions_in(outcome.labels, labels), strict=True) if place is None)
    return replace(outcome, labels=(*outcome.labels, *new))


def _spanning(ends: tuple[float, float], others: tuple[float, float]) -> tuple[float, float]:
    return min(ends[0], others[0]), max(ends[1], others[1])
