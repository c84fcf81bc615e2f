from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner

from parelab.core.cli import cli
from parelab.core.data.pieces import sample
from parelab.core.stream import summary


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch, tmp_path):
    """A few thousand rows are a large file: many pieces, a sample that misses most rows, and a small summary."""
    monkeypatch.setattr(sample, "PIECE_BYTES", 20_000)
    monkeypatch.setattr(sample, "SAMPLE_BYTES", 25_000)
    monkeypatch.setattr(summary, "SUMMARY_CELLS", 0)
    monkeypatch.setattr(summary, "_LEAST_ROWS", 900)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run():
    def run(*words, status=0):
        result = CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture(scope="session")
def visits():
    """Lines of an invented export, sorted by outcome: three visits a patient, and a rare class at the very end."""

    @cache
    def made(rows, seed):
        random = np.random.default_rng(seed)
        lines = ["patient_id,glucose,bmi,smoker,ward,seen,outcome"]
        for row in range(rows):
            code = 2 if row >= rows - 12 else int(row >= 0.6 * rows)
            bmi = "NA" if random.random() < 0.05 else f"{random.normal(26 + 3 * code, 3):.1f}"
            seen = np.datetime64("2020-01-01") + np.timedelta64(row // 20, "D")
            cells = [f"P{row // 3}", f"{random.normal(100 + 35 * code, 15):.2f}", bmi, random.integers(2)]
            cells += [random.choice(["north", "south"]), f"{seen.item():%d/%m/%Y}", ("well", "ill", "dying")[code]]
            lines.append(",".join(map(str, cells)))
        return lines

    return lambda rows=6000, seed=0: list(made(rows, seed))


@pytest.fixture
def written(tmp_path):
    def written(lines, name="visits.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(("\n".join(lines) + "\n").encode())
        return name

    return written
