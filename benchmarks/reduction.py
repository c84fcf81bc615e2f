"""What reduction costs in accuracy and saves in time."""

import sys
import warnings

import numpy as np
from common import SMALL_SETS, dataset, geometric_mean, matrices, process, score, split, table, tested, timed
from imblearn.under_sampling import ClusterCentroids
from peers import fit
from sklearn.cluster import BisectingKMeans, MiniBatchKMeans
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from parelab.core.data import Encoder
from parelab.core.dgsot import Tree
from parelab.core.svm import SVC, scale_gamma

LARGE = ("adult", "cardio", "ijcnn1", "skin", "shuttle", "waveform")
SEEDS = range(5)


def changes(name, specs, seeds=SEEDS, svm=None):
    """All rows' accuracy and AUC, then each spec's change in both: in points, as means over the seeds' 75/25 splits."""
    runs = []
    for seed in seeds:
        halves = split(name, seed)
        cards, trained = zip(*(tested(*halves, spec, svm, seed) for spec in (None, *specs)), strict=True)
        balanced = trained[0].used.classifier.balances_classes
        runs.append([(card.decision_measure(balanced).value, card.mean_auc.value) for card in cards])
    full, *reduced = 100 * np.mean(runs, axis=0)
    return np.array([full, *(each - full for each in reduced)])


def signed(name, figures):
    (accuracy, auc), *differences = figures
    return name, f"{accuracy:.2f} / {auc:.2f}", *(f"{a:+z.2f} / {b:+z.2f}" for a, b in differences)


def beside_random(sizes):
    return [spec for keep in sizes for spec in (f"boundary keep={keep}", f"random keep={keep} weights=auto")]


def accuracy():
    specs = beside_random(("4%", "1%"))
    found = {name: changes(name, specs) for name in (*LARGE, "magic")}
    yield from (signed(*row) for row in found.items())
    yield signed("**mean of the seven**", np.mean(list(found.values()), axis=0))
    yield signed("letter", changes("letter", specs))


def small_sets():
    return (signed(name, changes(name, beside_random(("4%", "12%", "20%")), range(10))) for name in SMALL_SETS)


def speed():
    ratios = []
    for name in LARGE:
        halves, (X, y, X_test, y_test) = split(name), matrices(name)
        seconds = min(score(*halves, "boundary keep=4%")[1] for _ in range(3))
        ratios.append(
            [fit(library, name).seconds / seconds for library in ("intelex", "sklearn")] + [score(*halves)[1] / seconds]
        )
        rival = make_pipeline(Nystroem(gamma=scale_gamma(X), n_components=300, random_state=0), LinearSVC(dual=False))
        rival_seconds, _ = timed(rival.fit, X, y)
        change = 100 * rival.score(X_test, y_test) - score(*halves)[0]
        yield (
            name,
            seconds,
            *(f"{ratio:.{int(ratio < 10)}f}×" for ratio in ratios[-1]),
            f"{rival_seconds:.2f} s, {change:+.2f}",
        )
    yield (
        "**geometric mean**",
        "",
        *(f"**{geometric_mean(each):.{int(min(each) < 2)}f}×**" for each in np.transpose(ratios)),
        "",
    )


def cluster_centroids():
    for name in ("magic", "letter", "adult", "cardio", "shuttle"):
        halves, (X, y, X_test, y_test) = split(name), matrices(name)
        sizes = {own: max(1, int(0.04 * count)) for own, count in enumerate(np.bincount(y))}
        sampler = ClusterCentroids(sampling_strategy=sizes, estimator=MiniBatchKMeans(random_state=0), random_state=0)
        with warnings.catch_warnings(action="ignore"):
            seconds, model = timed(lambda: SVC(gamma=scale_gamma(X)).fit(*sampler.fit_resample(X, y)), runs=1)  # noqa: B023
        full, (ours, our_seconds, _) = score(*halves)[0], score(*halves, "boundary keep=4%")
        yield name, f"{ours - full:+.2f}", our_seconds, f"{100 * model.score(X_test, y_test) - full:+.2f}", seconds


