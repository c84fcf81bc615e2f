import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from parelab.core.classify import NaiveBayes
from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.evaluate import CrossValidation, Model, Recipe, evaluate
from parelab.core.preprocess import Select
from parelab.core.preprocess.ranking import relevance, relevances
from parelab.core.store import load_model, save_model


def table(columns, classes):
    attributes = [*map(Attribute, columns), Attribute("y", Kind.NOMINAL, ("a", "b"))]
    return Dataset.of("table", attributes, np.column_stack([*columns.values(), classes]))


@pytest.fixture
def data():
    first, second, noise, jitter = np.random.default_rng(0).normal(size=(4, 1000))
    columns = {"noise": noise, "first": first, "copy": first + 0.05 * jitter, "second": second}
    return table(columns, 1.2 * first + second > 0)


def test_a_count_keeps_the_best_and_auto_drops_a_near_copy(data):
    assert set(Select(count=2).fit(data).kept) == {"first", "copy"}
    assert set(Select().fit(data).kept) in ({"first", "second"}, {"copy", "second"})
    assert not Select(count=99).fit(data).dropped


def test_a_strong_attribute_does_not_crowd_out_a_weaker_one_with_news_of_its_own():
    random = np.random.default_rng(3)
    classes = np.arange(2000) % 2
    strong = np.where(random.random(2000) < 0.08, 1 - classes, classes)
    weak = np.where(random.random(2000) < 0.3, 1 - classes, classes)  # Its errors are its own.
    assert Select().fit(table({"weak": weak, "strong": strong}, classes)).kept == ("strong", "weak")


def test_selecting_among_noise_gains_nothing_in_cross_validation():
    noise = np.random.default_rng(1).normal(size=(400, 60))
    data = table({f"x{at}": values for at, values in enumerate(noise > 0)}, np.arange(60) % 2)
    step = Select(count=15)
    honest = evaluate(data, Recipe(NaiveBayes(), steps=(step,)), CrossValidation(5))
    leaky = evaluate(step.fit(data).apply(data), Recipe(NaiveBayes()), CrossValidation(5))
    assert honest.scorecard.auc.value < 0.65
    assert leaky.scorecard.auc.value > 0.85


def test_sparse_columns_score_as_dense_ones_do():
    random = np.random.default_rng(2)
    classes = np.arange(300) % 2
    values = (random.random((1100, 300)) < 0.01 + 0.04 * classes) * random.integers(1, 4, (1100, 300)).astype(float)
    values[1, :5] = np.nan
    values[2, :5] = -1
    values[3] = random.random(300) + classes
    data = table({f"x{at}": column for at, column in enumerate(values)}, classes)
    assert data.is_sparse
    scores = relevances(data)
    np.testing.assert_allclose(scores, [relevance(data, each) for each in data.predictors], atol=1e-12)
    assert scores[0] == pytest.approx((mutual_info_score(values[0] > 0, classes) - 1 / 600) / np.log(2))


def test_a_saved_model_needs_only_the_selected_columns(data, tmp_path):
    model = Model.train(data, Recipe(NaiveBayes(), steps=(Select(count=3),)))
    save_model(model, tmp_path / "m.model")
    later = data.with_columns(data.columns_except({"noise"}))
    np.testing.assert_array_equal(load_model(tmp_path / "m.model").predict(later).scores, model.pipeline.scores(data))
