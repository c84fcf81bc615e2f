"""Formulas over a table's columns, such as `weight / height ** 2` or `site == 'B' and age >= 18`.

`syntax` reads the text, `evaluation` works it out for all rows at once, `operations` and `functions` hold all that a
formula can do, and `values` what it is done to. Python never runs a formula.
"""

from .evaluation import Formula, rows_where
from .syntax import FormulaError, name_in_formula, text_in_formula

__all__ = ["Formula", "FormulaError", "name_in_formula", "rows_where", "text_in_formula"]
