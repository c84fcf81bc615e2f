"""Reducing, training and predicting in pieces, on one machine and on a cluster."""

from pathlib import Path

import numpy as np
import pytest

from parelab.core.classify import Svm
from parelab.core.data.loading import Source, load
from parelab.core.evaluate import Recipe
from parelab.core.progress import listening
from parelab.core.reduce import REDUCERS, ToleranceReducer
from parelab.core.store import load_model
from parelab.core.stream import cover
from parelab.core.stream.large_file import LargeFile
from parelab.core.stream.reducing import reduce_in_pieces, stand_in
from parelab.core.stream.summary import Summary
from parelab.core.stream.workers import workers_at
from parelab.core.tolerance import Profile, Tolerance
from parelab.core.training.data_setup import DataSetup

SVM = ("--classifier", "svm C=1")
PIECES = ("--read", "pieces")
COUNTS = {"dying": 12, "ill": 2388, "well": 3600}


def opened(path):
    return LargeFile(DataSetup(Source(path)))


def read(path):
    return load(Source(str(path))).data


def by_class(data, amounts):
    return dict(zip(data.outcome.labels, amounts.tolist(), strict=True))


def texts(data, name):
    return [data.attribute(name).text(value) for value in data.column(name)]


def test_the_summary_is_a_uniform_sample_of_each_class_with_a_rare_one_whole(visits, written):
    lines = visits()
    lines[3333] = lines[3333].replace("well", "Absent from the sample")
    file = opened(written(lines))
    data = Summary.of(file, seed=1).weighted
    assert "Absent from the sample" not in file.sample.outcome.labels
    assert data.outcome == read("visits.csv").outcome
    assert data.class_counts().tolist() == [1, 12, 443, 443]
    assert data.class_weights() == pytest.approx([1, 12, 2388, 3599])
    quarters = np.histogram(data.row_ids[data.classes == 3], 4, (0, 3600))[0]
    assert np.abs(quarters - 443 / 4).max() < 30  # Over three standard deviations.


@pytest.mark.parametrize(
    "method", ["boundary keep=60", "dgsot keep=1%", "distil keep=60", "random keep=1% weights=true"]
)
def test_each_method_stands_for_the_whole_file_and_trains_well(method, visits, written, run):
    output = run("reduce", written(visits()), *PIECES, *SVM, "--method", method, "-o", "out.arff")
    kept = read("out.arff")
    assert len(kept) == 60 and "6,000" in output
    assert "60 of 6,000 rows" in Path("out.arff").read_text("utf-8")
    assert by_class(kept, kept.class_weights()) == pytest.approx(COUNTS)
    run("train", "out.arff", "-o", "m.model")
    test = read(written(visits(seed=1), "test.csv"))
    assert (load_model(Path("m.model")).predict(test).classes == test.classes).mean() > 0.8


def test_the_positive_class_is_the_rarer_one_of_the_file(written, run):
    path = written(["level,group", *(f"{n % 97},{'a' if n % 97 < 70 else 'b'}" for n in range(6000))])
    output = run("reduce", path, *PIECES, *SVM, "--no-check", "--method", "dgsot keep=20", "-o", "out.arff")
    assert "weighted sample" in output and "positive class 'b'" in output


def test_distil_shrinks_the_summary_though_its_share_of_the_file_is_larger(visits, written):
    recipe = Recipe(Svm(C=1.0), (REDUCERS.parse("distil keep=50%"),))
    assert stand_in(opened(written(visits())), recipe).recipe.reducers[0].keep == "90"


def test_a_random_sample_larger_than_the_summary_is_in_proportion(visits, written, run):
    run("reduce", written(visits()), *PIECES, *SVM, "--method", "random keep=50%", "-o", "out.arff")
    kept = read("out.arff")
    assert by_class(kept, kept.class_counts()) == pytest.approx({key: n / 2 for key, n in COUNTS.items()}, abs=1)
    assert not kept.is_weighted


