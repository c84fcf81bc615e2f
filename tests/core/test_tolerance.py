import numpy as np
import pytest

from parelab.core.classify import CLASSIFIERS
from parelab.core.data.samples import from_matrix, network_traffic
from parelab.core.errors import InputError
from parelab.core.evaluate import Recipe, prepare, train
from parelab.core.experiment.plan import Plan
from parelab.core.preprocess import Pca, Rescale
from parelab.core.reduce import REDUCERS, Task, ToleranceReducer
from parelab.core.scoring import HeldOut, Scorecard
from parelab.core.tolerance import Profile, Tolerance, group_rows


def test_the_papers_rule_gives_its_table_3_5(cells):
    profile = Profile((Tolerance("Byte-count", 25_000), Tolerance("Packets", 4)), "paper")
    assert cells(ToleranceReducer(profile=profile).reduce(Task.of(network_traffic())).data) == [
        ["163.xx.xx.xx", "No", 16, 24000, 5, "Http"],
        ["133.xx.xx.xx", "Yes", 32, 300000, 35, "Ftp"],
        ["177.xx.xx.xx", "Yes", 18, 80000, 15, "Ftp"],
    ]


@pytest.mark.parametrize("seed", range(40))
def test_the_guarantee(seed, mixed):
    random, data = np.random.default_rng(seed), mixed(600, seed)
    numeric = [
        Tolerance(
            name,
            random.choice([0, 0.05, 0.2]) * typical,
            random.choice([0, 3, 15]).item(),
            tuple(random.integers(0.8 * typical, 1.4 * typical, seed % 3).tolist()),
        )
        for name, typical in (("glucose", 100), ("bmi", 26))
    ]
    others = [
        Tolerance("pain", same=(("none", "mild"),) * (seed % 2)),
        Tolerance("seen", 200),
        Tolerance("unmeasured", 1),
    ]
    profile = Profile((*numeric, *(each for each in others if random.random() < 0.5)))
    reduction = ToleranceReducer(profile=profile).reduce(Task.of(data))
    kept = reduction.data.take(reduction.stand_ins)

    np.testing.assert_array_equal(kept.classes, data.classes)
    np.testing.assert_array_equal(kept.values, data.values[kept.row_ids - 1])
    np.testing.assert_allclose(reduction.data.class_weights(), data.class_weights())
    for tolerance in profile.tolerances:
        own, theirs = data.column(tolerance.attribute), kept.column(tolerance.attribute)
        np.testing.assert_array_equal(np.isnan(own), np.isnan(theirs))
        if tolerance.same:
            own, theirs = np.maximum(own, 1), np.maximum(theirs, 1)
        amount = tolerance.absolute * (86_400_000 if tolerance.attribute == "seen" else 1)
        assert not (np.abs(own - theirs) > np.maximum(amount, tolerance.percent / 100 * np.abs(own)) + 1e-9).any()
        for cutoff in tolerance.cutoffs:
            np.testing.assert_array_equal(own >= cutoff, theirs >= cutoff)


def test_no_kept_row_could_stand_for_another():
    matrix = np.random.default_rng(0).normal(size=(3000, 3))
    data = from_matrix("cloud", matrix, np.zeros(3000), "a")
    kept = matrix[group_rows(data, Profile(tuple(Tolerance(f"x{n}", 0.4) for n in (1, 2, 3)))).kept]
    assert (np.abs(kept[:, None] - kept).max(axis=2) + np.eye(len(kept))).min() > 0.4


@pytest.mark.parametrize(
    ("values", "cutoffs", "kept"),
    [([0.1, 0.4], (), 1), ([0.1, 0.41], (), 2), ([139.9, 140], (140,), 2), ([140, 140.1], (140,), 1)],
)
def test_edges(values, cutoffs, kept):
    data = from_matrix("pair", np.array(values)[:, None], np.zeros(2), "a")
    assert len(group_rows(data, Profile((Tolerance("x1", 0.3, cutoffs=cutoffs),))).kept) == kept


def test_tolerances_are_in_measured_units_even_with_scaling_and_come_before_other_reducers(mixed):
    reducer, data = ToleranceReducer(profile=Profile((Tolerance("glucose", 2),)), rows="fewest"), mixed()
    plain, scaled = (prepare(data, Recipe(reducers=(reducer,), steps=steps)).reduction for steps in ((), (Rescale(),)))
    np.testing.assert_array_equal(plain.data.row_ids, scaled.data.row_ids)
    chained = prepare(data, Recipe(reducers=(reducer, REDUCERS.parse("dgsot keep=9")))).reduction
    np.testing.assert_allclose(np.bincount(chained.stand_ins, data.weights), chained.data.weights)
    with pytest.raises(InputError, match="must come before"):
        Recipe(reducers=(REDUCERS.parse("random"), reducer))


