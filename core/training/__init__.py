"""Joining steps, reducers and a classifier into a model. It sees training rows only."""
