"""Reading in pieces gives what reading whole does, or says which line is to blame."""

import gzip
from dataclasses import replace
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet
import pytest

from parelab.core.data.loading import Source, load
from parelab.core.data.pieces.labels import joined
from parelab.core.data.saving import export
from parelab.core.errors import InputError
from parelab.core.stream.large_file import LargeFile
from parelab.core.training.data_setup import DataSetup

UNSAMPLED = 3333


def in_pieces(path, **answers):
    file = LargeFile(DataSetup(Source(path, answers)), convert=replace)
    parts = [rows for rows, _ in file.scan("", lambda rows, number, hint: (rows, None))]
    assert len(parts) > 3 and len(file.sample) < file.rows / 2
    return file.completed(joined(parts))


def changed(lines, column, text, line=UNSAMPLED):
    cells = lines[line - 1].split(",")
    cells[column] = text
    return [*lines[: line - 1], ",".join(cells), *lines[line:]]


FORMS = {
    "plain": lambda lines: lines,
    "title, gaps and total": lambda lines: [
        "Ward report",
        "",
        *lines[:900],
        "",
        ",,,,,,",
        *lines[900:],
        "Total,9,,,,,",
    ],
    "repeated header": lambda lines: [*lines[:UNSAMPLED], *lines[:1], *lines[UNSAMPLED:]],
    "decimal commas": lambda lines: [line.replace(",", ";").replace(".", ",") for line in lines],
    "windows line ends": lambda lines: [line + "\r" for line in lines],
    "values over two lines": lambda lines: [line.replace("north", '"north\nwing"') for line in lines],
    "late label": lambda lines: changed(lines, 4, "east"),
    "late spelling": lambda lines: changed(lines, 4, "NORTH"),
    "late gap": lambda lines: changed(lines, 1, "n/a"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_as_it_does_whole(form, visits, written, cells):
    path = written(FORMS[form](visits()))
    whole = load(Source(path)).data
    pieces = in_pieces(path)
    assert cells(pieces) == cells(whole)
    assert pieces.predictors == whole.predictors
    assert pieces.roles.patient == "patient_id"
    assert pieces.row_ids.tolist() == whole.row_ids.tolist()


@pytest.mark.parametrize("name", ["a.csv.gz", "a.arff", "a.arff.gz", "a.parquet", "one-group.parquet", "a.parquet.gz"])
def test_every_format_gives_the_same_rows(name, visits, written, cells):
    whole = load(Source(written(visits()))).data
    if "parquet" in name:
        table = pyarrow.csv.read_csv("visits.csv")
        pyarrow.parquet.write_table(table, name, row_group_size=None if "one" in name else 700)
        if name.endswith(".gz"):
            Path(name).write_bytes(gzip.compress(Path(name).read_bytes()))
    else:
        export(whole, Path(name))
    assert cells(in_pieces(name)) == cells(whole)


def test_a_folder_is_its_files_in_order_of_name(visits, written, cells):
    lines = visits()
    written(lines[:2000], "years/2020.csv")
    written([lines[0], *lines[2000:]], "years/2021.csv")
    written(["done"], "years/_SUCCESS.csv")
    assert cells(in_pieces("years")) == cells(load(Source(written(lines))).data)
    written(changed([lines[0], *lines[2000:]], 1, "high", 1501), "years/2021.csv")
    with pytest.raises(InputError, match=r"2021\.csv: line 1501, column 'glucose'"):
        in_pieces("years")
    written(["a,b", "1,2"], "years/2021.csv")
    with pytest.raises(InputError, match=r"2021\.csv: Its format or columns differ"):
        in_pieces("years")


@pytest.mark.parametrize(
    ("column", "text", "message"),
    [
        (1, "high", "'high' is not a number.*--text 'glucose=missing'"),
        (1, "<20", "is a limit"),
        (1, '"101,5"', "cannot be read with --decimal point"),
        (3, "0.5", "--codes 'smoker=numbers'"),
        (5, "06/25/2020", "cannot be read with --dates day-first"),
        (6, "ill,extra", "8 values, 7 expected"),
    ],
)
def test_a_row_that_contradicts_the_sample_is_named_and_nothing_is_written(column, text, message, visits, written, run):
    lines = visits()
    lines[1] = changed(lines, 2, "22.5 kg", 2)[1] if "," in text and column == 1 else lines[1]
    path = written(changed(lines, column, text))
    with pytest.raises(InputError, match=f"line {UNSAMPLED}\\b.*{message}"):
        in_pieces(path, units="same")
    run("reduce", path, "--read", "pieces", "--units", "same", "--method", "random", "-o", "out.arff", status=2)
    assert [each.name for each in Path().iterdir()] == [path]


def test_the_advice_for_a_late_row_settles_it(visits, written):
    path = written(changed(changed(visits(), 3, "0.5"), 1, "high"))
    data = in_pieces(path, **{"codes:smoker": "numbers", "text:glucose": "labels"})
    assert data.column("smoker")[UNSAMPLED - 2] == 0.5
    assert data.attribute("glucose").text(data.column("glucose")[UNSAMPLED - 2]) == "high"


def test_faults_in_arff_and_in_the_sample_have_their_lines_in_the_file(visits, written):
    export(load(Source(written(visits()))).data, Path("a.arff"))
    lines = Path("a.arff").read_text("utf-8").splitlines()
    for line in (UNSAMPLED, len(lines)):
        with pytest.raises(InputError, match=f"line {line}: attribute 'glucose'"):
            in_pieces(written(changed(lines, 1, "high", line), "b.arff"))
