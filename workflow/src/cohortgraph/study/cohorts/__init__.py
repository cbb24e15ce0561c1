"""Where a cohort comes from, and its layers."""
