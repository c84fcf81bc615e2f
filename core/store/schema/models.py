"""How a trained model and its fitted parts are stored."""

from ...classify import densities, logistic, naive_bayes, neighbours, rbf_network, svm_predictor
from ...classify.trees import nodes, predictor
from ...data import encoding
from ...preprocess import pca, rare, selection, steps, tf_idf
from ...preprocess.text import BagOfWords, Vocabulary
from ...reduce import budget
from ...scoring import calibration
from ...svm import kernel, machine
from ...training import model, pipeline, recipe
from ..stored_type import record, text

TYPES = (
    record(
        "model",
        model.Model,
        "recipe edits predictors outcome positive pipeline training_rows kept_rows notes threshold answers ranges "
        "carried typical sources kept",
    ),
    record("recipe", recipe.Recipe, "classifier reducers steps seed"),
    text("size", budget.Keep),
    record("pipeline", pipeline.Pipeline, "transforms predictor calibration"),
    record("calibration", calibration.Calibration, "slopes knots offsets correction"),
    # Encoding and learned steps
    record("encoder", encoding.Encoder, "attributes"),
    record("encoded-attribute", encoding.EncodedAttribute, "name fill offset spread codes"),
    record("imputation", steps.Filling, "attributes indicators"),
    record("rare-label-groups", rare.Grouping, "common merged into"),
    record("scaling", steps.Scaling, "attributes"),
    record("principal-components", pca.Components, "encoder centre axes variances total_variance"),
    record("bag-of-words", BagOfWords, "vocabularies weight pairs"),
    record("vocabulary", Vocabulary, "attribute prefix words idf"),
    record("word-weights", tf_idf.WordWeights, "names idf"),
    record("selection", selection.Selection, "kept dropped"),
    # SVM
    record("svm-predictor", svm_predictor.SvmPredictor, "encoder machine trained class_count coupled"),
    record("svm-machine", machine.Machine, "kernel vectors counts coefficients intercepts"),
    record("kernel", kernel.Kernel, "name gamma degree coef0"),
    # Logistic regression
    record("logistic-predictor", logistic.LogisticPredictor, "encoder weights intercepts log_priors is_calibrated"),
    # Naive Bayes
    record("bayes-predictor", naive_bayes.BayesPredictor, "log_priors estimates"),
    record("rounded-normal", naive_bayes.RoundedNormal, "name precision means deviations"),
    record("label-counts", densities.LabelCounts, "name log_probabilities"),
    # Nearest neighbours, trees and forests
    record(
        "neighbour-predictor",
        neighbours.NeighbourPredictor,
        "encoder rows classes copies votes class_count k by_distance",
    ),
    record("tree-predictor", predictor.TreePredictor, "encoder nodes class_factors importances"),
    record("tree-nodes", nodes.Nodes, "roots columns thresholds children sizes shares"),
    # RBF network
    record("network-predictor", rbf_network.NetworkPredictor, "basis weights intercepts"),
    record("network-basis", rbf_network.Basis, "encoder log_priors densities gaps"),
    record("gaussians", rbf_network.Gaussians, "means deviations"),
)
