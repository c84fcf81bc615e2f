"""Columns that say who or when, and measure nothing: identifiers, serial numbers and calendar dates."""

from collections.abc import Iterator

from ..data import Attribute, Dataset, Kind
from ..data.identifiers import is_identifier
from ..data.outcomes import is_form_status
from ..data.serials import is_calendar_date
from ..errors import quoted
from ..preprocess import Remove
from .finding import Finding, Fix, Level, role_fix

_REASONS = {
    "date": "is a calendar date, and later patients will have dates that no model has seen",
    "identifier": "looks like an identifier or a serial number, which says nothing about a patient's state",
    "form-status": "says only whether a form was completed",
}


def identifiers_and_dates(data: Dataset) -> Iterator[Finding]:
    roles = data.roles
    settled = {roles.outcome, roles.patient, *roles.confirmed}
    ignored = set(roles.ignored)
    for attribute in data.attributes:
        name = attribute.name
        if name in settled or not (kind := _kind(data, attribute)):
            continue
        text = f"{quoted(name)} {_REASONS[kind]}."
        use = role_fix("Use as a predictor", "predictor", name)
        if attribute.kind is Kind.STRING:  # Text can never be a predictor.
            use = Fix("Remove it", Remove(attributes=(name,)))
        if name in ignored or attribute.kind is Kind.STRING:
            yield Finding(kind, Level.HANDLED, (name,), f"{text} It is not used as a predictor.", (use,))
        else:
            yield Finding(kind, Level.WARNING, (name,), text, (role_fix("Ignore it", "ignored", name), use))


def _kind(data: Dataset, attribute: Attribute) -> str:
    if is_calendar_date(data, attribute):
        return "date"
    if is_identifier(data, attribute):
        return "identifier"
    return "form-status" if is_form_status(data, attribute) else ""
