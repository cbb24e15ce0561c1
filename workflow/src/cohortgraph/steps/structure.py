"""Select a sample's answers, resample its networks, and sum them up."""

from collections import defaultdict
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from cohortgraph.analyses.structure.estimate import GroupNetworks, membership
from cohortgraph.analyses.structure.resampling import Draws, resample
from cohortgraph.analyses.structure.tables import structure_tables
from cohortgraph.data.batches import open_batches
from cohortgraph.data.results import write_table
from cohortgraph.errors import about
from cohortgraph.networks.labelled import Labelled
from cohortgraph.steps.cohorts import PlannedTable
from cohortgraph.steps.handover import keep, kept, labelled, write_tables
from cohortgraph.steps.networks import safe_name
from cohortgraph.study.networks.single_sample import TableNetwork
from cohortgraph.study.structure.analysis import NodeSettings, SampleSettings


class Resampled(BaseModel):
    network: TableNetwork
    resampled: list[Path]


def select_answers(
    output: Path,
    *,
    table: PlannedTable,
    sample: SampleSettings,
    layer: str,
    batches: list[Path],
    communities: dict[str, list[str]],
    seed: int,
) -> None:
    with about(f"The layer {layer!r}"):
        answers, flow = sample.respondents().select(
            table.roster(), layer, open_batches(batches), seed
        )
        if communities:
            membership(communities, next(iter(answers.values())).columns)
    keep(output, (answers, flow.listed()))


def resample_network(
    output: Path,
    *,
    answers: Path,
    name: str,
    network: TableNetwork,
    nodes: NodeSettings,
    counts: dict[str, int],
    draws: dict[str, tuple[int, int]],
    seed: int,
) -> None:
    with about(f"The network {name!r}"):
        estimate = nodes.estimate(network, kept(answers)[0])
        for scheme, count in counts.items():
            estimate.require_room(scheme, count)
    found = {
        scheme: resample(scheme, estimate.statistics, estimate.answers, range(*span), seed)
        for scheme, span in draws.items()
    }
    keep(output, found)


def summarise_structure(
    edges: Path,
    node_table: Path,
    matrices: Path,
    details: Path,
    *,
    cohort: str,
    answers: Path,
    networks: dict[str, Resampled],
    nodes: NodeSettings,
    correction: str,
) -> None:
    by_group, sample = kept(answers)
    estimates, draws = {}, {}
    for name, each in networks.items():
        with about(f"The network {name!r}"):
            estimates[name] = nodes.estimate(each.network, by_group)
        parts = defaultdict(list)
        for path in each.resampled:
            for scheme, part in kept(path).items():
                parts[scheme].append(part)
        draws[name] = {
            scheme: {groups: Draws.joined([part[groups] for part in jobs]) for groups in jobs[0]}
            for scheme, jobs in parts.items()
        }
    tables = structure_tables(estimates, draws, correction)
    tables["sample"] = labelled(sample, cohort=cohort)
    write_tables(tables.items(), details, {"edges": edges, "nodes": node_table})
    _write_matrices(matrices, estimates)


def _write_matrices(folder: Path, estimates: dict[str, GroupNetworks]) -> None:
    folder.mkdir()
    for name, estimate in estimates.items():
        nodes = estimate.statistics.nodes
        for group, network in estimate.networks.items():
            stem = f"{name}.{safe_name(group)}" if len(estimate.networks) > 1 else name
            matrix = pd.DataFrame(network.weights, nodes, nodes)
            write_table(folder / f"{stem}.tsv", matrix.reset_index(names=""))
            Labelled.of(matrix).write_graphml(folder / f"{stem}.graphml")
