"""Write the patient network of an analysis of subtypes: a page, and files for Cytoscape."""

from pathlib import Path

import pandas as pd

from cohortgraph.data.results import read_result
from cohortgraph.networks.exchange import write_network
from cohortgraph.report.palette import COLOURS
from cohortgraph.report.subtypes.explorer import explorer_page

NUMBER = r"-?(0|[1-9]\d{0,14})(\.\d*[1-9])?(e[+-]\d\d)?"  # as a result table spells one


def export_patient_network(output: Path, *, folder: Path, title: str) -> None:
    patients = read_result(folder / "subtypes.tsv").set_index("id").astype({"subtype": "Int64"})
    known = read_result(folder / "details" / "patients.tsv", as_text=True).set_index("id")
    known = pd.DataFrame({name: _typed(values) for name, values in known.items()}, known.index)
    known = known.rename(columns={name: f"{name} (given)" for name in patients})
    patients = patients.join(known).dropna(axis="columns", how="all")
    edges = read_result(folder / "details" / "network.tsv")
    edges = edges.rename(columns={"id": "source", "other": "target"})
    output.mkdir()
    (output / "explore.html").write_text(explorer_page(title, patients, edges), "utf-8")
    write_network(
        output / "network", patients, edges, name=title, colour="subtype", palette=COLOURS
    )


def _typed(values: pd.Series) -> pd.Series:
    """Labels such as 007 stay text."""
    is_number = values.dropna().str.fullmatch(NUMBER).all()
    return pd.to_numeric(values).convert_dtypes() if is_number else values
