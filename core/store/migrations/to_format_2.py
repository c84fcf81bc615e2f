"""From format 1, whose tags were the names that the Python classes had in PareLab 0.1."""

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
