"""Plots. Each function draws on a matplotlib Figure that it is given."""
