import io
import re
from dataclasses import dataclass, replace

import docx
import pytest
from click.testing import CliRunner

from parelab.core.algorithm import option
from parelab.core.classify import CLASSIFIERS, NaiveBayes, Svm
from parelab.core.cli import cli
from parelab.core.data.loading import Source
from parelab.core.evaluate import CrossValidation, SeparateFile
from parelab.core.evaluate.run import run_evaluation
from parelab.core.preprocess import STEPS, Remove
from parelab.core.project import Project
from parelab.core.reduce import REDUCERS
from parelab.core.report.documents import project_report
from parelab.core.report.methods import methods
from parelab.core.report.word import word_document
from parelab.core.report.wording import introduced, settings_sentence, step_sentence
from parelab.core.store import load_project, save_project
from parelab.core.training.data_setup import DataSetup

SPEC = re.compile(r"\w=\S|\w_\w")
AWKWARD = "<w:p> & \x07 {{7*7}}"


@pytest.fixture(scope="module")
def study(mixed):
    """A cross-validation of a reduced SVM, and then the same on a test file."""
    setup = DataSetup(Source("ward.csv"), (Remove(attributes=("constant",)),))
    project = Project(
        mixed(classes=2), (), setup, reducer=REDUCERS.parse("random keep=50%"), use_reducer=True,
        protocol=SeparateFile("later.csv"), test_source=Source("later.csv"), test_data=mixed(seed=1, classes=2),
    )  # fmt: skip
    results = tuple(
        run_evaluation(
            setup.edited(project.original), setup, project.recipe(), protocol, project.test_source, project.test_data,
            baselines=True, calibrate=True, threshold=None,
        )
        for protocol in (CrossValidation(3), project.protocol)
    )  # fmt: skip
    return replace(project, results=results)


def test_a_second_analysis_leaves_the_first_current_and_new_settings_do_not(study, mixed):
    def stale(**changes):
        return [bool(replace(study, **changes).staleness(result)) for result in study.results]

    assert stale() == stale(classifier=NaiveBayes()) == stale(use_reducer=False) == [False, False]
    assert stale(test_source=Source("third.csv"), test_data=mixed(seed=2, classes=2)) == [False, False]
    assert stale(test_data=mixed(seed=2, classes=2)) == [False, True]
    assert stale(protocol=CrossValidation(5)) == [True, False]
    for change in ({"classifier": Svm(C=2.0)}, {"reducer": study.reducer.replace(keep="9%")}, {"seed": 2}):
        assert stale(**change) == [True, True]
    assert stale(setup=replace(study.setup, history=())) == [True, True]


def test_the_methods_are_sentences_about_what_was_done(study):
    result = study.results[0]
    text = methods(result.evaluation, study.setup.edited(study.original), result.setup.edits, 0.2)
    assert not SPEC.search(text)
    for fact in (
        "We removed constant.", "a budget of 50% of the rows", "radial basis function", "numbers standardised",
        "133 of 267 rows were kept", "3-fold cross-validation", "from a probability of 0.2",
    ):  # fmt: skip
        assert fact in text


@pytest.mark.parametrize("kind", [*REDUCERS, *CLASSIFIERS])
def test_every_method_is_told_without_its_spec(kind):
    text = f"{introduced(kind())}. {settings_sentence(kind())}"
    assert text.startswith(kind.title)
    assert not SPEC.search(text)


def test_a_method_from_another_package_is_told_from_its_declaration():
    @dataclass(kw_only=True)
    class Outside(NaiveBayes):
        """Votes among near rows. It is slow."""

        title = "Voting"
        near_rows: int = option(5, "Near rows", "How many vote.")
        by_distance: bool = option(True, "Weigh by distance", "Nearer rows count for more.")

    assert introduced(Outside()) == "Voting, which votes among near rows"
    assert settings_sentence(Outside()) == "It was run with near rows set to 5 and “Weigh by distance” switched on."


@pytest.mark.parametrize(
    ("spec", "sentence"),
    [
        ("missing attributes=bmi codes=0", "We read 0 as missing in bmi."),
        ("retype attributes=ward", "We made ward nominal."),
        ("role attributes=Died to=outcome", "We used Died as the outcome."),
        ("duplicates to=untested", "We never tested on a copy of a training row."),
        ("scale to=minmax", "We scaled numbers from 0 to 1."),
    ],
)
def test_steps_are_told_in_the_past(spec, sentence):
    assert step_sentence(STEPS.parse(spec)) == sentence


def test_only_ticked_results_are_reported_under_their_names_and_the_omission_is_stated(study, tmp_path):
    internal, external = study.results
    both = project_report(study)
    assert "Out of date" not in both
    assert "Table 1b. Characteristics by cohort" in both
    assert "how the validation cohort differs" in both

    results = (replace(internal, name="Main model"), replace(external, in_report=False))
    save_project(replace(study, results=results), tmp_path / "p.parelab")
    one = project_report(load_project(tmp_path / "p.parelab"))
    assert "Result 1: Main model" in one
    assert "left out 1 of the project" in one
    assert "All testing here is internal" in one
    assert not any(text in one for text in ("Result 2", "by cohort", "later.csv"))


def test_the_word_report_has_real_tables_that_stay_whole(study, tmp_path):
    save_project(replace(study, results=(replace(study.results[0], name=AWKWARD),)), tmp_path / "p.parelab")
    words = ["report", str(tmp_path / "p.parelab"), "-o", str(tmp_path / "r.docx")]
    assert CliRunner().invoke(cli, words, catch_exceptions=False).exit_code == 0
    document = docx.Document(tmp_path / "r.docx")
    html = project_report(load_project(tmp_path / "p.parelab"))
    headings = [each.text for each in document.paragraphs if each.style.name == "Heading 1"]
    assert "Result 1: <w:p> &   {{7*7}}" in headings
    assert (len(document.tables), len(document.inline_shapes)) == (html.count("<table"), html.count("<img"))
    table_one = document.tables[0]
    assert [cell.text for cell in table_one.rows[1].cells][:2] == ["Rows", "400"]
    kept = [row.cells[0].paragraphs[0].paragraph_format.keep_with_next for row in table_one.rows]
    assert all(kept[:-1]) and not kept[-1]


def test_a_long_word_table_may_part_but_repeats_its_header():
    rows = "".join(f'<tr><td align="left">{number}</td></tr>' for number in range(60))
    table = docx.Document(io.BytesIO(word_document(f"<body><table>{rows}</table></body>"))).tables[0]
    assert table.rows[0]._tr.xpath("w:trPr/w:tblHeader")
    assert not table.rows[30].cells[0].paragraphs[0].paragraph_format.keep_with_next
