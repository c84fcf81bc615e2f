from dataclasses import replace
from html.parser import HTMLParser

import pytest

from parelab.core.data import Attribute, Kind
from parelab.core.data.loading import Source
from parelab.core.errors import InputError
from parelab.core.evaluate import CrossValidation, Recipe, evaluate
from parelab.core.evaluate.run import Result
from parelab.core.project import Project
from parelab.core.report.documents import project_report, tolerance_sheet
from parelab.core.report.table import Table
from parelab.core.tolerance import Profile, Tolerance
from parelab.core.training.data_setup import DataSetup

HOSTILE = r"<script>x</script> $\frac{$ {{7*7}}"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.text += text


def test_users_text_stays_text_in_pages_and_their_figures(mixed):
    data = mixed(classes=2)
    data = replace(data, attributes=(*data.attributes[:-1], Attribute("class", Kind.NOMINAL, ("well", HOSTILE))))
    setup, profile = (
        DataSetup(Source("<b>.csv")),
        Profile((Tolerance("glucose", 5, unit=HOSTILE, note=HOSTILE),)),
    )
    result = Result(evaluate(data, Recipe(), CrossValidation(3), calibrate=True), setup, "2027-01-01")
    report = Page(project_report(Project(data, (HOSTILE,), setup, profile, results=(result,))))
    for page in (report, Page(tolerance_sheet(data, profile, HOSTILE))):
        assert "script" not in page.tags
        assert HOSTILE in page.text
        assert data.fingerprint in page.text
    assert [source[:15] for source in report.sources] == ["data:image/png;"] * 3
    assert "Out of date: the settings" in report.text


def test_latex_and_csv_escape_what_they_must():
    table = Table("t", ["a_b", "50%"], [[r"\input{x} & ~", "=cmd()"], ["[1]", "-0.25"]])
    assert r"a\_b & 50\% \\" in table.latex()
    assert r"\textbackslash{}input\{x\} \& \textasciitilde{}" in table.latex()
    assert table.csv().splitlines()[1:] == [r"\input{x} & ~,'=cmd()", "[1],-0.25"]


def test_tables_and_profiles_are_saved_only_in_the_format_named(tmp_path):
    table = Table("t", ["a", "b"], [["1", "2"]])
    table.save(tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text() == "a\tb\n1\t2\n"
    for content in (table, Profile()):
        with pytest.raises(InputError, match="End the name in"):
            content.save(tmp_path / "t.xlsx")
