"""Running a plan, with each finished cell kept on disk."""

from __future__ import annotations

import hashlib
import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ... import __version__
from ..data import Dataset
from ..errors import InputError, explain
from ..files import write_text
from ..parallel import on_one_core, parallel_map
from ..progress import listening, report
from .comparison import Estimate, Verdict
from .evaluation import evaluate
from .pipeline import Recipe
from .plan import Cell, Plan
from .protocols import Resampling
from .result import gains

CELL_FORMAT = 1


@dataclass(frozen=True)
class CellResult:
    """An entry per split, or else why the cell failed."""

    accuracy: Sequence[float] = ()
    balanced_accuracy: Sequence[float] = ()
    seconds: Sequence[float] = ()
    kept_rows: Sequence[int] = ()
    test_to_training: float = 0.0
    notes: Sequence[str] = ()
    error: str = ""


class Summary(NamedTuple):
    """A finished cell beside its all-rows baseline. Scores are in points."""

    score: Estimate
    difference: Estimate | None
    gains: tuple[float, float] | None
    verdict: Verdict | None


@dataclass(frozen=True)
class Experiment:
    plan: Plan
    results: tuple[CellResult | None, ...]
    """One for each of the plan's cells; None while it is still to run."""

    def summaries(self) -> list[Summary | None]:
        summaries: list[Summary | None] = []
        baseline = None
        for cell, result in zip(self.plan.cells(), self.results, strict=True):
            finished = result if result and not result.error else None
            baseline = baseline if cell.reducer else finished
            summaries.append(self._summary(finished, baseline if cell.reducer else None) if finished else None)
        return summaries

    def _summary(self, result: CellResult, baseline: CellResult | None) -> Summary:
        scores = 100 * np.array(getattr(result, self.plan.metric))
        score = Estimate.of(scores, result.test_to_training)
        if baseline is None:
            return Summary(score, None, None, None)
        reference = 100 * np.array(getattr(baseline, self.plan.metric))
        difference = Estimate.of(scores - reference, result.test_to_training)
        gained = gains(sum(result.seconds), score.mean, sum(baseline.seconds), float(reference.mean()))
        return Summary(score, difference, gained, difference.verdict(self.plan.acceptable_loss))


def run_cell(data: Dataset, recipe: Recipe, protocol: Resampling) -> CellResult:
    """The splits depend only on the data, protocol and seed, so all cells of a data set share them."""
    try:
        with listening(lambda message, fraction: None):
            result = evaluate(data, recipe, protocol)
    except (InputError, MemoryError) as error:
        return CellResult(error=str(explain(error)))
    arm, confusions = result.arms[0], result.by_split(result.arms[0])
    return CellResult(
        [confusion.accuracy for confusion in confusions],
        [confusion.balanced_accuracy for confusion in confusions],
        (arm.reduce_seconds + arm.train_seconds).tolist(),
        arm.kept_rows.tolist(),
        len(result.rows) / int(result.training_rows.sum()),
        list(result.notes),
    )


def run_experiment(
    plan: Plan,
    datasets: Sequence[Dataset],
    folder: Path,
    on_result: Callable[[Experiment], None] = lambda experiment: None,
    scheduler: str | None = None,
) -> Experiment:
    """Run the cells that `folder` lacks, on all cores or on the Dask cluster at `scheduler`."""
    (folder / "cells").mkdir(parents=True, exist_ok=True)
    jobs = [_job(plan, cell, datasets[cell.data]) for cell in plan.cells()]
    files = [folder / "cells" / f"{_key(*job)}.json" for job in jobs]
    results, lock = [_stored(file) for file in files], threading.Lock()

    def record(index: int, result: CellResult) -> None:
        if not result.error:
            write_text(files[index], json.dumps({"format": CELL_FORMAT, **asdict(result)}))
        with lock:
            results[index] = result
            announce()

    def announce() -> None:
        done = len(results) - results.count(None)
        report(f"{done} of {len(results)} cells done", done / len(results))
        on_result(Experiment(plan, tuple(results)))

    announce()
    missing = [index for index, result in enumerate(results) if result is None]
    if scheduler:
        from .cluster import run_on_cluster

        run_on_cluster(scheduler, run_cell, {index: jobs[index] for index in missing}, record)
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
        return CellResult(**fields) if fields.pop("format") == CELL_FORMAT else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
