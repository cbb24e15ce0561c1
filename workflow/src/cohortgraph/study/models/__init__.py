"""The entries under `models`."""
