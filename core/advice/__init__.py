"""Advice on tolerances: what a profile costs, and what to propose."""
