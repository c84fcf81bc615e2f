"""Small invented files, each with the outcome that cases/expected.json gives for it."""

import json
import re
from pathlib import Path

import pytest

from parelab.core.data.loading import Source, load, preview
from parelab.core.data.outcomes import likely_outcome
from parelab.core.errors import InputError

FOLDER = Path(__file__).parents[2] / "cases"
CASES = json.loads((FOLDER / "expected.json").read_text("utf-8"))
CASES["a31_relational.arff"] = CASES["a31_relational.arff"]["acceptable_alternative"]

ANSWERS = {"c08": {"censored": "limit"}, "c12": {"dates": "day-first"}}
SAID = {
    "a28": "attribute weight", "a31": "relational", "a39": "empty", "c05": "3 lines skipped", "c07": "8 cells",
    "c09": "merged", "c10": "patient id", "c13": "thousands marks", "c15": "0 and 999", "c16": "2 columns renamed",
    "c17": "4 values, 3 expected", "e01": "Did you mean 'yes'", "e03": "3 values, 2 expected", "e04": "empty",
    "e05": "not a number", "e07": "twice", "e08": "twice", "e10": "quotes", "e11": "@data", "e12": "range 0..1",
    "e14": "not a date", "e15": "empty", "e16": "CSV", "e17": "before @data", "e19": "infinite",
    "e20": "not a number", "e22": "not a number", "e23": "negative", "e24": "% starts a comment",
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_case(name, cells):
    case, source = CASES[name], Source(str(FOLDER / name), ANSWERS.get(name[:3], {}))
    if case["outcome"] == "error":
        with pytest.raises(InputError, match=rf"line {case['line']}\b") as refusal:
            load(source)
        assert SAID[name[:3]] in str(refusal.value)
        assert "attribute" not in case or repr(case["attribute"]) in str(refusal.value)
        return
    loaded = load(source)
    order = sorted if name.startswith("c") else list
    found = [(a.name, a.kind, order(a.labels) if a.kind == "nominal" else []) for a in loaded.data.attributes]
    assert found == [(a["name"], a["type"], order(a.get("labels", []))) for a in case["attributes"]]
    assert cells(loaded.data) == case["data"]
    assert loaded.data.weights.tolist() == case.get("weights", [1] * case["rows"])
    assert SAID.get(name[:3], "") in " ".join(loaded.notes)


@pytest.mark.parametrize(
    ("name", "option"), [("c08_censored.csv", "--censored"), ("c12_dates_ambiguous.csv", "--dates")]
)
def test_what_is_ambiguous_is_asked(name, option):
    with pytest.raises(InputError, match=option):
        load(Source(str(FOLDER / name)))
    assert preview(Source(str(FOLDER / name))).questions


def test_a_column_named_outcome_is_offered_as_the_outcome():
    assert likely_outcome(load(Source(str(FOLDER / "c10_id_column.csv"))).data) == "outcome"


def test_real_files_have_wekas_counts(public):
    listed = re.findall(r"^\| (\S+) \| (\d+) \| (\d+) \|(.*)", (public / "SOURCES.md").read_text("utf-8"), re.MULTILINE)
    files = [(path, *rest) for name, *rest in listed for path in public.glob(f"[acp]*/{name}")]
    assert len(files) > 50
    for path, rows, attributes, remarks in files:
        if "relational" in remarks:
            with pytest.raises(InputError, match="relational"):
                load(Source(str(path)))
        else:
            assert load(Source(str(path))).data.values.shape == (int(rows), int(attributes)), path.name
