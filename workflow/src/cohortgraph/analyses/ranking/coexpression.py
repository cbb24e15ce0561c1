"""M-module and EMDN: modules that several correlation networks have in common."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

import numpy as np
from scipy import sparse, special, stats

from cohortgraph.analyses.ranking.growth import entropy, grown_modules, weight_inside
from cohortgraph.analyses.ranking.inputs import (
    Inputs,
    Module,
    Ranked,
    Walk,
    edges_among,
    network_of,
)
from cohortgraph.analyses.ranking.profiles import spread_over, unit_rows, usable_genes
from cohortgraph.analyses.ranking.significance import Null, empirical_p, one_by_one
from cohortgraph.arrays import Floats, Integers
from cohortgraph.graph.diffusion.operators import Diffusion
from cohortgraph.graph.edges import EdgeList
from cohortgraph.graph.metrics.nulls import rewired

Networks = Sequence[sparse.csr_array]
ROWS_AT_ONCE = 512
MOST_OVERLAP = 0.1  # Jaccard's, between a module and an earlier one


def strongest_pairs(profiles: Floats, count: int, least: float) -> sparse.csr_array:
    """The `count` largest absolute correlations among the rows, if they exceed `least`."""
    rows, genes = unit_rows(profiles).astype(np.float32), len(profiles)
    cells, sizes = np.empty(0, np.intp), np.empty(0, np.float32)
    for first in range(0, genes, ROWS_AT_ONCE):
        block = np.abs(rows[first : first + ROWS_AT_ONCE] @ rows[first:].T)
        block[:, :ROWS_AT_ONCE] = np.triu(block[:, :ROWS_AT_ONCE], 1)
        found = np.flatnonzero(block > least)
        one, other = np.divmod(found, block.shape[1])
        cells = np.r_[cells, (one + first) * genes + other + first]
        sizes = np.r_[sizes, block.ravel()[found]]
        if len(sizes) > count:
            kept = np.argpartition(sizes, -count)[-count:]
            cells, sizes, least = cells[kept], sizes[kept], sizes[kept].min()
    return _symmetric(sizes.astype(float), np.divmod(cells, genes), genes)


def _symmetric(weights: Floats, ends: Iterable[Integers], genes: int) -> sparse.csr_array:
    half = sparse.csr_array((weights, tuple(ends)), (genes, genes))
    return sparse.csr_array(half + half.T)


def _degree(networks: Networks) -> Integers:
    return np.diff(sparse.csr_array(sum(networks)).indptr)


@dataclass(frozen=True)
class Search:
    """How the networks are made, and how modules are sought in them."""

    kind: str
    max_genes: int
    mean_degree: float
    min_correlation: float
    sizes: tuple[int, int]
    seed_share: float
    factors: int

    def network(self, profiles: Floats) -> sparse.csr_array:
        count = int(np.ceil(self.mean_degree * len(profiles) / 2))
        return strongest_pairs(profiles, count, self.min_correlation)

    def modules(self, networks: Networks, scores: Floats) -> list[Integers]:
        """Of a permitted size, the strongest first, and none much like an earlier one."""
        seeds = np.argsort(-scores, kind="stable")[: int(np.ceil(self.seed_share * len(scores)))]
        found = SEARCHES[self.kind](self, networks, seeds)
        sized = {
            tuple(each.tolist()) for each in found if self.sizes[0] <= len(each) <= self.sizes[1]
        }
        kept: list[set[int]] = []
        for genes in sorted(sorted(sized), key=lambda each: -excess(networks, np.array(each))):
            own = set(genes)
            if all(
                own.isdisjoint(old) or len(own & old) <= MOST_OVERLAP * len(own | old)
                for old in kept
            ):
                kept.append(own)
        return [np.array(sorted(each)) for each in kept]


def _grown(search: Search, networks: Networks, seeds: Integers, by: bool) -> Iterator[Integers]:
    return grown_modules(networks, seeds, search.sizes[1], by)


def _joint_factors(search: Search, networks: Networks, seeds: Integers) -> Iterator[Integers]:
    """One non-negative basis for all the networks. A member's loading has a z-score above 2."""
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning

    if not (joined := sparse.hstack(networks, "csr")).nnz:
        return
    model = NMF(min(search.factors, joined.shape[0]), init="nndsvd", tol=1e-3, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        basis = model.fit_transform(joined)  # the null's are stopped alike, so the test holds
    for loadings in basis.T:
        yield np.flatnonzero(loadings > loadings.mean() + 2 * loadings.std())


def _factors(search: Search, networks: Networks, seeds: Integers) -> Iterator[Integers]:
    return (found for each in networks for found in _joint_factors(search, [each], seeds))


SEARCHES: dict[str, Callable[[Search, Networks, Integers], Iterator[Integers]]] = {
    "entropy": partial(_grown, by=True),
    "modularity": partial(_grown, by=False),
    "factorisation": _factors,
    "joint_factorisation": _joint_factors,
}


def excess(networks: Networks, members: Integers, left: Floats | None = None) -> float:
    """How far the weight inside exceeds what degrees predict: a Poisson log-likelihood ratio.

    Genes for which `left` is zero are taken out of the networks.
    """
    total, left = 0.0, np.ones(networks[0].shape[0]) if left is None else left
    for network in networks:
        strengths, inside = left * (network @ left), weight_inside(network, members).sum() / 2
        if inside and inside > (expected := strengths[members].sum() ** 2 / strengths.sum() / 2):
            total += special.kl_div(inside, expected)
    return total


def _own_excess(networks: Networks, modules: Sequence[Integers]) -> Iterator[float]:
    """Where one module keeps to itself, so do all other genes. That earns them nothing."""
    left = np.ones(networks[0].shape[0])
    for members in modules:
        left[members] = 1
        yield min(excess(networks, members), excess(networks, members, left))
        left[members] = 0


def _rewirings(network: sparse.csr_array, count: int) -> Iterator[sparse.csr_array]:
    half, genes = sparse.triu(network, format="coo"), network.shape[0]
    edges = EdgeList(np.arange(genes), np.column_stack(half.coords), half.data, False)
    return (_symmetric(each.weights, each.ends.T, genes) for each in rewired(edges, count))


def _with_modules(
    ranked: Ranked,
    inputs: Inputs,
    genes: Integers,
    profiles: Sequence[Floats],
    connect: Callable[[Sequence[Floats]], Networks],
    rank: Callable[[Networks], Floats],
    search: Search,
    permutations: int,
) -> Ranked:
    """A module must beat the best that the same search finds under each of two nulls.

    Rewired networks keep the degrees. Shuffled individuals keep the triangles that correlations
    have even in noise, and that rewiring alone would take for modules.
    """
    networks, generator = connect(profiles), np.random.default_rng(inputs.seed)
    found = search.modules(networks, rank(networks))
    count = permutations * bool(found)
    nulls: list[Iterable[Networks]] = [
        zip(*(_rewirings(network, count) for network in networks), strict=True),
        (connect([generator.permuted(each, axis=1) for each in profiles]) for _ in range(count)),
    ]

    def best(null: Networks) -> float:
        return max((excess(null, each) for each in search.modules(null, rank(null))[:1]), default=0)

    rivals = [list(map(best, each)) for each in nulls]
    network = network_of(inputs.genes, genes, sum(networks) / len(networks), directed=False)
    modules = tuple(
        Module(
            genes[members],
            edges_among(network, genes[members]),
            max(float(empirical_p(np.r_[strength, each])) for each in rivals),
            facts={"entropy": fmean(entropy(each, members) for each in networks)},
        )
        for members, strength in zip(found, _own_excess(networks, found), strict=True)
    )
    return replace(spread_over(ranked, genes, network), modules=modules)


def m_module(
    inputs: Inputs,
    null: Null,
    walk: Walk,
    conditions: Sequence[Floats],
    prior: Floats | None,
    search: Search,
) -> Ranked:
    """`conditions` are genes by individuals. Without a prior, genes rank by position alone."""
    genes = usable_genes(conditions, search.max_genes)
    profiles = [each[genes] for each in conditions]
    seeds = np.ones(len(genes)) if prior is None else prior[genes]

    def connect(profiles: Sequence[Floats]) -> Networks:
        return [search.network(each) for each in profiles]

    def mean_z(networks: Networks, seeds: Floats = seeds) -> Floats:
        heats = (walk(each)(seeds).astype(np.float32) for each in networks)
        ranks = [np.where(heat > 0, stats.rankdata(heat, axis=0), 1) for heat in heats]
        return (np.mean(ranks, axis=0) - (len(genes) + 1) / 2) / np.arange(len(genes)).std(ddof=1)

    networks = connect(profiles)
    own = null.among(genes, _degree(networks))
    own = own if prior is not None else replace(own, permutations=0)
    ranked = own.test(lambda order: mean_z(networks, seeds[order]))
    return _with_modules(
        ranked, inputs, genes, profiles, connect, mean_z, search, null.permutations
    )


def walk_scores(network: sparse.csr_array, steps: int) -> Floats:
    """The z-scores of where a symmetric walk from every gene ends."""
    heat = Diffusion(network, "symmetric_walk", steps=steps, dead_ends="lose")(
        np.ones(network.shape[0])
    )
    return (heat - heat.mean()) / (heat.std(ddof=1) or 1)


def emdn(
    inputs: Inputs,
    null: Null,
    layers: Sequence[Floats],
    significance: Sequence[Floats],
    steps: int,
    search: Search,
) -> Ranked:
    """Correlated pairs are weighted by the `significance`, such as -log p, of both their genes."""
    genes = usable_genes(layers, search.max_genes)
    profiles, scores = [each[genes] for each in layers], [each[genes] for each in significance]

    def weighted(pairs: Networks, order: Integers | slice = slice(None)) -> Networks:
        found = []
        for network, score in zip(map(sparse.coo_array, pairs), scores, strict=True):
            share = score[order] / (2 * score.max() or 1)
            network.data = np.sqrt(share[network.row] + share[network.col])
            network.eliminate_zeros()
            found.append(network.tocsr())
        return found

    def connect(profiles: Sequence[Floats]) -> Networks:
        return weighted([search.network(each) for each in profiles])

    def rank(networks: Networks) -> Floats:
        return np.sum([np.clip(walk_scores(each, steps), -2, 2) for each in networks], axis=0)

    pairs = [search.network(each) for each in profiles]
    own = null.among(genes, _degree(pairs))
    ranked = own.test(one_by_one(lambda order: rank(weighted(pairs, order))))
    return _with_modules(ranked, inputs, genes, profiles, connect, rank, search, null.permutations)
