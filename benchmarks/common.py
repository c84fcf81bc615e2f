"""What the suites share: data, timing, peers in a process of their own, and Markdown tables."""

import gzip
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from parelab.core.classify import Svm
from parelab.core.data import Attribute, Encoder, Kind
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import from_matrix, waveform
from parelab.core.data.splits import holdout
from parelab.core.evaluate import Recipe, train
from parelab.core.reduce import REDUCERS
from parelab.core.scoring import HeldOut, Scorecard

LI_SETS = ("breast-w", "credit-a", "hepatitis", "liver-disorders", "diabetes")
SMALL_SETS = (*LI_SETS, "yeast-noid", "optdigits", "waveform-5000")
TRAINING_ROWS = {"fashion-mnist": 60_000, "reuters": 7770, "ohsumed": 3357}
"""The sets with a customary split: these first rows train."""
HARD_SETS = {
    "covtype": Svm(C=32.0, gamma=32.0, scale="none").plain(),
    **dict.fromkeys(("fashion-mnist", "isolet", "reuters", "ohsumed", "w8a"), Svm(C=10.0, scale="none").plain()),
}
"""With their usual settings in the literature."""
PARELAB = [sys.executable, "-m", "parelab.main"]
WEKA = ["java", "-Xmx8g", "-cp", os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")]


def has_weka():
    return bool(shutil.which("java")) and Path(WEKA[-1]).exists()


def path_of(name):
    folder = Path(os.environ["PARELAB_DATA"])
    places = (
        f"large/{name}.arff.gz", f"papers/{name}.arff", f"clinical/{name}.csv.gz", f"classic/{name}.arff.gz",
        f"hard/{name}.libsvm.gz",
    )  # fmt: skip
    return next(folder / place for place in places if (folder / place).exists())


@cache
def dataset(name):
    if name == "wide sparse":
        with tempfile.TemporaryDirectory() as folder:
            return load(Source(str(write_wide_sparse(Path(folder) / "wide.arff")))).data.labelled()
    if name == "diabetes-130, 30 days":
        data = dataset("diabetes-130")
        early = data.outcome.code("<30")
        outcome = Attribute(data.outcome.name, Kind.NOMINAL, ("no", "yes"))
        return data.changed([outcome.name], lambda _, codes: (outcome, 1.0 * (codes == early)))
    if name == "fashion-mnist":
        return fashion_mnist()
    return waveform(80_000) if name == "waveform" else load(Source(str(path_of(name)))).data.labelled()


def fashion_mnist():
    """Debian's dataset-fashion-mnist, with pixels from 0 to 1. The first 60,000 rows are its training part."""
    folder = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))

    def both_parts(kind, header):
        parts = (gzip.decompress((folder / f"{part}-{kind}-ubyte.gz").read_bytes()) for part in ("train", "t10k"))
        return np.concatenate([np.frombuffer(part, np.uint8, offset=header) for part in parts])

    pixels = both_parts("images-idx3", 16).reshape(-1, 784) / 255
    return from_matrix("fashion-mnist", pixels, both_parts("labels-idx1", 8), "0123456789")


def split(name, seed=0, share=0.75):
    data = dataset(name)
    if name in TRAINING_ROWS:
        return tuple(map(data.take, np.split(np.arange(len(data)), [TRAINING_ROWS[name]])))
    return tuple(map(data.take, holdout(data, share, np.random.default_rng(seed))))


def matrices(name, seed=0):
    if name == "wide sparse":  # The counts as they are, since the peers cannot centre a sparse matrix.
        data = dataset(name)
        counts, classes = csr_matrix(data.storage.matrix[:, :-1]), np.array(data.classes)
        counts.indices, counts.indptr = counts.indices.astype(np.int32), counts.indptr.astype(np.int32)
        return counts[:3000], classes[:3000], counts[3000:], classes[3000:]
    training, test = split(name, seed)
    encoder = Encoder.fit(training)
    return encoder.transform(training), np.array(training.classes), encoder.transform(test), np.array(test.classes)


def timed(function, *arguments, runs=3):
    """Seconds and result. A call that takes under a second is repeated, and the quickest counts."""
    best = np.inf
    for _ in range(runs):
        start = time.perf_counter()
        result = function(*arguments)
        best = min(best, time.perf_counter() - start)
        if best > 1:
            break
    return best, result


def tested(training, test, reducer=None, classifier=None, seed=0):
    """The scorecard and the training run. By default the SVM is untuned, as the peers' are."""
    recipe = Recipe(classifier or Svm().plain(), (REDUCERS.parse(reducer),) if reducer else (), seed=seed)
    run = train(training, recipe)
    return Scorecard.of_scores(HeldOut.of(test, [np.arange(len(test))]), run.pipeline.scores(test)), run


def score(training, test, reducer=None, classifier=None, seed=0):
    """Accuracy in percent, seconds to reduce and train, and rows kept."""
    card, run = tested(training, test, reducer, classifier, seed)
    return 100 * card.accuracy.value, run.reduce_seconds + run.train_seconds, run.kept_rows


def process(*command):
    """Seconds, peak memory in MB, and output of a whole process."""
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); subprocess.run(sys.argv[1:], check=True);"
        "print('\\n', time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )  # A small parent, because a child's peak starts from that of the process that it was forked from.
    ran = subprocess.run([sys.executable, "-c", launcher, *map(str, command)], capture_output=True, text=True)
    if ran.returncode:
        raise RuntimeError(ran.stderr[-2000:])
    output, seconds, megabytes = ran.stdout.rsplit(None, 2) if ran.stdout.count(" ") > 2 else ("", *ran.stdout.split())
    return float(seconds), float(megabytes), output


class Peer:
    """Runs functions in another process, which keeps a peer's threads apart and lets a slow fit be stopped."""

    def __init__(self):
        self._pool = None

    def run(self, function, *arguments, limit):
        """The result, or None after `limit` seconds."""
        self._pool = self._pool or multiprocessing.get_context("spawn").Pool(1)
        try:
            return self._pool.apply_async(function, arguments).get(limit + 5)
        except multiprocessing.TimeoutError:
            self._pool.terminate()
            self._pool = None
            return None


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))


def table(title, header, rows):
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}", flush=True)
    for row in rows:
        print(
            "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )


def write_wide_sparse(path, rows=4000, words=20_000):
    """Word counts as a sparse ARFF file: Zipf's law, with each of two classes favouring some of the words."""
    random = np.random.default_rng(0)
    shares = random.lognormal(0, 0.5, (2, words)) / np.arange(10, words + 10)
    lines = ["@relation words", *(f"@attribute w{word} numeric" for word in range(words)), "@attribute class {a,b}"]
    lines.append("@data")
    for row in range(rows):
        drawn = random.choice(words, 100, p=shares[row % 2] / shares[row % 2].sum())
        pairs = [f"{word} {count}" for word, count in zip(*np.unique(drawn, return_counts=True), strict=True)]
        lines.append(f"{{{','.join(pairs)},{words} {'ab'[row % 2]}}}")
    path.write_text("\n".join(lines) + "\n")
    return path
