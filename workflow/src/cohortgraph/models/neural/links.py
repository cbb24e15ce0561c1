"""Graph auto-encoders that score links, on plain arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import InputError
from cohortgraph.limits import require_memory
from cohortgraph.models.neural.arcs import Arcs, Product
from cohortgraph.models.neural.layers import LAYERS, Convolutions, Latent
from cohortgraph.models.neural.starts import spectral, vectors
from cohortgraph.models.neural.training import Training, seeded

HELD_OUT, HIDDEN = 0.2, 0.3  # the shares that stop the training, and that an epoch must find
ROWS_IN_A_STEP = 1024
DIVERGENCE = 0.01


class _Graph(NamedTuple):
    inputs: Product  # nodes by codes; the codes are the first nodes
    wiring: Any
    popularity: Tensor  # the log odds of a link to each code, or of each pair


class _Coder(nn.Module):
    """A link's log odds are the inner product of its ends, plus those of popularity."""

    def __init__(self, design: "LinkEncoder", ties: Any) -> None:
        super().__init__()
        widths = [design.units] * (design.depth + 1)
        self.codes = vectors(spectral(ties, design.units))
        self.layers = Convolutions(design.layer, widths, design.dropout)
        self.latent = Latent(design.units, DIVERGENCE * design.variational)

    def forward(self, graph: _Graph) -> tuple[Tensor, Tensor | float]:
        own = graph.inputs @ self.codes
        z, penalty = self.latent(own + self.layers(own, graph.wiring))
        return z * z.shape[1] ** -0.25, penalty  # as in attention, so that products start small

    def odds(self, graph: _Graph, rows: Integers) -> tuple[Tensor, Tensor | float]:
        z, penalty = self(graph)
        products = z.index_select(0, torch.from_numpy(rows)) @ z[: len(self.codes)].T
        return products + graph.popularity, penalty

    def loss(self, graph: _Graph, rows: Integers, targets: Any, known: Any) -> Tensor:
        """Over all codes but the `known` ones, so that no negatives need be drawn."""
        odds, penalty = self.odds(graph, rows)
        wanted, skipped = (torch.from_numpy(each.toarray()).float() for each in (targets, known))
        loss = nn.functional.binary_cross_entropy_with_logits(
            odds, wanted, 1 - skipped, reduction="sum"
        )
        return loss / max(len(rows), 1) + penalty


@dataclass
class LinkEncoder:
    layer: str = "graphsage"
    variational: bool = False
    units: int = 32
    depth: int = 2
    dropout: float = 0.2
    training: Training = field(default_factory=Training)
    seed: int = 0

    def fit(self, history: Any, later: Any, repeats: bool = False) -> Self:
        """Both are patients by codes, 0 or 1. The `later` links are never in the graph.

        Unless `repeats` count, the codes that a patient has already are left out of the loss.
        """
        history, later = _binary(history), _binary(later)
        count, codes = history.shape
        random = np.random.default_rng(self.seed)
        stopping, trained = np.split(random.permutation(count), [max(int(HELD_OUT * count), 1)])
        if not len(trained):
            raise InputError("A neural encoder needs at least two patients to learn from.")
        known = history * (not repeats)
        rates = (later.sum(axis=0) + 0.5) / (count - known.sum(axis=0) + 1)
        self._history, self._popularity = history, _odds(rates / (1 - np.minimum(rates, 0.99)))
        graph = self._bipartite(history, np.isin(np.arange(count), trained))

        def loss(rows: Integers) -> Tensor:
            return self._coder.loss(graph, codes + rows, later[rows], known[rows])

        with seeded(self.seed):
            self._coder = _Coder(self, history[trained])
            self.training.run(
                self._coder,
                lambda: [loss(random.permutation(trained)[:ROWS_IN_A_STEP])],
                lambda: float(loss(stopping[: 2 * ROWS_IN_A_STEP])),
            )
        self._coder.double()
        return self

    @torch.no_grad()
    def scores(self, history: Any) -> Floats:
        """New patients by codes: log odds. Each hears from their codes, and none is heard."""
        everyone = sparse.vstack([self._history, _binary(history)], format="csr")
        count, (trained, codes) = everyone.shape[0], self._history.shape
        graph = self._bipartite(everyone, np.arange(count) < trained)
        with seeded(self.seed):
            return self._coder.odds(graph, codes + np.arange(trained, count))[0].numpy()

    def code_vectors(self, adjacency: Any) -> Floats:
        """Codes by units, from an undirected graph of codes whose edges it learns to restore."""
        count, random = adjacency.shape[0], np.random.default_rng(self.seed)
        require_memory(24 * count**2, f"Scoring all pairs of {count:,} codes", "Use fewer codes.")
        edges, rows = sparse.triu(_binary(adjacency), 1, format="csr"), np.arange(count)
        trained, stopping = _split(edges, HELD_OUT, random)
        itself = sparse.eye_array(count, format="csr")

        def graph(seen: Any) -> _Graph:
            """A mean of neighbours cannot tell how many they are, so the degrees come apart."""
            seen = seen + seen.T
            degrees = seen.sum(axis=0) + 1
            chances = np.outer(degrees, degrees * 2 * HIDDEN * edges.nnz / degrees.sum() ** 2)
            return _Graph(Product(itself), LAYERS[self.layer].wired(Arcs.of(seen)), _odds(chances))

        def loss(seen: Any, hidden: Any, known: Any) -> Tensor:
            return coder.loss(graph(seen), rows, hidden + hidden.T, known + known.T + itself)

        def losses() -> Iterator[Tensor]:
            seen, hidden = _split(trained, HIDDEN, random)
            yield loss(seen, hidden, seen + stopping)

        with seeded(self.seed):
            coder = _Coder(self, trained + trained.T)
            self.training.run(coder, losses, lambda: float(loss(trained, stopping, trained)))
            with torch.no_grad():
                return coder.double()(graph(edges))[0].numpy()

    def _bipartite(self, history: sparse.csr_array, heard: Array) -> _Graph:
        back = (sparse.diags_array(heard.astype(float)) @ history).T
        arcs = Arcs.of(sparse.block_array([[None, back], [history, None]]))
        inputs = sparse.vstack([sparse.eye_array(history.shape[1]), history], format="csr")
        wiring = LAYERS[self.layer].wired(arcs.only(arcs.weights > 0))
        return _Graph(Product(inputs), wiring, self._popularity)


def _odds(chances: Floats) -> Tensor:
    return torch.from_numpy(np.log(chances + 1e-12)).float()


def _binary(matrix: Any) -> sparse.csr_array:
    return (sparse.csr_array(matrix) != 0).astype(float).sorted_indices()


def _split(links: Any, share: float, random: np.random.Generator) -> tuple[Any, Any]:
    """The links that stay, and a random share that does not."""
    hidden = links.copy()
    hidden.data *= random.random(links.nnz) < share
    hidden.eliminate_zeros()
    return links - hidden, hidden
