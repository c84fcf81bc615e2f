from itertools import pairwise

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from sklearn.svm import SVC

from parelab.core.classify import CLASSIFIERS, NaiveBayes, RbfNetwork, Svm
from parelab.core.cli import cli
from parelab.core.data import Attribute, Dataset, Kind
from parelab.core.errors import InputError
from parelab.core.evaluate import Model, Recipe
from parelab.core.preprocess import Pca, Rescale, Select
from parelab.core.reduce import REDUCERS, Boundary
from parelab.core.report.confusions import fitted_matrix
from parelab.core.report.figures.confusion import draw_confusion
from parelab.core.report.figures.scatter import draw_scatter
from parelab.core.report.figures.style import colour, marker
from parelab.core.report.marks import find_boundaries, find_mark, on_two_attributes
from parelab.core.report.one_row import row_table
from parelab.core.report.printout import model_tables, printout
from parelab.core.report.scatter import Scatter

LINEAR = Svm(kernel="linear", C=1.0)


def table(values, classes, labels=("no", "yes")):
    attributes = [*(Attribute(name) for name in "abc"[: values.shape[1]]), Attribute("y", Kind.NOMINAL, labels)]
    return Dataset.of("table", attributes, np.column_stack([values, classes]))


@pytest.fixture(scope="module")
def data():
    """The class is whether a > 50, with a gap, but row 7 is mislabelled. Row 0 has no outcome."""
    values = np.random.default_rng(0).uniform(0, 40, (200, 3))
    classes = np.arange(200) % 2.0
    values[:, 0] += 60 * classes
    classes[7] = 0
    classes[0] = np.nan
    return table(values, classes)


def test_a_large_table_shows_its_rare_class_and_its_outliers_and_counts_its_gaps():
    values = np.random.default_rng(0).normal(size=(200_000, 2))
    values[1234] = (9, -9)
    values[5000:5010, 1] = np.nan
    scatter = Scatter.of(table(values, np.arange(200_000) < 40), "a", "b")
    assert len(scatter.rows) < 8000
    assert {1234, *range(40)} <= set(scatter.rows.tolist())
    assert not np.isnan(scatter.points(scatter.rows)).any()
    assert "of 200,000 rows are drawn" in scatter.caption() and "10 rows lack a value" in scatter.caption()


def test_each_mark_is_on_the_right_rows(data):
    errors = find_mark("errors", data, Recipe(LINEAR), folds=3)
    assert errors.rows.tolist() == [7]
    assert ("Mistaken for", "yes") in row_table(data, 7, [errors]).rows
    svm = Svm(C=1.0, gamma=0.001, scale="none")
    reference = SVC(gamma=0.001).fit(data.values[1:, :3], data.classes[1:])
    assert find_mark("support", data, Recipe(svm)).rows.tolist() == sorted(reference.support_ + 1)
    recipe = Recipe(svm, (Boundary(keep=30),))
    kept = find_mark("kept", data, recipe)
    assert len(kept) == 30 and set(find_mark("support", data, recipe).rows) <= set(kept.rows)
    with pytest.raises(InputError, match="no support vectors"):
        find_mark("support", data, Recipe(NaiveBayes()))


def test_computed_rows_are_marked_only_in_the_table_s_own_units(data):
    reducers = (REDUCERS.parse("dgsot keep=8 representative=centroid"),)
    assert find_mark("kept", data, Recipe(LINEAR, reducers)).computed.column("a").max() > 60
    scaled = find_mark("kept", data, Recipe(LINEAR, reducers, (Rescale(),)))
    assert scaled.computed is None and "not marked" in scaled.note
    assert len(scaled) == 8


def test_boundaries_lie_in_the_gap(data):
    recipe = Recipe(LINEAR, (Boundary(keep=40),), (Pca(),))
    boundaries = find_boundaries(*on_two_attributes(data, recipe, "a", "c"), "a", "c")
    assert [each.title for each in boundaries] == ["Boundary from all rows", "Boundary from 40 kept rows"]
    for boundary in boundaries:
        across = np.vstack(boundary.lines)[:, 0]
        assert 40 < across.min() <= across.max() < 60
        assert not boundary.regions[:, 0].any() and boundary.regions[:, -1].all()
    with pytest.raises(InputError, match="no predictor"):
        on_two_attributes(data, recipe, "a", "y")