def test_a_profile_survives_saving(tmp_path):
    profile = Profile(
        (Tolerance("b 2", 6, 10, (140, 200), unit="µg", note='a "note"\n'), Tolerance("a", same=(("x", "y"),))), "paper"
    )
    profile.save(tmp_path / "p.toml")
    assert Profile.parse(str(tmp_path / "p.toml")) == profile


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[attributes.glucos]\nabsolute = 1", "'glucos'. Did you mean 'glucose'"),
        ("[attributes.glucose]\nabsolute = -1", "'glucose': absolute is -1"),
        ("[attributes.glucose]\nabsolut = 1", "unknown key 'absolut'"),
        ('[attributes.glucose]\npercent = "5"', "percent must be a number"),
        ("[attributes.pain]\nabsolute = 1", "holds labels"),
        ('[attributes.pain]\nsame = [["none", "awful"]]', "no label 'awful'"),
        ('rul = "paper"', "unknown key 'rul'"),
        ("format = 2", "reads up to 1"),
        ("[attributes.glucose]\nabsolute = 0,5", "line 2"),
        ("format = 1", "lists no attributes"),
    ],
)
def test_a_bad_profile_names_its_fault(text, cause, tmp_path, mixed):
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        group_rows(mixed(), Profile.parse(str(tmp_path / "p.toml")))


def noisy_cohort(rows, seed):
    """Two attributes are compared. Six others bear on the outcome too, and are what an arbitrary row gets wrong."""
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(rows, 8))
    ill = random.random(rows) < 1 / (1 + np.exp(2 - matrix @ [1, 1, 0.5, 0.5, 0.5, 0.3, 0.3, 0.3]))
    return from_matrix("cohort", matrix, ill, ("no", "yes"))


LOOSE = Profile((Tolerance("x1", 0.6), Tolerance("x2", 0.6)))


def auc_by(reducers, classifier="svm", seed=0):
    run = train(noisy_cohort(3000, seed), Recipe(CLASSIFIERS.parse(classifier), reducers))
    fresh = noisy_cohort(20_000, 100)
    card = Scorecard.of_scores(HeldOut.of(fresh, [np.arange(len(fresh))]), run.pipeline.scores(fresh))
    return card.auc.value, run.kept_rows


def test_fitted_rows_lose_a_fraction_of_what_the_fewest_do():
    full, _ = auc_by(())
    fitted, kept = auc_by((ToleranceReducer(profile=LOOSE),))
    fewest, _ = auc_by((ToleranceReducer(profile=LOOSE, rows="fewest"),))
    assert full - fewest > 0.05
    assert full - fitted < 0.01
    assert kept < 300


@pytest.mark.parametrize("classifier", ["naive-bayes", "rbf-network"])
def test_other_classifiers_gain_from_fitted_rows_too(classifier):
    def mean_auc(rows):
        return np.mean([auc_by((ToleranceReducer(profile=LOOSE, rows=rows),), classifier, s)[0] for s in range(8)])

    assert mean_auc("fitted") > mean_auc("fewest") + 0.01


def test_the_fewest_rows_are_the_editors_and_weigh_as_their_groups(mixed):
    data, profile = mixed(), Profile((Tolerance("glucose", 5),))
    reduction = ToleranceReducer(profile=profile, rows="fewest").reduce(Task.of(data))
    np.testing.assert_array_equal(reduction.data.row_ids, data.row_ids[group_rows(data, profile).kept])
    np.testing.assert_allclose(reduction.data.weights, np.bincount(reduction.stand_ins, data.weights))


def test_tolerances_that_merge_nothing_change_nothing():
    data = noisy_cohort(300, 0)
    kept = ToleranceReducer(profile=Profile((Tolerance("x1"),))).reduce(Task.of(data)).data
    np.testing.assert_array_equal(kept.weights, data.weights)


def test_rows_are_fitted_to_the_classifier_after_its_steps():
    data, steps = noisy_cohort(1000, 0), (Pca(variance=60.0),)
    kept = prepare(data, Recipe(reducers=(ToleranceReducer(profile=LOOSE),), steps=steps)).reduction
    assert kept.data.predictors[0].name == "PC1"
    originals = data.values[kept.data.row_ids[kept.stand_ins] - 1]
    assert np.abs(originals - data.values)[:, :2].max() <= 0.6


@pytest.mark.parametrize(("version", "rows"), [(1, "fewest"), (2, "fitted")])
def test_a_plan_keeps_the_rows_that_it_was_written_for(version, rows, tmp_path):
    LOOSE.save(tmp_path / "loose.toml")
    plan = f'format = {version}\ndata = ["sample:waveform:100"]\nreducers = ["tolerance profile=loose.toml"]'
    (tmp_path / "plan.toml").write_text(plan)
    assert Plan.read(tmp_path / "plan.toml").reducers[0].rows == rows
