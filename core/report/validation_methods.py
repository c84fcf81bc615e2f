"""The sentences of a report's Methods on thresholds, calibration and the further analyses."""

from ..classify import Logistic
from ..classify.likelihood import PATIENTS_PER_COEFFICIENT
from ..errors import listed
from ..evaluate import Evaluation
from ..scoring import Threshold, ThresholdRule


def output_sentences(evaluation: Evaluation, threshold: Threshold | None) -> list[str]:
    """How scores became probabilities, and probabilities became calls."""
    if not evaluation.arms[0].calibrated:
        return ["Scores were not calibrated, and are not probabilities."]
    source = "Scores were calibrated to probabilities on patients held out of the training rows."
    if isinstance(evaluation.recipe.classifier, Logistic) and not evaluation.recipe.reducers:
        source = (
            f"Its probabilities stood as they were if it was an unpenalised fit of two classes with at least "
            f"{PATIENTS_PER_COEFFICIENT} patients of the rarer for each coefficient. Otherwise they were calibrated on "
            "patients held out of the training rows."
        )
    if threshold is None:
        return [source, "The classifier's own decision said which rows were called positive."]
    if isinstance(threshold, ThresholdRule):
        return [source, f"Each model's threshold was chosen {threshold.in_words()}, inside its own training rows."]
    return [source, f"A row was called positive from a probability of {threshold:g}."]


def analysis_sentences(evaluation: Evaluation) -> list[str]:
    sentences = []
    if evaluation.comparator:
        sentences.append(
            "Logistic regression on the unreduced training rows of the same splits was the comparator, and the two "
            "AUCs were compared by a paired test."
        )
    if evaluation.arms[0].calibrated:
        sentences.append(
            "We assessed calibration by its slope and intercept, and clinical use by net benefit (decision curve)."
        )
    if evaluation.sites:
        sentences.append(
            "The sites' AUCs were pooled on the logit scale by DerSimonian and Laird's random-effects method, with "
            "Hartung and Knapp's interval."
        )
    if evaluation.subgroups:
        sentences.append(f"Results were broken down by {listed([each.name for each in evaluation.subgroups])}.")
    if evaluation.importances:
        sentences.append("A predictor's importance was the AUC lost when it was shuffled in the test rows.")
    return sentences
