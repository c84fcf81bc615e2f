"""The dynamically growing self-organising tree (DGSOT), a hierarchical clustering that grows from the top.

Each epoch of `Tree` has three parts:

1. Chosen leaves are divided (`learning.py`). *Vertical* growth gives a leaf two children, and *horizontal* growth
   adds more while each lowers the distortion enough. The children's vectors are learned from the leaf's rows.
2. The rows of those leaves are handed to the nearest new child, or to a nearby older leaf if that is nearer
   (`distribution.py`). This *K-level-up distribution* mends mistakes made higher in the tree.
3. Each leaf whose rows changed moves its vector to their centroid.
"""

from .learning import Growth
from .tree import Tree

__all__ = ["Growth", "Tree"]
