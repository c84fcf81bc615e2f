"""The commands or code that train the same classifier in another tool. Each is a script that runs as it stands.

File names are quoted wherever they enter it, and no label or attribute's name does.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..classify import Classifier, NaiveBayes, Svm, default_classifier
from ..data import Dataset
from ..data.dataset import number_text
from ..data.libsvm import class_numbers
from ..data.weights import weight_by_class
from ..errors import InputError
from ..io.formats import LIBSVM, suffix_of
from ..io.shell import command_line, file_word
from .targets import LIBSVM_TOOLS, WEKA, Target

_RAW_TEST = "test.arff"
_SMO = "weka.classifiers.functions.SMO"
_SMO_OPTIONS = "-N 2 -L 1e-5"
"""No further scaling, and a finer tolerance: at Weka's own, a nearly flat boundary can stop visibly short."""
_KERNELS = "weka.classifiers.functions.supportVector"
_LIBSVM_KERNELS = {"linear": 0, "poly": 1, "rbf": 2}

_READ_ARFF = """\
import numpy as np
from scipy.io.arff import loadarff
{imports}
def read(path):
    with open(path, encoding="utf-8") as file:
        rows, header = loadarff(file)
    _, classes = header[header.names()[-1]]
    number = {{label.encode(): at for at, label in enumerate(classes)}}
    return np.array([row[:-1] for row in rows.tolist()]), [number.get(row[-1]) for row in rows]

X, y = read({training!r})
X_test, y_test = read({test!r})"""

_READ_LIBSVM = """\
from sklearn.datasets import load_svmlight_files
{imports}
X, y, X_test, y_test = load_svmlight_files([{training!r}, {test!r}], zero_based=False)
for rows in (X, X_test):  # SVC takes only 32-bit indices.
    rows.indices, rows.indptr = rows.indices.astype("int32"), rows.indptr.astype("int32")"""


@dataclass(frozen=True)
class Files:
    training: Path
    """The rows as the tool reads them."""
    arff: Path
    """The rows with their header comments. It is `training` unless that is in LIBSVM's format."""

    @classmethod
    def of(cls, path: Path, target: Target) -> Files:
        if not str(path).isprintable():
            raise InputError("The file's name has a line break or a control character. Choose another name.")
        if target.formats.check(path) in LIBSVM:
            return cls(path, path.with_name(f"{path.name}.arff"))
        return cls(path.with_name(f"{path.name}.libsvm") if target is LIBSVM_TOOLS else path, path)

    @property
    def is_libsvm(self) -> bool:
        return self.training != self.arff

    @property
    def test(self) -> Path:
        return self._beside(f"-test{suffix_of(self.training) or '.arff'}")

    @property
    def model(self) -> Path:
        return self._beside(".model")

    @property
    def predictions(self) -> Path:
        return self._beside("-predictions.txt")

    def _beside(self, ending: str) -> Path:
        name = self.training.name.removesuffix(".gz")
        return self.training.with_name((Path(name).stem if suffix_of(self.training) else name) + ending)

    def without_folder(self) -> Files:
        return Files(Path(self.training.name), Path(self.arff.name))


def check_counterpart(target: Target, classifier: Classifier) -> None:
    """Refuse settings that the tool's SVM cannot take."""
    if not isinstance(classifier, Svm):
        if target is LIBSVM_TOOLS:
            raise InputError(f"LIBSVM trains only SVMs, but the rows are for {classifier.title}.")
    elif target is WEKA and classifier.kernel == "poly" and classifier.degree > 1 and classifier.coef0 < 0:
        raise InputError("Weka's polynomial kernel cannot have a negative coef0.")


def instructions(target: Target, rows: Dataset, files: Files, has_test: bool = False) -> str:
    """For the rows as they were written, whose weights include any balancing of the classes.

    With `has_test`, the matching test file is taken to be there already.
    """
    classifier = default_classifier(rows)
    conversion = f"parelab convert {_RAW_TEST} {_word(files.test)} --like {_word(files.arff)}"
    about_test = f"# Put your raw test file, in place of {_RAW_TEST}, into the same columns and scale."
    if target in (WEKA, LIBSVM_TOOLS):
        opening = [about_test, conversion]
        lines = (_weka if target is WEKA else _libsvm)(rows, classifier, files)
    else:
        opening = [f"{about_test} In a shell:", f"# {conversion}"]
        lines = _python(rows, classifier, files)
    return "\n".join(lines if has_test else [*opening, *lines])


def _word(path: Path) -> str:
    """For a shell, and never to be taken for an option."""
    return command_line([file_word(path.as_posix())])


def _no_counterpart(classifier: Classifier) -> str:
    return f"# No classifier is known to give the same result there as PareLab's {classifier.name!r}."


