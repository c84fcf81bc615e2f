"""Workbooks, Parquet, LIBSVM, and the files of statistics packages."""

import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet
from python_calamine import CalamineWorkbook

from parelab.core.classify import NaiveBayes
from parelab.core.data.loading import Source, load
from parelab.core.data.saving import export
from parelab.core.data.table import workbook
from parelab.core.errors import InputError
from parelab.core.evaluate import Model, Recipe
from parelab.core.store.migrations.percentages import keep_workbook_fractions
from parelab.core.store.migrations.records import Records

CASES = Path(__file__).parents[2] / "cases"


def book_of(rows, percent_column=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell in book.active[percent_column] if percent_column else ():
        cell.number_format = "0.0%"
    return book


@pytest.fixture
def read_book(tmp_path):
    def read_book(book, **answers):
        book.save(tmp_path / "book.xlsx")
        return load(Source(str(tmp_path / "book.xlsx"), answers))

    return read_book


@pytest.mark.parametrize("name", ["ward.sav", "ward.dta", "ward.xpt"])
def test_statistics_packages_give_labels_gaps_and_units(name, cells):
    data = load(Source(str(CASES / "formats" / name))).data
    assert cells(data)[:2] == [["2021-03-25T00:00:00", 61.125, 0, "alive"], ["2021-04-02T00:00:00", None, 3, "dead"]]
    assert data.attribute("weight").unit == "kg"


@pytest.mark.parametrize("suffix", ["sav", "dta", "sas7bdat", "xpt", "por", "parquet", "xls", "ods"])
def test_a_damaged_file_is_refused(read, suffix):
    with pytest.raises(InputError, match="cannot be read"):
        read(b"\xd0\xcf\x11\xe0 cut short", f"table.{suffix}")


def test_parquet_gives_the_same_table_as_csv(read, tmp_path):
    columns = {
        "seen": [datetime.datetime(2021, 3, 25, 8, tzinfo=datetime.UTC), None],
        "dose": pa.array([1.125, 0.1], pa.float32()),
        "stay": [datetime.timedelta(hours=26), datetime.timedelta(minutes=5)],
        "nested": [[1], [2, 3]],
        "c": pa.array(["no", "yes"]).dictionary_encode(),
    }
    parquet.write_table(pa.table(columns), tmp_path / "t.parquet")
    loaded = load(Source(str(tmp_path / "t.parquet")))
    as_csv = read("seen,dose,stay,c\n2021-03-25 08:00,1.125,26:00,no\n,0.1,0:05,yes\n")
    assert loaded.data.fingerprint == as_csv.data.fingerprint
    assert "'nested'" in loaded.notes[0]


def test_libsvm_keeps_every_digit_and_pads_a_later_file(read, tmp_path):
    data = read("# made by hand\n+1 1:0.30000000000000004 3:2\n-1 2:-7 # odd\n-1\n", "t.txt").data
    assert data.values.tolist() == [[0.1 + 0.2, 0, 2, 1], [0, -7, 0, 0], [0, 0, 0, 0]]
    assert export(data, tmp_path / "out.libsvm") == []
    assert (tmp_path / "out.libsvm").read_text() == "1 1:0.30000000000000004 3:2\n-1 2:-7\n-1\n"
    (tmp_path / "new.svm").write_text("1 1:5\n")
    assert load(Source(str(tmp_path / "new.svm")), data.predictors).data.values.tolist() == [[5, 0, 0, 0]]


def test_libsvm_export_says_what_it_recoded(read, tmp_path):
    data = read("patient_id,x,pain,c\n71,2,mild,no\n85,,none,yes\n93,4,,no\n").data
    notes = " ".join(export(data, tmp_path / "out.libsvm"))
    assert (tmp_path / "out.libsvm").read_text() == "0 1:2 2:1\n1 1:3 3:1\n0 1:4\n"
    assert all(said in notes for said in ("'patient_id'", "1 for 'yes'", "'pain'", "'x' are written as the mean"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 1:2\n1,2 1:3\n", "line 2: .* LIBSVM"),
        ("1 3:2 1:1\n", "line 1"),
        ("1 99999999:1", "at most"),
    ],
)
def test_libsvm_refusals(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, "t.libsvm")


def test_percentages_and_merged_cells_in_each_kind_of_workbook(read, read_book):
    expected = read("site,hba1c,event\nnorth,6.5%,no\nnorth,7%,yes\nsouth,5.4%,no\n").data
    rows = [["site", "hba1c", "event"], ["north", 0.065, "no"], [None, 0.07, "yes"], ["south", 0.054, "no"]]
    book = book_of(rows, "B")
    book.active.merge_cells("A2:A3")
    others = [load(Source(str(CASES / "formats" / name))) for name in ("percent.xls", "percent.ods")]
    for loaded in (read_book(book), *others):
        assert (loaded.data.fingerprint, loaded.data.attributes) == (expected.fingerprint, expected.attributes)
    assert read_book(book, percent="fraction").data.column("hba1c").tolist() == [0.065, 0.07, 0.054]


def test_merged_ids_keep_a_patients_rows_together():
    data = load(Source(str(CASES / "field" / "id_merged_cells.xlsx"))).data
    assert np.bincount(data.column(data.roles.patient).astype(int)).tolist() == [4] * 12


def test_a_model_trained_on_fractions_stays_right(read, read_book):
    rows = [["hba1c", "c"], *([n / 1000, "yes" if n > 65 else "no"] for n in range(45, 90))]
    fractions = read_book(book_of(rows)).data
    model = Model.train(fractions, Recipe(NaiveBayes()))
    predictions = model.predict(read_book(book_of(rows, "A")).data)
    assert np.array_equal(predictions.scores, model.predict(fractions).scores)
    assert "was a fraction in training" in predictions.notes[0]

    points = read("hba1c,c\n" + "".join(f"{value * 100:.1f},{label}\n" for value, label in rows[1:])).data
    model = Model.train(points, Recipe(NaiveBayes()))
    assert np.array_equal(model.predict(read_book(book_of(rows, "A")).data).scores, model.predict(points).scores)


def test_a_format_1_project_reads_later_files_as_fractions():
    sources = [{"type": "source", "fields": {"path": path, "answers": {"map": {}}}} for path in ("a.XLSX", "a.csv")]
    keep_workbook_fractions(Records(sources))
    assert [source["fields"]["answers"]["map"] for source in sources] == [{"percent": "fraction"}, {}]


def test_what_a_workbook_hides_is_counted(read_book, cells):
    rows = [["x", "stay", "c"], [3, datetime.timedelta(hours=30), "a"], ["#NAME?", datetime.time(1, 30), "b"]]
    book = book_of([*rows, ["=A2*2", None, "a"], [5, None, "b"]])
    hidden = book.create_sheet("lookup")
    hidden.sheet_state = "hidden"
    for n in range(50):
        hidden.append([n, n])
    loaded = read_book(book)
    assert cells(loaded.data) == [[3, 1800, "a"], [None, 90, "b"], [None, None, "a"], [5, None, "b"]]
    for said in ("1 hidden sheet", "1 formula with no saved value", "#NAME?"):
        assert said in " ".join(loaded.notes)


def test_a_far_away_cell_does_not_fill_in_the_sheet(read_book, cells, monkeypatch):
    class WithoutSheets:
        """calamine allocates the rectangle as it opens a sheet, where Python cannot measure it."""

        def __init__(self, stream):
            self.sheets_metadata = CalamineWorkbook.from_filelike(stream).sheets_metadata

        from_filelike = classmethod(lambda cls, stream: cls(stream))
        __enter__ = lambda self: self  # noqa: E731
        __exit__ = lambda self, *error: None  # noqa: E731

    monkeypatch.setattr(workbook, "CalamineWorkbook", WithoutSheets)
    book = book_of([["x", "seen", "c"], [0.03, datetime.date(2021, 3, 25), "a"], [0.05, None, "b"]], "A")
    book.active["CV1048576"] = " "
    assert cells(read_book(book).data) == [[3, "2021-03-25T00:00:00", "a"], [5, None, "b"]]
