"""Deep network fusion (Gligorijević et al. 2018). Only training needs PyTorch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from cohortgraph.arrays import Floats
from cohortgraph.graph.diffusion.transitions import reciprocal, transition_matrix
from cohortgraph.networks.fusion.embedding import PatientEmbedding

ONWARDS, STEPS = 0.98, 3
BATCH, RATE = 64, 0.003


@dataclass(kw_only=True)
class DeepFusion(PatientEmbedding):
    """A denoising autoencoder with a branch for each network. Its middle is the embedding."""

    units: int = 64
    epochs: int = 80
    noise: float = 0.5
    seed: int = 0

    def _walks(self, network: sparse.csr_array, first: sparse.csr_array) -> Floats:
        """Positive pointwise mutual information: visits against those from a random start."""
        step, anyone = transition_matrix(network), np.sign(network.sum(axis=1))
        expected = _visits(step, step @ anyone[:, None])
        return np.log(np.maximum(_visits(step, first.T.toarray()) * reciprocal(expected), 1)).T

    def _learn(self, profiles: Floats) -> None:
        self.highest_ = profiles.max(axis=0)
        inputs = self._inputs(profiles)
        self.centre_ = inputs.mean(axis=1, keepdims=True)
        learnt = _train(inputs, self)
        self.branch_, self.branch_bias_, self.middle_, self.middle_bias_ = learnt

    def _encode(self, profiles: Floats) -> Floats:
        weights = self.branch_, self.branch_bias_, self.middle_, self.middle_bias_
        return _encoded(self._inputs(profiles) - self.centre_, weights, special.expit)

    def _inputs(self, profiles: Floats) -> Floats:
        """Networks by patients by training patients, from 0 to 1."""
        shares = np.minimum(profiles * reciprocal(self.highest_), 1)
        return shares.reshape(-1, *self.shape_).swapaxes(0, 1)


def _visits(step: sparse.csr_array, reached: Floats) -> Floats:
    """Where a surfer goes after a first step, apart from restarts. Each column sums to one."""
    visits = np.zeros(reached.shape)
    for length in range(1, STEPS + 1):
        visits += ONWARDS**length * (1 + (STEPS - length) * (1 - ONWARDS)) * reached
        reached = step @ reached
    return visits * reciprocal(visits.sum(axis=0))


def _encoded(inputs: Any, weights: Sequence[Any], sigmoid: Callable[[Any], Any]) -> Any:
    """For arrays and tensors alike. A sum over branches is a layer on their concatenation."""
    branch, branch_bias, middle, middle_bias = weights
    hidden = sigmoid(inputs @ branch + branch_bias) - 0.5
    return sigmoid((hidden @ middle + middle_bias).sum(0)) - 0.5


def _train(inputs: Floats, settings: DeepFusion) -> list[Floats]:
    """The encoder's weights."""
    import torch

    clean = torch.from_numpy(np.ascontiguousarray(inputs, np.float32))
    networks, count, _ = inputs.shape
    random = torch.Generator().manual_seed(settings.seed)

    def layer(before: int, after: int) -> list[torch.Tensor]:
        weights = torch.randn(networks, before, after, generator=random)
        return [weights * (2 / (before + after)) ** 0.5, torch.zeros(networks, 1, after)]

    encoder = layer(count, settings.units) + layer(settings.units, settings.dimensions)
    decoder = layer(settings.dimensions, settings.units) + layer(settings.units, count)
    # Starting from the mean input, the middle need not saturate to reproduce it.
    decoder[3] += clean.mean(dim=1, keepdim=True).logit(eps=1e-4)
    optimiser = torch.optim.Adam([each.requires_grad_() for each in encoder + decoder], RATE)

    def corrupted(values: torch.Tensor) -> torch.Tensor:
        return (values + settings.noise * torch.randn(values.shape, generator=random)).clamp(0, 1)

    # Uncentred, thousands of inputs would drive every sigmoid to an end in a few steps.
    centre = corrupted(clean).mean(dim=1, keepdim=True)
    for _ in range(settings.epochs):
        for batch in torch.randperm(count, generator=random).split(BATCH):
            target = clean[:, batch]
            middle = _encoded(corrupted(target) - centre, encoder, torch.sigmoid)
            logits = (torch.sigmoid(middle @ decoder[0] + decoder[1]) - 0.5) @ decoder[2] + decoder[
                3
            ]
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(logits, target).backward()
            optimiser.step()
    return [each.detach().numpy().astype(float) for each in encoder]
