"""Running a plan, with each finished cell kept on disk."""

from __future__ import annotations

import hashlib
import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ... import __version__
from ..data import Dataset
from ..errors import InputError, explain
from ..evaluate.evaluation import evaluate
from ..evaluate.protocols import Resampling
from ..io.files import write_text
from ..progress import listening, report
from ..runtime.cluster import connected
from ..runtime.parallel import on_one_core, parallel_map
from ..scoring import Statistic
from ..training.recipe import Recipe
from .plan import Cell, Plan
from .results import CellResult, Experiment

CELL_FORMAT = 2


def run_cell(data: Dataset, recipe: Recipe, protocol: Resampling) -> CellResult:
    """The splits depend only on the data, protocol and seed, so all cells of a data set share them."""
    try:
        with listening(lambda message, fraction: None):
            result = evaluate(data, recipe, protocol)
    except (InputError, MemoryError) as error:
        return CellResult(error=str(explain(error)))
    return CellResult.of(result)


def run_experiment(
    plan: Plan,
    datasets: Sequence[Dataset],
    folder: Path,
    on_result: Callable[[Experiment], None] = lambda experiment: None,
    scheduler: str | None = None,
) -> Experiment:
    """Run the cells that `folder` lacks, on all cores or on the Dask cluster at `scheduler`."""
    (folder / "cells").mkdir(parents=True, exist_ok=True)
    cells = plan.cells()
    jobs = [_job(plan, cell, datasets[cell.data]) for cell in cells]
    files = [folder / "cells" / f"{_key(*job)}.json" for job in jobs]
    results = [_stored(file) for file in files]
    lock = threading.Lock()

    def record(index: int, result: CellResult) -> None:
        if not result.error:
            write_text(files[index], json.dumps({"format": CELL_FORMAT, **asdict(result)}, default=np.ndarray.tolist))
        with lock:
            results[index] = result
            announce()

    def announce() -> None:
        done = len(results) - results.count(None)
        report(f"{done} of {len(results)} cells done", done / len(results))
        on_result(Experiment(plan, tuple(results)))

    announce()
    missing = [index for index, result in enumerate(results) if result is None]
    if scheduler and missing:
        with connected(scheduler) as cluster:
            handles = {data: cluster.share(datasets[data]) for data in {cells[index].data for index in missing}}
            tasks = [(handles[cells[index].data], *jobs[index][1:]) for index in missing]
            for task, result in cluster.as_finished(run_cell, tasks):
                record(missing[task], result)
    else:
        # Each cell gets one core, even a last one, so that all cells' times compare fairly.
        parallel_map(lambda index: record(index, on_one_core(run_cell, *jobs[index])), missing)
    return Experiment(plan, tuple(results))


def _job(plan: Plan, cell: Cell, data: Dataset) -> tuple[Dataset, Recipe, Resampling]:
    reducers = (cell.reducer,) if cell.reducer else ()
    return data, Recipe(cell.classifier, reducers, plan.data[cell.data].steps, plan.seed), plan.protocol


def _key(data: Dataset, recipe: Recipe, protocol: Resampling) -> str:
    """Changes with anything that could change the cell's result."""
    return hashlib.sha256(repr((__version__, data.fingerprint, data.roles, recipe, protocol)).encode()).hexdigest()[:32]


def _stored(file: Path) -> CellResult | None:
    try:
        fields = json.loads(file.read_bytes())
        if fields.pop("format") != CELL_FORMAT:
            return None
        measures = {name: Statistic(**parts) for name, parts in fields.pop("measures").items()}
        return CellResult(measures, **fields)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
