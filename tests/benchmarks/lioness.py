"""`lioness` beside refitting NumPy's correlation without each person in turn."""

import numpy as np
import pandas as pd
from cohortgraph.networks.individual.single_sample import lioness
from timing import best_times


def with_numpy(table):
    """The plain way at its best: one mask, and arithmetic in place on the upper triangle."""
    count, genes = table.shape
    upper = ~np.tri(genes, dtype=bool)
    whole = count * np.corrcoef(table, rowvar=False)[upper]
    edges = np.empty((count, len(whole)))
    for person, row in enumerate(edges):
        without = np.corrcoef(np.delete(table, person, axis=0), rowvar=False)[upper]
        np.multiply(without, 1 - count, out=row)
        row += whole
    return edges


def main():
    table = np.random.default_rng(1).normal(size=(200, 1000))
    frame, few = pd.DataFrame(table).add_prefix("g"), table[:, :100]
    np.testing.assert_allclose(lioness(few), with_numpy(few), atol=1e-11)
    peer, *ours = best_times(
        lambda: with_numpy(table), lambda: lioness(table), lambda: lioness(frame), rounds=3
    )
    print(
        "| 200 people by 1,000 genes | NumPy (ms) | cohortgraph (ms) | Ratio |\n|---|---|---|---|"
    )
    for kind, time in zip(("array", "data frame"), ours, strict=True):
        print(f"| {kind} | {peer * 1000:.0f} | {time * 1000:.0f} | {peer / time:.1f} |")


if __name__ == "__main__":
    main()
