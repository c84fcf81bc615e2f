"""What `distil` loses and how long it takes, beside `boundary`."""

import sys

import numpy as np
from common import HARD_SETS, process, split, table, tested
from reduction import LARGE, changes, signed

from parelab.core.classify import Svm


def seven_sets():
    specs = [f"{method} keep={keep}" for keep in ("0.5%", "0.1%") for method in ("distil", "boundary")]
    found = {name: changes(name, specs) for name in (*LARGE, "magic")}
    yield from (signed(*row) for row in found.items())
    yield signed("**mean of the seven**", np.mean(list(found.values()), axis=0))


def hard_sets():
    for name, keep in (("letter", "4%"), ("ohsumed", "4%"), ("reuters", "4%"), ("fashion-mnist", "1%")):
        yield signed(
            f"{name}, {keep}",
            changes(name, [f"{method} keep={keep}" for method in ("distil", "dgsot")], range(1), HARD_SETS.get(name)),
        )


def rare_outcomes():
    """With the default SVM. On sepsis-hourly, training on all rows takes minutes."""
    for name in ("cdc-diabetes", "sepsis-hourly"):
        yield signed(f"{name}, 0.5%", changes(name, ["distil keep=0.5%"], range(1), Svm()))


def speed():
    for name, keep in (("ijcnn1", "0.5%"), ("ijcnn1", "4%"), ("cardio", "0.5%"), ("fashion-mnist", "1%")):
        halves = split(name)
        runs = [tested(*halves, f"distil keep={keep}", HARD_SETS.get(name))[1] for _ in range(2)]
        yield f"{name}, {keep}", f"{len(halves[0]):,}", runs[0].kept_rows, min(run.reduce_seconds for run in runs)


_GROWTH = """
import sys
from parelab.core.classify import Svm
from parelab.core.data.samples import waveform
from parelab.core.evaluate import Recipe, prepare
from parelab.core.reduce import Distil
print(prepare(waveform(int(sys.argv[1])), Recipe(Svm().plain(), (Distil(keep=500),))).seconds, end=" s ")
"""


def growth():
    for rows in (100_000, 1_000_000):
        _, megabytes, output = process(sys.executable, "-c", _GROWTH, rows)
        yield f"{rows:,}", float(output.split()[0]), round(megabytes)


def run():
    header = ["Set", "All rows (%)", "Distil 0.5%", "Boundary 0.5%", "Distil 0.1%", "Boundary 0.1%"]
    table("`distil`: change in held-out accuracy / AUC, in points (5 seeds)", header, seven_sets())
    table("Many classes, text and images", ["Set, kept", "All rows (%)", "Distil", "`dgsot`"], hard_sets())
    table("Rare outcomes: balanced accuracy / AUC", ["Set, kept", "All rows (%)", "Distil"], rare_outcomes())
    table("Time to distil", ["Set, kept", "Rows", "Kept", "Seconds"], speed())
    table("500 rows of waveform", ["Rows", "Seconds", "Peak memory (MB)"], growth())
