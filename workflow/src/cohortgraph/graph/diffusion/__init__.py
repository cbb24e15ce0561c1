"""Spreading values over sparse networks."""
