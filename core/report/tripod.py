"""What the TRIPOD+AI guideline asks of a prediction study that only its author can supply.

The numbers are the checklist's (Collins and others, BMJ 2024;385:e078378). The wording is ours.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..classify import CLASSIFIERS
from ..evaluate import CrossValidation, Evaluation, OnTraining, PercentageSplit
from .table import Table

SOURCE = "Numbers are those of the TRIPOD+AI checklist (Collins and others, BMJ 2024;385:e078378), in other words."


class Item(NamedTuple):
    number: str
    topic: str
    task: str
    only_if: str = ""
    """A circumstance from `_circumstances`, without which the report covers the item or it does not apply."""


ITEMS = (
    Item("1, 2", "Title, abstract", "Say whom the model is for, what it predicts, and whether you built or tested it."),
    Item("3, 4", "Purpose", "Give the clinical need, existing models, who would use this one and when, "
         "known inequalities among those patients, and your aims."),
    Item("5", "Source", "Say where each data set came from, why it suits, whom it represents, and the dates of entry "
         "and follow-up."),
    Item("6", "Participants", "Describe the setting and centres, who could enter before this file was made, and "
         "any treatment that bears on the outcome."),
    Item("7", "Preparation", "Add any cleaning done before this file, and whether data quality differs between "
         "groups of patients."),
    Item("8", "Outcome", "Define it and its time window. Say who judged it, how, and whether they knew the "
         "predictors."),
    Item("9", "Predictors", "Say why these were chosen, and how, when and by whom each was measured. Confirm that all "
         "are known at the moment of prediction."),
    Item("10", "Sample size", "Argue that the rows and positive cases counted above are enough."),
    Item("11", "Missing data", "Say why values are missing, and why any rows or columns were left out."),
    Item("12c, 12e", "Choice of model", "Give your reasons for this kind of model, and for the measures quoted."),
    Item("12, 21, 23a", "Performance", "No model is tested on held-out rows here. Test one, and tick its result.",
         "untested"),
    Item("12d, 23b", "Centres", "If there are several, say how performance varies among them. Testing each in turn "
         "shows it.", "no sites"),
    Item("12e", "Calibration", "A result has scores, not probabilities. Calibrate it, or say why you did not.",
         "uncalibrated"),
    Item("12f, 24", "Updating", "If you adjusted the model after validating it, say how, and what came of it.",
         "external"),
    Item("13", "Imbalance", "Say why the classes were weighted or the training rows reduced.", "rebalanced"),
    Item("14", "Fairness", "Say what you did to make the model fair to all groups of patients, and why."),
    Item("23a", "Subgroups", "Give performance in the groups that matter, such as by sex, age or ethnicity.",
         "no subgroups"),
    Item("15", "Threshold", "Give the clinical reason for the point at which a patient is called positive."),
    Item("16", "Cohorts", "Say how the validation cohort differs in setting, entry criteria and definitions.",
         "external"),
    Item("16, 20c", "Cohorts", "All testing here is internal. Validate on another time, site or file, or name this as "
         "a limitation.", "internal"),
    Item("17", "Ethics", "Name the committee that approved the study, and state consent or its waiver."),
    Item("18", "Openness", "State funding, competing interests, protocol and registration, and how to get the data "
         "and code."),
    Item("19", "Involvement", "Say how patients or the public took part, or that they did not."),
    Item("20", "Follow-up", "Add anybody excluded before this file was made, and the length of follow-up."),
    Item("22", "The model", "Say how others can obtain the saved model, and on what terms. Its file may hold patients' "
         "rows."),
    Item("25, 26", "Discussion", "Weigh the results against earlier work, with fairness in mind, and state the "
         "study's weaknesses."),
    Item("27", "Use in care", "Say what a user must know and do, above all when an input is missing or doubtful, and "
         "what should be studied next."),
)  # fmt: skip


def _circumstances(evaluations: Sequence[Evaluation]) -> dict[str, bool]:
    tested = [each for each in evaluations if each.valid and not isinstance(each.protocol, OnTraining)]
    external = any(not isinstance(each.protocol, CrossValidation | PercentageSplit) for each in tested)
    specs = {spec for each in tested for spec in each.arms[0].classifiers}
    balanced = any(CLASSIFIERS.parse(spec).balances_classes for spec in specs)
    return {
        "": True,
        "untested": not tested,
        "uncalibrated": any(not each.arms[0].calibrated for each in tested),
        "rebalanced": balanced or any(each.recipe.reducers for each in tested),
        "no sites": not any(each.sites for each in tested),
        "no subgroups": not any(each.subgroups for each in tested),
        "external": external,
        "internal": bool(tested) and not external,
    }


def still_to_supply(evaluations: Sequence[Evaluation]) -> Table:
    """The items that a report of these evaluations leaves open."""
    holds = _circumstances(evaluations)
    rows = [[item.number, item.topic, item.task] for item in ITEMS if holds[item.only_if]]
    return Table("TRIPOD+AI items", ["Item", "Topic", "What to add"], rows, text_columns=range(3))
