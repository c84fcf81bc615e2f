"""Comparing many ways of training: over sizes, or over a plan's data sets, reducers and classifiers."""
