"""The reducer, which shares the budget among the classes and edits and herds each."""

from dataclasses import dataclass

import numpy as np

from ...algorithm import option
from ...arrays import Floats, Ints
from ...data import Encoder
from ...dgsot.space import Space
from ...errors import counted
from ...progress import part, stage
from ..base import Reduction, Task
from ..budget import share_out
from ..representatives import class_totalled, numbered
from ..sized import SizedReducer
from .editing import held_out_margins, uncontradicted
from .herding import herded


@dataclass(kw_only=True)
class Edited(SizedReducer):
    """Keeps an even spread of real rows, without those whose class looks like noise. Suits any learner."""

    name = "edited"
    title = "Edited sample"
    keeps_distribution = True

    weights: bool = option(False, "Weight the rows", "Scale the kept rows' weights up to their class's total.")

    def _shrink(self, task: Task, budget: int) -> Reduction:
        data = task.data
        random = task.random()
        # Not `task.matrix`, whose scaling is one classifier's. These rows are the same whichever is chosen.
        matrix = Encoder.fit(data, "minmax").transform(data)
        with stage("Finding noisy rows", 0, 0.7):
            margins = held_out_margins(data, matrix, random)

        points = Space.of(matrix).coordinates(matrix)
        shares = share_out(budget, data.class_weights(), data.class_counts())
        chosen = []
        set_aside = len(data)
        for code in np.flatnonzero(shares).tolist():
            members = np.flatnonzero(data.classes == code)
            clean = members[uncontradicted(margins[members], data.weights[members], shares[code])]
            set_aside -= len(clean)
            with stage("Choosing rows", 0.7, 1), part(data.outcome.labels[code], code, len(shares)):
                chosen.append(clean[herded(points[clean], data.weights[clean], shares[code], random)])

        rows = np.sort(np.concatenate(chosen))
        kept = data.take(rows, self._weights(task, rows))
        return Reduction(kept, numbered(np.arange(len(data)), rows), _notes(set_aside), kept=rows)

    def _weights(self, task: Task, rows: Ints) -> Floats:
        """Alike within a class, since the rows' own weights have already counted in choosing them."""
        ones = np.ones(len(rows))
        return class_totalled(ones, task.data.classes[rows], task.data.class_weights()) if self.weights else ones


def _notes(set_aside: int) -> tuple[str, ...]:
    if not set_aside:
        return ()
    return (
        f"Editing set aside {counted(set_aside, 'row')} that looked more like another class. The classes now overlap "
        "less than they really do, so another tool's probabilities will be too sure: calibrate them on unedited rows.",
    )
