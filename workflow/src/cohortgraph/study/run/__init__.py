"""The plan of jobs, and what goes with running it."""
