"""From a file to a table or a grid of numbers."""