@pytest.mark.parametrize("rows", ["fewest", "fitted"])
def test_the_tolerance_guarantee_holds_over_the_whole_file(rows, visits, written, monkeypatch):
    monkeypatch.setattr(cover, "_LEAST_BATCH", 50)
    whole = read(written(visits()))
    profile = Profile((Tolerance("glucose", 1, cutoffs=(126,)), Tolerance("bmi", 1), Tolerance("ward")))
    recipe = Recipe(Svm(C=1.0), (ToleranceReducer(profile=profile, rows=rows),))
    kept = reduce_in_pieces(opened("visits.csv"), recipe).prepared.reduction.data
    assert len(set(kept.row_ids)) == len(kept) < len(whole) / 3
    assert by_class(kept, kept.class_weights()) == pytest.approx(COUNTS)

    def places(data):  # In tolerances. What must never be merged lies 10 or more apart.
        glucose = data.column("glucose")
        walls = [data.classes, data.column("ward"), glucose >= 126]
        return np.column_stack([glucose, np.nan_to_num(data.column("bmi"), nan=-10), *(10 * wall for wall in walls)])

    assert np.array_equal(places(kept), places(whole)[kept.row_ids - 1])
    from scipy.spatial import KDTree

    assert KDTree(places(kept)).query(places(whole), p=np.inf)[0].max() <= 1 + 1e-9


@pytest.mark.parametrize("reducer", ["boundary keep=60", "random keep=60%", "tolerance"])
def test_no_held_out_patient_is_learned_from(reducer, visits, written):
    profile = Profile((Tolerance("glucose", 0.02),))
    reducer = ToleranceReducer(profile=profile) if reducer == "tolerance" else REDUCERS.parse(reducer)
    reduced = reduce_in_pieces(opened(written(visits())), Recipe(Svm(C=1.0), (reducer,)), test_share=0.25)
    test = reduced.summary.test
    assert set(texts(test, "patient_id")).isdisjoint(texts(reduced.prepared.reduction.data, "patient_id"))
    assert test.class_counts().all()
    assert by_class(test, test.class_weights())["well"] / test.weights.sum() == pytest.approx(0.6, abs=0.05)


def test_edits_are_made_to_every_piece_and_the_held_out_rows_match_the_export(visits, written, run):
    steps = ["filter where=\"outcome != 'dying' and glucose > 90\"", "derive name=ratio formula='glucose / bmi'"]
    output = run(
        "reduce", written(visits()), *SVM, "--method", "boundary keep=60", "--hold-out", 20, "--positive", "well",
        "--step", steps[0], "--step", steps[1], "--step", "scale", "--held-out-rows", "test.arff", "-o", "out.arff",
    )  # fmt: skip
    whole = read("visits.csv")
    assert f"{np.count_nonzero((whole.classes > 0) & (whole.column('glucose') > 90)):,}" in output
    assert "dying" not in output and "positive class 'well'" in output and "the kept rows' lead" in output
    assert "% hold-out: 20\n" in Path("out.arff").read_text("utf-8")
    assert read("test.arff").attributes == read("out.arff").attributes
    assert abs(np.nanmean(read("test.arff").column("ratio"))) < 0.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--method", "tct"), "use boundary, distil, dgsot, random or tolerance"),
        (("--method", "random", "--step", "deduplicate"), "The step deduplicate needs the whole table"),
        (("--method", "random", "--row-map", "map.csv"), "A row map needs the whole table"),
        (("--method", "random", "--positive", "sick"), "has no label 'sick'"),
    ],
)
def test_what_cannot_be_done_in_pieces_says_so(words, message, visits, written, run):
    assert message in run("reduce", written(visits()), *PIECES, *words, "-o", "out.arff", status=2)


@pytest.mark.parametrize("output", ["years/2020.csv", "years/kept.csv"])
def test_an_input_folder_is_never_written_to(output, visits, written, run):
    before = Path(written(visits(), "years/2020.csv")).read_bytes()
    assert "in the input folder" in run("reduce", "years", "--method", "random", "-o", output, status=2)
    assert [path.read_bytes() for path in Path("years").iterdir()] == [before]


