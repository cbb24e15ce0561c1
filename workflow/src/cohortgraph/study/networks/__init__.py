"""The entries under `networks`."""