def test_every_kind_of_attribute_can_be_drawn(mixed):
    data = mixed()
    names = [each.name for each in data.predictors]
    for x, y in zip(names, [*names[1:], names[0]], strict=True):
        figure = Figure()
        boundaries = find_boundaries(*on_two_attributes(data, Recipe(NaiveBayes()), x, y), x, y)
        drawn = draw_scatter(figure, Scatter.of(data, x, y), boundaries=boundaries, selected=0)
        figure.draw_without_rendering()
        assert len(drawn.rows) == np.count_nonzero(~np.isnan(data.column(x) + data.column(y)))


@pytest.mark.parametrize("count", [3, 26, 200])
def test_many_classes_fit(count):
    labels = tuple(f"a long diagnosis, number {number}" for number in range(count))
    assert len({(colour(own), marker(own)) for own in range(count)}) == count
    figure = Figure((8, 4.5))
    values = np.random.default_rng(0).normal(size=(400, 2))
    axes = draw_scatter(figure, Scatter.of(table(values, np.arange(400) % count, labels), "a", "b")).axes
    figure.draw_without_rendering()
    [legend] = figure.legends
    names = [text.get_text() for text in legend.texts]
    assert len(set(names)) == count or names[-1] == f"{count - len(names) + 1} more"
    box = legend.get_window_extent()
    assert box.y0 >= 0 and box.x0 >= axes.get_window_extent().x1

    counts = 100 * np.eye(count) + 1
    counts[1, 2] = 50
    text = fitted_matrix(labels, counts).text()
    assert max(map(len, text.splitlines())) <= 100 and " 50 " in f"{text} ".replace("\n", " ")
    figure = Figure((8, 4.5), layout="constrained")
    draw_confusion(figure, labels, counts)
    figure.draw_without_rendering()
    boxes = [tick.get_window_extent() for tick in figure.axes[0].get_xticklabels()]
    assert not any(first.overlaps(second) for first, second in pairwise(boxes))


def test_a_linear_svm_s_printed_equation_gives_its_scores(data):
    model = Model.train(data, Recipe(LINEAR))
    weights = {name: float(per_unit) for name, _, per_unit in model_tables(model)[1].rows}
    scores = model.pipeline.scores(data)
    by_hand = weights["(constant)"] + data.values[:, :3] @ [weights[name] for name in "abc"]
    np.testing.assert_allclose(by_hand, scores[:, 1] - scores[:, 0], atol=1e-4)


def test_slopes_are_printed_only_for_a_nearly_flat_boundary(data):
    name, slope = model_tables(Model.train(data, Recipe(Svm(C=10.0, gamma=0.01))))[1].rows[0]
    assert name == "a" and float(slope) > 0
    assert len(model_tables(Model.train(data, Recipe(Svm(C=10.0, gamma=1.0))))) == 1


@pytest.mark.parametrize("classifier", [NaiveBayes(), RbfNetwork(clusters=1)])
def test_means_are_printed_in_the_data_s_units(data, classifier):
    [cells] = [row[1:] for row in model_tables(Model.train(data, Recipe(classifier)))[0].rows if row[0] == "a"]
    means = [data.column("a")[data.classes == own].mean() for own in (0, 1)]
    assert [float(cell.split()[0]) for cell in cells] == pytest.approx(means, abs=0.1)


@pytest.mark.parametrize("classifier", [LINEAR, *(kind() for kind in CLASSIFIERS if kind is not Svm)], ids=str)
def test_every_model_has_a_printout(mixed, classifier):
    text = printout(Model.train(mixed(), Recipe(classifier, steps=(Select(count=4),))), most_rows=2)
    assert "Selected 4 of" in text and "… and 2 more lines" in text


def test_on_the_command_line(tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(cli, list(map(str, arguments)))
        return result.exit_code, result.output

    source = ("sample:breast-cancer", "--classifier", LINEAR.spec)
    marks = ("--mark", "kept", "--mark", "errors", "--boundary")
    code, output = run("visualize", *source, "--reduce", "random keep=40", *marks, "-o", tmp_path / "plot.svg")
    assert code == 0 and "Kept rows: 40." in output
    assert "Boundary from 40 kept rows" in (tmp_path / "plot.svg").read_text()
    code, output = run("visualize", *source, "--mark", "kept", "-o", tmp_path / "other.png")
    assert code == 2 and "only with a reducer" in output
    run("train", *source, "-o", tmp_path / "m.model")
    assert "Above 0 speaks for" in run("show", tmp_path / "m.model")[1]
