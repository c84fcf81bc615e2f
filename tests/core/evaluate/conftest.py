import numpy as np
import pytest
from scipy.special import expit

from parelab.core.data import Attribute, Dataset, Kind


@pytest.fixture(scope="session")
def cohort():
    """Invented visits to four sites over five years. Only `marker` and `stage` bear on the outcome."""

    def make(rows=900, seed=0, baseline=-1.5):
        random = np.random.default_rng(seed)
        patient = random.integers(rows // 2, size=rows)
        marker = random.standard_normal(rows)
        stage = random.choice(3, rows, p=[0.3, 0.5, 0.2])
        columns = {
            Attribute("patient"): patient,
            Attribute("site", Kind.NOMINAL, ("A", "B", "C", "D")): (patient + (random.random(rows) < 0.1)) % 4,
            Attribute("year"): random.integers(2016, 2021, rows),
            Attribute("marker"): marker,
            Attribute("noise"): random.standard_normal(rows),
            Attribute("stage", Kind.NOMINAL, ("I", "II", "III")): stage,
            Attribute("died", Kind.NOMINAL, ("no", "yes")): random.random(rows)
            < expit(baseline + 1.5 * marker + 0.7 * (stage - 1)),
        }
        return Dataset.of("cohort", columns, np.array(list(columns.values()), float).T).with_roles(patient="patient")

    return make
