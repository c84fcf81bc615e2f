from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from parelab.core.classify import Svm
from parelab.core.data.samples import from_matrix, waveform
from parelab.core.errors import InputError
from parelab.core.progress import listening
from parelab.core.reduce import REDUCERS, Task
from parelab.core.reduce.rivals import forecast

BY_NEIGHBOURS = ["cnn", "enn", "tomek", "drop3"]


def task_of(points, classes):
    labels = [f"c{code}" for code in range(max(classes) + 1)]
    return Task.of(from_matrix("points", np.array(points, float), np.array(classes), labels), Svm(scale="none"))


def kept(spec, points, classes):
    return REDUCERS.parse(spec).reduce(task_of(points, classes)).kept.tolist()


@pytest.fixture(params=[0, 1])
def clouds(request):
    """Two overlapping classes, and the distances between different rows."""
    random = np.random.default_rng(request.param)
    classes = random.integers(2, size=300)
    points = random.normal(size=(300, 3)) + 1.2 * classes[:, None]
    return points, classes, cdist(points, points) + np.diag(np.full(300, np.inf))


def agreeing(classes, distances):
    votes = classes[np.argsort(distances)[:, :3]] == classes[:, None]
    return np.flatnonzero(votes.sum(axis=1) >= 2).tolist()


def test_enn_keeps_the_rows_that_their_neighbours_vote_for(clouds):
    points, classes, distances = clouds
    assert kept("enn", points, classes) == agreeing(classes, distances)


def test_tomek_removes_both_ends_of_each_link_unless_a_class_is_spared(clouds):
    points, classes, distances = clouds
    nearest = distances.argmin(axis=1)
    is_linked = (nearest[nearest] == np.arange(300)) & (classes[nearest] != classes)
    is_rarest = classes == np.bincount(classes).argmin()
    assert kept("tomek", points, classes) == np.flatnonzero(~is_linked).tolist()
    assert kept("tomek spare=rarest", points, classes) == np.flatnonzero(~is_linked | is_rarest).tolist()


def test_cnns_rows_classify_all_the_others_rightly(clouds):
    points, classes, _ = clouds
    rows = np.array(kept("cnn", points, classes))
    assert len(rows) < 150
    np.testing.assert_array_equal(classes[rows[cdist(points, points[rows]).argmin(axis=1)]], classes)


def test_drop3_agrees_with_its_definition(clouds):
    points, classes, distances = clouds
    clean = agreeing(classes, distances)
    by_distance = {row: sorted(set(clean) - {row}, key=distances[row].__getitem__) for row in clean}

    def correct(among):
        votes = {row: [classes[other] for other in by_distance[row] if other in among][:3] for row in clean}
        return sum(Counter(votes[row]).most_common(1)[0][0] == classes[row] for row in clean)

    remaining = set(clean)
    score = correct(remaining)
    for row in sorted(clean, key=lambda row: -min(distances[row, o] for o in clean if classes[o] != classes[row])):
        if len(remaining) > 5 and (without := correct(remaining - {row})) >= score:
            remaining.remove(row)
            score = without
    assert kept("drop3", points, classes) == sorted(remaining)


def test_kmeans_finds_each_classs_clusters_and_their_weights():
    points = [[0], [2], [100], [101], [105], [50], [52], [200], [204]]
    rows = REDUCERS.parse("kmeans keep=4").reduce(task_of(points, [0] * 5 + [1] * 4)).data
    found = sorted(zip(rows.values[:, 0], rows.classes, rows.weights, strict=True))
    assert found == [(1, 0, 2), (51, 1, 2), (102, 0, 3), (202, 1, 2)]


@pytest.mark.parametrize("name", ["enn", "drop3"])
def test_a_rare_class_is_never_edited_away(name):
    classes = np.zeros(60, int)
    classes[[10, 40]] = 1
    reduction = REDUCERS.parse(name).reduce(task_of(np.arange(60)[:, None], classes))
    assert reduction.data.class_counts()[1] == 2
    assert "every row of 'c1'" in reduction.notes[0]


@pytest.mark.parametrize("name", BY_NEIGHBOURS)
@pytest.mark.parametrize(("points", "classes"), [([[0], [1]], [0, 1]), ([[3]] * 40, [0, 1, 2, 0] * 10)])
def test_two_rows_and_rows_that_are_all_alike(name, points, classes):
    assert {classes[row] for row in kept(name, points, classes)} == set(classes)


@pytest.mark.parametrize("exponent", [1, 1.5, 2])
def test_the_forecast_follows_the_growth(exponent, monkeypatch):
    spent = []
    monkeypatch.setattr(forecast, "thread_time", lambda: sum(spent))
    seconds = forecast.expected_seconds(lambda rows: spent.append((len(rows) / 9000) ** exponent), 900_000)
    assert seconds == pytest.approx(100**exponent)
    assert sum(spent) < 2


def test_quick_trials_still_give_a_forecast_since_a_hundred_splits_may_follow(monkeypatch):
    spent = []
    monkeypatch.setattr(forecast, "thread_time", lambda: sum(spent))
    seconds = forecast.expected_seconds(lambda rows: spent.append(40 * (len(rows) / 100_000) ** 2), 100_000)
    assert seconds == pytest.approx(40)


@pytest.mark.parametrize("name", [*BY_NEIGHBOURS, "kmeans"])
def test_a_wait_of_hours_is_refused_before_it_starts_unless_allowed(name, monkeypatch):
    monkeypatch.setattr(forecast, "expected_seconds", lambda trial, rows: trial(np.arange(50)).size and 3 * 3600)
    task = Task.of(waveform(200))
    with pytest.raises(InputError, match=r"about 3 hours on these 200 rows.*max_minutes=360"):
        REDUCERS.parse(name).reduce(task)
    messages = []
    with listening(lambda message, fraction: messages.append(message)):
        REDUCERS.parse(f"{name} max_minutes=360").reduce(task)
    assert "Comparing rows (about 3 hours)" in messages
