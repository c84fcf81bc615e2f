"""Tables as people really save them: each gives the right values, or a question that names the column."""

from pathlib import Path

import numpy as np
import pytest

from parelab.core.data import Kind
from parelab.core.data.arff.reader import read_arff
from parelab.core.data.loading import Source, load, preview
from parelab.core.data.matching import match
from parelab.core.data.saving import export
from parelab.core.errors import InputError

FIELD = Path(__file__).parents[2] / "cases" / "field"


def field(name, **answers):
    return load(Source(str(FIELD / name), {key.replace("_", "-"): answer for key, answer in answers.items()}))


def table(*cells, name="x", repeat=1):
    """A column between a measurement and an outcome."""
    rows = (f'{60 + 1.5 * n},"{cell}",{"ab"[n % 2]}\n' for n, cell in enumerate(cells * repeat))
    return f"weight,{name},c\n" + "".join(rows)


@pytest.mark.parametrize(
    ("name", "first_row"),
    [
        ("blood_pressure.csv", [59.6, 140, 94, "1"]),
        ("duration_hmm.csv", [59.6, 177, "1"]),
        ("icd9_codes.csv", [59.6, "345.1", "1"]),
        ("keel_glued_attribute.dat", [5.72, 59.6, "positive"]),
        ("libsvm_dense.txt", [5.72, 59.6, "1"]),
        ("minus_is_negative.csv", [5.72, "+", "1"]),
        ("orange_three_rows.tab", ["yes", 5.72, 59.6]),
        ("r_row_names.csv", [1, 5.72, 59.6, "yes"]),
        ("spss.sav", [5.72, 59.6, "1"]),
        ("survey_three_headers.csv", ["yes", "farm", "yes"]),
        ("units_row_train.csv", [151, 59.6, "yes"]),
        ("unlabelled_total_row.csv", [5.72, 59.6, "1"]),
    ],
)
def test_read_with_no_question(name, first_row, cells):
    data = field(name).data
    assert (len(data), cells(data)[0], len(data.outcome.labels)) == (40, first_row, 2)


@pytest.mark.parametrize(
    ("name", "named", "option", "answer", "first_values"),
    [
        ("checkbox_combined.csv", "'symptoms'", "codes", "labels", ["1", "1,3"]),
        ("ct_undetermined.csv", "'Ct'", "text", "missing", [34.42, None]),
        ("none_means_zero.csv", "'cigarettes per day'", "none", "zero", [0, 15]),
        ("none_means_zero.csv", "'cigarettes per day'", "none", "missing", [None, 15]),
        ("sas_day_numbers.csv", "'visit_date'", "day-numbers", "sas", ["2020-03-26T00:00:00", "2020-04-04T00:00:00"]),
        ("weight_some_lb.csv", "'weight'", "units", "missing", [None, 94]),
        ("weight_some_lb.csv", "'weight'", "units", "same", [150, 94]),
        ("no_header_labels.csv", "line 1", "header", "0", ["severe", "severe"]),
        ("space_separated.data", "line 1", "header", "0", [59.6, 58.4]),
    ],
)
def test_asked(name, named, option, answer, first_values, cells):
    with pytest.raises(InputError, match=f"{named}.*--{option} {answer}"):
        field(name)
    data = field(name, **{option: answer}).data
    assert (len(data), [row[1] for row in cells(data)[:2]]) == (40, first_values)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (("20/40", "20/20", "20/200"), Kind.NOMINAL),
        (("1:40", "1:20", "1:10"), Kind.NOMINAL),
        (("1 day", "2 weeks", "3 months"), Kind.NOMINAL),
        (("1st", "2nd", "3rd"), Kind.NOMINAL),
        (("1,2,3", "1", "2,3"), Kind.NOMINAL),
        (("total", "partial", "subtotal"), Kind.NOMINAL),
        (("5.10", "5.25", "6.0", "6"), Kind.NUMERIC),
        (("0", "5 mg", "10mg"), Kind.NUMERIC),
        (("98", "None", "140"), Kind.NUMERIC),
    ],
)
def test_lookalikes_raise_no_question_and_lose_no_row(read, values, kind):
    data = read(table(*values, repeat=4)).data
    assert (data.attribute("x").kind, len(data)) == (kind, 4 * len(values))


def test_codes_that_differ_only_in_zeros(read):
    with pytest.raises(InputError, match=r"'x'.*--codes labels"):
        read(table("345.1", "345.10", "401.9", repeat=4))
    assert len(read(table("345.1", "345.10", "401.9", repeat=4), codes="labels").data.attribute("x").labels) == 3


def test_day_numbers_in_a_column_not_named_as_a_date(read):
    text = table("44280", "44290", "44311", "44400", "44402", name="seen")
    assert "--day-numbers 'seen=excel'" in read(text).notes[0]
    assert read(text, **{"day-numbers:seen": "excel"}).data.attribute("seen").kind is Kind.DATE


def test_a_minus_beside_a_plus_is_a_label():
    assert not np.isnan(field("minus_is_negative.csv").data.column("receptor")).any()


def test_row_names_and_declared_roles(read):
    assert field("r_row_names.csv").data.roles.ignored == ("column_1",)
    assert read('"x" "c"\n"a b" 1.5 "no"\n"d"  2.5 "yes"\n').data.roles.ignored == ("column_1",)
    data = read("c\tgrade\twho\tx\nd\td\tstring\tc\nclass\t\tmeta\t\nno\t3\tAnn\t0.5\nyes\t7\tBo\t2\n").data
    assert (data.outcome.name, [(a.name, a.kind) for a in data.predictors]) == (
        "c",
        [("grade", "nominal"), ("x", "numeric")],
    )