def tct():
    for name in ("cardio", "adult", "ijcnn1"):
        seconds = min(score(*split(name), "tct keep=4%")[1] for _ in range(3))
        yield (
            *signed(name, changes(name, ["tct", "random weights=auto"])),
            f"{fit('sklearn', name).seconds / seconds:.0f}×",
        )


def defaults():
    names = (
        "magic",
        "adult",
        "cardio",
        "ijcnn1",
        "shuttle",
        "letter",
        "diabetes",
        "optdigits",
        "yeast-noid",
        "waveform-5000",
    )
    methods = ("dgsot", "tct", "tctd", "tctd distant=drop", "oct", "oct pure=drop", "rocchio")
    ways = [
        f"representative={kept} weights={weights}" for kept in ("centroid", "nearest") for weights in ("true", "false")
    ]
    specs = [f"{method} {way}" for method in methods for way in ways]
    means = np.mean([changes(name, specs, range(2))[1:, 0] for name in names], axis=0).reshape(len(methods), -1)
    return ((f"`{method}`", *(f"{each:+.1f}" for each in row)) for method, row in zip(methods, means, strict=True))


def tree():
    matrix = Encoder.fit(dataset("ijcnn1")).transform(dataset("ijcnn1")).astype(np.float32)

    def grow():
        grown = Tree(matrix)
        grown.grow_to(2000)
        return grown.nodes.error[grown.leaves].sum()

    grow()
    (seconds, error), (peer_seconds, peer) = timed(grow), timed(BisectingKMeans(2000, random_state=0).fit, matrix)
    yield seconds, peer_seconds, f"{peer_seconds / seconds:.1f}×", f"{error / peer.inertia_:.2f}×"


_GROWTH = """
import sys, time
from parelab.core.classify import Svm
from parelab.core.data.samples import waveform
from parelab.core.evaluate import Recipe, train
from parelab.core.reduce import REDUCERS
recipe = Recipe(Svm().plain(), (REDUCERS.parse(sys.argv[1]),))
for rows in map(int, sys.argv[2:]):
    data = waveform(rows)
    print(min((run := train(data, recipe)).reduce_seconds + run.train_seconds for _ in range(3)), end=" s ")
"""


def growth():
    cases = [(f"{method} keep=2000", 50_000) for method in ("dgsot", "tct", "tctd", "oct", "rocchio", "random")]
    for spec, rows in (*cases, ("boundary keep=4000", 100_000)):
        _, megabytes, output = process(sys.executable, "-c", _GROWTH, spec, rows, 10 * rows)
        small, large = map(float, output.split()[::2])
        yield f"`{spec}`", f"{rows:,}", f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}×", round(megabytes)


def run():
    header = ["Set", "All rows (%)", "Boundary 4%", "Random 4%", "Boundary 1%", "Random 1%"]
    table("Change in held-out accuracy / AUC, in points (5 seeds)", header, accuracy())
    header = [
        "Set",
        "All rows (%)",
        *(f"{method} {keep}" for keep in ("4%", "12%", "20%") for method in ("Boundary", "Random")),
    ]
    table("The same on the papers' sets (10 seeds)", header, small_sets())
    header = ["Set", "Ours (s)", "vs intelex", "vs scikit-learn", "vs our own solver", "Nystroem (300) + LinearSVC"]
    table("Boundary at 4% plus training, against training on all rows", header, speed())
    header = ["Set", "Boundary (points)", "Boundary (s)", "ClusterCentroids (points)", "ClusterCentroids (s)"]
    table("Beside imbalanced-learn at 4% (one seed)", header, cluster_centroids())
    table("TCT at 4% plus training", ["Set", "All rows (%)", "TCT", "Random", "vs scikit-learn on all rows"], tct())
    header = ["Method", "Centroid, weighted", "Centroid", "Nearest row, weighted", "Nearest row"]
    table("The papers' methods at 4%: mean change in points over ten sets", header, defaults())
    table("DGSOT: 2,000 leaves of ijcnn1", ["Ours (s)", "BisectingKMeans (s)", "Speed", "Squared error"], tree())
    header = ["Reducer", "Rows", "Seconds", "At 10× the rows", "Growth", "Peak memory (MB)"]
    table("Growth of reducing plus training, on waveform", header, growth())
