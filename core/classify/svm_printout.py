"""What a trained SVM has learned, as tables."""

import numpy as np

from .. import svm
from ..arrays import Floats
from ..arrays.matrices import SparseMatrix
from ..data import Dataset, Encoder
from .printout import Listing

_NEARLY_FLAT = 0.15
"""Gamma times the support vectors' variance. Up to here an RBF decision changes much as a linear one does."""
_STRONGEST_PER_CLASS = 6


def svm_listings(machine: svm.Machine, encoder: Encoder, classes: list[str], columns: Dataset) -> list[Listing]:
    """`classes` are the machine's."""
    names = encoder.column_names(columns)
    listings = [_support(machine, classes)]
    if len(classes) > 2:
        return [*listings, _strongest(machine.normals, classes, names)] if machine.kernel.is_linear else listings
    towards = f"Above 0 speaks for {classes[1]!r}, and below for {classes[0]!r}"
    # The machine's decision is positive for the first class.
    if machine.kernel.is_linear:
        listings.append(_equation(-machine.normals[0], -machine.intercepts[0], encoder, names, towards))
    elif machine.kernel.name == "rbf" and (slopes := _slopes(machine)) is not None:
        rows = [(names[at], f"{-slopes[at]:+.4g}") for at in np.argsort(-np.abs(slopes), kind="stable")]
        title = f"The boundary is nearly flat, with these slopes at its centre. {towards}"
        listings.append(Listing(title, ("Attribute", "Slope, scaled"), rows))
    return listings


def _support(machine: svm.Machine, classes: list[str]) -> Listing:
    rows = [(label, f"{count:,}") for label, count in zip(classes, machine.counts.tolist(), strict=True)]
    return Listing("Support vectors", ("Class", "Rows"), [*rows, ("All", f"{len(machine.vectors):,}")])


def _equation(weights: Floats, intercept: float, encoder: Encoder, names: list[str], towards: str) -> Listing:
    """The decision value, both as the SVM has it and in the attributes' own units."""
    widths = [each.width for each in encoder.attributes]
    offsets = np.repeat([each.offset for each in encoder.attributes], widths)
    per_unit = weights / np.repeat([each.spread for each in encoder.attributes], widths)
    rows = [("(constant)", f"{intercept:+.6g}", f"{intercept - per_unit @ offsets:+.6g}")]
    rows += [(names[at], f"{weights[at]:+.6g}", f"{per_unit[at]:+.6g}") for at in np.argsort(-np.abs(weights))]
    return Listing(f"The score is the sum of weight × value. {towards}", ("Attribute", "Scaled", "Per unit"), rows)


def _slopes(machine: svm.Machine) -> Floats | None:
    """The gradient of a two-class RBF decision at the support vectors' mean; None if it varies too much to tell."""
    count = len(machine.vectors)
    if not count:
        return None
    centred = machine.vectors - np.full(count, 1 / count) @ machine.vectors
    distances = centred.squared_lengths() if isinstance(centred, SparseMatrix) else np.square(centred).sum(axis=1)
    gamma = machine.kernel.gamma
    if gamma * distances.mean() > _NEARLY_FLAT:
        return None
    return np.asarray((2 * gamma * machine.coefficients[0] * np.exp(-gamma * distances)) @ centred)


def _strongest(normals: Floats, classes: list[str], names: list[str]) -> Listing:
    """With an equation for each pair of classes there are too many to read, so each class's are averaged."""
    first, second = svm.all_pairs(len(classes)).T
    rows = []
    for own, label in enumerate(classes):
        weights = (normals[first == own].sum(axis=0) - normals[second == own].sum(axis=0)) / (len(classes) - 1)
        strongest = np.argsort(-np.abs(weights), kind="stable")[:_STRONGEST_PER_CLASS]
        rows.append((label, ", ".join(f"{names[at]} {weights[at]:+.2g}" for at in strongest)))
    return Listing("Each class's largest mean weights against the others", ("Class", "Weights, scaled"), rows, (0, 1))
