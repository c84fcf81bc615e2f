"""How a project and its results are stored."""

from ... import project
from ...classify import odds_ratios
from ...evaluate import by_column, importance, protocols, result, run, subgroups
from ...experiment import plan, results, trade_off
from ...scoring import estimate, statistic, thresholds
from ...training import data_setup
from ..stored_type import record

TYPES = (
    record(
        "project",
        project.Project,
        "original import_notes preparation=setup profile suggested tolerances_first reducer use_reducer classifier "
        "protocol test_source test_data seed results experiment trade_off",
    ),
    record("preparation", data_setup.DataSetup, "source history outcome check"),
    # Protocols
    record("cross-validation", protocols.CrossValidation, "folds repeats"),
    record("percentage-split", protocols.PercentageSplit, "percent repeats"),
    record("separate-file", protocols.SeparateFile, "path"),
    record("on-training", protocols.OnTraining),
    record("rows-where", by_column.RowsWhere, "condition"),
    record("latest-rows", by_column.LatestRows, "column percent"),
    record("each-in-turn", by_column.EachInTurn, "column"),
    # Evaluations
    record(
        "result", run.Result, "evaluation preparation=setup made test_source threshold test_fingerprint name in_report"
    ),
    record(
        "evaluation",
        result.Evaluation,
        "recipe protocol outcome labels positive rows patients truth weights split_of training_rows majority arms "
        "notes choices valid row_ids withheld sites subgroups comparator odds_ratios importances",
    ),
    record(
        "arm",
        result.Arm,
        "name predicted evidence=log_probabilities calibrated own_threshold kept_rows reduce_seconds train_seconds "
        "predict_seconds classifiers reducers cutoffs support_vectors",
    ),
    record("threshold-rule", thresholds.ThresholdRule, "sensitivity"),
    record("cutoffs", thresholds.Cutoffs, "youden by_sensitivity"),
    record("grouping", subgroups.Grouping, "name labels codes"),
    record("estimate", estimate.Estimate, "value low high"),
    record("odds-ratios", odds_ratios.OddsRatios, "terms notes"),
    record("odds-ratio", odds_ratios.Term, "attribute contrast odds_ratio p_value remark"),
    record("importance", importance.Importance, "attribute auc_lost"),
    # Experiments
    record("experiment", results.Experiment, "plan results"),
    record(
        "plan",
        plan.Plan,
        "data reducers sizes classifiers protocol seed acceptable_loss metric baseline_weights attached",
    ),
    record("plan-attachments", plan.Attached, "test profile"),
    record(
        "cell-result",
        results.CellResult,
        "measures seconds kept_rows beats_guessing outcome positive notes error support_vectors",
    ),
    record(
        "statistic",
        statistic.Statistic,
        "value influence by_split patients rows is_count test_to_training lowest",
    ),
    # Comparisons of sizes
    record("size-comparison", project.SizeComparison, "result preparation=setup recipe"),
    record("trade-off", trade_off.TradeOff, "protocol all_rows points outcome balanced"),
    record("trade-off-point", trade_off.Point, "reducer kept_rows accuracy auc seconds"),
)
