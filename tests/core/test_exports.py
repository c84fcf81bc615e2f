"""What was tested is what is exported, in PareLab and in the tools that an export names."""

import csv
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import arff
import numpy as np
import pytest
from common import has_weka
from exports import accuracy, elsewhere, follow, instructions_in, parelab
from scipy.io.arff import loadarff
from scipy.sparse import random_array

from parelab.core.classify import Svm
from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import waveform
from parelab.core.data.saving import export
from parelab.core.errors import InputError
from parelab.core.evaluate import Model, Recipe, SeparateFile, evaluate, prepare
from parelab.core.preprocess import STEPS
from parelab.core.reduce import REDUCERS, SizedReducer
from parelab.core.store import load_model

needs_weka = pytest.mark.skipif(not has_weka(), reason="Weka is absent; set WEKA_JAR")
needs_libsvm = pytest.mark.skipif(not shutil.which("svm-train"), reason="LIBSVM's programs are absent")

SVM = "svm C=4"
TOLERANCE = "tolerance profile=ward.toml"


def read(name):
    return load(Source(str(name))).data


def unweighted(data):
    return replace(data, weights=np.ones(len(data)))


@pytest.fixture(autouse=True)
def ward(tmp_path, monkeypatch, mixed):
    monkeypatch.chdir(tmp_path)
    export(mixed(), Path("train.arff"))
    export(unweighted(mixed(600, seed=1)), Path("test.arff"))
    Path("ward.toml").write_text("format = 1\n[attributes.glucose]\nabsolute = 20\n")


def shown(method, *options):
    return accuracy("train.arff", "--reduce", method, *options)


def reduced(method="tct keep=15%", classifier=None, steps=()):
    """The recipe, and its rows as read back from a file."""
    recipe = Recipe(classifier or Svm(C=4.0), (REDUCERS.parse(method),), tuple(map(STEPS.parse, steps)))
    export(prepare(read("train.arff"), recipe).reduction.data, Path("out.arff"))
    return recipe, read("out.arff")


def scores(data, recipe, test="test.arff"):
    return evaluate(data, recipe, SeparateFile(test), read(test)).arms[0].log_probabilities


def notes(*words):
    return " ".join(json.loads(parelab("evaluate", *words, "--test", "test.arff", "--json"))["notes"])


def edit_file(name, pattern, replacement):
    text, count = re.subn(pattern, replacement, Path(name).read_text())
    assert count
    Path(name).write_text(text)


@pytest.mark.parametrize("name", [kind.name for kind in REDUCERS if issubclass(kind, SizedReducer)])
def test_an_export_trains_the_very_model_that_was_tested(name):
    recipe, rows = reduced(f"{name} keep=15%", Svm(C=4.0, scale="minmax"))
    np.testing.assert_allclose(scores(rows, Recipe()), scores(read("train.arff"), recipe), atol=1e-6)


@pytest.mark.parametrize("steps", [["scale"], ["pca"], ["impute", "scale to=minmax", "pca variance=80"]], ids=str)
def test_a_raw_file_goes_through_the_exports_steps_once(steps):
    recipe, rows = reduced(steps=steps)
    expected = scores(read("train.arff"), recipe)
    parelab("convert", "test.arff", "matched.arff", "--like", "out.arff")
    assert read("matched.arff").attributes == rows.attributes
    for test in ("test.arff", "matched.arff"):
        np.testing.assert_allclose(scores(rows, Recipe(), test), expected, atol=1e-6)
    whole = Model.train(read("train.arff"), recipe).predict(read("test.arff"))
    parelab("train", "out.arff", "-o", "model")
    parelab("predict", "model", "test.arff", "-o", "predictions.csv")
    with Path("predictions.csv").open() as file:
        predicted = [row["predicted"] for row in csv.DictReader(file)]
    assert predicted == [rows.outcome.labels[code] for code in whole.classes]


def test_edits_are_repeated_on_a_raw_file():
    steps = (
        "--step",
        "rename attributes=bmi to=mass",
        "--step",
        "range attributes=glucose high=140",
        "--step",
        "scale",
    )
    parelab("reduce", "train.arff", "--method", "tct keep=15%", *steps, "-o", "out.arff")
    assert accuracy("out.arff") == shown("tct keep=15%", *steps)
    assert "put through the reduced file's steps: 'scale'" in notes("out.arff")


def test_a_file_that_went_through_other_steps_is_refused():
    reduced(steps=["scale to=minmax"])
    parelab("convert", "test.arff", "matched.arff", "--like", "out.arff")
    with pytest.raises(InputError, match="other steps"):
        scores(reduced(steps=["scale"])[1], Recipe(), "matched.arff")


