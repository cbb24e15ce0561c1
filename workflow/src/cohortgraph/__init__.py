"""Predict clinical outcomes from networks.

Functions load on first use: Snakemake imports this package again in every cluster job.
"""

import importlib
from typing import Any

__version__ = "0.1.0"

_NAMES = {
    "errors": ["InputError"],
    "steps.check": ["check"],
    "steps.scoring": ["predict"],
    "graph.metrics.curves": [
        "threshold_curves",
        "node_curves",
        "module_curves",
        "sparse_network",
        "learn_masks",
    ],
    "graph.diffusion.operators": ["diffuse", "Diffusion"],
    "graph.diffusion.multilayer": ["multiplex_walk", "heterogeneous_walk"],
    "graph.walking.walks": ["random_walks"],
    "graph.diffusion.mashup": ["mashup"],
    "networks.correlation": [
        "pearson",
        "spearman",
        "polychoric",
        "correlations",
        "fisher_z_correlation",
        "shrunk_correlation",
        "partial_correlation",
    ],
    "networks.series.smoothing": ["smoothed_correlation"],
    "networks.lasso": ["graphical_lasso"],
    "networks.psychometric.ebic": ["ebic_glasso"],
    "networks.psychometric.ridge": ["graphical_ridge"],
    "networks.psychometric.ising": ["ising"],
    "networks.psychometric.filtering": [
        "tmfg",
        "logo",
        "pmfg",
        "spanning_tree",
        "eco",
        "disparity",
    ],
    "networks.group_lasso": ["group_graphical_lasso"],
    "networks.series.windows": ["edge_frequency"],
    "networks.series.dependence": ["mutual_information", "generalised_association"],
    "networks.series.distributions": ["jensen_shannon", "kullback_leibler"],
    "networks.series.var": ["var", "graphical_var"],
    "networks.series.visibility": ["visibility_graph"],
    "networks.series.warping": ["dynamic_time_warping", "segment_warping"],
    "networks.series.spectral": ["coherence", "phase_lag_index", "synchronisation_likelihood"],
    "analyses.structure.estimate": ["centrality"],
    "study.structure.functions": ["network_structure"],
    "features.tangent": ["tangent"],
    "networks.individual.single_sample": ["lioness", "perturbation"],
    "networks.individual.conditional": ["conditional_networks"],
    "networks.modules": ["cluster_nodes", "merge_nodes"],
    "networks.fusion.snf": ["fuse"],
    "networks.fusion.nemo": ["nemo"],
    "networks.patients.spectral": ["spectral_clusters"],
    "graph.diffusion.genemania": ["genemania"],
    "study.ranking.functions": ["rank_genes"],
    "study.events.functions": ["record_graph", "record_features", "temporal_graphs"],
    "study.links.functions": ["predict_links"],
    "networks.labelled": ["write_graphml"],
    "networks.exchange": ["write_network"],
    "report.drawing.networks": ["draw_network", "draw_differences"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
