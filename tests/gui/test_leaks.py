"""Identifiers and a folder name are planted in a study, and every kind of output is searched for them."""

import gzip
import re
import zipfile
from dataclasses import replace
from datetime import date, timedelta
from io import BytesIO

import numpy as np
import pytest
from click.testing import CliRunner
from shell_words import words_of

from parelab.core.cli import cli
from parelab.core.data import Kind, Roles
from parelab.core.data.loading import Source, load
from parelab.core.data.saving import export
from parelab.core.evaluate import Recipe, SeparateFile, evaluate, prepare
from parelab.core.evaluate.run import Result
from parelab.core.preprocess import STEPS
from parelab.core.project import Project
from parelab.core.reduce import REDUCERS
from parelab.core.store import load_project, save_project
from parelab.core.tolerance import Profile
from parelab.core.training.data_setup import DataSetup
from parelab.gui import printing

PLANTED = {
    "mrn": r"(?<![\d.])77310\d\d",
    "name": "(?i)zqname",
    "dob": r"1931-\d\d-\d\d",
    "phone": r"(?<![\d.])5550199\d\d\d",
    "remark": "zqremark",
    "clinic": "(?i)zqclinic",
    "carer": "(?i)zqcarer",
    "folder": "zqfolder",
}
COLUMNS = set(PLANTED) - {"folder"}
STEP_SPECS = (
    "missing attributes=mrn codes=7731003",
    "range attributes=phone high=5550199100",
    "missing attributes=carer codes=zqcarer1",
    "remove attributes=carer",
    "missing attributes=clinic codes=zqclinic2",
    "rename attributes=clinic to=site",
    "role attributes=site to=ignored",
)
PROFILE = """
[attributes.glucose]
absolute = 4
[attributes.site]
same = [["zqclinic0", "zqclinic1"]]
[attributes.phone]
absolute = 500
cutoffs = [5550199050]
"""


def found_in(path):
    """What is planted and can be found in the file, even if it is compressed or in an array."""
    content = path.read_bytes()
    if path.suffix == ".gz":
        text = gzip.decompress(content).decode()
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            arrays = [np.load(BytesIO(archive.read(name))) for name in archive.namelist() if name.endswith(".npy")]
            numbers = np.concatenate([array.ravel() for array in arrays])
            days = numbers[np.isfinite(numbers) & (np.abs(numbers) > 1e11) & (np.abs(numbers) < 1e13)]
            dates = days.astype("int64").astype("datetime64[ms]")
            text = f"{archive.read('manifest.json').decode()} {numbers.tolist()} {dates.astype(str).tolist()}"
    else:
        text = re.sub(r"base64,[^\"]*", "", content.decode("latin-1"))
    return {name for name, pattern in PLANTED.items() if re.search(pattern, text)}


def leaks_in(folder):
    return {path.name: found for path in folder.rglob("*") if path.is_file() and (found := found_in(path))}


