"""Running a plan, with each finished cell kept on disk."""

import hashlib
import json
import threading
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ... import __version__
from ..data import Dataset
from ..errors import InputError, explain
from ..evaluate.protocols import Protocol, SeparateFile
from ..evaluate.run import run_evaluation
from ..io.files import write_text
from ..progress import announces_compiling, listening, report
from ..reduce.rivals.forecast import LONG_WAIT
from ..runtime.cluster import connected
from ..runtime.parallel import on_one_core, parallel_map
from ..scoring import Statistic
from ..training.data_setup import DataSetup
from ..training.recipe import Recipe
from .plan import Cell, Plan
from .results import MEASURES, CellResult, Experiment

CELL_FORMAT = 2


class _Job(NamedTuple):
    """The arguments of `run_cell`."""

    data: Dataset
    test: Dataset | None
    setup: DataSetup
    recipe: Recipe
    protocol: Protocol


def run_cell(data: Dataset, test: Dataset | None, setup: DataSetup, recipe: Recipe, protocol: Protocol) -> CellResult:
    """The splits depend only on the data, protocol and seed, so all cells of a data set share them."""
    try:
        result = run_evaluation(
            data, setup, recipe, protocol, test_data=test, baselines=False, calibrate=False, threshold=None
        )
    except (InputError, MemoryError) as error:
        return CellResult(error=str(explain(error)))
    return CellResult.of(result.evaluation)


def run_experiment(
    plan: Plan,
    datasets: Sequence[Dataset],
    folder: Path,
    on_result: Callable[[Experiment], None] = lambda experiment: None,
    scheduler: str | None = None,
    tests: Sequence[Dataset | None] = (),
) -> Experiment:
    """Run the cells that `folder` lacks, on all cores or on the Dask cluster at `scheduler`.

    `datasets` and `tests` are as `read_inputs` gives them. `on_result` is given the experiment as it stands, at the
    start and after each cell.
    """
    tests = tests or [None] * len(datasets)
    (folder / "cells").mkdir(parents=True, exist_ok=True)
    cells = plan.cells()
    jobs = [_job(plan, cell, datasets[cell.data], tests[cell.data]) for cell in cells]
    files = [folder / "cells" / f"{_key(job)}.json" for job in jobs]
    results = [_stored(file) for file in files]
    lock = threading.Lock()

    def record(index: int, result: CellResult) -> None:
        if not result.error:
            write_text(files[index], json.dumps({"format": CELL_FORMAT, **asdict(result)}, default=np.ndarray.tolist))
        with lock:
            results[index] = result
            announce()

    def report_done(*news: str) -> None:
        done = len(results) - results.count(None)
        report(" · ".join([f"{done} of {len(results)} cells done", *news]), done / len(results))

    def announce() -> None:
        report_done()
        on_result(Experiment(plan, tuple(results)))

    def run_here(index: int) -> None:
        outside = copy_context()

        def relay(message: str, fraction: float) -> None:
            """Of a cell's own progress, only what explains a long silence."""
            if LONG_WAIT in message or announces_compiling(message):
                outside.run(report_done, plan.data_names[cells[index].data], message)

        with listening(relay):
            # Each cell gets one core, even a last one, so that all cells' times compare fairly.
            result = on_one_core(run_cell, *jobs[index])
        record(index, result)

    announce()
    missing = [index for index, result in enumerate(results) if result is None]
    if scheduler and missing:
        with connected(scheduler) as cluster:
            needed = {cells[index].data for index in missing}
            handles = {data: (cluster.share(datasets[data]), cluster.share(tests[data])) for data in needed}
            tasks = [(*handles[cells[index].data], *jobs[index][2:]) for index in missing]
            for task, result in cluster.as_finished(run_cell, tasks):
                record(missing[task], result)
    else:
        parallel_map(run_here, missing)
    return Experiment(plan, tuple(results))


def _job(plan: Plan, cell: Cell, data: Dataset, test: Dataset | None) -> _Job:
    setup = plan.data[cell.data]
    recipe = Recipe(cell.classifier, (cell.reducer,) if cell.reducer else (), setup.steps, plan.seed)
    test_source = plan.attached[cell.data].test
    return _Job(data, test, setup, recipe, SeparateFile(test_source.name) if test_source else plan.protocol)


def _key(job: _Job) -> str:
    """Changes with anything that could change the cell's result."""
    test = None if job.test is None else (job.test.fingerprint, job.test.roles, job.setup.edits)
    settings = (__version__, job.data.fingerprint, job.data.roles, test, job.recipe, job.protocol)
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:32]


def _stored(file: Path) -> CellResult | None:
    try:
        fields = json.loads(file.read_bytes())
        if fields.pop("format") != CELL_FORMAT:
            return None
        measures = {name: Statistic(**parts) for name, parts in fields.pop("measures").items()}
        return CellResult(measures, **fields) if set(measures) == set(MEASURES) else None
    except OSError, ValueError, KeyError, TypeError, AttributeError:
        return None
