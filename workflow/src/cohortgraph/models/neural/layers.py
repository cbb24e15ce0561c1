"""PyTorch Geometric's layers, on graphs that are prepared once.

A layer whose messages are linear gets its normalised adjacency as a `Product`, which takes the
place of its gather and scatter. Degrees count the arcs that come in, so attaching a new node
changes no other node's weights.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch_geometric import nn as geometric
from torch_geometric.utils import scatter

from cohortgraph.graph.diffusion.transitions import reciprocal
from cohortgraph.models.neural.arcs import Arcs, Product, row_shares

HEADS = 4
CHEBYSHEV_TERMS = 3


def _multiply(layer: Any, product: Product, x: Tensor | tuple[Tensor, Tensor], **_: Any) -> Tensor:
    return product @ (x[0] if isinstance(x, tuple) else x)


def _symmetric(matrix: sparse.csr_array) -> sparse.csr_array:
    roots = np.sqrt(reciprocal(matrix.sum(axis=1)))
    matrix.data *= roots[matrix.indices]
    matrix.data *= np.repeat(roots, np.diff(matrix.indptr))
    return matrix


class Gcn(geometric.GCNConv):
    propagate = _multiply

    def __init__(self, before: int, after: int, arc_features: int) -> None:
        super().__init__(before, after, normalize=False)

    @staticmethod
    def wired(arcs: Arcs) -> Product:
        return Product(_symmetric(arcs.matrix() + sparse.eye_array(arcs.size)))


class ChebNet(geometric.ChebConv):
    """The Laplacian's largest eigenvalue is taken as 2, its bound."""

    propagate = _multiply

    def __init__(self, before: int, after: int, arc_features: int) -> None:
        super().__init__(before, after, CHEBYSHEV_TERMS)

    def __norm__(self, product: Product, *_: Any, **__: Any) -> tuple[Product, None]:
        return product, None

    @staticmethod
    def wired(arcs: Arcs) -> Product:
        return Product(-_symmetric(arcs.matrix()))


class GraphSage(geometric.SAGEConv):
    propagate = _multiply

    def __init__(self, before: int, after: int, arc_features: int) -> None:
        super().__init__(before, after)

    @staticmethod
    def wired(arcs: Arcs) -> Product:
        return Product(row_shares(arcs.matrix()))


class Gin(geometric.GINConv):
    """Normalised inside, since a common code sums thousands of patients."""

    propagate = _multiply

    def __init__(self, before: int, after: int, arc_features: int) -> None:
        inside = nn.Linear(before, after), nn.LayerNorm(after), nn.ReLU(), nn.Linear(after, after)
        super().__init__(nn.Sequential(*inside), train_eps=True)

    @staticmethod
    def wired(arcs: Arcs) -> Product:
        return Product(arcs.matrix())


class _ByArc:
    """For layers that compute a message for each arc, from its weight and features too."""

    @staticmethod
    def wired(arcs: Arcs) -> tuple[Tensor, Tensor]:
        return arcs.ends(), torch.from_numpy(np.c_[np.log1p(arcs.weights), arcs.features])

    def forward(self, x: Tensor, wiring: tuple[Tensor, Tensor]) -> Tensor:
        return super().forward(x, wiring[0], wiring[1].to(x.dtype))  # type: ignore[misc]


class Gat(_ByArc, geometric.GATConv):
    def __init__(self, before: int, after: int, arc_features: int) -> None:
        heads = int(np.gcd(after, HEADS))
        super().__init__(before, after // heads, heads, edge_dim=1 + arc_features, fill_value=0.0)


class Mpnn(_ByArc, geometric.CGConv):
    """Gated messages from both ends and the arc. It keeps the width."""

    def __init__(self, before: int, after: int, arc_features: int) -> None:
        super().__init__(before, 1 + arc_features, aggr="mean")

    def forward(self, x: Tensor, wiring: tuple[Tensor, Tensor]) -> Tensor:
        """`CGConv`'s linear maps are applied to each node once, and not again for each arc."""
        (senders, receivers), features, width = wiring[0], wiring[1].to(x.dtype), x.shape[1]
        parts = []
        for linear in (self.lin_f, self.lin_s):
            own, other, of_arc = linear.weight.split([width, width, features.shape[1]], dim=1)
            ends = torch.addmm(linear.bias, x, own.T).index_select(0, receivers)
            parts.append(
                ends.add_((x @ other.T).index_select(0, senders)).addmm_(features, of_arc.T)
            )
        messages = parts[0].sigmoid() * nn.functional.softplus(parts[1])
        return x + scatter(messages, receivers, dim_size=len(x), reduce="mean")


LAYERS: dict[str, Any] = {
    "gcn": Gcn,
    "chebnet": ChebNet,
    "graphsage": GraphSage,
    "gin": Gin,
    "gat": Gat,
    "mpnn": Mpnn,
}


class Dropout(nn.Dropout):
    """Cuts four lots from each random number: drawing them is much of an epoch's time."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.p):
            return x
        numbers = torch.empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        lots = numbers.view(torch.int16)[: x.numel()].view(x.shape)
        return x * (lots >= int(self.p * 2**16) - 2**15).to(x.dtype).mul_(1 / (1 - self.p))


class Convolutions(nn.Module):
    """Layers of one kind, with dropout before each and a rectifier between them."""

    def __init__(
        self, kind: str, widths: Sequence[int], dropout: float, arc_features: int = 0
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(LAYERS[kind](*ends, arc_features) for ends in pairwise(widths))
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, wiring: Any) -> Tensor:
        """`wiring` comes from the kind's `wired`."""
        for place, layer in enumerate(self.layers):
            x = layer(self.dropout(x.relu() if place else x), wiring)
        return x


class _Moments(nn.Linear):
    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        mean, log_deviation = super().forward(x).chunk(2, dim=1)
        return mean, log_deviation - 2  # noise of unit size would drown the first epochs


class Latent(nn.Module):
    """An auto-encoder's middle. With a `divergence` weight it is sampled in training."""

    def __init__(self, units: int, divergence: float = 0) -> None:
        super().__init__()
        self.divergence = divergence
        self.coder = (
            geometric.VGAE(_Moments(units, 2 * units))
            if divergence
            else geometric.GAE(nn.Linear(units, units))
        )

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor | float]:
        """The vectors, and their weighted distance from a standard normal."""
        z = self.coder.encode(x)
        return z, self.divergence and self.divergence * self.coder.kl_loss()
