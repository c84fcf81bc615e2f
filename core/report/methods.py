"""The Methods section of a report: what was really done, not only what was asked for."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..classify import CLASSIFIERS, Classifier
from ..data import Dataset
from ..errors import counted, quoted
from ..evaluate import Evaluation
from ..evaluate.by_column import ByColumn
from ..evaluate.protocols import Resampling
from ..evaluate.result import RANDOM
from ..preprocess import Edit, Impute, SetRole
from ..preprocess.edits import MOST_NAMED
from ..reduce import REDUCERS
from ..scoring import Threshold
from ..training.implied_steps import with_implied_steps
from .table import count
from .validation_methods import analysis_sentences, output_sentences
from .wording import in_series, introduced, settings_sentence, step_sentence

INTERVALS = (
    "Intervals are at 95%. Their variance is clustered by patient and allows for row weights (DeLong's for the AUC), "
    "and the luck of training is added by Nadeau and Bengio's correction."
)


def methods(
    evaluation: Evaluation, data: Dataset, edits: Sequence[Edit] = (), threshold: Threshold | None = None
) -> str:
    """Paragraphs on the data, the model and the test, with a blank line between them. `data` is after the edits."""
    paragraphs = [
        _data(evaluation, data, edits),
        _reduction(evaluation),
        [*_classifier(evaluation, data), *output_sentences(evaluation, threshold)],
        [*_validation(evaluation, data), *_baselines(evaluation), *analysis_sentences(evaluation)],
        _intervals(evaluation),
    ]
    return "\n\n".join(" ".join(filter(None, sentences)) for sentences in paragraphs if sentences)


def _data(evaluation: Evaluation, data: Dataset, edits: Sequence[Edit]) -> list[str]:
    positive = evaluation.labels[evaluation.positive]
    cases = int(data.labelled().class_counts()[evaluation.positive])
    return [
        *(step_sentence(edit) for edit in edits if not _sets_outcome(edit)),
        f"The outcome was {quoted(evaluation.outcome)}, and {quoted(positive)} counted as positive.",
        f"The data held {counted(len(data.labelled()), 'row')} with an outcome, {cases:,} of them positive, "
        f"and {_predictors(data)}.",
        *map(step_sentence, with_implied_steps(data, evaluation.recipe)[0].steps),
    ]


def _predictors(data: Dataset) -> str:
    names = [attribute.name for attribute in data.predictors]
    total = counted(len(names), "predictor")
    return f"{total}: {in_series(names)}" if 0 < len(names) <= MOST_NAMED else total


def _sets_outcome(edit: Edit) -> bool:
    """Only the last such choice matters, and it has a sentence of its own."""
    return isinstance(edit, SetRole) and edit.to == "outcome"


def _reduction(evaluation: Evaluation) -> list[str]:
    reducers = evaluation.recipe.reducers
    if not reducers:
        return []
    sentences = []
    for number, reducer in enumerate(reducers):
        opening = "We then reduced them further" if number else "We reduced the training rows"
        sentences += [f"{opening} by the method {introduced(reducer)}.", settings_sentence(reducer)]
    own = evaluation.arms[0]
    # A reducer may give way to another. Each split records what chose its rows, name first.
    asked_for = reducers[-1].description.split()[0]
    choosers = Counter(chain.rpartition(" then ")[2].split()[0] for chain in own.reducers)
    titles = {reducer.name: reducer.title for reducer in REDUCERS}
    for name, splits in choosers.items():
        if name != asked_for and name in titles:
            where = _share_of_splits(splits, evaluation)
            sentences.append(f"The method {titles[name]} did better in validation, and took its place{where}.")
    on_average = "On average, " if len(own.kept_rows) > 1 else "In all, "
    kept = count(round(own.kept_rows.mean()))
    return [*sentences, f"{on_average}{kept} of {count(round(evaluation.training_rows.mean()))} rows were kept."]


def _share_of_splits(splits: int, evaluation: Evaluation) -> str:
    total = len(evaluation.training_rows)
    return f" in {splits} of the {total} splits" if total > 1 else ""


def _classifier(evaluation: Evaluation, data: Dataset) -> list[str]:
    recipe = evaluation.recipe
    classifier = _as_decided(evaluation)
    sentences = [
        f"The classifier was {introduced(classifier)}.",
        settings_sentence(classifier),
        *_choices(evaluation)[0],
    ]
    has_gaps = any(np.isnan(data.weighted_column(attribute.name)[0]).any() for attribute in data.predictors)
    fillers = [step for step in recipe.steps if step.fills_missing]
    if not has_gaps:
        sentences.append("No predictor had a missing value.")
    elif not fillers:
        sentences.append(f"Missing values were {classifier.missing_values}.")
    elif not isinstance(fillers[0], Impute):  # That step has its own sentence.
        sentences.append(f"Missing values were {Classifier.missing_values}.")
    return sentences


def _choices(evaluation: Evaluation) -> tuple[Sequence[str], Sequence[str]]:
    """Those about the classifier; and the last ones, on how a column divided the rows and whether it was withheld."""
    choices = evaluation.choices
    if not isinstance(evaluation.protocol, ByColumn):
        return choices, ()
    on_division = 2 if evaluation.withheld else 1
    return choices[:-on_division], choices[-on_division:]


def _as_decided(evaluation: Evaluation) -> Classifier:
    """With each automatic setting that all splits decided alike, unless the evaluation's `choices` tell it."""
    classifier = evaluation.recipe.classifier_after_steps
    used = [CLASSIFIERS.parse(spec) for spec in set(evaluation.arms[0].classifiers)]
    told = " ".join(evaluation.choices)
    decided = {}
    for name in classifier.parameters():
        values = {getattr(each, name) for each in used}
        if getattr(classifier, name) == "auto" and len(values) == 1:
            value = values.pop()
            if not (f"{name} = " in told or (isinstance(value, str) and f" {value} " in told)):
                decided[name] = value
    return classifier.replace(**decided)


