"""The Methods paragraph of a report: what was really done, not only what was asked for."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..data import Dataset
from ..data.outcomes import outcome_in_words
from ..evaluate import Evaluation
from ..evaluate.protocols import Resampling

INTERVALS = (
    "Intervals are at 95%. Their variance is clustered by patient and allows for row weights (DeLong's for the AUC), "
    "and the luck of training is added by Nadeau and Bengio's correction."
)


def methods(evaluation: Evaluation, data: Dataset) -> str:
    recipe = evaluation.recipe
    own = evaluation.arms[0]
    sentences = [f"{outcome_in_words(data)}."]
    if recipe.steps:
        sentences.append(f"Preprocessing: {'; '.join(step.in_words().lower() for step in recipe.steps)}.")
    if recipe.reducers:
        names = " followed by ".join(f"{reducer.title} ({reducer.spec})" for reducer in recipe.reducers)
        sentences.append(f"The training rows were reduced with {names}.")
        if set(own.reducers) - {recipe.reduction_name}:
            sentences.append(f"The rows that were kept came from {_tally(own.reducers)}.")
    sentences += _classifier(evaluation, data)
    if own.calibrated:
        sentences.append("Scores were calibrated to probabilities on patients held out of the training rows.")
    else:
        sentences.append("Scores were not calibrated, and are not probabilities.")
    sentences.append(f"It was tested on {evaluation.protocol} with seed {recipe.seed}.")
    sentences.append("Each split's model was fitted on its training rows only.")
    if isinstance(evaluation.protocol, Resampling):
        if data.roles.patient:
            but_for_suffix = ", but for its suffix," if data.roles.by_prefix else ""
            sentences.append(f"Rows with the same {data.roles.patient}{but_for_suffix} were never split.")
        if data.roles.groups_duplicates:
            sentences.append("Identical rows were never split.")
    if len(evaluation.arms) > 1:
        sentences.append("All rows and an equally small random sample were run on the same splits.")
        if samples := evaluation.arms[-1].reducers:
            sentences.append(f"The sample was weighted or not, as did better in validation: {_tally(samples)}.")
    return " ".join([*sentences, INTERVALS])


def _classifier(evaluation: Evaluation, data: Dataset) -> list[str]:
    recipe = evaluation.recipe
    classifier = recipe.classifier_after_steps
    settings = ", ".join(
        f"{name} = {getattr(classifier, name)}"
        for name, parameter in classifier.parameters().items()
        if parameter.applies(vars(classifier)) and getattr(classifier, name) != "auto"
    )
    sentences = [f"The classifier was {classifier.title}" + (f" ({settings})." if settings else ".")]
    sentences += evaluation.choices
    used = evaluation.arms[0].classifiers
    if set(used) - {classifier.spec}:
        sentences.append(f"In full, it was {_tally(used)}.")
    if any(np.isnan(data.weighted_column(attribute.name)[0]).any() for attribute in data.predictors):
        filled = any(step.fills_missing for step in recipe.steps)
        treatment = "filled with the training rows' mean or commonest label" if filled else classifier.missing_values
        sentences.append(f"Missing values were {treatment}.")
    return sentences


def _tally(specs: Sequence[str]) -> str:
    """Each distinct spec, with the number of splits that used it."""
    counts = Counter(specs).most_common()
    if len(counts) == 1:
        return counts[0][0]
    return "; ".join(f"{spec} in {splits} of {len(specs)} splits" for spec, splits in counts)
