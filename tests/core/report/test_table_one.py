import numpy as np
import pytest
from click.testing import CliRunner

from parelab.core.cli import cli
from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.errors import InputError
from parelab.core.report import table_one
from parelab.core.report.table import INDENT

WARD = """mrn,age (years),smoker,stage,outcome
1,50,0,I,well
1,60,0,I,well
2,70,1,II,well
3,,0,III,well
4,60,1,II,ill
5,80,1,III,ill
5,70,0,,ill
"""


def lines(table):
    """By characteristic and label, the other cells."""
    found, name = {}, ""
    for caption, *cells in table.rows:
        if caption.startswith(INDENT):
            found[name, caption.strip()] = cells
        else:
            name = caption.partition(",")[0]
            found[name] = cells
    return found


def test_counts_shares_and_quartiles_by_outcome(read):
    table = table_one.by_column(read(WARD).data)
    assert table.header == ["Characteristic", "All", "ill", "well", "SMD"]
    found = lines(table)
    assert found["Rows"] == ["7", "3", "4", ""]
    assert found["Patients"] == ["5", "2", "3", ""]
    assert found["age (years)"] == ["65 (60–70)", "70 (65–75)", "60 (55–65)", "1.00"]
    assert found["age (years)", "(missing)"] == ["1 (14.3%)", "0 (0.0%)", "1 (25.0%)", ""]
    assert found["smoker: 1"][:3] == ["3 (42.9%)", "2 (66.7%)", "1 (25.0%)"]
    assert float(found["smoker: 1"][3]) == pytest.approx((2 / 3 - 1 / 4) / np.sqrt((2 / 9 + 3 / 16) / 2), abs=0.005)
    assert found["stage", "II"][:3] == ["2 (33.3%)", "1 (50.0%)", "1 (25.0%)"]
    assert "mrn" not in table.text()


def test_the_difference_in_many_labels_is_their_mahalanobis_distance():
    one, other = np.array([0.5, 0.3, 0.1, 0.1]), np.array([0.2, 0.3, 0.1, 0.4])
    attributes = [Attribute("stage", Kind.NOMINAL, tuple("abcd")), Attribute("y", Kind.NOMINAL, ("no", "yes"))]
    values = np.array([[stage, outcome] for outcome in (0.0, 1.0) for stage in range(4)])
    table = table_one.by_column(Dataset.of("d", attributes, values, np.concatenate([one, other])))
    covariance = sum(np.diag(shares) - np.outer(shares, shares) for shares in (one, other))[1:, 1:] / 2
    gap = (one - other)[1:]
    assert lines(table)["stage"][-1] == f"{np.sqrt(gap @ np.linalg.solve(covariance, gap)):.2f}"


def test_untidy_columns_and_rows_with_no_outcome_are_all_counted(mixed):
    data = mixed().changed(["class"], lambda old, values: (old, np.where(np.arange(400) < 390, values, np.nan)))
    table = table_one.by_column(data)
    assert table.header[1:] == ["All", "well", "ill", "rare", "(missing)"]
    found = lines(table)
    assert sum(map(int, found["Rows"][1:])) == 400
    assert found["unmeasured", "(missing)"][0].endswith("(100.0%)")
    assert " to " in found["seen"][0]
    with pytest.raises(InputError, match="more than 12 values"):
        table_one.by_column(data, "glucose")


def test_rare_labels_are_pooled_and_none_is_lost():
    codes = np.repeat(np.arange(30.0), np.arange(30) + 1)
    attributes = [Attribute("code", Kind.NOMINAL, tuple(map(str, range(30)))), Attribute("y", Kind.NOMINAL, ("a",))]
    rows = table_one.by_column(Dataset.of("d", attributes, np.column_stack([codes, 0 * codes]))).rows[2:]
    assert [rows[0][0].strip(), rows[-1][0].strip()] == ["29", "(11 others)"]
    assert sum(int(row[1].split()[0]) for row in rows) == len(codes)


def test_the_command_sets_a_test_file_beside_the_data_after_the_same_edits(tmp_path):
    (tmp_path / "a.csv").write_text(WARD)
    (tmp_path / "b.csv").write_text("OUTCOME,stage,Age (years),mrn\nill,III,999,8\nwell,I,40,9\nwell,I,44,9\n")
    step = "missing attributes='age (years)' codes=999"
    words = ["describe", tmp_path / "a.csv", "--step", step, "--test", tmp_path / "b.csv", "-o", tmp_path / "t.csv"]
    assert CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False).exit_code == 0
    written = (tmp_path / "t.csv").read_text("utf-8-sig")
    assert "Patients,5,2," in written
    assert "outcome: ill,3 (42.9%),1 (33.3%)," in written
    assert "65 (60–70),42 (41–43)," in written
