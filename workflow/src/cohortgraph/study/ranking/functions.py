"""The ranking methods, for data frames in a notebook."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from cohortgraph.analyses.ranking.evidence import SUMMARIES, Observed, ordered_groups
from cohortgraph.analyses.ranking.inputs import Inputs, marked, weights_on
from cohortgraph.analyses.ranking.significance import null_for
from cohortgraph.analyses.ranking.tables import Standard
from cohortgraph.data.genes.interactome import Interactome
from cohortgraph.errors import InputError, about, listing, suggestion
from cohortgraph.study.faults import study_error
from cohortgraph.study.ranking.analysis import AnyMethod
from cohortgraph.study.ranking.base import RankingMethod

_METHODS: TypeAdapter[RankingMethod] = TypeAdapter(AnyMethod)


class GeneRanking(NamedTuple):
    genes: pd.DataFrame  # by gene, the highest first
    modules: pd.DataFrame
    members: pd.DataFrame  # of each module; number 0 is the top genes
    edges: pd.DataFrame
    tables: Mapping[str, pd.DataFrame]  # that only this method gives


def rank_genes(
    network: pd.DataFrame | None,
    evidence: Mapping[str, pd.Series | pd.DataFrame],
    method: str,
    *,
    directed: bool = False,
    known: Iterable[str] = (),
    groups: pd.Series | None = None,
    bin_size: int | None = 20,
    seed: int = 1,
    **settings: Any,
) -> GeneRanking:
    """Run one method of the `ranking` analysis, whose `settings` name entries of `evidence`.

    `network` has a row an edge, with genes in `source` and `target`, and optionally a `weight`,
    `sign` and `relation`. A series of evidence has a score a gene. A frame is genes by
    individuals, and `groups` has a label for each of those. `bin_size=None` ignores degree.

    >>> chain = pd.DataFrame({"source": list("abcd"), "target": list("bcde")})
    >>> hits = {"hits": pd.Series({"a": 1, "c": 1})}
    >>> rank_genes(chain, hits, "dmfind", scores="hits", permutations=0).genes.index[0]
    'b'
    """
    given = {"method": method, **settings}
    try:
        chosen = _METHODS.validate_python(given)
    except ValidationError as error:
        raise study_error(error, given, [], {}) from None
    for name in set(chosen.evidence_names) - evidence.keys():
        raise InputError(f"There is no evidence {name!r}. {suggestion(name, evidence)}")
    frames = [each for each in evidence.values() if isinstance(each, pd.DataFrame)]
    people = _individuals(frames, groups)
    if network is None and chosen.infers_network:
        measured = {str(gene) for frame in frames for gene in frame.index}
        graph = Interactome.without_edges(measured)
    elif isinstance(network, pd.DataFrame) and {"source", "target"} <= set(network):
        graph = Interactome.of(network.reset_index(drop=True), directed)
    else:
        raise InputError("Give the network as a frame with the columns 'source' and 'target'.")
    placed = {}
    for name, data in evidence.items():
        with about(f"The evidence {name!r}"):
            graph.overlap(data.index)
        observed = (
            SUMMARIES["mean"](data[people], None, 0)
            if isinstance(data, pd.DataFrame)
            else Observed(data.to_frame())
        )
        placed[name] = observed.on(graph, name, "refuse", None)
    inputs = Inputs(
        graph,
        placed,
        marked(graph, known),
        {each.key: weights_on(graph, each.interactome()) for each in chosen.more_networks},
        None if groups is None else ordered_groups(groups[people].astype("str"), None),
        seed,
        people,
    )
    null = null_for(inputs, chosen.evidence_names, chosen.permutations, bin_size)
    ranked, standard = chosen.rank(inputs, null), Standard(graph, inputs.known)
    genes = standard.genes(ranked).assign(**ranked.details).sort_values("rank", kind="stable")
    return GeneRanking(genes, *standard.subnetworks(ranked), ranked.tables)


def _individuals(frames: list[pd.DataFrame], groups: pd.Series | None) -> list[Any]:
    people = sorted({person for frame in frames for person in frame.columns}, key=str)
    for ids in [
        *(frame.columns for frame in frames),
        *([] if groups is None else [groups.dropna().index]),
    ]:
        if ids.has_duplicates or (lacking := set(people) - set(ids)):
            fault = "repeats an id" if ids.has_duplicates else f"lacks {listing(sorted(lacking))}"
            raise InputError(f"A frame or `groups` {fault}. Give all of them the same individuals.")
    return people
