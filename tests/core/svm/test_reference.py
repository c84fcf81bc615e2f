"""The compiled routines against their numpy twins, and the twins against scikit-learn's kernels."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics.pairwise import pairwise_kernels

from parelab.core.arrays.matrices import SparseMatrix
from parelab.core.svm import Kernel, blocks, reference, smo
from parelab.core.svm.dual import Dual, extreme_gradients
from parelab.core.svm.frame import frame_for
from parelab.core.svm.layout import lane_count, tile_count

KERNELS = {
    "rbf": Kernel("rbf", 0.02),
    "linear": Kernel("linear"),
    "cubic": Kernel("poly", 0.02, 3, 1.5),
    "degree 1": Kernel("poly", 0.3, 1),
}
ROWS = 301  # Odd, and several tiles and batches with a part of one left over, on any processor.

each_kernel = pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)
each_width = pytest.mark.parametrize("width", [7, 75], ids=["listed", "dense"])
each_precision = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def matrix_of(width):
    """Numeric columns, of which one is far-flung enough for RBF to difference it, and one-hot ones."""
    random = np.random.default_rng(width)
    numeric = random.normal(0.5, 1, (ROWS, width))
    numeric[:, 3] *= 12
    return np.hstack([numeric, np.eye(5)[random.integers(5, size=ROWS)]])


def prepared(kernel, width, dtype):
    matrix = matrix_of(width)
    points = frame_for(kernel, matrix).prepare(matrix, dtype=dtype)
    assert points.form.dense == (width == 75)
    assert points.form.differenced == (1 if kernel.name == "rbf" else 0)
    return points


def assert_close(actual, expected, dtype):
    precision = 3e-6 if dtype == np.float32 else 1e-12
    np.testing.assert_allclose(actual, expected, rtol=0, atol=precision * np.abs(expected).max())


@each_kernel
@pytest.mark.parametrize("storage", ["dense", "sparse"])
def test_prepared_rows_give_the_textbook_kernel(kernel, storage):
    matrix = matrix_of(7)
    if storage == "sparse":
        matrix = np.hstack([matrix, np.eye(100)[np.arange(ROWS) % 100]])  # Rare columns make a tail.
        stored = SparseMatrix.of(csr_array(matrix), np.zeros(matrix.shape[1]))
        frame = frame_for(kernel, stored)
        points = frame.prepare(stored)
        assert points.tail.nnz == (stored.deviations.nnz if kernel.is_linear else ROWS)
        actual = points.block(np.arange(ROWS), points.tiles())[:, :ROWS]
    else:
        frame = frame_for(kernel, matrix)
        points = frame.prepare(matrix)
        actual = reference.kernel_matrix(points.rows, points.rows, points.form)
    if kernel.is_linear:  # It is solved about the centre, which moves only the intercept.
        matrix = matrix - frame.centre
    settings = {"gamma": kernel.gamma, "degree": kernel.degree, "coef0": kernel.coef0}
    assert_close(actual, pairwise_kernels(matrix, metric=kernel.name, filter_params=True, **settings), np.float64)


@each_width
@each_precision
def test_layouts(width, dtype):
    points = prepared(KERNELS["rbf"], width, dtype)
    chosen = np.random.default_rng(0).permutation(ROWS)[:-20]
    tiles = points.tiles(chosen)
    expected = np.zeros_like(tiles)
    reference.fill_tiles(points.rows, chosen, expected)
    np.testing.assert_array_equal(tiles, expected)
    np.testing.assert_array_equal(reference.rows_in_tiles(tiles)[: len(chosen)], points.rows[chosen])

    sources = blocks.as_sources(points.rows, chosen, points.form)
    for part, expected in zip(sources, reference.as_sources(points.rows, chosen, points.form), strict=True):
        np.testing.assert_array_equal(part, expected)
    np.testing.assert_array_equal(reference.rows_in_sources(sources, points.form), points.rows[chosen])


@each_kernel
@each_width
@each_precision
def test_kernel_values_and_sums(kernel, width, dtype):
    points = prepared(kernel, width, dtype)
    tiles = points.tiles()
    sources = blocks.as_sources(points.rows, np.arange(1, 203, 2), points.form)
    weights = np.random.default_rng(0).normal(size=(101, 2))
    used = np.arange(0, 101, 1 if points.form.dense else 2)
    results = []
    for module in (blocks, reference):
        block = np.ones((101, len(tiles) * lane_count(tiles)), dtype)
        sums = np.ones((2, ROWS))
        # From tile 1 on, so that the first tile's share must be left alone.
        module.fill_block(tiles, 1, len(tiles), sources, points.form, block)
        module.add_sums(tiles, 1, len(tiles), sources, used, weights, points.form, sums)
        results.append((block, sums))
    for actual, expected in zip(*results, strict=True):
        assert_close(actual, expected, dtype)


@each_precision
def test_sums_of_rows_with_few_zeros(dtype):
    matrix = np.random.default_rng(0).normal(size=(ROWS, 9))
    points = frame_for(KERNELS["rbf"], matrix).prepare(matrix, dtype=dtype)
    weights = np.random.default_rng(1).normal(size=ROWS)
    kernel = pairwise_kernels(matrix, metric="rbf", gamma=KERNELS["rbf"].gamma)
    assert_close(points.sums(weights, np.arange(ROWS)), kernel @ weights, dtype)
    tiles = points.tiles()
    for module in (blocks, reference):
        sums = np.zeros(ROWS)
        module.add_filled_sums(tiles, 0, len(tiles), points.rows[:100], weights[:100].astype(dtype), sums)
        assert_close(sums, kernel[:, :100] @ weights[:100], dtype)


def smo_result(module, points, max_steps):
    """The dual over a working set after SMO from 0, with its gradient computed from scratch, and the steps taken."""
    random = np.random.default_rng(0)
    signs = random.choice([-1.0, 1.0], ROWS)
    bounds = signs * random.uniform(0.5, 2, ROWS)
    dual = Dual(np.zeros(ROWS), signs, np.minimum(bounds, 0), np.maximum(bounds, 0))
    working = random.permutation(ROWS)[:150]
    block = np.zeros(150 * tile_count(points.rows, 150) * lane_count(points.rows), points.rows.dtype)
    if points.form.dense:
        points.block(working, points.tiles(working), block)
    beta, gradient, steps = module.solve_working_set(
        points.rows, points.form, dual, working, 0.25, 1e-3, max_steps, block, np.arange(150)
    )
    kernel = reference.kernel_matrix(points.rows[working], points.rows[working], points.form)
    np.testing.assert_allclose(gradient, signs[working] - kernel @ beta, atol=1e-4)
    return Dual(beta, signs[working] - kernel @ beta, dual.lower[working], dual.upper[working]), steps


@each_width
@pytest.mark.parametrize("kernel", ["linear", "cubic"])
def test_smo_takes_the_same_steps(kernel, width):
    # Only the first steps: later, the last pair's gradients are equal, and rounding decides which is picked.
    points = prepared(KERNELS[kernel], width, np.float64)
    quick, quick_steps = smo_result(smo, points, 12)
    plain, plain_steps = smo_result(reference, points, 12)
    assert quick_steps == plain_steps == 12
    assert_close(quick.beta, plain.beta, np.float64)


@each_width
@each_precision
def test_smo_reaches_the_same_optimum(width, dtype):
    points = prepared(KERNELS["rbf"], width, dtype)
    duals = [smo_result(module, points, 100_000)[0] for module in (smo, reference)]
    for dual in duals:
        max_up, min_down = extreme_gradients(dual)
        assert max_up - min_down < 1.05e-3
    np.testing.assert_allclose(duals[0].gradient, duals[1].gradient, atol=3e-3)
