"""Fitting on each training fold, and judging the held-out predictions."""
