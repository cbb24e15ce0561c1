"""Every network that is estimated straight from a layer."""

from cohortgraph.study.networks.autoregression import GraphicalVar, Var
from cohortgraph.study.networks.correlations import (
    FisherZ,
    PartialCorrelation,
    Pearson,
    Polychoric,
    ShrunkCorrelation,
    Spearman,
)
from cohortgraph.study.networks.dependence import (
    GeneralisedAssociation,
    JensenShannon,
    KullbackLeibler,
    MutualInformation,
)
from cohortgraph.study.networks.frequency_bands import (
    Coherence,
    PhaseLagIndex,
    SynchronisationLikelihood,
)
from cohortgraph.study.networks.lasso import GraphicalLasso, GroupGraphicalLasso
from cohortgraph.study.networks.own import OwnNetwork
from cohortgraph.study.networks.psychometric import (
    Disparity,
    EbicGlasso,
    Eco,
    GraphicalElasticNet,
    GraphicalRidge,
    Ising,
    Logo,
    Pmfg,
    SpanningTree,
    Tmfg,
)
from cohortgraph.study.networks.smoothing import SmoothedCorrelation
from cohortgraph.study.networks.time_courses import (
    DynamicTimeWarping,
    EdgeFrequency,
    SegmentWarping,
    VisibilityGraph,
)

Estimated = (
    Pearson
    | Spearman
    | Polychoric
    | FisherZ
    | ShrunkCorrelation
    | PartialCorrelation
    | SmoothedCorrelation
    | GraphicalLasso
    | GroupGraphicalLasso
    | EbicGlasso
    | GraphicalElasticNet
    | GraphicalRidge
    | Ising
    | Tmfg
    | Logo
    | Pmfg
    | SpanningTree
    | Eco
    | Disparity
    | EdgeFrequency
    | MutualInformation
    | GeneralisedAssociation
    | Var
    | GraphicalVar
    | VisibilityGraph
    | DynamicTimeWarping
    | SegmentWarping
    | JensenShannon
    | KullbackLeibler
    | Coherence
    | PhaseLagIndex
    | SynchronisationLikelihood
    | OwnNetwork
)