def run(line):
    result = CliRunner().invoke(cli, words_of(line), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.fixture(params=["ward.csv", "ward.arff"])
def study(request, tmp_path):
    """The data file, in a folder with a profile. As ARFF it declares all text nominal, and no roles."""
    folder = tmp_path / "zqfolder"
    folder.mkdir()
    random = np.random.default_rng(0)
    lines = ["mrn,name,dob,phone,remark,clinic,carer,glucose,outcome"]
    for row in range(120):
        patient = row // 2
        born = date(1931, 1, 1) + timedelta(patient)
        clinic = "ZQCLINIC0" if row == 0 else f"zqclinic{row % 3}"  # An import note quotes merged spellings.
        carer = "ZQCARER0" if row == 0 else f"zqcarer{row % 4}"
        glucose = round(random.normal(100 + 30 * (patient % 2), 15))
        lines.append(
            f"{7731000 + patient},zqname{patient},{born},{5550199000 + patient},zqremark{row},{clinic},{carer},"
            f"{glucose},{('well', 'ill')[patient % 2]}"
        )
    (folder / "ward.csv").write_text("\n".join(lines))
    (folder / "ward.toml").write_text(PROFILE)
    data = load(Source(str(folder / "ward.csv"))).data
    declared = tuple(replace(a, kind=Kind.NOMINAL) if a.is_coded else a for a in data.attributes)
    export(replace(data, attributes=declared, roles=Roles("outcome")), folder / "ward.arff")
    return folder / request.param


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def project(study):
    """Saved with a result on a test file, by tolerances."""
    loaded = load(Source(str(study)))
    setup = DataSetup(Source(str(study)), tuple(map(STEPS.parse, STEP_SPECS)))
    project = Project(
        loaded.data, loaded.notes, setup, Profile.parse(str(study.with_name("ward.toml"))),
        reducer=REDUCERS.parse("tolerance"), use_reducer=True, protocol=SeparateFile(str(study)),
        test_source=setup.source, test_data=loaded.data,
    )  # fmt: skip
    data = setup.load()
    evaluation = evaluate(data, project.recipe(), project.protocol, data)
    result = Result(evaluation, setup, "2027-01-01", project.test_source, None, loaded.data.fingerprint)
    save_project(replace(project, results=(result,)), study.with_name("ward.parelab"))
    return study.with_name("ward.parelab")


@pytest.fixture
def pdf_text(out, monkeypatch):
    """A PDF holds glyphs, which cannot be searched, so the text that is printed is kept beside it."""
    print_numbered = printing._print_numbered

    def record(document, writer):
        with (out / "pdf.txt").open("a", encoding="utf-8") as stream:
            stream.write(document.toPlainText())
        print_numbered(document, writer)

    monkeypatch.setattr(printing, "_print_numbered", record)


@pytest.mark.usefixtures("pdf_text")
def test_no_output_holds_an_identifier_or_a_folder(study, project, out, user):
    steps = " ".join(f"--step '{spec}'" for spec in STEP_SPECS)
    tolerance = f"tolerance profile={study.with_name('ward.toml')}"
    for name in ("kept.arff", "kept.arff.gz", "kept.csv", "kept.tsv"):
        said = run(f"reduce {study} {steps} --method '{tolerance}' -o {out / name}").stderr
        assert "the values of 'mrn', 'name', 'dob', 'phone', 'remark', 'site'." in said
    assert "the values of 'mrn'" in (out / "kept.arff").read_text()
    run(f"reduce {study} {steps} --method 'tct keep=80%' -o {out}/centroids.arff")
    for classifier in ("svm", "naive-bayes", "rbf-network"):
        line = f"train {study} {steps} --reduce '{tolerance}' --classifier {classifier} -o {out / classifier}"
        assert "the values of 'mrn'" in run(line).stderr
    run(f"report {project} -o {out}/report.html")
    assert "Left out, as identifiers" in (out / "report.html").read_text("utf-8")
    plan = study.with_name("plan.toml")
    plan.write_text(f"data = [{{path = '{study}', steps = {list(STEP_SPECS)}}}]\nreducers = ['{tolerance}']\nfolds = 2")
    run(f"experiment {plan} -o {out}/experiment")

    data = DataSetup(Source(str(study)), tuple(map(STEPS.parse, STEP_SPECS))).load()
    export(prepare(data, Recipe(reducers=(REDUCERS.parse(tolerance),))).reduction.data, out / "python.arff")

    user.open(project)
    reduce = user.tab("Reduce")
    user.click(reduce.run_button)
    user.click(reduce.exports.export_button, "PareLab", out / "window.arff")
    assert "the values of 'mrn'" in user.message
    user.click(user.tab("Classify").save_button, out / "window.parelab-model")
    page = user.tab("Tolerances", user.tab("Preprocess").pages)
    for suffix in ("html", "pdf"):
        user.pick(user.window.menuBar(), "Write report", out / f"window.{suffix}")
        user.pick(page.file_button, "Sheet", out / f"sheet.{suffix}")

    assert len(list(out.iterdir())) == 18
    assert leaks_in(out) == {}


def test_the_search_finds_identifiers_where_they_belong(study, project, out, user):
    assert found_in(project) == set(PLANTED)
    run(f"convert {study} {out}/all.csv.gz")
    run(f"train {study} -o {out}/model")
    run(f"predict {out}/model {study} -o {out}/predictions.csv")
    run(f"reduce {study} --method 'random keep=50' -o {out}/kept.arff --keep-identifiers --row-map {out}/map.csv")
    for name in ("all.csv.gz", "predictions.csv", "kept.arff"):
        assert found_in(out / name) == COLUMNS
    assert found_in(out / "map.csv") == COLUMNS - {"clinic", "carer"}

    user.open(project)
    reduce = user.tab("Reduce")
    user.click(reduce.run_button)
    user.click(reduce.exports.keep_identifiers)
    assert "--keep-identifiers" in reduce.exports.command.field.text()
    assert str(study.with_name("ward.toml")) in reduce.exports.command.field.text()
    user.click(reduce.exports.export_button, "PareLab", out / "window.arff")
    user.pick(user.window.menuBar(), "Export edited", out / "edited.csv")
    assert found_in(out / "window.arff") == COLUMNS
    assert found_in(out / "edited.csv") == COLUMNS - {"carer"}


def test_a_copy_without_removed_columns_reopens_to_the_same_numbers(project, out, user):
    user.open(project)
    user.session.add_step(STEPS.parse("remove attributes=name,dob,remark,site,phone"))
    classify = user.tab("Classify")
    user.click(classify.run_button)
    user.pick(user.window.menuBar(), "Save project")
    assert "still holds the removed 'carer'" in user.message
    user.pick(user.window.menuBar(), "Save a copy", out / "copy.parelab")
    assert found_in(out / "copy.parelab") == {"mrn", "folder"}

    user.open(out / "copy.parelab")
    copy = user.session.project
    assert [bool(copy.staleness(result)) for result in copy.results] == [True, False]
    user.click(user.tab("Classify").run_button)
    again = user.session.project.results[-1].evaluation
    np.testing.assert_array_equal(
        again.arms[0].log_probabilities, load_project(project).results[-1].evaluation.arms[0].log_probabilities
    )
    user.pick(user.window.menuBar(), "Save project")
    assert "still holds" not in user.message
    run(f"report {out}/copy.parelab -o {out}/report.html")
