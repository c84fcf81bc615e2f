from dataclasses import replace

import numpy as np
import pytest

from parelab.core.classify import Svm
from parelab.core.data.samples import from_matrix
from parelab.core.reduce import REDUCERS, Task
from parelab.core.reduce.boundary import boundary_rows
from parelab.core.reduce.class_ranks import across_classes
from parelab.core.reduce.contest import Contest
from parelab.core.reduce.margin_selection import Selection
from parelab.core.reduce.random_sample import RandomSample


def reduced(spec, task):
    return REDUCERS.parse(spec).reduce(task)


def accuracy(predictor, test):
    return np.mean(predictor.scores(test).argmax(axis=1) == test.classes)


def accuracy_inside(task, rows, test):
    return accuracy(task.classifier.fit(rows, task.population, 1).predictor, test)


def accuracy_elsewhere(rows, test):
    """With no weights, and the scaling and settings of a tool that knows only these rows."""
    task = Task.of(replace(rows, weights=np.ones(len(rows))), Svm().plain())
    return accuracy_inside(task, task.data, test)


def skewed(count, seed):
    """Long-tailed amounts, of which the rows near the border are a poor likeness."""
    random = np.random.default_rng(seed)
    classes = random.random(count) < 0.35
    logs = random.normal(size=(count, 20)) + 0.35 * np.outer(2 * classes - 1, np.resize([1, -1], 20))
    return from_matrix("skewed", np.exp(1.5 * logs), classes, "ab")


def patchwork(count, seed):
    """More patches than the guide has landmarks."""
    random = np.random.default_rng(0)
    centres = random.uniform(size=(1200, 8))
    labels = random.integers(2, size=len(centres))
    random = np.random.default_rng(seed)
    patches = random.integers(len(centres), size=count)
    return from_matrix("patchwork", centres[patches] + random.normal(0, 0.02, (count, 8)), labels[patches], "ab")


def test_rows_beat_a_sample_when_their_weights_are_dropped():
    test = skewed(4000, 0)
    tasks = [Task.of(skewed(4000, seed), Svm(C=15.0, gamma=0.01).plain(), seed).settled() for seed in range(1, 5)]
    kept = [reduced("boundary", task).data for task in tasks]
    unmended = [boundary_rows(task, Selection(task), 160, weighted=True).data for task in tasks]
    samples = [reduced("random", task).data for task in tasks]

    def elsewhere(sets):
        return np.mean([accuracy_elsewhere(rows, test) for rows in sets])

    def inside(sets):
        return np.mean([accuracy_inside(task, rows, test) for task, rows in zip(tasks, sets, strict=True)])

    assert elsewhere(kept) > elsewhere(samples) > elsewhere(unmended)
    assert inside(kept) > inside(unmended) - 0.003


def test_swapped_rows_keep_their_class_totals_and_stand_for_their_own_class():
    task = Task.of(skewed(4000, 1), Svm(C=15.0, gamma=0.01).plain()).settled()
    rows = reduced("boundary", task)
    assert set(rows.kept) != set(boundary_rows(task, Selection(task), 160, weighted=True).kept)
    assert len(set(rows.kept)) == 160
    np.testing.assert_allclose(rows.data.class_weights(), task.data.class_weights())
    np.testing.assert_array_equal(rows.stand_ins[rows.kept], np.arange(160))
    represented = rows.stand_ins >= 0
    np.testing.assert_array_equal(rows.data.classes[rows.stand_ins[represented]], task.data.classes[represented])


def test_a_poor_guide_is_not_trusted():
    task = Task.of(patchwork(20_000, 1), Svm(C=32.0, gamma=32.0, scale="none").plain())
    test = patchwork(4000, 2)
    boundary, leaves = (
        accuracy_inside(task, reduced(f"{spec} keep=1000", task).data, test)
        for spec in ("boundary", "dgsot representative=nearest")
    )
    assert boundary > leaves - 0.005


def test_memorised_rows_win_no_contest():
    random = np.random.default_rng(0)
    noise = from_matrix("noise", random.normal(size=(3000, 10)), random.integers(2, size=3000), "ab")
    task = Task.of(noise, Svm(C=10.0, gamma=2.0).plain()).settled()
    sample, _ = RandomSample().samples(task, 900)
    another, _ = RandomSample().samples(replace(task, seed=2), 900)
    contest = Contest(task, sample)
    contest.enter(sample)
    assert not contest.enter(another, lead=0.05)


@pytest.mark.parametrize(("keep", "warned"), [("2%", True), ("60%", False)])
def test_a_budget_far_too_small_is_noted(keep, warned):
    squares = np.random.default_rng(0).uniform(0, 8, (2000, 2))
    board = from_matrix("board", squares, squares.astype(int).sum(axis=1) % 2, "ab")
    notes = reduced(f"boundary keep={keep}", Task.of(board, Svm(gamma=20.0, C=10.0))).notes
    assert any("may lose much" in note for note in notes) == warned


def test_no_class_takes_all_the_places_while_others_wait():
    classes = np.array([0, 0, 0, 0, 1, 2, 3])
    assert across_classes(classes, 4).tolist() == [0, 1, 4, 5]
    assert across_classes(classes[:5], 4).tolist() == [0, 1, 2, 3]
