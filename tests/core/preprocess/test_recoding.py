"""Recoding, deriving, correcting, and the steps that are learned."""

from dataclasses import replace

import numpy as np
import pytest

from parelab.core.data import Kind
from parelab.core.errors import InputError
from parelab.core.preprocess import GroupRare, Impute, icd
from parelab.core.preprocess.replay import Replay

TABLE = """bmi,temp (°F),code,stage,readmitted
18.4,98.6,428.0,1,<30
18.5,104,V45,2,>30
30,,38.9,3,NO
,32,E849,2,NO
"""
CHANGES = [
    ("recode attributes=readmitted from=<30 to=yes others=no", "readmitted", "yes|no|no|no"),
    ("recode attributes=readmitted from=>30,no to=later", "readmitted", "<30|later|later|later"),
    ("recode attributes=stage from=1,2 to=early,early", "stage", "early|early|3|early"),
    ("prefix attributes=code length=1", "code", "4|V|3|E"),
    ("bands attributes=bmi cuts=18.5,30", "bmi", "under 18.5|18.5 to under 30|30 or over|?"),
    ("bands attributes=bmi cuts=30 labels=no,yes name=obese", "obese", "no|no|yes|?"),
    ("unit attributes='temp (°F)' from=°F to=°C", "temp (°F)", "37|40|?|0"),
    ("unit attributes=bmi from=a to=b factor=10 offset=1", "bmi", "185|186|301|?"),
    ("derive name=twice formula='2 * bmi'", "twice", "36.8|37|60|?"),
    (
        "icd attributes=code version=9",
        "code",
        "Circulatory (390-459)|Health status, services (V01-V91)|Infectious (001-139)|External causes (E000-E999)",
    ),
]


@pytest.mark.parametrize(("spec", "name", "expected"), CHANGES)
def test_a_recoding_is_the_same_on_a_raw_and_on_an_edited_later_file(read, setup_of, texts, spec, name, expected):
    original = read(TABLE, text="labels").data
    setup = setup_of(spec)
    data = setup.edited(original)
    assert "|".join(texts(data, name)) == expected
    for later in (original, data):
        assert texts(Replay(later, testing=False).make(setup.edits).data, name) == texts(data, name)
    assert data.attributes[-1].name == "readmitted"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("recode attributes=readmitted from=NOO to=no", "Did you mean 'NO'"),
        ("recode attributes=stage from=1,2,3 to=a,b", "a new one for each"),
        ("icd attributes=code version=10", "Use version=9"),
        ("icd attributes=readmitted", "no ICD codes"),
        ("bands attributes=bmi cuts=30,20", "rising"),
        ("bands attributes=bmi cuts=30 labels=one", "2 bands"),
        ("bands attributes=code cuts=30", "Only numbers"),
        ("bands attributes=bmi,stage cuts=2 name=x", "one at a time"),
        ("unit attributes='temp (°F)' from=°C to=°F", "has the unit '°F'"),
        ("unit attributes=bmi from=mg/dL to=mmol/L", "'glucose'"),
        ("derive name=bmi formula=1", "already"),
        ("derive formula=1", "a name"),
        ("correct attributes=bmi row=9 to=1", "no row 9"),
        ("correct attributes=bmi row=1 to=tall", "needs a number"),
        ("correct attributes=bmi row=1 was=81.4 to=20", "holds '18.4'"),
    ],
)
def test_refusals(read, setup_of, spec, message):
    with pytest.raises(InputError, match=message):
        setup_of(spec).edited(read(TABLE, text="labels").data)


@pytest.mark.parametrize(
    ("version", "codes", "start"),
    [
        ("9", ["8", "008.45", "139.8", "0389", "38.9"], "001"),
        ("9", ["250.83", "25001", "279"], "240"),
        ("9", ["999.9", "800"], "800"),
        ("10", ["C00", "D48.9", "d3a.0", "C7A"], "C00"),
        ("10", ["D50", "D89.9"], "D50"),
        ("10", ["E119", "E11.9 Type 2 diabetes"], "E00"),
        ("10", ["H60", "H95.1"], "H60"),
        ("10", ["S72.001A", "T88"], "S00"),
        ("10", ["V45", "W19", "Y99"], "V00"),
    ],
)
def test_icd_chapters(version, codes, start):
    assert all(f"({start}-" in icd.chapter(code, version) for code in codes)


def test_what_is_no_code_has_no_chapter():
    assert [icd.chapter(code, "9") for code in ("0", "I50", "unknown", "")] == [None] * 4
    assert [icd.chapter(code, "10") for code in ("428", "H99", "none")] == [None] * 3


@pytest.mark.parametrize(
    ("units", "value", "expected"),
    [
        ("from=mg/dl to=mmol/l of=glucose", 126, 7.0),
        ("from=mmol/L to=mg/dL of=cholesterol", 5.17, 200),
        ("from=mg/dL to=umol/L of=creatinine", 1, 88.4),
        ("from=% to=mmol/mol of=hba1c", 7, 53),
        ("from=kg to=lbs", 100, 220.5),
    ],
)
def test_built_in_conversions_give_the_familiar_equivalents(edited, units, value, expected):
    data = edited(f"x,y\n{value},a\n", f"unit attributes=x {units}")
    assert data.column("x")[0] == pytest.approx(expected, rel=0.002)


