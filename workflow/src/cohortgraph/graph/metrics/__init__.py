"""Metrics of nested graphs, measured in one sweep."""