def _validation(evaluation: Evaluation, data: Dataset) -> list[str]:
    how = "by" if isinstance(evaluation.protocol, Resampling) else "on"
    sentences = [
        f"We tested the model {how} {evaluation.protocol} (random seed {evaluation.recipe.seed}).",
        *_choices(evaluation)[1],
        "Everything that learns from data was fitted on the training rows only.",
    ]
    if isinstance(evaluation.protocol, Resampling | ByColumn):
        if data.roles.patient:
            but_for_suffix = ", but for its suffix," if data.roles.by_prefix else ""
            sentences.append(f"Rows with the same {data.roles.patient}{but_for_suffix} were never split.")
        if data.roles.groups_duplicates:
            sentences.append("Identical rows were never split.")
    return sentences


def _intervals(evaluation: Evaluation) -> list[str]:
    """Only the allowances that this test called for."""
    held_out = evaluation.held_out
    sentences = ["Intervals are at 95%, and the AUC's variance is DeLong's."]
    if len(np.unique(held_out.patients)) < len(np.unique(held_out.rows)):
        sentences.append("Rows that were kept together in the splits counted as one cluster in the variances.")
    if np.ptp(held_out.weights) > 0:
        sentences.append("Row weights counted as sampling weights.")
    if len(evaluation.training_rows) > 1 and held_out.test_to_training:
        sentences.append("The variation between training sets was added by Nadeau and Bengio's correction.")
    else:
        sentences.append("The intervals leave out the variation between training sets.")
    return sentences


def _baselines(evaluation: Evaluation) -> list[str]:
    random = evaluation.arm(RANDOM)
    if random is None:
        return []
    sentences = ["For comparison, we trained on all rows and on an equally small random sample, with the same splits."]
    if weighted := sum("weights=true" in spec for spec in random.reducers):
        where = _share_of_splits(weighted, evaluation)
        sentences.append(f"The sample was weighted{where}, as that did better in validation.")
    return sentences
