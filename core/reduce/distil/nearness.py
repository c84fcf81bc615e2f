"""How near synthetic rows lie to real ones. It is a description, and no guarantee of anonymity."""

import numpy as np

from ...arrays import Floats, Ints
from ...arrays.matrices import Matrix, dense
from ...runtime.parallel import parallel_map
from .space import Space

_REAL_ROWS_COMPARED = 200
_DISTANCES_PER_TASK = 1_000_000
_SAME = 1e-4
"""Of the distance between real rows. Rounding to the significant digits alone does not make a row new."""


def nearness(matrix: Matrix, space: Space, synthetic: Floats, random: np.random.Generator) -> str:
    """Sentences that compare encoded synthetic rows with the real rows, which are the matrix and the space."""
    real = random.permutation(len(matrix))[:_REAL_ROWS_COMPARED]
    queries = np.vstack([dense(matrix[real]), synthetic])
    nearest = _nearest(space, space.coordinates(queries), real)
    distances = np.linalg.norm(dense(matrix[nearest]) - queries, axis=1)
    between_real, to_real = np.split(distances, [len(real)])
    copies = np.count_nonzero(to_real <= _SAME * between_real.mean())
    return (
        f"The rows are synthetic, but not anonymous. Their median distance to the nearest real row is "
        f"{np.median(to_real):.2g}, against {np.median(between_real):.2g} between real rows. "
        f"Exact copies of a real row: {copies:,} of {len(synthetic):,}."
    )


def _nearest(space: Space, queries: Floats, own_rows: Ints) -> Ints:
    """The real row nearest to each query. The first queries are the rows `own_rows`, which must not find themselves."""
    step = max(256, _DISTANCES_PER_TASK // len(queries))

    def search(start: int) -> tuple[Floats, Ints]:
        # The largest q·x − |x|²/2 has the smallest |q − x|².
        closeness = queries @ space.rows[start : start + step].T
        closeness -= space.squares[start : start + step] / 2
        inside = np.flatnonzero((start <= own_rows) & (own_rows < start + step))
        closeness[inside, own_rows[inside] - start] = -np.inf
        best = closeness.argmax(axis=1)
        return closeness[np.arange(len(queries)), best], start + best

    closeness, rows = map(np.array, zip(*parallel_map(search, range(0, len(space.squares), step)), strict=True))
    return np.asarray(rows[closeness.argmax(axis=0), np.arange(len(queries))])