def test_edits_in_the_old_unit_leave_alone_a_later_file_that_has_the_new_one(read, setup_of, texts):
    steps = [
        "range attributes='height (cm)' low=100",
        "derive name=tall formula='`height (cm)` > 175'",
        "unit attributes='height (cm)' from=cm to=m",
        "rename attributes='height (cm)' to='height (m)'",
    ]
    for text in ("height (cm),y\n180,a\n", "height (m),tall,y\n1.8,yes,a\n"):
        data = Replay(read(text).data, testing=False).make(setup_of(*steps).edits).data
        assert (texts(data, "height (m)"), texts(data, "tall")) == (["1.8"], ["yes"])
    with pytest.raises(InputError, match="but was in cm"):
        Replay(read("height (ft),y\n6,a\n").data, testing=False).make(setup_of(steps[1]).edits)


def test_the_positive_class_follows_its_label(edited):
    steps = ["role attributes=y to=outcome positive=b", "recode attributes=y from=b,c to=sick"]
    assert edited("x,y\n1,a\n2,b\n3,c\n", *steps).roles.positive == "sick"


def test_a_correction_finds_its_row_after_a_filter_and_leaves_no_empty_label(edited, texts):
    table = "x,y\n1,ill\n2,well\n30,wlel\n4,ill\n"
    data = edited(table, "filter where=x>1", "correct attributes=y row=3 to=well", "correct attributes=x row=3 to=?")
    assert (texts(data, "x"), texts(data, "y")) == (["2", "?", "4"], ["well", "well", "ill"])
    assert set(data.outcome.labels) == {"ill", "well"}


STUDY = "patient_id,dob,seen,before,after,result\n" + "".join(
    f"{100 + row},19{50 + row}-01-01,2020-06-1{row},{row},{9 - row},{'ab'[row % 2]}\n" for row in range(8)
)


@pytest.mark.parametrize(
    ("specs", "outcome", "predictors"),
    [
        (["derive name=x formula=\"result == 'a'\""], None, "before after"),
        (["derive name=x formula=\"result == 'a'\""], "x", "before after"),
        (["derive name=x formula=\"result == 'a'\"", "derive name=z formula=\"result == 'b'\""], "x", "before after"),
        (["recode attributes=result from=a to=c name=x", "prefix attributes=x name=z"], None, "before after"),
        (["derive name=x formula=after>before", "rename attributes=before to=start"], "x", "result"),
        (["derive name=x formula=after>before", "role attributes=before to=predictor"], "x", "before result"),
        (["role attributes=before to=predictor", "derive name=x formula=after>before"], "x", "result"),
        (["derive name=x formula=patient_id%2"], None, "before after"),
        (["derive name=x formula=before%2", "role attributes=before to=patient"], None, "after"),
        (["role attributes=after to=ignored", "derive name=x formula=2*after"], None, "before"),
        (["derive name=x formula=2*after", "role attributes=after to=ignored"], None, "before x"),
        (["derive name=x formula=years(dob,seen)", "derive name=z formula=dob+1"], None, "before after x"),
    ],
)
def test_no_model_learns_its_outcome_or_an_id_through_a_derived_attribute(edited, specs, outcome, predictors):
    data = edited(STUDY, *specs, outcome=outcome)
    assert [attribute.name for attribute in data.predictors] == predictors.split()


def test_the_median_and_the_indicators_come_from_the_training_rows(read, texts):
    data = read("a,b,site,y\n1,5,n,p\n2,6,,q\n4,7,n,p\n90,8,s,q\n,9,s,p\n,,n,q\n1000,1,n,p\n").data
    training = data.take(np.arange(5), weights=np.array([1, 1, 1, 1, 1.0]))
    step = Impute(fill="median", indicators=True)
    tested = step.fit(training).apply(data.take(np.array([5, 6])))
    assert [each.name for each in tested.predictors] == ["a", "b", "site", "a was missing", "site was missing"]
    assert (texts(tested, "a"), texts(tested, "b")) == (["3", "1000"], ["7", "1"])
    assert texts(tested, "a was missing") == ["yes", "no"]
    heavy = replace(training, weights=np.array([5, 1, 1, 1, 1.0]))
    assert texts(step.fit(heavy).apply(data), "a")[5] == "1"


def test_what_is_rare_is_decided_by_the_training_rows(read, texts):
    data = read("site,sex,y\n" + "n,f,p\ns,m,q\n" * 5 + "e,f,p\n" + "w,x,q\n" * 9 + ",f,p\n").data
    grouped = GroupRare(percent=10).fit(data.take(np.arange(11))).apply(data)
    assert grouped.attribute("site").labels == ("n", "s", "other")
    assert texts(grouped, "site")[9:12] + texts(grouped, "site")[-1:] == ["s", "other", "other", "?"]
    assert grouped.attribute("sex").labels == ("f", "m")
    assert (grouped.outcome.kind, texts(grouped, "y")) == (Kind.NOMINAL, texts(data, "y"))


def test_grouping_follows_its_attributes_through_later_edits(setup_of):
    steps = ["rare attributes=a,b", "rare attributes=b", "rename attributes=a to=c", "remove attributes=b"]
    assert setup_of(*steps).steps == (GroupRare(attributes=("c",)),)
