import csv

import numpy as np
import pytest
from click.testing import CliRunner
from shell_words import words_of

from parelab.core.cli import cli
from parelab.core.data.loading import Source
from parelab.core.preprocess import STEPS
from parelab.core.training.data_setup import DataSetup


@pytest.fixture
def setup_of():
    return lambda *specs, **settings: DataSetup(Source("table.csv"), tuple(map(STEPS.parse, specs)), **settings)


@pytest.fixture
def edited(read, setup_of):
    """A table's text after these steps."""
    return lambda text, *specs, **settings: setup_of(*specs, **settings).edited(read(text).data)


@pytest.fixture
def texts():
    """A column's values as they read."""
    return lambda data, name: [data.attribute(name).text(value) for value in data.column(name)]


def _invented_visits():
    """120 visits of 60 patients, of whom the first 5 are children. Two of the wards are rare."""
    random = np.random.default_rng(0)
    yield ["mrn", "dob", "seen", "age", "weight (kg)", "height", "ward", "code", "status"]
    for visit in range(120):
        patient = visit // 2
        age = 10 if patient < 5 else 30 + patient
        weight = int(random.normal(80, 15))
        ward = {20: "eye", 22: "ear"}.get(visit, "medical" if visit % 3 else "surgical")
        status = "well" if weight + random.normal(0, 8) < 82 else random.choice(["ill", "dead"])
        born = f"{2020 - age}-01-{patient % 28 + 1:02}"
        code = random.choice(["I50.9", "I21.4", "E11.9", "J18"])
        seen = f"2020-0{9 - visit % 2}-15"
        yield [f"K{patient:03}", born, seen, age, weight, 999 if visit == 30 else 160 + visit % 25, ward, code, status]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command with these steps, in a folder that holds visits.csv."""
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "visits.csv").open("w", newline="") as file:
        csv.writer(file).writerows(_invented_visits())

    def run(line, *steps, code=0):
        words = [*words_of(line), *(word for step in steps for word in ("--step", step))]
        result = CliRunner().invoke(cli, words, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
