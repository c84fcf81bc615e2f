"""How long cohort steps, recodings and formulas take on a million rows."""

import numpy as np
from common import table, timed

from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.preprocess import STEPS

ROWS = 1_000_000
WIDTHS = (20, 50)
SPECS = (
    "filter where='age >= 18'",
    "filter where=\"site in ('A', 'B') and seen >= '2015-01-01' and not missing(weight)\"",
    "derive name=bmi formula='weight / height ** 2'",
    "derive name=year formula='year(seen)'",
    "derive name=years formula='years(born, seen)'",
    "derive name=group formula=\"if(age < 65 and starts(code, 'I'), 'cardiac', site)\"",
    "icd attributes=code",
    "bands attributes=age cuts=40,65",
    "visit patient=patient by=seen",
    "deduplicate",
)


def visits(width):
    """Invented visits of 300,000 patients. Of the columns that fill the width, half are numbers and half labels."""
    random = np.random.default_rng(0)

    def labelled(name, labels, kind=Kind.NOMINAL):
        return Attribute(name, kind, tuple(labels)), random.integers(len(labels), size=ROWS)

    def dated(name, first_day, last_day):
        return Attribute(name, Kind.DATE), 86_400_000 * random.integers(first_day, last_day, ROWS)

    columns = [
        labelled("patient", [f"P{number}" for number in range(300_000)], Kind.STRING),
        dated("born", -15_000, 10_000),
        dated("seen", 14_000, 20_000),
        (Attribute("age"), random.integers(100, size=ROWS)),
        (Attribute("weight"), np.where(random.random(ROWS) < 0.1, np.nan, random.normal(75, 12, ROWS))),
        (Attribute("height"), random.normal(1.7, 0.1, ROWS)),
        labelled("site", "ABCD"),
        labelled("code", [f"{letter}{number / 10:04.1f}" for letter in "CEIJK" for number in range(900)]),
    ]
    for at in range(len(columns), width - 1):
        columns.append(labelled(f"x{at}", "abc") if at % 2 else (Attribute(f"x{at}"), random.normal(size=ROWS)))
    attributes, values = zip(*columns, labelled("outcome", ["no", "yes"]), strict=True)
    return Dataset.of("visits", attributes, np.array(values, float).T).with_roles(patient="patient")


def timings(width):
    data = visits(width)
    return [timed(STEPS.parse(spec).apply, data)[0] for spec in SPECS]


def run():
    rows = zip((f"`{spec}`" for spec in SPECS), *map(timings, WIDTHS), strict=True)
    table("Seconds for a step on a million rows", ["Step", *(f"{width} columns" for width in WIDTHS)], rows)
