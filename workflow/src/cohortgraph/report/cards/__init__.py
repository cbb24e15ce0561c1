"""A page for each scored individual."""
