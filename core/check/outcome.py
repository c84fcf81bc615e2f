"""Doubts about the outcome and its positive class."""

from collections.abc import Iterator

from ..data import Dataset
from ..data.outcomes import outcome_rivals, positive_class, positive_is_guessed, why_no_outcome
from ..errors import listed, quoted
from ..preprocess import SetRole
from ..runtime import limits
from .finding import Finding, Fix, Level, role_fix

_MOST_RIVALS = 2
_ORDINALS = ("first", "second")


def has_usable_outcome(data: Dataset) -> bool:
    return data.has_classes and len(data.attribute(str(data.roles.outcome)).labels) <= limits.CLASSES.most


def doubtful_outcome(data: Dataset) -> Iterator[Finding]:
    name = data.roles.outcome
    if name is None or name in data.roles.confirmed:
        return
    keep = role_fix("It is the outcome", "outcome", name)
    if rivals := outcome_rivals(data)[:_MOST_RIVALS]:
        text = f"Is {quoted(name)} the outcome? It could also be {listed(rivals)}."
        titles = [f"Use the {ordinal}" for ordinal in _ORDINALS] if len(rivals) > 1 else ["Use the other"]
        others = [role_fix(title, "outcome", rival) for title, rival in zip(titles, rivals, strict=True)]
        yield Finding("outcome", Level.QUESTION, (name, *rivals), text, (keep, *others))
    elif data.has_classes and (reason := why_no_outcome(data, data.attribute(name))):
        text = f"Is {quoted(name)} the outcome? It {reason}. If it is not, name the column that is."
        yield Finding("outcome", Level.QUESTION, (name,), text, (keep,))
    elif name in data.roles.guessed:
        text = f"The last column cannot be the outcome, so {quoted(name)} is taken for it."
        yield Finding("outcome", Level.WARNING, (name,), text, (keep,))


def guessed_positive(data: Dataset) -> Iterator[Finding]:
    if not has_usable_outcome(data) or not positive_is_guessed(data):
        return
    name = data.outcome.name
    guess = data.outcome.labels[positive_class(data)]
    other = data.outcome.labels[1 - positive_class(data)]
    text = (
        f"The positive class {quoted(guess)} is a guess: it is the rarer class of {quoted(name)}. "
        f"If {quoted(other)} is positive, sensitivity and specificity change places."
    )
    fixes = (
        Fix("The guess is right", SetRole(attributes=(name,), to="outcome", positive=guess)),
        Fix("Use the other class", SetRole(attributes=(name,), to="outcome", positive=other)),
    )
    yield Finding("positive-class", Level.WARNING, (name,), text, fixes)
