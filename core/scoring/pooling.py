"""Pooling the AUCs of several sites by a random-effects meta-analysis."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .estimate import Estimate
from .statistic import Statistic, t_quantile

LEAST_PATIENTS = 5
"""Of a site's rarer class. With fewer, its AUC's variance is too unsteady to weight it by."""


class Pooled(NamedTuple):
    sites: int
    """How many could be pooled."""
    mean: Estimate
    new_site: tuple[float, float]
    """The 95% prediction interval: where the true AUC of one more site would lie."""
    i_squared: float
    """The share of the sites' scatter that chance does not explain."""


def pooled_auc(aucs: Sequence[Statistic]) -> Pooled | None:
    """DerSimonian and Laird's estimate on the logit scale, with Hartung and Knapp's interval. It takes 3 sites."""
    usable = [auc for auc in aucs if 0 < auc.value < 1 and auc.variance > 0 and round(auc.patients) >= LEAST_PATIENTS]
    count = len(usable)
    if count < 3:
        return None
    values = np.array([auc.value for auc in usable])
    logits = np.log(values / (1 - values))
    variances = np.array([auc.variance for auc in usable]) / np.square(values * (1 - values))

    precisions = 1 / variances
    cochrans_q = float(precisions @ np.square(logits - np.average(logits, weights=precisions)))
    excess = max(0.0, cochrans_q - (count - 1))
    between_sites = excess / (precisions.sum() - np.square(precisions).sum() / precisions.sum())

    weights = 1 / (variances + between_sites)
    mean = float(np.average(logits, weights=weights))
    # Sites that happen to agree must not make the interval narrower than their own errors allow.
    scatter = max(1.0, float(weights @ np.square(logits - mean)) / (count - 1))
    variance = scatter / weights.sum()
    half_width = t_quantile(count) * math.sqrt(variance)
    new_half_width = t_quantile(count - 1) * math.sqrt(variance + between_sites)
    return Pooled(
        sites=count,
        mean=Estimate(_share(mean), _share(mean - half_width), _share(mean + half_width)),
        new_site=(_share(mean - new_half_width), _share(mean + new_half_width)),
        i_squared=excess / cochrans_q if excess else 0.0,
    )


def _share(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2
