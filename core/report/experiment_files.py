"""The files in an experiment's results folder."""

from pathlib import Path

from ..experiment.ranking import Ranking
from ..experiment.results import Experiment
from ..io.files import check_writable, write_bytes, write_text
from . import latex
from .experiments import experiment_table, numeric_table, split_table
from .figures.experiments import overview_plate, ranks_plate, sizes_plate
from .ranks import numeric_rank_table, numeric_score_table, rank_table, score_table

RESULT_FILES = ("results.csv", "results.tex", "results.png", "splits.csv", "document.tex")
RANKING_FILES = (
    "scores.csv",
    "scores.tex",
    "ranks.csv",
    "ranks.tex",
    "ranks.png",
    "ranks.pdf",
    "sizes.png",
    "sizes.pdf",
)
"""Written only if there are data sets and methods enough to rank."""


def check_results_writable(folder: Path) -> None:
    """Refuse, before any work, a folder in which a result would replace an input or a protected file."""
    for name in (*RESULT_FILES, *RANKING_FILES):
        check_writable(folder / name)


def has_results(folder: Path) -> bool:
    """Whether saving there would replace any file."""
    return any((folder / name).exists() for name in (*RESULT_FILES, *RANKING_FILES))


def save_results(experiment: Experiment, folder: Path, ranking: Ranking, baseline: str | None = None) -> None:
    """CSV files hold plain numbers for programs. LaTeX files hold the tables as people read them."""
    overview = overview_plate(experiment)
    numbers = {"results": numeric_table(experiment), "splits": split_table(experiment)}
    tables = {"results": experiment_table(experiment, compact=True)}
    plates = {}
    if ranking.is_possible:
        numbers |= {"ranks": numeric_rank_table(ranking, baseline), "scores": numeric_score_table(ranking)}
        tables = {
            "ranks": rank_table(ranking, baseline),
            "scores": score_table(experiment, ranking, baseline),
            **tables,
        }
        plates = {"ranks": ranks_plate(ranking), "sizes": sizes_plate(experiment, ranking.measure)}
    for name, table in numbers.items():
        table.save(folder / f"{name}.csv")
    for name, table in tables.items():
        table.save(folder / f"{name}.tex")
    write_bytes(folder / "results.png", overview.rendered("png"))
    for name, plate in plates.items():
        for form in ("png", "pdf"):
            write_bytes(folder / f"{name}.{form}", plate.rendered(form))
    captioned_tables = [(f"{name}.tex", table.title) for name, table in tables.items()]
    figures = [(f"{name}.pdf", plate.caption) for name, plate in plates.items()] or [("results.png", overview.caption)]
    write_text(folder / "document.tex", latex.document(captioned_tables, figures))
