"""Files that are read in pieces: time, memory and accuracy beside reading them whole. It needs 7 GB of free disk."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from common import PARELAB, process, table

from parelab.core.classify import default_classifier
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import waveform
from parelab.core.evaluate import Recipe, prepare, train
from parelab.core.reduce import Boundary
from parelab.core.scoring import HeldOut, Scorecard
from parelab.core.stream.large_file import LargeFile
from parelab.core.stream.summary import Summary
from parelab.core.stream.workers import workers_at
from parelab.core.training.data_setup import DataSetup

MILLIONS = (2, 6, 20)
KEEP = 2000
RECIPE = Recipe(reducers=(Boundary(keep=KEEP),))
PARSE = """
import sys, timeit, pyarrow.csv
whole = timeit.timeit(lambda: pyarrow.csv.read_csv(sys.argv[1]), number=1)
in_batches = timeit.timeit(lambda: sum(map(len, pyarrow.csv.open_csv(sys.argv[1]))), number=1)
print("seconds:", min(whole, in_batches))
"""
"""The quicker of Arrow's two readers: on all cores into one table, or batch by batch with nothing kept."""


def card_of(kept, test):
    """The scores of what the kept rows teach by themselves."""
    pipeline = train(kept, Recipe(default_classifier(kept))).pipeline
    return Scorecard.of_scores(HeldOut.of(test, [np.arange(len(test))]), pipeline.scores(test))


def sorted_files(folder):
    """For each size in turn, a CSV file of waveform in which each class follows the last."""
    path = folder / "waveform.csv"
    parts = [folder / f"class-{code}" for code in range(3)]
    for million in range(1, max(MILLIONS) + 1):
        data = waveform(1_000_000, seed=million)
        rows = pa.table({name: data.column(name) for name in data.positions})
        for code, part in enumerate(parts):
            with part.open("ab") as file:
                pyarrow.csv.write_csv(
                    rows.filter(data.classes == code), file, pyarrow.csv.WriteOptions(include_header=False)
                )
        if million in MILLIONS:
            with path.open("wb") as file:
                file.write(",".join(data.positions).encode() + b"\n")
                for part in parts:
                    with part.open("rb") as source:
                        shutil.copyfileobj(source, file)
            yield million, path


def sizes(folder):
    test = waveform(200_000, seed=0)
    kept = prepare(waveform(1_000_000), RECIPE).reduction.data  # This also compiles what the commands need.
    yield "1 million, in memory", "", "", "", "", "", 100 * card_of(kept, test).accuracy.value
    for million, path in sorted_files(folder):
        output = folder / "kept.arff"
        arrow = float(process(sys.executable, "-c", PARSE, path)[2].split()[-1])
        seconds, megabytes, _ = process(*PARELAB, "reduce", path, "--method", RECIPE.reducers[0].spec, "-o", output)
        accuracy = 100 * card_of(load(Source(str(output))).data, test).accuracy.value
        size = path.stat().st_size / 1e9
        yield f"{million} million", size, seconds, arrow, f"{seconds / arrow:.1f}×", f"{megabytes:.0f}", accuracy


def parts_of_a_pass(path):
    """What a cluster can share out, and what it cannot: the client's own CPU time."""
    from distributed import LocalCluster

    def first_pass(scheduler):
        file = LargeFile(DataSetup(Source(str(path))))
        with workers_at(scheduler) as file.workers:
            start = time.process_time()
            summary = Summary.of(file, seed=1)
            return time.process_time() - start, summary.sample.rows.fingerprint

    alone, rows = first_pass(None)
    yield "The whole pass, in one process", alone, ""
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(**settings) as cluster:
        shared, same_rows = first_pass(cluster.scheduler_address)
    yield "The client and scheduler, with two workers", shared, "yes" if rows == same_rows else "NO"
    times = 1000 / max(MILLIONS)
    yield "Estimate for a billion rows: each of 50 workers", alone * times / 50, ""
    yield "Estimate for a billion rows: the client and scheduler", shared * times, ""


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table(
            f"Waveform as CSV, sorted by class, reduced to {KEEP:,} rows",
            ["Rows", "File (GB)", "Seconds", "Arrow's parsing (s)", "Ratio", "Peak memory (MB)", "Accuracy"],
            sizes(folder),
        )
        header = ["Work", "CPU seconds", "Same rows"]
        table("The first pass over the largest", header, parts_of_a_pass(folder / "waveform.csv"))
