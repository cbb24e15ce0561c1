"""Notes on a cohort's data and features."""

from pathlib import Path

import pandas as pd

from cohortgraph.data.results import read_result
from cohortgraph.study.features.graph import GraphFeatures


def data_notes(folder: Path) -> list[str]:
    notes = []
    for (reason, source), rows in read_result(folder / "unmatched.tsv").groupby(
        ["reason", "source"]
    ):
        notes.append(f"Not counted above: {reason} in {source} ({len(rows):,}).")
    for layer, rows in read_result(folder / "layers.tsv").groupby("layer"):
        used = rows[rows["reason"].isna()].dropna(axis="columns", how="all")
        if "missing_values" in used and (gaps := (used["missing_values"] > 0).sum()):
            notes.append(f"In the layer {layer}, {gaps:,} individuals have missing values.")
        if (codes := folder / "codes" / f"{layer}.tsv").exists() and "visits" in used:
            notes += _code_notes(str(layer), used, read_result(codes))
        if "time_points" in used:
            notes += _series_notes(str(layer), used)
        if "empty_nodes" in used:
            empty = used["empty_nodes"].dropna()
            counts = empty.str.split(", ").explode().value_counts()
            notes.append(
                f"In the layer {layer}, {len(empty):,} individuals have a constant or empty node, "
                f"which is left out of their network. Most often it is the node {counts.index[0]} "
                f"(in {counts.iloc[0]:,})."
            )
    return notes


def _code_notes(layer: str, used: pd.DataFrame, codes: pd.DataFrame) -> list[str]:
    events, unmapped = codes["events"].sum(), codes[~codes["mapped"]]
    notes = [
        f"The layer {layer} has {events:,} events with {len(codes):,} distinct codes, which count "
        f"as {codes['counted_as'].nunique():,}. Unmapped, and kept without a group: "
        f"{unmapped['events'].sum() / events:.1%} of the events ({len(unmapped):,} codes)."
    ]
    if undated := codes["without_time"].sum():
        notes.append(
            f"{undated:,} of these events have no date or no known stay, and are not used."
        )
    if empty := (used["codes"] == 0).sum():
        notes.append(f"In the layer {layer}, {empty:,} patients have no code in the look-back.")
    return notes


def _series_notes(layer: str, used: pd.DataFrame) -> list[str]:
    fewest, most = used["time_points"].min(), used["time_points"].max()
    lengths = f"{fewest:,.0f}" if fewest == most else f"{fewest:,.0f} to {most:,.0f}"
    notes = [f"In the layer {layer}, {len(used):,} individuals have {lengths} time points."]
    if "censored_time_points" in used and (censored := used["censored_time_points"]).any():
        notes.append(
            f"Time points were censored for {(censored > 0).sum():,} of them, at most "
            f"{censored.max():,.0f}."
        )
    if incomplete := (used["incomplete_time_points"] > 0).sum():
        notes.append(f"Time points that lack some nodes were left out for {incomplete:,} of them.")
    if "copied_nodes" in used:
        copies = used["copied_nodes"].dropna()
        notes.append(
            f"For {len(copies):,} of them some nodes have the very same series, such as "
            f"{copies.mode()[0]}. Check that the atlas does not list a region twice."
        )
    return notes


def grid_notes(features: GraphFeatures, summary: pd.DataFrame) -> list[str]:
    """Where the grid could not be followed exactly."""
    notes, by_metric = [], summary.set_index("threshold").groupby("metric")
    has_grid = bool(features.grid)
    ties, short, empty = (
        (rows["mean"] * rows["individuals"]).round().loc[lambda count: count > 0]
        for rows in map(by_metric.get_group, ("tie_cut", "too_few_edges", "no_edges"))
    )
    if len(ties):
        notes.append(
            f"In {features.name}, a threshold falls between equally strong edges for up to "
            f"{ties.max():,.0f} individuals. The order of the node labels then decides."
        )
    if len(short):
        worst = short[::-1].idxmax()
        notes.append(
            f"In {features.name}, some networks have too few "
            f"{'positive ' * (features.negative == 'drop')}edges for the density asked for"
            f"{f', from the threshold {short.index[0]:g}' * has_grid}: {short.max():,.0f} of them"
            f"{f' at {worst:g}' * has_grid}, where the mean density achieved is "
            f"{by_metric.get_group('density')['mean'].loc[worst]:.3f}."
        )
    if len(empty):
        where = f" at the threshold {empty.idxmax():g}" * has_grid
        count = f"{empty.max():,.0f} of the individuals"
        notes.append(f"In {features.name}, no edge is left{where} for {count}.")
    return notes
