"""Every feature, through the command line and through Python, from a small set to a million rows."""

import tempfile
from functools import partial
from pathlib import Path

from common import PARELAB, path_of, process, table, timed, write_wide_sparse

from parelab.core.check import check
from parelab.core.classify import CLASSIFIERS
from parelab.core.data.loading import Source, load
from parelab.core.data.samples import waveform
from parelab.core.data.saving import export
from parelab.core.data.statistics import histogram
from parelab.core.evaluate import Model, PercentageSplit, Recipe, evaluate, prepare
from parelab.core.evaluate.run import Result
from parelab.core.preprocess import Pca
from parelab.core.project import Project
from parelab.core.reduce import REDUCERS
from parelab.core.report import table_one
from parelab.core.report.datasets import attribute_table
from parelab.core.report.documents import project_report
from parelab.core.report.figures.data import draw_histogram
from parelab.core.report.figures.style import rendered
from parelab.core.report.views import pca_view
from parelab.core.store import load_project, save_project
from parelab.core.tolerance import Profile, Tolerance
from parelab.core.training.data_setup import DataSetup

SIZED = ("boundary", "dgsot", "tct", "tctd", "oct", "rocchio", "random", "distil", "edited")
RIVALS = ("cnn", "enn", "tomek", "drop3")
SLOW_CLASSIFIERS = ("knn", "forest")
MOST_CELLS_IF_SLOW = 3_000_000
"""On larger tables those take minutes, and are left out."""
SMALLER, LARGER = "waveform, 100,000", "waveform, 1,000,000"
IN_PYTHON = ("support2", LARGER)


def features(path, folder):
    """By name: the command's arguments, and the same job in Python. Either may be None."""
    data, out = load(Source(str(path))).data, folder / "out.arff"
    numeric = [attribute for attribute in data.predictors if not attribute.is_coded]
    Profile(tuple(Tolerance(attribute.name, percent=20) for attribute in numeric[:5])).save(folder / "profile.toml")
    keep = f"keep={min(2000, len(data) // 25)}"  # A fixed size, so that growth in the rows shows by itself.
    reduced, by_boundary = Recipe(reducers=(REDUCERS.parse(f"boundary {keep}"),)), ["--reduce", f"boundary {keep}"]

    yield "Load", ["info", path, "--json"], partial(load, Source(str(path)))
    yield "Statistics", ["info", path], partial(attribute_table, data)
    yield "Histogram", None, lambda: rendered(lambda to: draw_histogram(to, numeric[0], histogram(data, numeric[0])))
    yield "PCA and ranking", None, partial(pca_view, data)
    yield "Export", ["convert", path, out], partial(export, data, out)
    yield "The data check", ["check", path], partial(check, data)
    yield "Table 1", ["describe", path], partial(table_one.by_column, data)
    yield "A scatter plot", ["visualize", path, "-o", folder / "plot.png"], None
    is_small = len(data) * len(data.attributes) <= MOST_CELLS_IF_SLOW
    specs = [*(f"{name} {keep}" for name in SIZED), f"tolerance profile={folder / 'profile.toml'}"]
    specs += [f"kmeans {keep}", *RIVALS] if is_small else []
    for spec in specs:
        recipe = Recipe(reducers=(REDUCERS.parse(spec),))
        yield f"`{spec.split()[0]}`", ["reduce", path, "--method", spec, "-o", out], partial(prepare, data, recipe)
    for kind in (kind for kind in CLASSIFIERS if is_small or kind.name not in SLOW_CLASSIFIERS):
        arguments = ["evaluate", path, "--split", "75", "--classifier", kind.name]
        yield f"`{kind.name}`, all rows", arguments, partial(evaluate, data, Recipe(kind()), PercentageSplit())
    arguments = ["evaluate", path, "--split", "75", "--classifier", "naive-bayes", "--step", "pca"]
    recipe = Recipe(CLASSIFIERS["naive-bayes"](), steps=(Pca(),))
    yield "`pca`, then `naive-bayes`", arguments, partial(evaluate, data, recipe, PercentageSplit())
    arguments = ["evaluate", path, *by_boundary, "--no-baselines"]
    yield "10 folds of `boundary`", arguments, None
    yield "Train a model", ["train", path, *by_boundary, "-o", folder / "model"], partial(Model.train, data, reduced)
    arguments = ["predict", folder / "model", path, "-o", folder / "out.csv"]
    yield "Predict", arguments, partial(Model.train(data, reduced).predict, data)

    setup, saved = DataSetup(Source(str(path))), folder / "out.parelab"
    result = Result(evaluate(data, reduced, PercentageSplit(), calibrate=True), setup, "")
    project = Project(data, (), setup, results=(result,))
    yield "Save a project", None, partial(save_project, project, saved)
    yield "Open a project", None, partial(load_project, saved)
    yield "Report", ["report", saved, "-o", folder / "report.html"], partial(project_report, project)


def measured(path, folder, in_python):
    commands, calls = {}, {}
    for name, arguments, call in features(path, folder):
        if call and in_python:
            calls[name] = timed(call)[0]
        if arguments:
            commands[name] = process(*PARELAB, *arguments)[:2]
    return commands, calls


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = {name: path_of(name) for name in ("support2", "diabetes-130")}
        paths["wide sparse"] = write_wide_sparse(folder / "wide.arff")
        for title, rows in ((SMALLER, 100_000), (LARGER, 1_000_000)):
            paths[title] = folder / f"waveform-{rows}.arff"
            export(waveform(rows), paths[title])
        measured(path_of("diabetes"), folder, in_python=True)  # Compiles.
        commands, calls = {}, {}
        for title, path in paths.items():
            commands[title], calls[title] = measured(path, folder, in_python=title in IN_PYTHON)
    rows = (
        (name, *(cell(each, name, "{0[0]:.1f} ({0[1]:.0f})") for each in commands.values()))
        for name in commands["support2"]
    )
    table("Whole commands: seconds (and peak MB)", ["Feature", *paths], rows)
    rows = ((name, *(cell(calls[title], name, "{:.2f}") for title in IN_PYTHON)) for name in calls["support2"])
    table("From Python, on loaded data: seconds", ["Feature", *IN_PYTHON], rows)


def cell(measurements, name, form):
    return form.format(measurements[name]) if name in measurements else ""