@pytest.mark.parametrize("classifier", ["svm kernel=poly degree=2 coef0=1 C=2", "naive-bayes"])
def test_the_command_line_defaults_to_the_files_classifier(classifier):
    parelab("reduce", "train.arff", "--method", "dgsot keep=15%", "--classifier", classifier, "-o", "out.arff")
    assert accuracy("out.arff") == shown("dgsot keep=15%", "--classifier", classifier)


def test_given_settings_win_and_are_remarked_on():
    _, rows = reduced()
    model = Model.train(rows, Recipe(Svm(C=9.0)))
    assert model.recipe.classifier.C == 9
    assert f"gamma={model.recipe.classifier.gamma!r}" in rows.reduced_for
    assert "may do worse with 'svm C=9" in " ".join(model.notes)
    assert "scaled by their own values" not in notes("out.arff")
    assert "scaled by their own values" in notes("out.arff", "--classifier", "svm scale=minmax")
    assert "scaled by their own values" in notes("out.arff", "--step", "scale")


def test_an_edited_file_keeps_what_still_fits():
    _, rows = reduced()
    expected = scores(rows, Recipe())
    edit_file("out.arff", r"\{none,mild,", "{mild,none,")
    np.testing.assert_allclose(scores(read("out.arff"), Recipe()), expected, atol=1e-6)
    assert "no scaling for 'mass'" in notes("out.arff", "--step", "rename attributes=bmi to=mass")
    edit_file("out.arff", r'"gamma": [\d.]+', '"gamma": []')
    assert "scaled by their own values" in notes("out.arff")


@pytest.mark.parametrize("damage", [(r'"axes": \[\[', '"axes": [[1, '), (r'"pca"', '"ica"'), (r"steps: \[", "steps: ")])
def test_damaged_steps_are_never_passed_over(damage):
    reduced(steps=["pca"])
    edit_file("out.arff", *damage)
    with pytest.raises(InputError, match="damaged"):
        scores(read("out.arff"), Recipe())


def test_computed_rows_are_marked_and_stay_marked():
    for method, is_computed in (("tct keep=15%", True), ("tct keep=15% representative=nearest", False)):
        reduced(method)
        parelab("convert", "out.arff", "again.arff")
        assert Path("again.arff").read_text().startswith("% SYNTHETIC") == is_computed
        assert any("SYNTHETIC" in note for note in export(read("again.arff"), Path("out.csv"))) == is_computed


@pytest.mark.parametrize(
    ("method", "tested", "name"),
    [
        ("boundary keep=15%", "boundary keep=15% weights=false", "out.arff"),
        ("random keep=30% weights=true", "random keep=30% weights=true", "out.arff"),
        (TOLERANCE, TOLERANCE, "out.arff"),
        ("tct keep=15%", "tct keep=15% weights=false", "out.libsvm"),
    ],
)
def test_scikit_learn_scores_as_parelab_does(method, tested, name):
    options = ("--classifier", SVM, "--step", "scale")
    expected = shown(tested, *options)
    assert elsewhere("python", "--method", method, *options, name=name) == pytest.approx(expected, abs=0.3)
    header = "out.arff" if name == "out.arff" else "out.libsvm.arff"
    assert accuracy(header) == pytest.approx(expected, abs=0.3)
    with Path(header).open() as file:
        assert len(arff.load(file)["data"]) == len(loadarff(header)[0]) == len(read(header))


@needs_weka
@pytest.mark.parametrize(
    "classifier",
    [SVM, "svm kernel=linear C=0.1", "svm kernel=poly degree=2 coef0=2 C=0.5", "naive-bayes"],
)
def test_weka_scores_as_parelab_does(classifier):
    options = ("--classifier", classifier)
    expected = shown("dgsot keep=15%", *options)
    assert elsewhere("weka", "--method", "dgsot keep=15%", *options) == pytest.approx(expected, abs=0.3)


@needs_libsvm
def test_libsvm_scores_as_parelab_does():
    expected = shown("tct keep=15% weights=false", "--classifier", SVM)
    assert elsewhere("libsvm", "--method", "tct keep=15%", "--classifier", SVM) == pytest.approx(expected, abs=0.3)


def test_copies_stand_in_for_weights_that_libsvm_cannot_take():
    kept = reduced(TOLERANCE, Svm(C=4.0, class_weight="none"))[1]
    parelab(
        "reduce",
        "train.arff",
        "--method",
        TOLERANCE,
        "--classifier",
        f"{SVM} class_weight=none",
        "--for",
        "libsvm",
        "-o",
        "out.svm",
    )
    copies = read("out.svm.arff")
    assert len(read("out.svm")) == len(copies) > len(kept)
    np.testing.assert_allclose(copies.class_weights(), kept.class_weights())


