from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from click.testing import CliRunner

from parelab.core.classify import CLASSIFIERS, Svm
from parelab.core.cli import cli
from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.data.loading import Source
from parelab.core.errors import InputError
from parelab.core.evaluate import Model, Recipe
from parelab.core.preprocess import STEPS
from parelab.core.report.risk import risk_headline
from parelab.core.store import save_model
from parelab.core.training.assessment import assess
from parelab.core.training.data_setup import DataSetup
from parelab.core.training.form import form_of

PATIENT = {"glucose": 150.0, "bmi": 33.0, "pain": 2.0}


def predicted(model, values):
    """By the route that a file takes."""
    row = [[values.get(attribute.name, np.nan) for attribute in model.predictors]]
    return model.predict(Dataset.of("one", model.predictors, np.array(row))).probabilities[0, model.positive]


@pytest.fixture(scope="module")
def model(mixed):
    steps = ("missing attributes=glucose codes=0", "rename attributes=bmi to='bmi (kg/m2)'")
    setup = DataSetup(Source("ward.csv"), tuple(map(STEPS.parse, steps)))
    return Model.train(setup.edited(mixed(classes=2)), Recipe(Svm(C=1.0)), setup)


@pytest.mark.parametrize("kind", list(CLASSIFIERS))
def test_the_risk_is_a_files_and_its_drivers_are_shapley_values(kind, mixed):
    model = Model.train(mixed(), Recipe(kind().plain()))
    patient = {**model.typical, **PATIENT}
    found = assess(model, patient)
    assert found.risk == pytest.approx(predicted(model, patient), abs=1e-5)
    assert found.typical_risk == pytest.approx(predicted(model, model.typical), abs=1e-5)

    def risk_with(names):
        return predicted(model, {**model.typical, **{name: PATIENT[name] for name in names}})

    gains = [
        risk_with(order[: order.index("bmi") + 1]) - risk_with(order[: order.index("bmi")])
        for order in permutations(PATIENT)
    ]
    effects = {driver.field.name: driver.effect for driver in found.drivers}
    assert effects["bmi"] == pytest.approx(np.mean(gains), abs=1e-5)


def test_among_many_values_the_effects_add_up_and_the_real_cause_leads():
    random = np.random.default_rng(0)
    values = random.normal(size=(600, 12))
    attributes = [*(Attribute(f"x{at}") for at in range(12)), Attribute("y", Kind.NOMINAL, ("no", "yes"))]
    data = Dataset.of("d", attributes, np.column_stack([values, values[:, 7] + random.normal(size=600) > 0]))
    model = Model.train(data, Recipe(Svm(C=1.0)))
    found = assess(model, {f"x{at}": 1.0 for at in range(1, 12)})
    assert found.drivers[0].field.name == "x7"
    assert sum(driver.effect for driver in found.drivers) == pytest.approx(found.risk - found.typical_risk)
    assert "1 of 12 values are not given" in found.cautions[0]


def test_values_are_checked_against_what_was_trained_on(model):
    high = model.ranges["glucose"][1]
    assert "is outside" in assess(model, {"glucose": high + 1}).cautions[0]
    for values, message in (({"glucose": 10 * high}, "far outside"), ({"glucose": 0}, "as missing"), ({}, "at least")):
        with pytest.raises(InputError, match=message):
            assess(model, values)


def test_a_score_is_never_called_a_risk_and_an_old_model_needs_no_typical_patient(model):
    old = replace(model, typical={}, pipeline=replace(model.pipeline, calibration=None))
    found = assess(old, {"glucose": 150})
    assert "not a risk" in risk_headline(old, found)
    assert [driver.field.name for driver in found.drivers] == ["glucose"]


def test_the_command_lists_the_form_and_reads_it(model, tmp_path):
    save_model(model, tmp_path / "m.model")

    def run(*pairs):
        return CliRunner().invoke(cli, ["risk", str(tmp_path / "m.model"), *pairs], catch_exceptions=False).output

    assert "none, mild, it's bad" in run()
    said = run("Glucose=150", "bmi=33", "pain=it's bad", "seen=2021-03-04")
    values = {"glucose": 150, "bmi (kg/m2)": 33, "pain": 2, "seen": 1614816000000}
    assert f"'ill' is {100 * predicted(model, values):.1f}%" in said
    assert "33 kg/m2" in said
    for pair, message in (("sugar=1", "takes no"), ("pain=mil", "'mild'?"), ("bmi=x", "a number"), ("bmi", "once")):
        assert message in run(pair)


def test_a_derived_predictor_is_worked_out_and_not_asked_for(mixed):
    steps = ("derive name=ratio formula='glucose / bmi'", "bands attributes=ratio cuts=4,5 name=level")
    setup = DataSetup(Source("ward.csv"), tuple(map(STEPS.parse, steps)))
    model = Model.train(setup.edited(mixed(classes=2)), Recipe(Svm(C=1.0)), setup)
    assert {"ratio", "level"} == {field.name for field in form_of(model) if field.derivation}
    found = assess(model, {"glucose": 150, "bmi": 25})
    assert {driver.field.name: driver.value for driver in found.drivers}["ratio"] == 6
    assert found.risk == pytest.approx(predicted(model, {"glucose": 150, "bmi": 25}))
