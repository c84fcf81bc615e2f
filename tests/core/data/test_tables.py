import csv
import datetime
import io

import numpy as np
import openpyxl
import pytest

from parelab.core.data import Attribute, Dataset, Encoder, Kind
from parelab.core.data.loading import Source, load
from parelab.core.data.matching import match
from parelab.core.data.saving import export
from parelab.core.errors import InputError
from parelab.core.preprocess.roles import with_outcome

CLEAN = """patient_id,seen,glucose,platelets,pain,outcome
007,2021-03-25,5.4,250000,None,no
012,2021-04-02,,1020000,Mild,yes
033,2021-12-01,7.25,98500,,no
104,2022-01-15,-0.5,310000,Mild,yes
"""


def swapped(*pairs, text=CLEAN):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


SAVED_OTHERWISE = {
    "continental": swapped(
        ",", ";", "5.4", "5,4", "7.25", "7,25", "0.5", "0,5", "250000", "250.000", "98500", "98.500"
    ),
    "units": swapped("outcome\n", "outcome\n,,mmol/L,/µL,,\n"),
    "tabs": swapped(",", "\t"),
    "excel hint": "sep=;\n" + swapped(",", ";"),
    "titles": "Ward export\nPrinted:,2022-02-01\n\n" + CLEAN,
    "footer": CLEAN + "\nTotal,,12.15,1678500,,\nExported by the ward system\n",
    "empty rows and columns": "".join(f",{line},,\n,,,,,,,,\n" for line in CLEAN.splitlines()),
    "repeated header": swapped("033,", CLEAN.splitlines()[0] + "\n033,"),
    "spaces": swapped(",", " , "),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\r\n' for line in CLEAN.splitlines()),
    "thousands": swapped("250000", '"250,000"', "1020000", '"1,020,000"', "98500", "98\u00a0500"),
    "missing as NA": swapped(",,", ",NA,"),
    "missing as dash": swapped(",,", ",-,"),
    "dates": swapped(
        "2021-03-25", "25/03/2021", "2021-04-02", "2/4/21", "2021-12-01", "1-Dec-2021", "2022-01-15", '"Jan 15, 2022"'
    ),
    "typographic minus and units": swapped("-0.5", "−0.5 mmol/L", "5.4", "5.4 mmol/L", "7.25", "7.25mmol/l"),
    "guarded ids": swapped("007", '="007"', "012", "'012"),
    "old Mac": swapped("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
}


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_the_same_table_however_it_is_saved(way, read):
    assert read(SAVED_OTHERWISE[way]).data.fingerprint == read(CLEAN).data.fingerprint


def test_the_clean_table(read, cells):
    data = read(CLEAN).data
    assert cells(data)[0] == ["007", "2021-03-25T00:00:00", 5.4, 250000, "None", "no"]
    assert [attribute.name for attribute in data.predictors] == ["glucose", "platelets", "pain"]


def test_a_workbook_gives_the_same_table(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Patients")
    header, *lines = csv.reader(io.StringIO(CLEAN))
    for row in (["Ward export"], [], header):
        sheet.append(row)
    for id_, seen, glucose, platelets, pain, outcome in lines:
        sheet.append(
            [id_, datetime.date.fromisoformat(seen), float(glucose) if glucose else None, int(platelets), pain, outcome]
        )
    book.save(tmp_path / "book.xlsx")
    assert load(Source(str(tmp_path / "book.xlsx"))).data.fingerprint == read(CLEAN).data.fingerprint


@pytest.mark.parametrize(
    ("text", "option", "answer", "column"),
    [
        ('x,c\n"1,250",a\n"2,500",b\n', "decimal", "point", [1250, 2500]),
        ("x;c\n1.250;a\n2.500;b\n", "decimal", "comma", [1250, 2500]),
        ("x,c\n<4,a\n>90,b\n7,a\n", "censored", "half", [2, 90, 7]),
        ("x,c\n3,a\nhaemolysed,b\n7,a\n", "text", "missing", [3, None, 7]),
        ("x,c\n3,a\n4+,b\n7,a\n", "text", "labels", ["3", "4+", "7"]),
        ("x,c\n03/04/2021,a\n", "dates", "month-first", ["2021-03-04T00:00:00"]),
        ("3,4,a\n5,6,b\n", "header", "0", [3, 5]),
        ("x,y,c\n3,4\n5,6,b\n", "short-rows", "pad", [3, 5]),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(read, cells, text, option, answer, column):
    with pytest.raises(InputError, match=f"--{option} {answer}"):
        read(text)
    assert [row[0] for row in cells(read(text, **{option: answer}).data)] == column


def test_dates_that_lost_their_format(read, cells):
    assert cells(read("visit date,count,c\n44280.5,44280,a\n").data) == [["2021-03-25T12:00:00", 44280, "a"]]


def test_na_is_a_label_unless_the_numbers_use_it_for_gaps(read):
    assert "NA" in read("x,region\n3,NA\n5,EU\n").data.attributes[1].labels
    assert "NA" not in read("x,region\n3,NA\nNA,EU\n").data.attributes[1].labels
    assert "NA" in read("x,region\n3,NA\nNA,EU\n", na_labels="keep").data.attributes[1].labels


@pytest.mark.parametrize(
    ("content", "cause"),
    [('a,b\n1,"x\n2,y\n', "line 2: a quote"), (b"\x89PNG\0\0\1", "not a text file"), ("", "empty")],
)
def test_refusals(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_damaged_workbook(read):
    with pytest.raises(InputError, match="cannot be read"):
        read(b"PK\3\4 cut short", "book.xlsx")


def test_identifiers_are_never_predictors(read):
    rows = "".join(f"{n},{9000 + 7 * n},{n % 3},{n % 7},{'ab'[n % 2]}\n" for n in range(40))
    assert [a.name for a in read(",MRN,ward_id,acid,c\n" + rows).data.predictors] == ["ward_id", "acid"]


def test_csv_export_keeps_formulas_as_text_and_reads_back(tmp_path, cells):
    labels = ("=1+1", "@cmd", "+x", "-5", 'a,"b"')
    values = np.array([[-1.5, 0], [2, 1], [np.nan, 2], [1e-7, 3], [4, 4]])
    data = Dataset.of("t", [Attribute("=x"), Attribute("c", Kind.NOMINAL, labels)], values, np.arange(1, 6))
    export(data, tmp_path / "out.csv")
    written = list(csv.reader(io.StringIO((tmp_path / "out.csv").read_text())))
    assert [row[2] for row in written] == ["c", "'=1+1", "'@cmd", "'+x", "-5", 'a,"b"']
    assert written[0][1] == "'=x"
    again = load(Source(str(tmp_path / "out.csv"))).data
    assert (again.attributes[0].name, cells(again), again.weights.tolist()) == ("=x", cells(data), [1, 2, 3, 4, 5])


def test_matching_goes_by_name(read, cells):
    training = read("dose,sex,c\n3,1,no\n5,2,yes\n9,1,no\n").data
    matched = match(read("extra,C,Sex,dose\n1,YES,2,0\n1,maybe,2,1\n").data, training.attributes)
    assert cells(matched.data) == [[0, "2", "yes"], [1, "2", None]]
    assert matched.unseen["c"].tolist() == [False, True]
    with pytest.raises(InputError, match=r"lacks 1 .* 'sex'"):
        match(read("dose,c\n3,no\n").data, training.attributes)


def test_thousands_of_labels_make_a_bounded_matrix():
    attributes = [
        Attribute("code", Kind.NOMINAL, tuple(map(str, range(5000)))),
        Attribute("c", Kind.NOMINAL, ("a", "b")),
    ]
    data = Dataset.of("t", attributes, np.column_stack([np.arange(5000), np.arange(5000) % 2]))
    assert Encoder.fit(data).transform(data).shape == (5000, 128)


def test_an_id_in_the_last_column_stays_out_when_another_outcome_is_chosen(read):
    data = read("x,c,patient_id\n" + "".join(f"{n % 7},{'ab'[n > 29]},{n // 3}\n" for n in range(60))).data
    assert with_outcome(data, "c").roles.patient == "patient_id"


def test_the_patient_id_is_the_one_that_names_people(read):
    rows = "".join(f"{max(n, 1)},{n // 6},{n % 7},{'ab'[n % 2]}\n" for n in range(36))
    data = read("visit_id,Hosp No,x,c\n" + rows).data
    assert (data.roles.patient, data.roles.ignored) == ("Hosp No", ("visit_id",))


def test_ids_and_codes_keep_their_spelling(read, cells):
    assert cells(read("id,icd,c\n12E45,038.9,a\n1.10,250.10,b\n").data) == [
        ["12E45", "038.9", "a"],
        ["1.10", "250.10", "b"],
    ]


def test_a_later_file_is_read_in_the_training_datas_terms(read, cells, tmp_path):
    training = read("glucose,urine,gene,c\n90 mg/dL,-,AA,a\n150 mg/dL,+,aa,b\n", case="keep").data
    (tmp_path / "new.csv").write_text("glucose,urine,gene\n<5,-,aa\n-,-,AA\n")
    new = load(Source(str(tmp_path / "new.csv"), {"censored": "limit"}), training.predictors).data
    assert cells(new) == [[5, "-", "aa"], [None, "-", "AA"]]
    with pytest.raises(InputError, match="in mmol/L here"):
        match(read("glucose,urine,gene\n11 mmol/L,-,aa\n").data, training.predictors)
