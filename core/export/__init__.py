"""Reduced rows, and test files to match them, written for the tool that will open them."""
