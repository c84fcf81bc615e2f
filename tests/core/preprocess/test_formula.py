"""Formulas: their values, missing values, and the place that an error points at."""

import pickle
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.data.dataset import to_milliseconds
from parelab.core.errors import InputError
from parelab.core.preprocess.formula import Formula, FormulaError, name_in_formula, rows_where, text_in_formula
from parelab.core.preprocess.formula.functions import FUNCTIONS

NAN = np.nan


def dates(*texts):
    return [to_milliseconds(datetime.fromisoformat(text)) if text else NAN for text in texts]


COLUMNS = {
    Attribute("age"): [17, 40, NAN, 80],
    Attribute("weight (kg)"): [50, 81, 70, 0],
    Attribute("Größe.m"): [2, 1.8, NAN, 0],
    Attribute("born", Kind.DATE): dates("2000-02-29", "1960-03-01", "", "1969-12-31 23:00"),
    Attribute("seen", Kind.DATE): dates("2020-02-28", "2020-03-01", "2021-01-01", "2019-12-31"),
    Attribute("code", Kind.NOMINAL, ("250.01", "V45", "8")): [0, 1, 2, NAN],
    Attribute("class", Kind.NOMINAL, ("A", "B", "St Mary's")): [0, 1, 2, NAN],
}
WARD = Dataset.of("ward", COLUMNS, np.array(list(COLUMNS.values())).T)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("`weight (kg)` / Größe.m ** 2", "12.5 25 ? ?"),
        ("`weight (kg)` / Größe.m ^ 2", "12.5 25 ? ?"),
        ("age ** 0", "1 1 ? 1"),
        ("-age + 007", "-10 -33 ? -73"),
        ("9 ** 9 ** 9 ** 9", "? ? ? ?"),
        ("18 <= age < 80", "no yes ? no"),
        ("age > 18 OR class = 'St Mary''s'", "no yes yes yes"),
        ("age > 18 and class == 'b'", "no yes no ?"),
        ("not age > 18", "yes no ? no"),
        ("class not in ('A', 'B')", "no no yes ?"),
        ("code in [8, 'V45', 11]", "no yes yes ?"),
        ("code != 8", "yes yes no ?"),
        ("age in (17)", "yes no ? no"),
        ("missing(age)", "no no yes no"),
        ("sum(age > 18, age > 65)", "0 1 ? 2"),
        ("if(age < 18, 'child', if(age < 65, 'adult', class))", "child adult ? ?"),
        ("first_known(age, `weight (kg)`)", "17 40 70 80"),
        ("round(age / 16, 0) + round(1.005, 2)", "2.01 4.01 ? 6.01"),
        ("seen >= '2020-03-01'", "no yes yes no"),
        ("seen < 2020-01-01", "no no no yes"),
        ("seen - '2020-02-28'", "0 2 308 -59"),
        ("1 + seen", "2020-02-29 2020-03-02 2021-01-02 2020-01-01"),
        ("years(born, seen)", "19 60 ? 50"),
        ("year(born) * 10000 + month(born) * 100 + day(born)", "20000229 19600301 ? 19691231"),
        ("weekday(born) * 100 + hour(born)", "200 200 ? 323"),
        ("year(max(seen, '2020-06-01'))", "2020 2020 2021 2020"),
        ("number(code)", "250.01 ? 8 ?"),
        ("left(code, 3)", "250 V45 8 ?"),
        ("1900 + right(code, 1)", "1901 1905 1908 ?"),
        ("starts(code, 250, 'v')", "yes yes no ?"),
        ("contains(class, 'mary')", "no no yes ?"),
    ],
)
def test_values(formula, expected):
    attribute, values = Formula(formula).column(WARD, "new")
    assert " ".join(map(attribute.text, values)) == expected


def test_an_undecided_row_meets_neither_a_condition_nor_its_opposite():
    assert rows_where(WARD, "age >= 18").tolist() == [False, True, False, True]
    assert rows_where(WARD, "not age >= 18").tolist() == [True, False, False, False]


@pytest.mark.parametrize(
    ("formula", "place", "reason"),
    [
        ("Größe.m > 1 and agee > 3", "agee", "Did you mean 'age'"),
        ("weight > 1", "weight", "Write `weight (kg)`"),
        ("weight (kg) > 1", "weight (kg)", "between backticks"),
        ("class == B", "B", "needs quotes"),
        ("class in ('A', 'St Marys')", "'St Marys'", "Did you mean"),
        ("class == 1", "1", "no label"),
        ("age == 'old'", "'old'", "holds numbers"),
        ("age > 1 and (age < 3", "(", "never closed"),
        ("class == 'A", "'", "never closed"),
        ("age > * 3", "*", "value is missing before"),
        ("age >", ">", "value is missing after"),
        ("age 18", "18", "operator is missing"),
        ("age > 1 & age < 3", "&", "Write and"),
        ("age > 1,5", "age > 1,5", "Decimals take a point"),
        ("1 < sqr(age)", "sqr", "Did you mean 'sqrt'"),
        ("1 < if(age, 2)", "if(age, 2)", "if(condition, a, b)"),
        ("age > 1 or code > 3", "code > 3", "'V45', which is not a number"),
        ("seen > '01/02/2020'", "seen > '01/02/2020'", "not a date such as"),
        ("seen > 2020", "seen > 2020", "where a date"),
        ("age + 1", "age + 1", "not a condition"),
        ("__import__('os')", "__import__", "no function"),
        ("age.__class__ > 1", "age.__class__", "no attribute"),
    ],
)
def test_an_error_points_at_the_place(formula, place, reason):
    with pytest.raises(FormulaError) as caught:
        rows_where(WARD, formula)
    error = pickle.loads(pickle.dumps(caught.value))
    message, shown, mark = str(error).splitlines()
    assert reason in message
    assert shown[mark.index("^") : len(mark)] == place


@pytest.mark.parametrize(
    "formula", ["", "(" * 900 + "1" + ")" * 900, "1" + "+1" * 5000, "-" * 9000 + "1", "1" * 30_000]
)
def test_an_empty_or_huge_formula_is_refused(formula):
    with pytest.raises(InputError):
        Formula(formula).column(WARD, "new")


WORDS = [*map(name_in_formula, WARD.positions), *(f"{name}(" for name in FUNCTIONS), "1", "1e400", "'A'", "2020-01-01"]
WORDS += ["(", ")", ")", ",", "+", "-", "*", "**", "==", "<", "and", "not", "in"]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(WORDS), max_size=6))
def test_any_formula_gives_a_column_or_a_message(words):
    text = " ".join(words)
    try:
        attribute, values = Formula(text + ")" * (text.count("(") - text.count(")"))).column(WARD, "new")
    except InputError:
        return
    assert len([attribute.text(value) for value in values]) == len(WARD)


@pytest.mark.parametrize("text", ["and", "a`b", "it's", "2nd", "a-b", 'say "x"\\', "two\nlines"])
def test_any_name_and_label_can_be_spelled(text):
    data = Dataset.of("odd", [Attribute(text, Kind.NOMINAL, ("other", text))], np.array([[0.0], [1.0]]))
    assert rows_where(data, f"{name_in_formula(text)} == {text_in_formula(text)}").tolist() == [False, True]
