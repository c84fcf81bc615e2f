"""The exact solver beside scikit-learn and scikit-learn-intelex."""

import sys
import tempfile
from itertools import combinations

import numpy as np
from common import PARELAB, SMALL_SETS, geometric_mean, path_of, process, table
from peers import LIMIT, fit, fit_here
from sklearn.metrics.pairwise import pairwise_kernels

SETS = ("magic", "letter", "adult", "cardio", "ijcnn1", "skin", "shuttle", "waveform")
SETTINGS = {
    "C = 0.1": {"C": 0.1},
    "C = 1": {},
    "C = 100": {"C": 100},
    "balanced": {"class_weight": "balanced"},
    "linear": {"kernel": "linear"},
    "poly": {"kernel": "poly"},
}
AGREEMENT_ROWS = 6000


def against_intelex():
    ratios = []
    for name in SETS:
        cells = []
        for settings in SETTINGS.values():
            ours, theirs = fit_here("parelab", name, settings, predict=False), fit("intelex", name, **settings)
            ratios.append((theirs.seconds if theirs else LIMIT) / ours.seconds)
            cells.append(f"{'' if theirs else '>'}{ratios[-1]:.1f}× ({ours.seconds:.2f} s)")
        yield name, *cells
    yield "**geometric mean**", *(f"**{geometric_mean(each):.1f}×**" for each in np.reshape(ratios, (len(SETS), -1)).T)


def against_both():
    for name in SETS:
        ours, intelex, libsvm = fit_here("parelab", name, {}), fit("intelex", name), fit("sklearn", name)
        yield (
            name, ours.seconds, intelex.seconds, libsvm.seconds, f"{libsvm.seconds / ours.seconds:.0f}×",
            f"{intelex.predict_seconds / ours.predict_seconds:.1f}×",
            f"{libsvm.predict_seconds / ours.predict_seconds:.0f}×",
            f"{np.mean(ours.predicted == libsvm.predicted):.3%}",
        )  # fmt: skip


def objective(result, kernel):
    """The dual objective in float64, summed over the pairs of classes."""
    owned, total = np.split(np.arange(result.n_support_.sum()), np.cumsum(result.n_support_)[:-1]), 0.0
    parameters = {"gamma": 1 / (result.support_vectors_.shape[1] * result.variance), "degree": 3, "coef0": 0}
    for first, second in combinations(range(len(owned)), 2):
        beta = np.concatenate([result.dual_coef_[second - 1, owned[first]], result.dual_coef_[first, owned[second]]])
        vectors = result.support_vectors_[np.concatenate([owned[first], owned[second]])]
        total += (
            np.abs(beta).sum()
            - beta @ pairwise_kernels(vectors, metric=kernel, filter_params=True, **parameters) @ beta / 2
        )
    return total


def agreement():
    for title, settings in SETTINGS.items():
        same, excess = [], []
        for name in SETS:
            ours, theirs = (
                fit_here("parelab", name, settings, rows=AGREEMENT_ROWS),
                fit("sklearn", name, AGREEMENT_ROWS, **settings),
            )
            same.append(np.mean(ours.predicted == theirs.predicted))
            excess.append(np.divide(*(objective(each, settings.get("kernel", "rbf")) for each in (ours, theirs))) - 1)
        yield title, f"{min(same):.2%} ({SETS[np.argmin(same)]})", f"{min(excess):+.0e} to {max(excess):+.0e}"


def small_sets():
    for name in SMALL_SETS:
        pairs = (
            (fit_here(library, name, {"kernel": kernel}).seconds for library in ("sklearn", "parelab"))
            for kernel in ("rbf", "linear", "poly")
        )
        yield name, *(f"{theirs / ours:.1f}×" for theirs, ours in pairs)


def largest():
    for name in ("cdc-diabetes", "kddcup99-10pct"):
        script = (
            "import sys; from parelab.core.data.loading import Source, load;"
            "from parelab.core.classify import Svm; from parelab.core.evaluate import Recipe, train;"
            "print(train(load(Source(sys.argv[1])).data, Recipe(Svm().plain())).train_seconds, 'seconds to train')"
        )
        seconds, megabytes, output = process(sys.executable, "-c", script, path_of(name))
        yield name, float(output.split()[0]), seconds, round(megabytes)


def compilation():
    command = [*PARELAB, "evaluate", "sample:waveform:8000", "--split", "75"]
    with tempfile.TemporaryDirectory() as empty:
        yield [process("env", f"NUMBA_CACHE_DIR={empty}", *command)[0] for _ in range(2)]


def run():
    table("Fit: times quicker than intelex (and our time)", ["Set", *SETTINGS], against_intelex())
    header = ["Set", "Ours (s)", "intelex (s)", "scikit-learn (s)", "Fit vs scikit-learn", "Predict vs intelex"]
    table(
        "RBF, C = 1, beside both peers",
        [*header, "Predict vs scikit-learn", "Same prediction as LIBSVM"],
        against_both(),
    )
    header = ["Setting", "Least agreement", "Our dual objective, relative to LIBSVM's"]
    table(f"The same answer, on {AGREEMENT_ROWS:,} rows of each of the eight sets", header, agreement())
    table("The papers' sets: times quicker than scikit-learn", ["Set", "RBF", "Linear", "Polynomial"], small_sets())
    table("The largest sets, all rows", ["Set", "Training (s)", "Whole process (s)", "Peak memory (MB)"], largest())
    table("Compilation: a whole `evaluate` process", ["First run (s)", "Later runs (s)"], compilation())
