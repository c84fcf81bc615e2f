"""How a project and its results are stored."""

from ...evaluate import experiment, plan, preparation, protocols, result, trade_off
from .. import project
from ..stored_type import record

TYPES = (
    record(
        "project",
        project.Project,
        "original import_notes preparation profile suggested tolerances_first reducer use_reducer classifier "
        "protocol test_source test_data seed results experiment trade_off",
    ),
    record("preparation", preparation.Preparation, "source history outcome"),
    # Protocols
    record("cross-validation", protocols.CrossValidation, "folds repeats"),
    record("percentage-split", protocols.PercentageSplit, "percent repeats"),
    record("separate-file", protocols.SeparateFile, "path"),
    record("on-training", protocols.OnTraining),
    # Evaluations
    record("result", project.Result, "evaluation preparation made test_source threshold test_fingerprint"),
    record(
        "evaluation",
        result.Evaluation,
        "recipe protocol labels positive rows truth weights split_of training_rows majority arms notes valid",
    ),
    record(
        "arm",
        result.Arm,
        "name predicted evidence calibrated own_threshold kept_rows reduce_seconds train_seconds predict_seconds",
    ),
    # Experiments
    record("experiment", experiment.Experiment, "plan results"),
    record("plan", plan.Plan, "data reducers sizes classifiers protocol seed acceptable_loss metric"),
    record(
        "cell-result",
        experiment.CellResult,
        "accuracy balanced_accuracy seconds kept_rows test_to_training notes error",
    ),
    # Comparisons of sizes
    record("size-comparison", project.SizeComparison, "result preparation recipe"),
    record("trade-off", trade_off.TradeOff, "protocol all_rows points"),
    record("trade-off-point", trade_off.Point, "reducer kept_rows accuracy seconds"),
)
