"""Which of a profile's tolerances an expert should look at first."""

from dataclasses import replace

from ..data import Dataset
from ..errors import quoted
from ..progress import part
from ..tolerance import Profile, Tolerance, group_rows
from ..training.recipe import Recipe
from .cost import Cost, cost_of


def attribution(data: Dataset, recipe: Recipe, profile: Profile, cost: Cost) -> str:
    """In words: the tolerance that holds most rows back, and the one that costs most."""
    data = data.labelled()
    return f"{_holding_back(data, profile)} {_costliest(data, recipe, profile, cost)}".strip()


def _holding_back(data: Dataset, profile: Profile) -> str:
    if len(profile.tolerances) < 2:
        return ""

    def rows_without(left_out: Tolerance) -> int:
        others = tuple(each for each in profile.tolerances if each is not left_out)
        return len(group_rows(data, replace(profile, tolerances=others)).kept)

    rows, name = min((rows_without(each), each.attribute) for each in profile.tolerances)
    if rows >= len(group_rows(data, profile).kept):
        return "No single attribute holds rows back."
    return f"{quoted(name)} holds most rows back: without it, {rows:,} would do."


def _costliest(data: Dataset, recipe: Recipe, profile: Profile, cost: Cost) -> str:
    """Each tolerance is halved in turn, but only if there is a loss to explain."""
    if cost.change("AUC").verdict(0) != "worse":
        return "No tolerance has a measurable cost in AUC."
    with_amounts = [each for each in profile.tolerances if each.absolute or each.percent]
    gains = {}
    for number, tolerance in enumerate(with_amounts):
        halved = replace(tolerance, absolute=tolerance.absolute / 2, percent=tolerance.percent / 2)
        tolerances = tuple(halved if each is tolerance else each for each in profile.tolerances)
        with part("Halving a tolerance", number, len(with_amounts)):
            tighter = cost_of(data, recipe, replace(profile, tolerances=tolerances))
        gain = tighter.after["AUC"].change_from(cost.after["AUC"])
        if gain.interval[0] > 0:
            gains[tolerance.attribute] = gain
    if not gains:
        return "No single tolerance explains the loss in AUC."
    name = max(gains, key=lambda name: gains[name].value)
    return f"{quoted(name)} costs most: halving its tolerance changes AUC by {gains[name].in_points(1)} points."
