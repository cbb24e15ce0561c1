"""How a figure is made: panels, the marks in them, and the pictures that several kinds share."""
