"""Adding new rows to a reduced file or a model."""

import zipfile
from pathlib import Path

import numpy as np
import pytest

from parelab.core.classify import Svm
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import from_matrix, waveform
from parelab.core.evaluate import Recipe, prepare
from parelab.core.reduce import Boundary
from parelab.core.store import load_model
from parelab.core.stream.additions import added
from parelab.core.stream.earlier import Earlier

SVM = ("--classifier", "svm C=1")


def read(path):
    return load(Source(path)).data


def class_totals(data):
    return dict(zip(data.outcome.labels, data.class_weights().tolist(), strict=True))


@pytest.mark.parametrize("how", [(), ("--read", "pieces")])
def test_rows_are_added_to_a_reduction_and_to_a_model_without_the_old_file(how, visits, written, run):
    steps = ("--step", "rename attributes=bmi to=mass", "--step", "scale", *SVM)
    old = written(visits()[:-12])
    run("reduce", old, *steps, "--method", "boundary keep=60", "-o", "a.arff")
    run("train", old, *steps, "--reduce", "dgsot keep=1%", "-o", "a.model")
    Path(old).unlink()
    new = written(visits(seed=1), "new.csv")
    assert "The class 'dying' is new" in run("add", "a.arff", new, *how, "-o", "b.arff")
    earlier, later = read("a.arff"), read("b.arff")
    assert len(later) == 120 and later.frame == earlier.frame and "patient_id" not in later.positions
    assert class_totals(later) == pytest.approx({"dying": 12, "ill": 2 * 2388, "well": 2 * 3600})

    run("add", "a.model", new, *how, "-o", "b.model")
    model = load_model(Path("b.model"))
    test = read(written(visits(seed=2), "test.csv"))
    predictions = model.predict(test)
    assert (model.training_rows, model.kept_rows) == (11_988, 119)
    assert (
        np.mean(np.array(model.outcome.labels)[predictions.classes] == np.array(test.outcome.labels)[test.classes])
        > 0.8
    )
    assert predictions.probabilities[:, model.outcome.code("ill")].mean() == pytest.approx(0.4, abs=0.05)
    assert "only to a model, or" in run("add", new, "test.csv", "-o", "c.arff", status=2)


def test_a_batch_of_one_class_is_added_to_rows_but_cannot_calibrate_a_model(visits, written, run):
    old = written(visits(1500)[:-12])
    lines = visits(1500, seed=1)
    new = written([lines[0], *lines[300:500]], "new.csv")
    run("reduce", old, *SVM, "--method", "dgsot keep=4%", "-o", "a.arff")
    assert "from 59 to 67" in run("add", "a.arff", new, "-o", "b.arff")
    assert class_totals(read("b.arff")) == pytest.approx({"ill": 588, "well": 1100})
    run("train", old, *SVM, "--reduce", "dgsot keep=4%", "-o", "a.model")
    assert "lack a class" in run("add", "a.model", new, "-o", "b.model", status=2)


def clumps(rows, seed):
    """More tight clumps than one batch keeps rows, each of one of four classes."""
    centres = np.random.default_rng(0).normal(size=(120, 6))
    random = np.random.default_rng(seed)
    chosen = random.integers(len(centres), size=rows)
    return from_matrix("clumps", centres[chosen] + random.normal(0, 0.05, (rows, 6)), chosen % 4, tuple("abcd"))


@pytest.mark.parametrize(
    ("batch", "svm", "is_apart"), [(clumps, Svm(C=10.0, gamma=1.0), False), (waveform, Svm(C=1.0), True)]
)
def test_detailed_classes_are_reduced_together_and_noisy_ones_apart(batch, svm, is_apart):
    kept = prepare(batch(1500, seed=1), Recipe(svm, (Boundary(),))).reduction.data
    earlier = Earlier.of_rows(kept)
    later = added(kept, earlier.in_its_terms(batch(1500, seed=2)), earlier.recipe()).kept
    assert len(later) == 120
    assert np.array_equal(later.values[:60], kept.values) == is_apart


def test_the_rows_in_a_model_have_no_ids_ignored_columns_or_free_text(visits, written, run):
    def table(seed):
        header, *rows = visits(900, seed)[:-12]
        extras = (f"SECRET-{n % 3},SECRET-{n % 4},the SECRET story of visit {n}" for n in range(len(rows)))
        return [f"carer,bed,story,{header}", *(f"{more},SECRET{row}" for more, row in zip(extras, rows, strict=True))]

    steps = ("--step", "role attributes=carer to=ignored", "--step", "remove attributes=bed", *SVM)
    run("train", written(table(0)), *steps, "--reduce", "random keep=5%", "-o", "a.model")
    run("add", "a.model", written(table(1), "new.csv"), "-o", "b.model")
    for name in ("a.model", "b.model"):
        kept = load_model(Path(name)).kept
        assert set(kept.positions) <= {"glucose", "bmi", "smoker", "ward", "seen", "outcome"}
        assert not kept.row_ids.any()
        with zipfile.ZipFile(name) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        assert b"glucose" in content and b"SECRET" not in content
