"""Decision trees and random forests.

scikit-learn grows each tree (`growing.py`), which is then copied into plain arrays (`nodes.py`). Scoring needs only
those, so a saved model holds no pickle and outlives the library's version.
"""

from .classifiers import Forest, Tree

__all__ = ["Forest", "Tree"]
