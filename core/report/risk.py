"""One patient's assessment, in words and as a table."""

from collections.abc import Sequence

from ..errors import quoted
from ..training.assessment import Assessment
from ..training.form import Field, typed
from ..training.model import Model
from .table import Table, percent

ABOUT_DRIVERS = (
    "The typical patient has the training rows' median or commonest label throughout. The effects add up to the "
    "difference from that patient. They describe the model, and not what would happen if a value were changed."
)


def _chance(probability: float) -> str:
    """Never 0% or 100%, which no model can know."""
    if probability < 0.001:
        return "under 0.1%"
    return "over 99.9%" if probability > 0.999 else percent(probability, 1)


def risk_headline(model: Model, found: Assessment) -> str:
    outcome = f"{quoted(model.outcome.name)} being {quoted(model.outcome.labels[model.positive])}"
    if not found.calibrated:
        return f"The score for {outcome} is {found.risk:.2f}. It is not a risk: this model has no probabilities."
    return f"The risk of {outcome} is {_chance(found.risk)}."


def risk_context(found: Assessment) -> str:
    typical = _chance(found.typical_risk) if found.calibrated else f"{found.typical_risk:.2f}"
    threshold = "" if found.threshold is None else f", at a threshold of {percent(found.threshold, 1)}"
    return f"A typical patient's is {typical}. The model calls this one {quoted(found.predicted)}{threshold}."


def driver_table(found: Assessment) -> Table:
    rows = [
        [
            driver.field.name,
            driver.field.text(driver.value),
            driver.field.text(driver.typical),
            f"{100 * driver.effect:+z.1f}" if found.calibrated else f"{driver.effect:+z.2f}",
        ]
        for driver in found.drivers
    ]
    header = ["Predictor", "This patient", "Typical", "Points of risk" if found.calibrated else "Effect on score"]
    return Table("What drove it", header, rows, text_columns=range(3))


def form_table(fields: Sequence[Field]) -> Table:
    rows = [[field.name, field.hint] for field in typed(fields)]
    return Table("The model's predictors", ["Name", "Values trained on"], rows, text_columns=range(2))
