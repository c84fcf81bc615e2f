"""Real rows for any learner, in two steps.

1. *Editing* (`editing.py`) sets aside the rows whose class the other rows contradict. All the rows together outvote
   such noise, but in a small sample a tree or a nearest neighbour learns it by heart.
2. *Herding* (`herding.py`) takes from the rest of each class a sample that is spread like it, without the gaps and
   clumps of a random one.
"""

from .reducer import Edited

__all__ = ["Edited"]
