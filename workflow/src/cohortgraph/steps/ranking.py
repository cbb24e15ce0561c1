"""Place evidence on a network, rank its genes, and compare the rankings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cohortgraph.analyses.ranking.evaluation import agreement
from cohortgraph.analyses.ranking.evidence import Observed
from cohortgraph.analyses.ranking.inputs import Inputs, Ranked, marked, weights_on
from cohortgraph.analyses.ranking.significance import null_for
from cohortgraph.analyses.ranking.tables import Standard, Subnetworks
from cohortgraph.data.batches import open_batches
from cohortgraph.data.genes.interactome import Interactome, overlap_sentence
from cohortgraph.errors import about
from cohortgraph.networks.exchange import write_network
from cohortgraph.networks.layout import with_layout
from cohortgraph.steps.cohorts import Batches, PlannedTable, layer_checks
from cohortgraph.steps.handover import Tables, keep, kept, labelled, write_tables
from cohortgraph.study.networks.interactomes import Shared
from cohortgraph.study.ranking.analysis import AnyMethod, Sources
from cohortgraph.study.ranking.base import RankingMethod
from cohortgraph.study.ranking.evidence import LayerEvidence


@dataclass(frozen=True)
class Placed:
    inputs: list[Inputs]  # on the interactome, and then on the others
    notes: list[str]
    sample: pd.DataFrame | None


@dataclass(frozen=True)
class Runs:
    main: Ranked
    reach: str | None  # the setting that was varied
    by_reach: dict[float, pd.Series]  # its own value first
    by_interactome: list[pd.Series]


def place_evidence(
    output: Path,
    *,
    sources: Sources,
    more_networks: list[Shared],
    table: PlannedTable | None,
    layers: Batches,
    seed: int,
) -> None:
    sample, groups, values, people = None, None, {}, []
    if table:
        flow = sources.flow(roster := table.roster(), layer_checks(layers))
        sample = labelled(flow.listed(), cohort=sources.cohort)
        people = flow.remaining.tolist()
        groups = sources.groups_of(roster.only(people))
        for name, batches in layers.items():
            records = open_batches(batches)
            values[name] = pd.DataFrame(records.matrix(people).T, records.labels["node"])
    observed = {
        name: each.summarise(values[each.layer], groups)
        if isinstance(each, LayerEvidence)
        else each.observed()
        for name, each in sources.evidence.items()
    }
    measured = {gene for each in values.values() for gene in each.index}
    networks = [
        sources.interactome.interactome()
        if sources.interactome
        else Interactome.without_edges(measured),
        *(each.interactome() for each in sources.other_interactomes),
    ]
    notes, *_ = (list(_overlaps(each, sources, observed, more_networks)) for each in networks)
    if groups is not None:
        sizes = (f"{name} ({count:,})" for name, count in groups.value_counts().items())
        notes.append(f"The groups are {', '.join(sizes)}; the first is the reference.")
    inputs = [
        Inputs(
            network,
            {
                name: observed[name].on(network, name, each.negative, each.absent)
                for name, each in sources.evidence.items()
            },
            marked(network, sources.known.read() if sources.known else []),
            {each.key: weights_on(network, each.interactome()) for each in more_networks},
            groups,
            seed,
            people,
        )
        for network in networks
    ]
    keep(output, Placed(inputs, notes, sample))


def _overlaps(
    network: Interactome, sources: Sources, observed: Mapping[str, Observed], more: list[Shared]
) -> Iterator[str]:
    genes = {f"the evidence {name}": each.summary.index for name, each in observed.items()}
    genes |= {each.describe(): each.interactome().genes for each in more}
    if sources.known:
        genes["the known list"] = sources.known.read()
    for what, labels in genes.items():
        with about(f"Matching {what} to the network"):
            sentence = overlap_sentence(what, network.overlap(labels, sources.min_overlap))
        yield sentence if sources.interactome else sentence.replace("the interactome", "the layers")


def rank_genes(
    output: Path,
    *,
    placed: Path,
    name: str,
    method: AnyMethod,
    bin_size: int | None,
    reaches: list[float],
) -> None:
    def run(method: RankingMethod, inputs: Inputs, permutations: int) -> Ranked:
        with about(f"The method {name}"):
            return method.rank(
                inputs, null_for(inputs, method.evidence_names, permutations, bin_size)
            )

    def again(method: RankingMethod, inputs: Inputs) -> pd.Series:
        ranked = run(method, inputs, method.permutations * method.score_needs_shuffles)
        return pd.Series(ranked.score, inputs.genes)

    first, *others = kept(placed).inputs
    main, by_reach = run(method, first, method.permutations), {}
    if method.reach and reaches:
        own = getattr(method, method.reach)
        by_reach = {own: pd.Series(main.score, first.genes)} | {
            value: again(method.model_copy(update={method.reach: value}), first)
            for value in reaches
            if value != own
        }
    elsewhere = [] if method.infers_network else [again(method, each) for each in others]
    keep(output, Runs(main, method.reach, by_reach, elsewhere))


def compare_rankings(
    table: Path,
    details: Path,
    networks: Path,
    *,
    placed: Path,
    ranked: dict[str, Path],
    frequency: str | None,
    interactomes: list[str],
    top: int,
    bin_size: int,
) -> None:
    given: Placed = kept(placed)
    inputs, runs = given.inputs[0], {name: kept(path) for name, path in ranked.items()}
    raw = inputs.evidence[frequency].summary.abs().iloc[:, 0].to_numpy() if frequency else None
    top = min(top, len(inputs.genes))
    standard = Standard(inputs.interactome, inputs.known, raw, top, bin_size, inputs.seed)
    notes = [*given.notes, *(f"{name}: {n}" for name, run in runs.items() for n in run.main.notes)]
    tables = [("notes", pd.DataFrame({"note": notes}))]
    tables += [] if given.sample is None else [("sample", given.sample)]
    tables += standard.judged({name: run.main for name, run in runs.items()})
    networks.mkdir()
    for name, run in runs.items():
        directed = (run.main.network or inputs.interactome).directed
        own = [
            *standard.tables(name, run.main),
            *_exported(standard.subnetworks(run.main), networks, name, directed),
            *run.main.tables.items(),
            *_moves(run, inputs, interactomes, top),
        ]
        tables += [(key, labelled(part, method=name)) for key, part in own]
    write_tables(tables, details, {"ranking": table})


def _exported(found: Subnetworks, folder: Path, name: str, directed: bool) -> Tables:
    """Lay out each module, and write it for Cytoscape."""
    if len(found.modules):
        yield "modules", found.modules
    for number, members in found.members.groupby("module"):
        edges = found.edges[found.edges["module"] == number]
        nodes = with_layout(members.drop(columns="module").set_index("gene"), edges)
        yield "members", nodes.reset_index().assign(module=number)
        yield "edges", edges
        title = f"{name}.{f'module{number}' if number else 'top'}"
        colour = "score" if (nodes["role"] == "member").all() else "role"
        own = edges.drop(columns="module").dropna(axis="columns").infer_objects()
        write_network(folder / title, nodes, own, name=title, directed=directed, colour=colour)


def _moves(run: Runs, inputs: Inputs, interactomes: list[str], top: int) -> Tables:
    main, known = pd.Series(run.main.score, inputs.genes), inputs.genes[inputs.known]
    for value, scores in sorted(run.by_reach.items()):
        which = {"setting": run.reach, "value": value, "is_main": value == next(iter(run.by_reach))}
        yield "by_reach", pd.DataFrame([which | agreement(main, scores, known, top)])
    for name, scores in zip(interactomes, run.by_interactome, strict=False):
        yield (
            "by_interactome",
            pd.DataFrame([{"network": name} | agreement(main, scores, known, top)]),
        )
