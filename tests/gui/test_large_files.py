"""A large file opens as a marked sample, and is reduced whole."""

import numpy as np
import pytest

from parelab.core.data.loading import Source, load
from parelab.core.data.pieces import sizes
from parelab.core.reduce import REDUCERS
from parelab.gui.dialogs.importing import ImportDialog

ROWS = 9000


@pytest.fixture
def large(tmp_path, monkeypatch):
    """Long lines, so that it has more than the sample takes."""
    monkeypatch.setattr(sizes, "LARGE_BYTES", 1000)
    values = np.random.default_rng(0).normal(size=ROWS)
    lines = (f"{value:.4f},{' ' * 1200}{'ill' if value > 0.3 else 'well'}\n" for value in values)
    (tmp_path / "large.csv").write_text("level,outcome\n" + "".join(lines), "utf-8")
    return tmp_path / "large.csv"


def test_the_sample_is_marked_and_all_rows_are_reduced_and_added(user, large, tmp_path):
    user.open(large)
    user.click(user.window.findChild(ImportDialog).import_button)
    sampled = len(user.session.data)
    assert sampled < ROWS and "(a sample)" in user.window.windowTitle()
    assert f"A sample of {sampled:,} rows" in user.window.workspace.cornerWidget().text()

    reduce = user.tab("Reduce")
    user.session.update(reducer=REDUCERS.parse("random keep=1% weights=true"))
    user.click(reduce.run_button)
    assert "Kept 90 of 9,000 rows" in reduce.summary.text()
    user.click(reduce.exports.export_button, "PareLab", tmp_path / "kept.arff")
    assert "90 of 9,000 rows" in (tmp_path / "kept.arff").read_text("utf-8")

    user.pick(user.window.menuBar(), "Add new rows", tmp_path / "kept.arff", large, tmp_path / "more.arff")
    more = load(Source(str(tmp_path / "more.arff"))).data
    assert (len(more), more.weights.sum()) == (180, pytest.approx(2 * ROWS))


def test_it_can_be_opened_whole(user, large):
    user.open(large)
    dialog = user.window.findChild(ImportDialog)
    user.choose(dialog.rows, "The whole file")
    user.wait()
    user.click(dialog.import_button)
    assert len(user.session.data) == ROWS and "sample" not in user.window.windowTitle()
