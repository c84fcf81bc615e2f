"""Whether an export scores the same wherever it is opened, when its own instructions are followed to the letter.

LIBSVM's column needs svm-train and svm-predict on the PATH.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from common import WEKA, has_weka, split, table
from shell_words import words_of
from tolerances import ordinary_profile

from parelab.core.cli import cli
from parelab.core.data.saving import export
from parelab.core.reduce import REDUCERS, SizedReducer

SETS = {
    "spambase": ("svm", 4000),  # Numbers
    "adult": ("svm", 4000),  # Labels, with missing values
    "cdc-diabetes": ("svm", 4000),  # A rare class
    "letter": ("svm", 4000),  # 26 classes
    "ohsumed": ("svm kernel=linear C=10 scale=none class_weight=none", 1000),  # Sparse text
}
"""The classifier, and the most rows for training and for testing."""


def parelab(*words):
    result = CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)
    if result.exit_code:
        raise RuntimeError(result.output)
    return result.stdout


def accuracy(*words):
    return 100 * json.loads(parelab("evaluate", *words, "--test", "test.arff", "--no-baselines", "--json"))["accuracy"]


def instructions_in(path):
    header = re.search(r"% Instructions for \w+:\n(.*)% End of the instructions", Path(path).read_text("utf-8"), re.S)
    return [line.removeprefix("% ") for line in header[1].splitlines()]


def follow(lines):
    """Run an export's instructions in the current folder, and return the accuracy that they print."""
    for line in lines:
        if line.removeprefix("# ").startswith("parelab "):
            parelab(*words_of(line.removeprefix("# "))[1:])
    commands = [line for line in lines if line.startswith(("java ", "svm-"))]
    if not commands:
        with redirect_stdout(StringIO()) as printed:
            exec("\n".join(lines), {})
        return 100 * float(printed.getvalue().split()[-1])
    environment = {**os.environ, "CLASSPATH": WEKA[-1]}
    ran = subprocess.run(" && ".join(commands), shell=True, env=environment, capture_output=True, text=True)
    found = re.search(r"(?:Correctly Classified Instances +\S+ +|Accuracy = )([\d.]+)", ran.stdout)
    if not found:
        raise RuntimeError(ran.stdout + ran.stderr)
    return float(found[1])


def elsewhere(tool, *options, name="out.arff"):
    """The accuracy in the tool, of the rows of train.arff that are exported for it."""
    parelab("reduce", "train.arff", *options, "--for", tool, "-o", name)
    return follow(instructions_in(name if name.endswith(".arff") else f"{name}.arff"))


def differences(kind, classifier, is_sparse):
    """PareLab's accuracy with and without weights, and the points that each kind of export gains."""
    is_sized = issubclass(kind, SizedReducer)
    spec = f"{kind.name} keep=8%" if is_sized else f"{kind.name} profile=profile.toml"
    common = ("--no-check", "--classifier", classifier)
    options = (*common, "--method", spec)
    shown = accuracy("train.arff", *common, "--reduce", spec)
    plain = accuracy("train.arff", *common, "--reduce", f"{spec} weights=false") if is_sized else shown
    parelab("reduce", "train.arff", *options, "-o", "out.arff")
    again = accuracy("out.arff")
    weka = elsewhere("weka", *options) if has_weka() else np.nan
    python = elsewhere("python", *options, name="out.libsvm" if is_sparse else "out.arff")
    libsvm = elsewhere("libsvm", *options, name="out.libsvm") if shutil.which("svm-train") else np.nan
    gains = (again - shown, weka - shown, python - plain, libsvm - plain)
    return shown, plain, *(f"{gain:+z.2f}" for gain in gains)


def rows(names):
    for name in names:
        classifier, most = SETS[name]
        random = np.random.default_rng(0)
        training, test = split(name)
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for part, file in ((training, "train"), (test, "test")):
                export(part.take(np.sort(random.permutation(len(part))[:most])), Path(f"{file}.arff"))
            Path("profile.toml").write_text(ordinary_profile(training).toml())
            for kind in REDUCERS:
                yield name, kind.name, *differences(kind, classifier, training.is_sparse)


def run(names=SETS):
    header = (
        "Set",
        "Reducer",
        "PareLab",
        "Without weights",
        "Reopened",
        "Weka",
        "scikit-learn",
        "LIBSVM",
    )
    table("Accuracy in PareLab, and the points gained by an export", header, rows(names))
