"""What the page says of a cohort, whatever is asked of it."""
