"""The files in an experiment's results folder."""

from pathlib import Path

from ..experiment.results import Experiment
from ..io.files import write_bytes
from .experiments import experiment_table, split_table
from .figures.results import draw_experiment
from .figures.style import rendered

RESULT_FILES = ("results.csv", "results.tex", "splits.csv", "results.png")


def save_results(experiment: Experiment, folder: Path) -> None:
    summary, latex, splits, plot = (folder / name for name in RESULT_FILES)
    experiment_table(experiment).save(summary)
    experiment_table(experiment).save(latex)
    split_table(experiment).save(splits)
    size = (7, 1.6 + 0.2 * min(100, len(experiment.results)))
    write_bytes(plot, rendered(lambda figure: draw_experiment(figure, experiment), size=size))
