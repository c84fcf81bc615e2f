"""The edits and fitted steps that an exported table has been through, kept with it to be repeated on raw files.

They travel as a JSON list, in the order in which they were made:

    {"edit": "missing attributes=glucose codes=0"}
    {"inputs": [{"name": "glucose", "kind": "numeric"}, ...]}      the predictors that the next steps were fitted to
    {"impute": COLUMNS}, {"scale": COLUMNS}                        COLUMNS is as in `data/frame.py`
    {"impute": COLUMNS, "indicators": {"glucose": "glucose was missing"}}
    {"rare": {"site": ["north", ...]}, "merged": ["site"], "into": "other"}
    {"pca": COLUMNS, "centre": [...], "axes": [[...], ...], "variances": [...], "total": 8.0}
    {"text": [{"attribute": ..., "prefix": ..., "words": [...], "idf": [...]}], "weight": "tfidf", "pairs": false}
    {"tfidf": NAMES, "idf": [...]}, {"select": NAMES, "dropped": NAMES}
    {"encode": COLUMNS, "outcome": {...}, "target": "weka", "rescaled": false}
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..data import Attribute, Dataset, Encoder, Kind
from ..data.encoding import EncodedAttribute
from ..data.frame import MALFORMED, column_records, read_columns
from ..data.matching import column_positions, match
from ..errors import InputError, listed
from ..preprocess import STEPS, Edit, Scope, Transform
from ..preprocess.history import before_edits, origins
from ..preprocess.pca import Components
from ..preprocess.rare import Grouping, admitting_new_labels
from ..preprocess.replay import Replay
from ..preprocess.selection import Selection
from ..preprocess.steps import Filling, Scaling
from ..preprocess.text import BagOfWords, Vocabulary
from ..preprocess.tf_idf import WordWeights
from .encoded import Encoding

_DAMAGED = (
    "The steps in the reduced file's header ('% parelab steps:') are damaged, so they cannot be applied to "
    "another file. Export it again."
)
_OTHER_STEPS = "This file has been through other steps than the training data. Use the raw file."
_LEARNED = ("impute", "rare", "scale", "pca", "text", "tfidf", "select", "encode")


@dataclass(frozen=True)
class CarriedSteps:
    records: tuple[dict[str, Any], ...] = ()

    @classmethod
    def parse(cls, text: str) -> CarriedSteps:
        """From `Dataset.steps`."""
        try:
            return cls(tuple(map(dict, json.loads(text or "[]"))))
        except MALFORMED:
            raise InputError(_DAMAGED) from None

    @property
    def text(self) -> str:
        return json.dumps(self.records) if self.records else ""

    @property
    def learned(self) -> list[str]:
        """The names of the fitted steps, which unlike edits must never be made twice."""
        return [name for record in self.records for name in _LEARNED if name in record]

    @property
    def edits(self) -> list[Edit]:
        return [step for step in self._decoded() if isinstance(step, Edit)]

    @property
    def target(self) -> str | None:
        """The tool that the rows were encoded for, if that was the last step."""
        return self.records[-1].get("target") if self.records else None

    def with_edits(self, edits: Iterable[Edit], after: CarriedSteps) -> CarriedSteps:
        """With these edits put in straight after its first steps, which are `after`."""
        at = len(after.records)
        added = ({"edit": edit.spec} for edit in edits if edit.scope is not Scope.THIS_FILE)
        return CarriedSteps((*self.records[:at], *added, *self.records[at:]))

    def then(self, transform: Transform, data: Dataset) -> CarriedSteps:
        """With one more step, fitted to a table that has the attributes of `data`."""
        sources = transform.sources if isinstance(transform, BagOfWords) else data.predictors
        inputs = {"inputs": list(map(_attribute_record, sources))}
        return CarriedSteps((*self.records, inputs, _step_record(transform, data)))

    def expected(self, attributes: Iterable[Attribute]) -> list[Attribute]:
        """The names and types with which to read a file, raw or not, for a table that ended with these attributes."""
        steps = self._decoded()
        first_fitted = next((at for at, step in enumerate(steps) if isinstance(step, _Fitted)), len(steps))
        edits = [step for step in steps[:first_fitted] if isinstance(step, Edit)]
        inputs = next((step.inputs for step in steps if isinstance(step, _Fitted)), ())
        by_name = {attribute.name: attribute for attribute in (*attributes, *inputs)}
        return before_edits(by_name.values(), edits)

    def continue_on(self, replay: Replay, predictors: Sequence[Attribute]) -> None:
        """Put a table through the steps that it has yet to go through, and note it. They lead to `predictors`."""
        due = self._due(CarriedSteps.parse(replay.data.steps))
        for step in due._decoded():
            if isinstance(step, Edit):
                replay.make([step])
            elif not _has(replay.data, step.inputs) and _has(replay.data, predictors):
                break  # A format with no comments cannot say that its steps are done, but new columns show it.
            else:
                replay.require(attribute.name for attribute in step.inputs)
                replay.data = step.apply(replay.data, replay.notes)
        else:
            if due.learned:
                steps = listed(due.learned)
                replay.notes.append(f"The file was taken as raw, and put through the reduced file's steps: {steps}.")
        replay.data = replace(replay.data, steps=self.text)

    def shows_outcome(self, data: Dataset, outcome: str) -> bool:
        """Whether a file, raw or not, has values of the outcome or of what that is derived from."""
        found = column_positions(list(data.positions), [outcome, *origins([outcome], self.edits)])
        has_values = [at is not None and not np.isnan(data.storage.column(at)).all() for at in found]
        return has_values[0] or all(has_values[1:])

    def _due(self, done: CarriedSteps) -> CarriedSteps:
        count = len(done.records)
        if done.records == self.records[:count]:
            return CarriedSteps(self.records[count:])
        if done.learned:
            raise InputError(_OTHER_STEPS)
        return self

    def _decoded(self) -> list[Edit | _Fitted]:
        steps: list[Edit | _Fitted] = []
        inputs: tuple[Attribute, ...] = ()
        try:
            for at, record in enumerate(self.records):
                if "inputs" in record:
                    inputs = tuple(map(_attribute, record["inputs"]))
                elif "edit" in record and isinstance(edit := STEPS.parse(record["edit"]), Edit):
                    steps.append(edit)
                else:
                    grouped = {name for later in self.records[at:] for name in later.get("rare", ())}
                    steps.append(_Fitted(inputs, _transform(record, inputs), grouped))
        except MALFORMED:
            raise InputError(_DAMAGED) from None
        return steps


def in_terms_of(reduced: Dataset, data: Dataset) -> tuple[Dataset, list[str]]:
    """Another table after the steps that the reduced one carries, and notes.

    With outcomes it is a test file, and loses the rows that cohort steps remove. Without, it is one to predict.
    """
    steps = CarriedSteps.parse(reduced.steps)
    outcome = reduced.roles.outcome
    replay = Replay(data, testing=outcome is not None and steps.shows_outcome(data, outcome))
    steps.continue_on(replay, reduced.predictors)
    return replay.data, replay.notes


@dataclass(frozen=True)
class _Fitted:
    inputs: tuple[Attribute, ...]
    transform: Transform
    grouped: set[str]
    """The attributes whose rare labels this step, or a later one, groups."""

    def apply(self, data: Dataset, notes: list[str]) -> Dataset:
        """Match the inputs by name, keep the other columns, and transform."""
        inputs, label_notes = admitting_new_labels(self.inputs, self.grouped, data)
        matched = match(data, inputs)
        notes += [*label_notes, *matched.notes()]
        names = [attribute.name for attribute in self.inputs]
        used = set(column_positions(list(data.positions), names))
        others = [each for at, each in enumerate(data.attributes) if at not in used]
        columns = [*matched.data.columns_except(()), *data.columns(others)]
        return self.transform.apply(replace(matched.data, roles=data.roles).with_columns(columns))


def _has(data: Dataset, attributes: Sequence[Attribute]) -> bool:
    return None not in column_positions(list(data.positions), [attribute.name for attribute in attributes])


def _attribute_record(attribute: Attribute) -> dict[str, Any]:
    fields = {"name": attribute.name, "kind": attribute.kind, "labels": list(attribute.labels), "unit": attribute.unit}
    return {key: value for key, value in fields.items() if value or key == "name"}


def _attribute(record: dict[str, Any]) -> Attribute:
    labels = tuple(map(str, record.get("labels", ())))
    return Attribute(str(record["name"]), Kind(record["kind"]), labels, unit=str(record.get("unit", "")))


def _step_record(transform: Transform, data: Dataset) -> dict[str, Any]:
    match transform:
        case Filling(attributes, indicators):
            return {"impute": column_records(attributes, data), **({"indicators": indicators} if indicators else {})}
        case Grouping(common, merged, into):
            return {
                "rare": {name: list(labels) for name, labels in common.items()},
                "merged": list(merged),
                "into": into,
            }
        case Scaling(attributes):
            return {"scale": column_records(attributes, data)}
        case Components(encoder, centre, axes, variances, total):
            arrays = {"centre": centre.tolist(), "axes": axes.tolist(), "variances": variances.tolist()}
            return {"pca": column_records(encoder.attributes, data), **arrays, "total": total}
        case BagOfWords(vocabularies, weight, pairs):
            records = [vars(each) | {"words": list(each.words), "idf": each.idf.tolist()} for each in vocabularies]
            return {"text": records, "weight": weight, "pairs": pairs}
        case WordWeights(names, idf):
            return {"tfidf": list(names), "idf": idf.tolist()}
        case Selection(kept, dropped):
            return {"select": list(kept), "dropped": list(dropped)}
        case Encoding(encoder, outcome, target, rescaled):
            columns = column_records(encoder.attributes, data)
            return {"encode": columns, "outcome": _attribute_record(outcome), "target": target, "rescaled": rescaled}
    raise TypeError(f"{type(transform).__name__} has no form in which a file can carry it")


def _transform(record: dict[str, Any], inputs: Sequence[Attribute]) -> Transform:
    if "impute" in record:
        indicators = {str(old): str(new) for old, new in record.get("indicators", {}).items()}
        return Filling(_columns(record["impute"], inputs), indicators)
    if "rare" in record:
        labelled = {attribute.name: attribute for attribute in inputs if attribute.is_coded}
        common = {labelled[name].name: tuple(map(str, labels)) for name, labels in record["rare"].items()}
        return Grouping(common, tuple(map(str, record["merged"])), str(record["into"]))
    if "scale" in record:
        return Scaling(_columns(record["scale"], inputs))
    if "text" in record:
        return BagOfWords(tuple(map(_vocabulary, record["text"])), record["weight"], bool(record["pairs"]))
    if "tfidf" in record:
        return WordWeights(tuple(map(str, record["tfidf"])), np.array(record["idf"], np.float64))
    if "select" in record:
        return Selection(tuple(map(str, record["select"])), tuple(map(str, record["dropped"])))
    if "encode" in record:
        encoder = Encoder(_columns(record["encode"], inputs))
        return Encoding(encoder, _attribute(record["outcome"]), record["target"], bool(record["rescaled"]))
    encoder = Encoder(_columns(record["pca"], inputs))
    variances = np.array(record["variances"], np.float64)
    centre = np.array(record["centre"], np.float64).reshape(encoder.width)
    axes = np.array(record["axes"], np.float64).reshape(len(variances), encoder.width)
    return Components(encoder, centre, axes, variances, float(record["total"]))


def _vocabulary(record: dict[str, Any]) -> Vocabulary:
    words = tuple(map(str, record["words"]))
    return Vocabulary(str(record["attribute"]), str(record["prefix"]), words, np.array(record["idf"], np.float64))


def _columns(records: dict[str, Any], inputs: Sequence[Attribute]) -> tuple[EncodedAttribute, ...]:
    columns = read_columns(records, inputs)
    return tuple(columns[name] for name in records)
