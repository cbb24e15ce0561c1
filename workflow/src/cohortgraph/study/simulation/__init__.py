"""Analyses where the truth is known, and their jobs."""