def test_a_large_file_goes_in_pieces_by_itself_unless_the_method_cannot(visits, written, run, monkeypatch):
    monkeypatch.setattr("parelab.core.data.pieces.sizes.LARGE_BYTES", 1000)
    path = written(visits())
    assert "weighted sample" in run("reduce", path, *SVM, "--method", "dgsot keep=60", "-o", "out.arff")
    assert "weighted sample" not in run("reduce", path, *SVM, "--method", "rocchio keep=60", "-o", "out.arff")


def test_predictions_in_pieces_are_those_of_the_whole_file(visits, written, run, cells):
    output = run("train", written(visits()), *PIECES, *SVM, "--reduce", "dgsot keep=60", "-o", "m.model")
    assert "Trained on 60 of 6,000 rows" in output
    lines = visits(seed=1)
    for line in (1000, 5000):
        lines[line] = lines[line].replace("north", "east").replace("south", "east")
    path = written(lines, "new.csv")
    whole = run("predict", "m.model", path, "-o", "whole.csv")
    pieces = run("predict", "m.model", path, *PIECES, "-o", "pieces.csv")
    assert "2 rows have a label of 'ward'" in pieces
    [summary] = [line for line in whole.splitlines() if "Predicted 6,000 rows" in line]
    assert summary.replace("whole", "pieces") in pieces
    assert "The scores are those of a random 900 of the 6,000 rows." in pieces
    for name in ("predicted", "patient_id", "unseen_labels_in"):
        assert texts(read("pieces.csv"), name) == texts(read("whole.csv"), name)
    assert read("pieces.csv").column("probability_ill") == pytest.approx(read("whole.csv").column("probability_ill"))

    lines[5555] += ",extra"
    assert "line 5556" in run("predict", "m.model", written(lines, "new.csv"), *PIECES, "-o", "bad.csv", status=2)
    assert not list(Path().glob("*bad*"))


def test_a_filter_and_the_scale_of_percentages_hold_alike_in_every_piece(written, run):
    shares = np.linspace(0, 1, 6000) ** 4  # The first piece has hardly a value above 1%.
    old = ["share,age,outcome", *(f"{x:.4f},{20 + n % 50},{'ab'[int(x > 0.1)]}" for n, x in enumerate(shares[::10]))]
    run("train", written(old), *SVM, "--no-check", "--step", "filter where='age < 80'", "-o", "m.model")
    new = ["share,age", *(f"{100 * x:.2f}%,{90 if n in (4000, 5900, 5901) else 40}" for n, x in enumerate(shares))]
    run("predict", "m.model", written(new, "new.csv"), "-o", "whole.csv")
    assert "3 rows lie outside the cohort" in run("predict", "m.model", "new.csv", *PIECES, "-o", "pieces.csv")
    for name in ("predicted", "outside_cohort"):
        assert texts(read("pieces.csv"), name) == texts(read("whole.csv"), name)


def test_text_is_learned_from_in_pieces(written, run):
    words = {"yes": "fever and rigors", "no": "routine visit today"}
    lines = [f"note {n} says {words[label]} for case {n % 7},{label}" for label in words for n in range(1500)]
    path = written(["note,outcome", *lines])
    run("train", path, *PIECES, *SVM, "--step", "text attributes=note", "--reduce", "boundary keep=20", "-o", "m.model")
    assert "1,500 as 'no', 1,500 as 'yes'" in run("predict", "m.model", path, *PIECES, "-o", "out.csv")


def test_a_cluster_gives_the_same_rows_though_a_worker_is_killed(visits, written):
    distributed = pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    recipe = Recipe(Svm(C=1.0), (REDUCERS.parse("boundary keep=60"),))
    alone = reduce_in_pieces(opened(written(visits())), recipe).prepared.reduction.data
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(**settings) as cluster, workers_at(cluster.scheduler_address) as workers:
        file = opened("visits.csv")
        file.workers = workers
        living = [psutil.Process(cluster.workers[0].pid)]

        def kill_one(message, fraction):
            if living and fraction > 0.2:
                living.pop().kill()

        with listening(kill_one):
            kept = reduce_in_pieces(file, recipe).prepared.reduction.data
    assert not living
    assert kept.fingerprint == alone.fingerprint
