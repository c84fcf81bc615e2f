import numpy as np
import pytest
from sklearn.datasets import make_blobs

from parelab.core.dgsot import Growth, Tree


def grown(matrix, leaves, **settings):
    tree = Tree(matrix, growth=Growth(**settings))
    tree.grow_to(leaves)
    return tree


@pytest.fixture(scope="module")
def cloud():
    return np.random.default_rng(0).normal(size=(20_000, 5))


@pytest.mark.parametrize("width", [2, 20])
@pytest.mark.parametrize("blobs", [2, 3, 5, 7])
def test_horizontal_growth_finds_the_number_of_blobs(blobs, width):
    matrix, blob_of = make_blobs(
        2000, centers=np.random.default_rng(blobs).normal(size=(blobs, width)) * 100, random_state=0
    )
    tree = Tree(matrix)
    tree.grow(tree.leaves, room=100)
    assert len(tree.leaves) == len(set(zip(blob_of, tree.leaf_of, strict=True))) == blobs


def test_leaves_are_the_weighted_centroids_of_their_rows(cloud):
    weights = np.random.default_rng(1).random(len(cloud)) + 0.1
    tree = Tree(cloud + 1e6, weights)
    tree.grow_to(137)
    assert len(tree.leaves) == 137
    expected = [np.average(cloud[rows], axis=0, weights=weights[rows]) for rows in map(tree.members, tree.leaves)]
    np.testing.assert_allclose(tree.space.rows(tree.nodes.vector[tree.leaves]) - 1e6, expected, atol=1e-5)


def test_wide_rows_are_clustered_along_their_leading_directions():
    matrix, blob_of = make_blobs(600, 3000, centers=5, cluster_std=4, random_state=0)
    tree = grown(matrix, 5)
    assert tree.matrix.shape[1] <= 128
    assert len(set(zip(blob_of, tree.leaf_of, strict=True))) == 5
    vectors = tree.nodes.vector[tree.leaves]
    rows, narrow = tree.space.rows(vectors), tree.space.narrow_rows(vectors)
    np.testing.assert_allclose(rows, [matrix[tree.members(leaf)].mean(axis=0) for leaf in tree.leaves], atol=1.5)
    np.testing.assert_allclose(narrow @ narrow.T, rows @ rows.T, atol=0.1)


def test_k_level_distribution_mends_early_mistakes(cloud):
    errors = [(tree := grown(cloud, 300, k_level=k)).nodes.error[tree.leaves].sum() for k in (0, 1, 3)]
    assert errors[0] > errors[1] > errors[2]


def test_only_the_chosen_leaves_grow(cloud):
    tree = grown(cloud, 20)
    chosen, known = tree.leaves[:3], len(tree.nodes.parent)
    tree.grow(chosen, room=1000)
    assert set(tree.nodes.parent[known:]) == set(chosen)


def test_rows_stay_in_their_group(cloud):
    groups = np.arange(len(cloud)) % 3
    tree = Tree(cloud, groups=groups, growth=Growth(k_level=5))
    tree.grow_to(100)
    assert all(len(set(groups[tree.members(leaf)])) == 1 for leaf in tree.leaves)


def test_growth_ends_at_the_distinct_rows():
    assert len(grown(np.repeat([[0.1, 2], [0.3, 4], [5, 6]], [5000, 1, 1], axis=0), 50).leaves) == 3


def test_the_distortion_threshold_stops_vertical_growth(cloud):
    tree = grown(cloud, 10_000, min_distortion=1.2)
    assert len(tree.leaves) < 2000
    assert tree.nodes.distortion[tree.leaves].max() <= 1.2


def test_the_core_count_does_not_matter(cloud, monkeypatch):
    trees = []
    for threads in ("1", "4"):
        monkeypatch.setenv("PARELAB_THREADS", threads)
        trees.append(grown(cloud, 500).leaf_of)
    np.testing.assert_array_equal(*trees)