def test_an_extra_last_column_is_not_taken_for_row_names(read):
    with pytest.raises(InputError, match="4 values, 3 expected"):
        read("patient_id,x,c\nP1,5,a,seen\nP2,6,b,gone\n")


ROWS = [f"{'north' if n < 5 else 'south'},{10 + n},{3.5 + n},{'ab'[n % 2]}" for n in range(10)]


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, "Totaal,145,80,"],
        [*ROWS, ",145,,"],
        [",145,80,", *ROWS],
        [*ROWS, "", ",145,80,", ",14.50,8.000,"],
        [*ROWS[:5], "north total,60,27.5,", *ROWS[5:], "south total,85,52.5,", "All,145,80,"],
        ["Where do you live?,How old are you?,Your dose?,Admitted?", *ROWS],
        ["-,-,-,-", *ROWS],
        ["name,years,10^9/L,a or b", *ROWS],
    ],
)
def test_rows_that_are_no_patients(read, rows):
    def read_rows(rows):
        return read("\n".join(["site,age,dose,c", *rows])).data

    assert read_rows(rows).fingerprint == read_rows(ROWS).fingerprint


@pytest.mark.parametrize("last", ["south,145,9,a", "south,14.5,8,a", "south,900,700,a"])
def test_an_unusual_last_patient_stays(read, last):
    assert len(read("\n".join(["site,age,dose,c", *ROWS, last])).data) == 11


def test_a_surveys_headings_above_tick_boxes(read):
    rows = "".join(f"{30 + n},{'Cough' * (n % 2)},{'Yes' if n % 4 else 'No'}\n" for n in range(30))
    assert len(read("Age?,Symptoms,Admitted\nOpen-Ended Response,Cough,Response\n" + rows).data) == 30


def test_a_first_row_of_gaps_is_no_row_of_units(read):
    assert len(read("x,y\nNA,NA\n3,4\n5,6\n7,8\n").data) == 4


def test_rows_like_the_first_are_not_dropped_as_headers():
    assert len(field("no_header_labels.csv", header="1").data) == 39


def test_an_assumed_encoding_is_said_and_can_be_changed():
    assert "windows-1252" in field("gbk.csv").notes[0]
    loaded = field("gbk.csv", encoding="gbk")
    assert (loaded.data.outcome.name, loaded.notes) == ("结局", ())


def test_undecodable_bytes_are_never_replaced(read):
    content = "x,c\n3,高\n5,低\n".encode("shift_jis")
    with pytest.raises(InputError, match="--encoding"):
        read(content)
    with pytest.raises(InputError, match="line 2: this is not utf-8"):
        read(content, encoding="utf-8")
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        read(content, encoding="klingon")
    assert set(read(content, encoding="shift_jis").data.outcome.labels) == {"高", "低"}


def test_garbled_labels_are_not_merged_by_case(read):
    assert len(read(b"x,c\n3,\xb8\xdf\xc0\xb4\n5,\xb8\xdf\xe0\xb4\n").data.outcome.labels) == 2


@pytest.mark.parametrize("heading", ["glucose (mg/dL)\n", "glucose [mg/dl]\n", "glucose\nmg/dL\n"])
def test_units_are_checked_wherever_they_are_written(read, heading, tmp_path):
    export(read(heading + "90\n150\n120\n").data, tmp_path / "training.arff")
    training = load(Source(str(tmp_path / "training.arff"))).data.attributes
    assert match(read("glucose (MG/DL)\n95\n").data, training).data.values.tolist() == [[95]]
    for other in ("glucose (mmol/L)\n5.5\n", "glucose\nmmol/L\n5.5\n", "glucose\n5.5 mmol/L\n"):
        with pytest.raises(InputError, match="in mmol/L here"):
            match(read(other).data, training)


def test_brackets_that_hold_no_unit(read):
    data = read("score (baseline),grip (L),c\n3,4,a\n5,6,b\n").data
    assert [attribute.unit for attribute in data.attributes] == ["", "", ""]


def test_a_later_file_is_split_and_dated_as_the_training_file_was(read, cells, tmp_path):
    training = read("BP,seen,c\n140/90,2021-03-25,a\n120/80,2021-04-02,b\n").data
    (tmp_path / "new.csv").write_text("BP,seen\n45/30,44280\n")
    new = preview(Source(str(tmp_path / "new.csv")), training.attributes[:-1]).data
    assert cells(new) == [[45, 30, "2021-03-25T00:00:00"]]


@pytest.mark.parametrize(
    ("pattern", "text", "moment"),
    [
        ("dd/MM/yy", "03/04/68", "1968-04-03T00:00:00"),
        ("dd/MM/yy", "03/04/1955", "1955-04-03T00:00:00"),
        ("HH:mm:ss.S", "14:30:00.5", "1970-01-01T14:30:00.005000"),
        ("yyyy-MM-dd kk:mm", "2021-03-05 24:30", "2021-03-05T00:30:00"),
        ("yyyy-MM-dd KK:mm a", "2021-03-05 00:30 PM", "2021-03-05T12:30:00"),
        ("d MMM yyyy", "5 September 2021", "2021-09-05T00:00:00"),
        ("d MMMM yyyy", "5 sep 2021", "2021-09-05T00:00:00"),
    ],
)
def test_dates_as_java_reads_them(pattern, text, moment, cells):
    data, _ = read_arff(f'@relation r\n@attribute d date "{pattern}"\n@data\n"{text}"')
    assert cells(data) == [[moment]]
