import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from parelab.core.classify import Svm
from parelab.core.data import Roles
from parelab.core.data.outcomes import positive_class
from parelab.core.data.samples import breast_cancer, digits, from_matrix
from parelab.core.data.statistics import histogram
from parelab.core.errors import InputError
from parelab.core.evaluate import Recipe, train
from parelab.core.preprocess import STEPS, Pca, Rescale, pca
from parelab.core.preprocess.pca import Components
from parelab.core.preprocess.ranking import rank_attributes
from parelab.core.preprocess.replay import Replay
from parelab.core.preprocess.roles import with_outcome

TABLE = "visits,glucose,site,result\n0,0,unk,3\n2,90,north,5\n1,140,south,3\n"


def edited(data, *specs):
    for spec in specs:
        data = STEPS.parse(spec).apply(data)
    return data


def test_missing_codes_are_per_column(read, cells):
    data = edited(read(TABLE).data, "missing attributes=glucose codes=0,999", "missing attributes=site codes=unk")
    assert cells(data)[:2] == [[0, None, None, 3], [2, 90, "north", 5]]
    assert data.attribute("site").labels == ("north", "south")


def test_roles_follow_renaming_and_lapse_with_removal(read):
    data = edited(
        read(TABLE).data,
        "role attributes=site to=patient",
        "role attributes=result to=outcome positive=5",
        "rename attributes=result to='the end'",
    )
    assert data.roles == Roles("the end", "5", "site")
    assert [a.name for a in data.predictors] == ["visits", "glucose"]
    assert edited(data, "remove attributes='site,the end'").roles == Roles()


def test_a_few_whole_numbers_are_classes_but_a_measurement_is_not(read, mixed):
    assert with_outcome(read(TABLE).data).outcome.labels == ("3", "5")
    assert not with_outcome(mixed(), "bmi").has_classes


def test_changing_type_there_and_back(read, cells):
    data = read(TABLE).data
    assert cells(edited(data, "retype attributes=glucose to=nominal", "retype attributes=glucose to=numeric")) == cells(
        data
    )
    with pytest.raises(InputError, match="'north', which is not a number"):
        edited(data, "retype attributes=site to=numeric")


def test_edits_are_replayed_on_a_file_that_lacks_some_attributes(read, cells):
    edits = map(
        STEPS.parse,
        ["missing attributes=visits,glucose codes=0", "rename attributes=glucose to=g", "remove attributes=site"],
    )
    data = Replay(read("Glucose,x\n0,5\n80,6\n").data, testing=False).make(list(edits)).data
    assert (list(data.positions), cells(data)) == (["g", "x"], [[None, 5], [80, 6]])


def noise(rows, columns):
    return from_matrix("noise", np.random.default_rng(0).normal(size=(rows, columns)), np.arange(rows) % 2, "ab")


@pytest.mark.parametrize("data", [breast_cancer(), noise(1500, 700), noise(700, 1500)], ids=["few", "tall", "wide"])
def test_components_agree_with_scikit_learn(data):
    theirs, ours = PCA(0.95).fit(scale(data.values[:, :-1])), Pca(variance=95.0).fit(data)
    np.testing.assert_allclose(ours.shares, theirs.explained_variance_ratio_)
    np.testing.assert_allclose(ours.apply(data).values[:, :-1], theirs.transform(scale(data.values[:, :-1])), atol=1e-8)


@pytest.mark.parametrize("whitened", [False, True])
def test_an_svm_takes_components_at_their_own_spreads_unless_they_are_scaled(whitened):
    training, test = (digits().take(np.arange(start, start + 600)) for start in (0, 600))
    ours = train(training, Recipe(Svm(C=1.0), steps=(Pca(), Rescale()) if whitened else (Pca(),))).pipeline.scores(test)
    varied = training.values[:, :-1].std(axis=0) > 0
    theirs = make_pipeline(StandardScaler(), PCA(0.95, whiten=whitened), SVC(break_ties=True))
    theirs.fit(training.values[:, :-1][:, varied], training.classes)
    assert np.mean(ours.argmax(axis=1) == theirs.predict(test.values[:, :-1][:, varied])) > 0.99


def test_pca_never_keeps_less_variance_than_was_asked_for(monkeypatch):
    monkeypatch.setattr(pca, "_LONGEST_SIDE", 50)
    monkeypatch.setattr(pca, "_MOST_APPROXIMATED", 10)
    with pytest.raises(InputError, match=r"10 components at most\. Here they hold 2\d\.\d%"):
        Pca().fit(noise(200, 100))
    assert Pca(variance=15.0).fit(noise(200, 100)).shares.sum() >= 0.15


def test_relevance_tells_signal_from_noise(mixed):
    relevance = {rank.name: rank.relevance for rank in rank_attributes(mixed(), Components.fit(mixed()))}
    assert relevance["glucose"] > 0.3 > relevance["bmi"] > 0.03 > relevance["seen"]


@pytest.mark.parametrize("labels", [("ckd", "notckd"), ("yes", "no"), ("malignant", "benign"), ("1", "0")])
def test_the_disease_is_positive_even_when_it_is_common(labels, read):
    data = read("x,c\n3,{0}\n4,{0}\n5,{1}\n".format(*labels)).data
    assert data.outcome.labels[positive_class(data)] == labels[0]


def test_a_histogram_accounts_for_every_known_value(mixed):
    data = mixed()
    for attribute, values in data.columns():
        bars = histogram(data, attribute)
        assert bars.counts.sum() + bars.outside == np.count_nonzero(~np.isnan(values))


def test_edits_share_the_columns_that_they_leave_alone(mixed):
    data = edited = mixed()
    for spec in ("remove attributes=bmi", "missing attributes=constant codes=7", "remove attributes=seen"):
        edited = STEPS.parse(spec).apply(edited)
    expected = np.delete(data.values, [1, 3], axis=1)
    expected[:, 3] = np.nan
    np.testing.assert_array_equal(edited.values, expected)
    np.testing.assert_array_equal(edited.take(np.array([5, 2])).values, expected[[5, 2]])
    shared = [np.shares_memory(values, data.values) for _, values in edited.columns()]
    assert shared == [True, True, True, False, True, True]
