import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.data.loading import Source, load

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Many tests start a process, and without bytecode each would spend seconds on compiling the source.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# The tests run side by side on all cores, where idle BLAS and OpenMP threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

PUBLIC_DATA = Path(os.environ.get("PARELAB_DATA", Path(__file__).parents[2] / "shared" / "data"))


def pytest_runtest_setup(item):
    if os.name != "posix" and item.get_closest_marker("posix"):
        pytest.skip("it needs a POSIX system")


@pytest.fixture(autouse=True)
def private_log(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PARELAB_LOG", str(tmp_path_factory.getbasetemp() / "log"))


@pytest.fixture
def public():
    """The folder of public data sets, which the repository does not hold."""
    if not PUBLIC_DATA.is_dir():
        pytest.skip("the public data sets are absent; set PARELAB_DATA")
    return PUBLIC_DATA


@pytest.fixture
def read(tmp_path):
    """Load text or bytes as if from a file of this name."""

    def read(content, name="table.csv", **answers):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(Source(str(path), {key.replace("_", "-"): answer for key, answer in answers.items()}))

    return read


@pytest.fixture(scope="session")
def cells():
    """A Dataset's values as plain Python: numbers, labels, ISO dates, and None where missing."""

    def cell(attribute, value):
        if np.isnan(value):
            return None
        if attribute.kind is Kind.DATE:
            return np.datetime64(int(value), "ms").item().isoformat()
        return attribute.text(value) if attribute.is_coded else value

    return lambda data: [list(map(cell, data.attributes, row.tolist(), strict=True)) for row in data.values]


@pytest.fixture(scope="session")
def mixed():
    """Invented patients: every kind of attribute, missing values, weights, duplicates and a rare class."""

    def make(rows=400, seed=0, classes=3):
        random = np.random.default_rng(seed)
        outcome = (random.random(rows) < 0.4).astype(float)
        outcome[: 6 * (classes > 2)] = 2
        columns = {
            Attribute("glucose"): (100 + 35 * outcome + random.normal(0, 18, rows)).round(),
            Attribute("bmi"): (26 + 3 * outcome + random.normal(0, 4, rows)).round(1),
            Attribute("pain", Kind.NOMINAL, ("none", "mild", "it's bad")): (outcome + random.integers(2, size=rows))
            % 3,
            Attribute("seen", Kind.DATE): 1.6e12 + 86_400_000 * random.integers(900, size=rows),
            Attribute("remark", Kind.STRING, ("", "a, b", "50%")): random.integers(3, size=rows),
            Attribute("constant"): np.full(rows, 7.0),
            Attribute("unmeasured"): np.full(rows, np.nan),
        }
        values = np.array(list(columns.values()), float).T
        values[random.random(values.shape) < 0.04] = np.nan
        values = np.column_stack([values, outcome])
        values[-10:] = values[10:20]
        attributes = [*columns, Attribute("class", Kind.NOMINAL, ("well", "ill", "rare")[:classes])]
        return Dataset.of("invented", attributes, values, random.choice([1, 1, 2, 0.5], rows))

    return make
