"""A ranking of methods across data sets, as tables."""

import math
from statistics import fmean

import numpy as np

from ..arrays import Floats
from ..errors import counted, listed
from ..experiment.ranking import DIGITS, LEVEL, Duel, Ranking
from ..experiment.results import COSTS, Experiment
from ..scoring import Change
from .experiments import MEASURE_TITLES, exact, measure_heading, p_text, tested_by
from .table import Table, count, decimal, percent

TOO_FEW_TO_RANK = "Ranks need at least two finished data sets and two methods."

_NO_SCORE = "–"
_FEWEST_DATA_SETS = 6
"""With fewer, even a method that always wins cannot reach the level in Wilcoxon's test."""


def _known_mean(values: Floats) -> float:
    return fmean(values[~np.isnan(values)].tolist() or [math.nan])


def _score_text(measure: str, value: float) -> str:
    if math.isnan(value):
        return _NO_SCORE
    if measure == "seconds":
        return decimal(value)
    return count(round(value)) if measure in COSTS else decimal(100 * value, ".2f")


def _mark(change: Change | None) -> str:
    if change is None or not change.p_value < LEVEL:
        return ""
    return "↑ " if change.value > 0 else "↓ "


def score_table(experiment: Experiment, ranking: Ranking, baseline: str | None = None) -> Table:
    """Data sets by methods, with the mean ranks beneath. Arrows mark clear differences from the baseline."""
    data_names = experiment.plan.data_names
    methods = experiment.plan.method_names
    base = baseline if baseline in methods else methods[0]
    scores = experiment.values(ranking.measure)
    changes = experiment.changes(ranking.measure, methods.index(base))
    shown = [methods.index(method) for method in ranking.methods]
    rows = [
        [name, *(_mark(changes[data][at]) + _score_text(ranking.measure, scores[data, at]) for at in shown)]
        for data, name in enumerate(data_names)
    ]
    if ranking.is_possible:
        rows.append(["Mean rank", *(decimal(rank, ".2f") for rank in ranking.mean_ranks)])
    title = f"{measure_heading(ranking.measure)} on each data set, by {tested_by(experiment.plan)}"
    if ranking.measure not in COSTS:
        title += f". ↑ and ↓ mark scores above and below those of {base} (paired test, p < {LEVEL}, uncorrected)"
    return Table(title, ["Data", *ranking.methods], rows)


def numeric_score_table(ranking: Ranking) -> Table:
    """Rounded as for ranking, so that another program finds the same ties."""
    lines = zip(ranking.data_names, ranking.scores.round(DIGITS), strict=True)
    rows = [[name, *map(exact, scores)] for name, scores in lines]
    return Table("Scores", ["data", *ranking.methods], rows)


def _baseline_index(ranking: Ranking, baseline: str | None) -> int:
    """The first method stands in for one that has no place in this ranking."""
    return ranking.methods.index(baseline) if baseline in ranking.methods else 0


def _verdict(duel: Duel) -> str:
    if duel.holm_p_value >= LEVEL:
        return "inconclusive"
    return "better" if duel.is_ahead else "worse"


def friedman_in_words(ranking: Ranking) -> str:
    """Empty if there are too few methods for the test."""
    if ranking.friedman is None:
        return ""
    chi_squared, p_value = ranking.friedman
    finding = "The methods differ" if p_value < LEVEL else "No difference among the methods is shown"
    p = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return f"{finding} (Friedman's χ² = {chi_squared:.1f}, {len(ranking.methods) - 1} degrees of freedom, {p})"


def rank_table(ranking: Ranking, baseline: str | None = None) -> Table:
    """The methods from best to worst, each with its record against the baseline, which is by default the first."""
    base = _baseline_index(ranking, baseline)
    duels = ranking.against(base)
    header = ["Method", "Mean rank", "Mean", "Rows kept", "Wins", "Ties", "Losses", "p", "Holm p", "Verdict"]
    rows = []
    for method in ranking.order:
        record = ["", "", "", "", "", "baseline"]
        if duel := duels.get(method):
            record = [str(duel.wins), str(duel.ties), str(duel.losses)]
            record += [p_text(duel.p_value), p_text(duel.holm_p_value), _verdict(duel)]
        rank = decimal(ranking.mean_ranks[method], ".2f")
        mean = _score_text(ranking.measure, fmean(ranking.scores[:, method]))
        kept = percent(_known_mean(ranking.kept_shares[:, method]), 1)
        rows.append([ranking.methods[method], rank, mean, kept, *record])
    sentences = [
        f"{MEASURE_TITLES[ranking.measure]} ranked on {len(ranking.data_names)} data sets; 1 is best",
        friedman_in_words(ranking),
        f"Wins and Wilcoxon's signed-rank p, before and after Holm's correction, are against {ranking.methods[base]}",
    ]
    return Table(". ".join(filter(None, sentences)), header, rows, text_columns=(0, len(header) - 1))


def numeric_rank_table(ranking: Ranking, baseline: str | None = None) -> Table:
    """The same as plain numbers. The last columns concern the whole ranking, and so repeat."""
    base = _baseline_index(ranking, baseline)
    duels = ranking.against(base)
    header = ["method", "mean_rank", "mean", "kept_share", "wins", "ties", "losses", "wilcoxon_p", "holm_p"]
    header += ["baseline", "measure", "data_sets", "friedman_chi_squared", "friedman_p", "critical_difference"]
    overall = (len(ranking.data_names), *(ranking.friedman or (math.nan, math.nan)), ranking.critical_difference)
    shared = [ranking.methods[base], ranking.measure, *map(exact, overall)]
    rows = []
    for method in ranking.order:
        kept = _known_mean(ranking.kept_shares[:, method])
        numbers = [ranking.mean_ranks[method], fmean(ranking.scores[:, method]), kept]
        duel = duels.get(method)
        numbers += [duel.wins, duel.ties, duel.losses, duel.p_value, duel.holm_p_value] if duel else [math.nan] * 5
        rows.append([ranking.methods[method], *map(exact, numbers), *shared])
    return Table("Ranks", header, rows)


def ranking_notes(ranking: Ranking) -> list[str]:
    """What a reader must know before trusting the ranks."""
    notes = []
    if ranking.left_out:
        notes.append(f"Not ranked, being unfinished or without a score: {listed(ranking.left_out)}.")
    if not ranking.is_possible:
        return [*notes, TOO_FEW_TO_RANK]
    if missing := int(np.isnan(ranking.scores).sum()):
        notes.append(f"{counted(missing, 'cell has', 'cells have')} no score, which ranks last and counts as a loss.")
    if len(ranking.data_names) < _FEWEST_DATA_SETS:
        notes.append(f"With fewer than {_FEWEST_DATA_SETS} data sets, Wilcoxon's test can never show a difference.")
    return notes
