"""Quick runs of benchmarks/simulation.py. With so few runs, each bound lies some way below the target."""

from functools import partial

import numpy as np
import pytest
import simulation

from parelab.core.evaluate import CrossValidation


@pytest.fixture(autouse=True)
def fewer_fresh_patients(monkeypatch):
    monkeypatch.setattr(simulation, "FRESH_PATIENTS", 5000)
    monkeypatch.setenv("PARELAB_THREADS", "1")  # Such small fits only queue for the interpreter.


@pytest.mark.parametrize("design", simulation.DESIGNS)
def test_intervals_cover(design):
    design = simulation.DESIGNS[design]
    covered, widths = simulation.coverage(
        design, CrossValidation(), 20, "naive-bayes", "dgsot keep=10%", calibrate=False
    )
    assert np.mean(list(covered.values())) >= 0.92
    assert min(covered.values()) >= 0.8
    assert widths["accuracy"] < 0.25


QUICK = ("svm", "logistic", "naive-bayes", "rbf-network", "tree")


@pytest.mark.parametrize(
    ("classifier", "reducer", "runs"),
    [
        *((classifier, reducer, 9) for classifier in QUICK for reducer in ("", "boundary keep=4%")),
        ("forest trees=10", "", 9),
        ("knn", "", 30),  # Its slopes scatter twice as widely, so their median needs more runs.
    ],
)
def test_probabilities_hold_for_fresh_patients(classifier, reducer, runs):
    slopes, briers = simulation.calibration(partial(simulation.cohort, 100, visits=20), classifier, reducer, runs)
    assert 0.8 <= np.median(slopes) <= 1.25
    assert briers.max() < 0.25  # A coin's.


@pytest.mark.parametrize(("patients", "loss", "reduces"), [(200, 0.5, False), (2000, 2, True)])
def test_auto_keeps_its_promise(patients, loss, reduces):
    kept_promise, shares = simulation.promises(patients, "boundary", loss, 10)
    assert kept_promise >= 0.9
    assert (np.median(shares) < 0.5) == reduces
