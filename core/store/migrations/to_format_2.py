"""From format 1, whose tags were the names that the Python classes had in PareLab 0.1."""

from statistics import fmean
from typing import Any

from .percentages import keep_workbook_fractions
from .records import Records

_SIZED_REDUCERS = "reducer:boundary reducer:dgsot reducer:tct reducer:tctd reducer:oct reducer:rocchio reducer:random"


def to_format_2(records: Records) -> None:
    for class_name, tag in TAGS.items():
        records.rename_tag(class_name, tag)
    for record in records.tagged("attribute-kind size"):
        record["fields"] = {"text": record.pop("text")}

    # The earliest files of format 1 lack these.
    records.add_field("model", "answers", {"map": {}})
    records.add_field("model", "ranges", {"map": {}})
    records.add_field("project", "trade_off", None)

    # These served only `fit_resample`, and are not parameters.
    records.remove_field(_SIZED_REDUCERS, "classifier")
    records.remove_field(_SIZED_REDUCERS, "random_state")

    _keep_models_as_they_were(records)
    _keep_roles_as_they_were(records)
    keep_workbook_fractions(records)
    _widen_results(records)
    for cell in records.tagged("cell-result"):
        _gather_measures(cell["fields"])


def _keep_models_as_they_were(records: Records) -> None:
    records.add_field("dataset", "reduced_for", "")
    records.add_field("dataset", "frame", "")
    records.add_field("dataset", "steps", "")
    records.add_field("dataset", "marked_synthetic", False)
    records.add_field("dataset", "as_read", [])
    records.add_field("model", "carried", "")
    records.add_field("model", "kept", None)
    records.add_field("model", "typical", {"map": {}})
    records.add_field("model", "sources", [])
    records.add_field("step:impute", "fill", "mean")
    records.add_field("step:impute", "indicators", False)
    records.add_field("imputation", "indicators", {"map": {}})
    records.add_field("svm-predictor", "coupled", False)
    records.add_field("classifier:svm", "label_weights", [])
    for svm in records.tagged("classifier:svm"):
        if svm["fields"]["tune"]:  # It used to replace both, even if they were given.
            svm["fields"].update(C="auto", gamma="auto")
    records.add_field("reducer:tolerance", "rows", "fewest")
    records.add_field("calibration", "correction", None)
    for calibration in records.tagged("calibration"):
        offset = calibration["fields"].pop("offset")  # Only the second of two classes had one.
        calibration["fields"]["offsets"] = [0.0, offset] if offset else []


def _keep_roles_as_they_were(records: Records) -> None:
    """There was no data check, whose defaults would change the predictors, the folds and the positive class."""
    records.add_field("preparation", "check", False)
    records.add_field("roles", "checked", False)
    records.add_field("roles", "by_prefix", False)
    records.add_field("roles", "duplicates", "")
    records.add_field("roles", "confirmed", [])
    records.add_field("roles", "guessed", [])


def _widen_results(records: Records) -> None:
    """What was not recorded is left empty. Opening a project fills in what its data can tell."""
    records.add_field("result", "name", "")
    records.add_field("result", "in_report", True)
    records.add_field("evaluation", "outcome", "")
    records.add_field("evaluation", "choices", [])
    for evaluation in records.tagged("evaluation"):
        evaluation["fields"]["patients"] = evaluation["fields"]["rows"]
    for name in ("withheld", "subgroups", "importances"):
        records.add_field("evaluation", name, [])
    for name in ("row_ids", "sites", "comparator", "odds_ratios"):
        records.add_field("evaluation", name, None)
    records.add_field("arm", "cutoffs", None)
    records.add_field("arm", "classifiers", [])
    records.add_field("arm", "reducers", [])
    records.add_field("plan", "baseline_weights", False)
    records.add_field("plan", "attached", [])
    records.add_field("arm cell-result", "support_vectors", [])
    records.add_field("trade-off", "outcome", "")
    records.add_field("trade-off", "balanced", False)
    records.add_field("trade-off-point", "auc", {"number": "nan"})


def _gather_measures(cell: dict[str, Any]) -> None:
    """A cell had only each split's scores. With no influences, their spread gives the intervals that it had."""
    test_to_training = cell.pop("test_to_training")
    measures = {}
    for name in ("accuracy", "balanced_accuracy"):
        if scores := cell.pop(name):
            fields = {
                "value": fmean(scores),
                "influence": [],
                "by_split": scores,
                "patients": len(scores),
                "rows": {"number": "inf"},
                "is_count": False,
                "test_to_training": test_to_training,
                "lowest": 0.0,
            }
            measures[name] = {"type": "statistic", "fields": fields}
    cell.update(measures={"map": measures}, beats_guessing=True, outcome="", positive="")


TAGS = {
    "Dataset": "dataset",
    "Attribute": "attribute",
    "Kind": "attribute-kind",
    "Roles": "roles",
    "DenseStorage": "dense-storage",
    "SparseStorage": "sparse-storage",
    "SparseMatrix": "sparse-matrix",
    "Source": "source",
    "Profile": "profile",
    "Tolerance": "tolerance",
    "Model": "model",
    "Recipe": "recipe",
    "Keep": "size",
    "Pipeline": "pipeline",
    "Calibration": "calibration",
    "Encoder": "encoder",
    "EncodedAttribute": "encoded-attribute",
    "Filling": "imputation",
    "Scaling": "scaling",
    "Components": "principal-components",
    "SvmPredictor": "svm-predictor",
    "Machine": "svm-machine",
    "Kernel": "kernel",
    "BayesPredictor": "bayes-predictor",
    "RoundedNormal": "rounded-normal",
    "LabelCounts": "label-counts",
    "NetworkPredictor": "network-predictor",
    "Basis": "network-basis",
    "Gaussians": "gaussians",
    "Project": "project",
    "Preparation": "preparation",
    "CrossValidation": "cross-validation",
    "PercentageSplit": "percentage-split",
    "SeparateFile": "separate-file",
    "OnTraining": "on-training",
    "Result": "result",
    "Evaluation": "evaluation",
    "Arm": "arm",
    "Experiment": "experiment",
    "Plan": "plan",
    "CellResult": "cell-result",
    "SizeComparison": "size-comparison",
    "TradeOff": "trade-off",
    "Point": "trade-off-point",
    "Svm": "classifier:svm",
    "NaiveBayes": "classifier:naive-bayes",
    "RbfNetwork": "classifier:rbf-network",
    "Boundary": "reducer:boundary",
    "Dgsot": "reducer:dgsot",
    "Tct": "reducer:tct",
    "Tctd": "reducer:tctd",
    "Oct": "reducer:oct",
    "Rocchio": "reducer:rocchio",
    "RandomSample": "reducer:random",
    "ToleranceReducer": "reducer:tolerance",
    "Remove": "step:remove",
    "Rename": "step:rename",
    "Retype": "step:retype",
    "MissingCodes": "step:missing",
    "ValidRange": "step:range",
    "SetRole": "step:role",
    "Impute": "step:impute",
    "Rescale": "step:scale",
    "Pca": "step:pca",
}
"""Every type of format 1, and its tag in format 2."""
