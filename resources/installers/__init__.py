"""Recipes for installing on each system."""