def _costs(rows: Dataset, svm: Svm, keys: Sequence[int]) -> tuple[float, dict[int, float]]:
    """C and, by the class's key, any class weights that together do the work of the rows' weights."""
    by_class = weight_by_class(rows)
    if by_class is None:
        return float(svm.C), {}
    present = np.flatnonzero(rows.class_counts())
    if np.ptp(by_class[present]) == 0:
        return float(svm.C) * float(by_class[present[0]]), {}
    return float(svm.C), {keys[code]: float(by_class[code]) for code in present.tolist()}


def _weka(rows: Dataset, classifier: Classifier, files: Files) -> list[str]:
    data = f"-t {_word(files.training)} -T {_word(files.test)} -o -v"
    if (place := rows.index(rows.outcome.name) + 1) < len(rows.attributes):
        data += f" -c {place}"
    if isinstance(classifier, Svm):
        command = _smo(classifier, data)
    elif isinstance(classifier, NaiveBayes):
        command = f"weka.classifiers.bayes.NaiveBayes {data}"
    else:
        return [_no_counterpart(classifier)]
    return ["# Train and test, in Weka's Simple CLI or with weka.jar on the CLASSPATH.", f"java {command}"]


def _smo(svm: Svm, data: str) -> str:
    cost = float(svm.C)
    if svm.kernel == "linear":
        return f'{_SMO} {data} -C {number_text(cost)} {_SMO_OPTIONS} -K "{_KERNELS}.PolyKernel -E 1"'
    gamma = float(svm.gamma)
    if svm.kernel == "rbf":
        return f'{_SMO} {data} -C {number_text(cost)} {_SMO_OPTIONS} -K "{_KERNELS}.RBFKernel -G {number_text(gamma)}"'
    # Weka has only (x·z)^d and (x·z + 1)^d. But (γ x·z + c)^d is c^d (γ/c x·z + 1)^d, so a filter multiplies
    # the rows by √(γ/c), and C takes the factor c^d. At degree 1 the intercept absorbs c.
    has_constant = svm.coef0 > 0 and svm.degree > 1
    constant = svm.coef0 if has_constant else 1.0
    factor = np.format_float_positional(math.sqrt(gamma / constant))  # Weka's expressions have no exponents.
    kernel = f"{_KERNELS}.PolyKernel -E {svm.degree}{' -L' if has_constant else ''}"
    return (
        f"weka.classifiers.meta.FilteredClassifier {data} "
        f'-F "weka.filters.unsupervised.attribute.MathExpression -E A*{factor}" '
        f'-W {_SMO} -- -C {number_text(cost * constant**svm.degree)} {_SMO_OPTIONS} -K "{kernel}"'
    )


def _python(rows: Dataset, classifier: Classifier, files: Files) -> list[str]:
    is_svm = isinstance(classifier, Svm)
    reading = (_READ_LIBSVM if files.is_libsvm else _READ_ARFF).format(
        imports="from sklearn.svm import SVC\n" if is_svm else "",
        training=files.training.as_posix(),
        test=files.test.as_posix(),
    )
    lines = [reading]
    has_weight_column = weight_by_class(rows) is None
    if has_weight_column:
        lines += ["weights = X[:, 0].copy()", "X = X[:, 1:]"]
    if not isinstance(classifier, Svm):
        return [*lines, _no_counterpart(classifier)]
    # Classes are numbered as declared, since SVC sorts them and gives a tied vote to the first.
    keys = _class_keys(rows) if files.is_libsvm else range(len(rows.outcome.labels))
    cost, class_weights = _costs(rows, classifier, keys)
    settings = {"kernel": classifier.kernel, "C": cost, **_kernel_settings(classifier)}
    if class_weights:
        settings["class_weight"] = class_weights
    return [
        *lines,
        f"model = SVC({', '.join(f'{name}={value!r}' for name, value in settings.items())})",
        "model.fit(X, y, sample_weight=weights)" if has_weight_column else "model.fit(X, y)",
        'print("Accuracy:", model.score(X_test, y_test))',
    ]


def _kernel_settings(svm: Svm) -> dict[str, object]:
    names = {"linear": (), "rbf": ("gamma",), "poly": ("gamma", "degree", "coef0")}[svm.kernel]
    return {name: getattr(svm, name) for name in names}


def _class_keys(rows: Dataset) -> list[int]:
    return [int(number) for number in class_numbers(rows.outcome)]


def _libsvm(rows: Dataset, classifier: Classifier, files: Files) -> list[str]:
    assert isinstance(classifier, Svm)
    cost, class_weights = _costs(rows, classifier, _class_keys(rows))
    flags = {"gamma": "-g", "degree": "-d", "coef0": "-r"}
    options = [
        f"-t {_LIBSVM_KERNELS[classifier.kernel]} -c {number_text(cost)}",
        *(f"{flags[name]} {value}" for name, value in _kernel_settings(classifier).items()),
        *(f"-w{key} {number_text(weight)}" for key, weight in class_weights.items()),
    ]
    return [
        "# Train and test.",
        f"svm-train -q {' '.join(options)} {_word(files.training)} {_word(files.model)}",
        f"svm-predict {_word(files.test)} {_word(files.model)} {_word(files.predictions)}",
    ]
