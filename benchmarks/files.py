"""Whole commands, files, and Weka as a peer and as a check on exports."""

import gzip
import os
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from common import PARELAB, WEKA, dataset, has_weka, path_of, process, score, split, table, timed

from parelab.core.classify import CLASSIFIERS
from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import waveform
from parelab.core.data.saving import export
from parelab.core.tolerance import Profile, Tolerance, group_rows

SMO = "svm kernel=linear C=1 scale=minmax class_weight=none"
WEKA_LIMIT = 60


def quickest(*command):
    return min(process(*command) for _ in range(3))


def weka_seconds(*arguments):
    """The quickest of three runs, as for PareLab."""
    run = partial(subprocess.run, [*WEKA, *arguments], capture_output=True, check=True, timeout=WEKA_LIMIT)
    try:
        return min(timed(run, runs=1)[0] for _ in range(3))
    except subprocess.TimeoutExpired:
        return WEKA_LIMIT


def loading(folder):
    plain, odd, table_file = folder / "kdd.arff", folder / "odd.arff", folder / "kdd.csv"
    text = gzip.decompress(path_of("kddcup99-10pct").read_bytes())
    plain.write_bytes(text)
    middle = text.index(b"\n", len(text) // 2)
    odd.write_bytes(text[:middle] + b",{2} % weighted" + text[middle:])
    export(dataset("kddcup99-10pct"), table_file)
    liac = [sys.executable, "-c", "import arff, sys; arff.load(open(sys.argv[1]))", plain]
    runs = {
        "`parelab info`": quickest(*PARELAB, "info", plain, "--json"),
        "the same with one weighted row": quickest(*PARELAB, "info", odd, "--json"),
        "the same as CSV": quickest(*PARELAB, "info", table_file, "--json"),
        "liac-arff": process(*liac),
        **({"Weka": quickest(*WEKA, "weka.core.Instances", plain)} if has_weka() else {}),
    }
    for name, (seconds, megabytes, _) in runs.items():
        yield (
            name,
            seconds,
            f"{seconds / runs['`parelab info`'][0]:.1f}×",
            f"{megabytes:.0f} ({megabytes * 2**20 / len(text):.1f}× the file)",
        )


def cpu_seconds_to_load(path):
    """The least of five runs, of which the first also imports the reader."""
    runs = []
    for _ in range(5):
        start = time.process_time()
        load(Source(str(path)))
        runs.append(time.process_time() - start)
    return min(runs)


def wide_tables(folder):
    random = np.random.default_rng(0)
    attributes = [*(Attribute(f"gene{n}") for n in range(4999)), Attribute("class", Kind.NOMINAL, ("no", "yes"))]
    for rows in (100, 1000):
        for content, decimals in (("measurements", 3), ("whole numbers", 0)):
            values = random.normal(50, 10, (rows, len(attributes))).round(decimals)
            values[:, -1] = random.integers(2, size=rows)
            seconds = []
            for path in (folder / "wide.arff", folder / "wide.csv"):
                export(Dataset.of("wide", attributes, values), path)
                seconds.append(cpu_seconds_to_load(path))
            yield f"{rows:,} rows of {content}", *seconds, f"{seconds[1] / seconds[0]:.1f}×"


def commands():
    for words in (
        ["--help"],
        ["info", path_of("diabetes")],
        ["evaluate", path_of("diabetes")],
        ["evaluate", path_of("cardio"), "--split", "75"],
    ):
        yield f"`parelab {' '.join(Path(word).name for word in words)}`", quickest(*PARELAB, *words)[0]


def tolerances():
    cdc = dataset("cdc-diabetes")
    everything = Profile(tuple(Tolerance(a.name, 0 if a.is_coded else 2) for a in cdc.predictors))
    yield "cdc-diabetes, all 21 attributes", f"{len(cdc):,}", timed(group_rows, cdc, everything)[0]
    for rows, count in ((10_000, 21), (1_000_000, 5), (1_000_000, 21)):
        profile = Profile(tuple(Tolerance(f"x{n + 1}", 0.5) for n in range(count)))
        yield f"waveform, {count} attributes at ± 0.5", f"{rows:,}", timed(group_rows, waveform(rows), profile)[0]


def exports_open(folder):
    files, right = sorted(Path(os.environ["PARELAB_DATA"]).glob("[lp]a[rp]*/*.arff*")), 0
    for path in files:
        process(*PARELAB, "reduce", path, "--method", "tct keep=4%", "-o", folder / "out.arff")
        counted = re.search(r"Num Instances:\s+(\d+)", process(*WEKA, "weka.core.Instances", folder / "out.arff")[2])
        right += int(counted[1]) == len(load(Source(str(folder / "out.arff"))).data)
    yield "`tct` exports that Weka opens with the right row count", f"{right} of {len(files)}"

    training, test = split("adult")
    export(training, folder / "train.arff")
    export(test, folder / "test.arff")
    process(
        *PARELAB,
        "reduce",
        folder / "train.arff",
        "--method",
        "boundary keep=4%",
        "--classifier",
        SMO,
        "-o",
        folder / "out.arff",
    )
    output = process(
        *WEKA, "weka.classifiers.functions.SMO", "-t", folder / "out.arff", "-T", folder / "test.arff", "-o", "-v"
    )[2]
    yield (
        "Weka's SMO on a 4% `boundary` export of adult",
        re.findall(r"Correctly Classified Instances\s+\S+\s+(\d+\.\d\d)", output)[-1] + "%",
    )
    yield (
        "Our linear SVM on all of adult's training rows",
        f"{score(training, test, None, CLASSIFIERS.parse(SMO))[0]:.2f}%",
    )


def classifiers(folder):
    files = folder / "train.arff", folder / "test.arff"
    for spec, name in (
        (SMO, "functions.SMO"),
        ("naive-bayes", "bayes.NaiveBayes"),
        ("rbf-network", "functions.RBFNetwork"),
    ):
        ours = quickest(*PARELAB, "evaluate", files[0], "--test", files[1], "--classifier", spec)[0]
        theirs = weka_seconds(f"weka.classifiers.{name}", "-t", files[0], "-T", files[1], "-o", "-v")
        yield (
            f"`{spec.split()[0]}`",
            ours,
            f"{'>' * (theirs == WEKA_LIMIT)}{theirs:.2f}",
            f"{'>' * (theirs == WEKA_LIMIT)}{theirs / ours:.1f}×",
        )


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table(
            "Loading kddcup99 (74 MB), as a whole process",
            ["Reader", "Seconds", "Against ours", "Peak memory (MB)"],
            loading(folder),
        )
        table("Loading 5,000 columns, in CPU time", ["Table", "ARFF (s)", "CSV (s)", "Ratio"], wide_tables(folder))
        table("Whole commands", ["Command", "Seconds"], commands())
        table("Grouping by tolerances", ["Profile", "Rows", "Seconds"], tolerances())
        if has_weka():
            table("Exports in Weka", ["Check", "Result"], exports_open(folder))
            table(
                "Training and testing on adult, as a whole process",
                ["Classifier", "Ours (s)", "Weka (s)", "Speed"],
                classifiers(folder),
            )
