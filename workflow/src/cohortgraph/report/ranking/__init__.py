"""The figures and the section of a `ranking` analysis."""

RIVALS = {"baseline_degree": "degree", "baseline_frequency": "raw frequency"}
