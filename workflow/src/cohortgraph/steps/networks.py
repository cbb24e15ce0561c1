"""Match nodes against a given list, and show networks as pictures and GraphML files."""

import re
from pathlib import Path

import pandas as pd

from cohortgraph.analyses.prediction.mean_networks import mean_networks
from cohortgraph.data.batches import open_batches
from cohortgraph.data.files import digest
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.results import write_table
from cohortgraph.errors import InputError, about
from cohortgraph.networks.base import NetworkSource
from cohortgraph.networks.labelled import Labelled
from cohortgraph.steps.cohorts import PlannedTable
from cohortgraph.study.networks.methods import NamedNetwork
from cohortgraph.study.networks.pictures import Pictures


def match_nodes(overlap: Path, *, network: NamedNetwork, name: str, batches: list[Path]) -> None:
    with about(f"The network {name!r}"):
        found = network.overlap(open_batches(batches).labels["node"].tolist())
    write_table(overlap, pd.DataFrame([found]))


def draw_networks(
    folder: Path, *, pictures: Pictures, name: str, batches: list[Path], table: PlannedTable
) -> None:
    network, roster = pictures.network, table.roster()
    everyone = Individuals.of_layer(network.layer_name, open_batches(batches))
    everyone = table.with_columns(everyone, [*network.columns, *network.training_columns])
    folder.mkdir()
    with about(f"The pictures of {name!r}"):
        for person in sorted(set(pictures.individuals) - set(everyone.ids)):
            raise InputError(
                f"{person!r} is excluded; individuals.tsv says why. Remove the id from "
                "`individuals`."
            )
        source = network.build()
        source.learn(everyone)
        if network.has_common_nodes:
            groups = pictures.groups_in(roster.only(everyone.ids))
            _show_groups(folder, pictures, name, source, everyone, groups)
        if pictures.individuals or pictures.export_everyone:
            _show_individuals(folder / "individuals", pictures, name, source, everyone)


def safe_name(label: str) -> str:
    """A file name on any system. The digest keeps apart labels that differ in case or marks.

    >>> safe_name("../Sub 01")[:-8]
    'Sub_01-'
    """
    plain = re.sub(r"[^A-Za-z0-9-]+", "_", label).strip("_-")[:40]
    return f"{plain or 'x'}-{digest(label)[:8]}"


def _show_groups(
    folder: Path,
    pictures: Pictures,
    name: str,
    source: NetworkSource,
    X: Individuals,
    groups: pd.Series,
) -> None:
    from cohortgraph.report.drawing.networks import differences, group_pictures
    from cohortgraph.report.drawing.picture import save_pictures

    nodes, X = (
        source.nodes(X.variables(pictures.network.layer_name)),
        X[X.table.index.isin(groups.index)],
    )
    weights = (network.weights for network in source.networks(X, trained=True))
    found = mean_networks(zip(groups[X.ids], weights, strict=True))
    means = {group: Labelled(mean.weights, nodes, source.directed) for group, mean in found.items()}
    sizes = {group: mean.individuals for group, mean in found.items()}
    drawn = group_pictures(means, sizes, name, pictures.groups or "", pictures.drawn_edges)
    save_pictures(drawn, folder / "figures")
    (folder / "groups").mkdir()
    files = {}
    for label, network in [*means.items(), *differences(means).items()]:
        files[label] = f"{safe_name(label)}.graphml"
        network.write_graphml(folder / "groups" / files[label], pictures.exported_edges)
    listed = pd.DataFrame(files.items(), columns=["group", "graphml"])
    write_table(folder / "groups" / "files.tsv", listed)


def _show_individuals(
    folder: Path, pictures: Pictures, name: str, source: NetworkSource, X: Individuals
) -> None:
    from cohortgraph.report.drawing.networks import networks_picture
    from cohortgraph.report.drawing.picture import style

    folder.mkdir()
    X = X if pictures.export_everyone else X[X.table.index.isin(pictures.individuals)]
    variables, files = X.variables(pictures.network.layer_name), []
    for person, network in zip(X.ids, source.networks(X, trained=True), strict=True):
        nodes = (
            source.nodes(variables)
            if pictures.network.has_common_nodes
            else [str(place + 1) for place in range(len(network.weights))]
        )
        labelled, stem = Labelled(network.weights, nodes, source.directed), safe_name(person)
        labelled.write_graphml(folder / f"{stem}.graphml", pictures.exported_edges)
        files.append({"id": person, "graphml": f"{stem}.graphml", "picture": ""})
        if person in pictures.individuals:
            with style():
                titled = {f"{name}: {person}": labelled}
                networks_picture(stem, titled, pictures.drawn_edges).save(folder)
            files[-1]["picture"] = f"{stem}.svg"
    write_table(folder / "files.tsv", pd.DataFrame(files))
