"""Analyses of an outcome, and their jobs."""
