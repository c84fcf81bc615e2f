"""An invented clinic, on which to learn about tolerances."""

import numpy as np

from .dataset import Attribute, Dataset, Kind

_PATIENTS = 8000


def clinic() -> Dataset:
    """Simulated adults at a screening visit, and whether each later developed diabetes. It is no medical evidence."""
    random = np.random.default_rng(1)
    age = random.uniform(30, 80, _PATIENTS)
    bmi = np.exp(random.normal(3.3, 0.17, _PATIENTS))
    glucose = 70 + 0.15 * age + 0.5 * bmi + random.gamma(2, 7, _PATIENTS)
    pressure = 90 + 0.5 * age + 0.4 * bmi + random.normal(0, 12, _PATIENTS)
    has_relative = random.random(_PATIENTS) < 0.25
    log_odds = -17.5 + 0.1 * glucose + 0.13 * bmi + 0.02 * age + 0.8 * has_relative
    develops_diabetes = random.logistic(size=_PATIENTS) < log_odds
    columns = {
        Attribute("fasting glucose", unit="mg/dL"): glucose.round(),
        Attribute("body mass index", unit="kg/m²"): bmi.round(1),
        Attribute("age", unit="years"): age.round(),
        Attribute("systolic pressure", unit="mmHg"): pressure.round(),
        Attribute("family history", Kind.NOMINAL, ("no", "yes")): has_relative,
        Attribute("diabetes", Kind.NOMINAL, ("no", "yes")): develops_diabetes,
    }
    return Dataset.of("clinic", list(columns), np.column_stack(list(columns.values())))
