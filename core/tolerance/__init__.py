"""An expert's tolerances, and the grouping of rows that agree within them."""

from .grouping import Groups, group_rows
from .profile import Profile, Rule, Tolerance

__all__ = ["Groups", "Profile", "Rule", "Tolerance", "group_rows"]
