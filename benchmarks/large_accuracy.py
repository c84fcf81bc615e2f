"""What reading in pieces, and adding rows batch by batch, cost in accuracy."""

import gzip
import tempfile
from pathlib import Path

import numpy as np
from common import PARELAB, dataset, path_of, process, split, table
from large import RECIPE, card_of

from parelab.core.data.loading import Source
from parelab.core.data.splits import holdout
from parelab.core.evaluate import Recipe, prepare
from parelab.core.reduce import Boundary
from parelab.core.stream.additions import added
from parelab.core.stream.earlier import Earlier
from parelab.core.stream.large_file import LargeFile
from parelab.core.stream.reducing import reduce_in_pieces
from parelab.core.training.data_setup import DataSetup


def sepsis(folder, seeds=(1, 2, 3)):
    """A quarter of the patients are tested on. The others' lines are copied to a file, to be read in pieces."""
    data = dataset("sepsis-hourly")
    training, tested = holdout(data, 0.75, np.random.default_rng(0))
    lines = gzip.decompress(path_of("sepsis-hourly").read_bytes()).splitlines(keepends=True)
    path = folder / "sepsis.csv"
    path.write_bytes(b"".join(lines[row] for row in (0, *data.row_ids[training])))
    del lines
    test = data.take(tested[::4])  # A patient's hours are much alike.
    for seed in seeds:
        recipe = Recipe(reducers=RECIPE.reducers, seed=seed)
        whole = prepare(data.take(training), recipe)
        pieces = reduce_in_pieces(LargeFile(DataSetup(Source(str(path)))), recipe).prepared
        yield seed, *(f"{card_of(rows.reduction.data, test).auc.value:.4f}" for rows in (whole, pieces))


def added_and_at_once(name, seed):
    """Accuracy and AUC in percent. The training rows come in eleven equal batches, in the file's order."""
    training, test = split(name, seed)
    recipe = Recipe(reducers=(Boundary(),), seed=seed)
    first, *later = map(training.take, np.array_split(np.arange(len(training)), 11))
    kept = prepare(first, recipe).reduction.data
    for batch in later:
        earlier = Earlier.of_rows(kept)
        kept = added(kept, earlier.in_its_terms(batch), earlier.recipe((), seed)).kept
    cards = [card_of(rows, test) for rows in (prepare(training, recipe).reduction.data, kept)]
    return [[100 * card.accuracy.value, 100 * card.mean_auc.value] for card in cards]


def additions(names=("waveform", "adult", "cardio", "ijcnn1", "letter"), seeds=(0, 1, 2)):
    for name in names:
        at_once, after = np.mean([added_and_at_once(name, seed) for seed in seeds], axis=0)
        yield name, at_once[0], f"{after[0] - at_once[0]:+.2f}", at_once[1], f"{after[1] - at_once[1]:+.2f}"


def run():
    with tempfile.TemporaryDirectory() as name:
        table("AUC on sepsis-hourly", ["Seed", "In memory", "In pieces"], sepsis(Path(name)))
    header = ["Set", "Accuracy at once", "Change", "AUC at once", "Change"]
    table("Ten additions against reducing at once, to 4%", header, additions())
    _, megabytes, _ = process(*PARELAB, "info", path_of("sepsis-hourly"), "--json")
    print(f"\nOpening sepsis-hourly whole takes {megabytes:.0f} MB.")
