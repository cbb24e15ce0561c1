"""The entries under `features`, and the steps that choose edges."""