def test_sparse_rows_stay_sparse():
    random = np.random.default_rng(0)
    counts = random_array((300, 1200), density=0.01, rng=random).toarray()
    classes = random.integers(2, size=300)
    counts[:, 0] = classes + random.normal(0, 0.2, 300)
    attributes = [*(Attribute(f"w{number}") for number in range(1200)), Attribute("class", Kind.NOMINAL, ("a", "b"))]
    data = Dataset.of("words", attributes, np.column_stack([counts, classes]))
    export(data.take(np.arange(200)), Path("train.arff"))
    export(data.take(np.arange(200, 300)), Path("test.arff"))
    options = ("--classifier", "svm kernel=linear C=1 scale=minmax", "--no-check")
    expected = shown("random keep=50%", *options)
    assert elsewhere("python", "--method", "random keep=50%", *options, name="out.svm") == pytest.approx(expected)
    assert read("out.svm.arff").is_sparse


def test_classes_that_spell_numbers_keep_their_weights():
    for name in ("train.arff", "test.arff"):
        edit_file(name, r"\b(well|ill|rare)\b", lambda found: str(("well", "ill", "rare").index(found[0]) + 1))
    expected = shown("random keep=30%", "--classifier", SVM)
    assert elsewhere("python", "--method", "random keep=30%", "--classifier", SVM) == pytest.approx(expected, abs=0.3)


def test_tied_votes_go_the_same_way_everywhere():
    """Classes at random, declared out of alphabetical order, tie often."""
    random = np.random.default_rng(0)
    attributes = (*map(Attribute, "uvwx"), Attribute("class", Kind.NOMINAL, tuple("fedcba")))
    values = np.column_stack([random.normal(size=(400, 4)), random.integers(6, size=400)])
    export(Dataset.of("noise", attributes, values[:60]), Path("train.arff"))
    export(Dataset.of("noise", attributes, values[60:]), Path("test.arff"))
    options = ("--classifier", "svm kernel=linear C=1 class_weight=none", "--no-check")
    parelab("train", "train.arff", *options, "-o", "model")
    parelab("reduce", "train.arff", "--method", "random keep=100%", *options, "--for", "python", "-o", "out.arff")
    parelab("convert", "test.arff", "out-test.arff", "--like", "out.arff")
    names = {}
    exec("\n".join(instructions_in("out.arff")), names)
    agreed = names["model"].predict(names["X_test"]) == load_model(Path("model")).predict(read("test.arff")).classes
    assert agreed.mean() > 0.99


def test_users_text_stays_text():
    labels = ("'); open('ran', 'w'); ('", "é $(touch ran)", "x\n% y")
    for name, seed in (("train.arff", 0), ("test.arff", 1)):
        data = waveform(300, seed)
        attributes = (Attribute('a "b", {c}'), *data.attributes[1:-1], Attribute("the class", Kind.NOMINAL, labels))
        export(Dataset.of("waves", attributes, data.values), Path(name))
    options = ("--method", "random keep=40% weights=true", "--classifier", "svm C=1")
    expected = shown(*options[1:])
    name = "$(touch ran) it's {x}.arff"
    for tool in ("python", "weka") if has_weka() else ("python",):
        assert elsewhere(tool, *options, name=name) == pytest.approx(expected, abs=0.4)  # One row of the 300.
    assert not Path("ran").exists()


def test_with_a_test_file_the_printed_instructions_need_nothing_else():
    Path("sub").mkdir()
    options = ("--method", "random keep=30% weights=true", "--classifier", SVM)
    said = parelab("reduce", "train.arff", *options, "--for", "python", "--test", "test.arff", "-o", "sub/out.arff")
    script = said.split("\n\n", 1)[1]
    assert "parelab" not in script
    assert follow(script.splitlines()) == pytest.approx(shown(*options[1:]), abs=0.3)
    assert "sub/" not in "".join(instructions_in("sub/out.arff"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--for weka -o out.csv", "End the name in .arff"),
        ("--for weka --keep-identifiers -o out.arff", "would learn from the identifiers"),
        ("--for libsvm --classifier naive-bayes -o out.svm", "only SVMs"),
        ("--test test.arff -o out.arff", "goes with --for"),
        ("--for weka --test out-test.arff -o out.arff", "never altered"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(words, message):
    shutil.copy("test.arff", "out-test.arff")
    with pytest.raises(RuntimeError, match=message):
        parelab("reduce", "train.arff", "--method", "random keep=30%", *words.split())
    assert not list(Path().glob("out.*"))
