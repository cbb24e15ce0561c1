"""Deep network fusion (Gligorijević et al. 2018). Only training needs PyTorch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from cohortgraph.arrays import Floats
from cohortgraph.graph.diffusion.transitions import reciprocal, transition_matrix
from cohortgraph.networks.fusion.embedding import WalkEmbedding

ONWARDS, STEPS = 0.98, 3
BATCH, RATE = 64, 0.003


@dataclass(kw_only=True)
class DeepFusion(WalkEmbedding):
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

    from cohortgraph.models.neural.training import Training, seeded

    clean = torch.from_numpy(np.ascontiguousarray(inputs, np.float32))
    networks, count, _ = inputs.shape

    def layer(before: int, after: int) -> list[torch.Tensor]:
        weights = torch.randn(networks, before, after) * (2 / (before + after)) ** 0.5
        return [weights, torch.zeros(networks, 1, after)]

    def corrupted(values: torch.Tensor) -> torch.Tensor:
        return torch.randn(values.shape).mul_(settings.noise).add_(values).clamp_(0, 1)

    def losses() -> Iterator[torch.Tensor]:
        for batch in torch.randperm(count).split(BATCH):
            target = clean[:, batch]
            middle = _encoded(corrupted(target).sub_(centre), encoder, torch.sigmoid)
            hidden = torch.sigmoid(middle @ decoder[0] + decoder[1]) - 0.5
            logits = torch.baddbmm(decoder[3], hidden, decoder[2])
            yield torch.nn.functional.binary_cross_entropy_with_logits(logits, target)

    with seeded(settings.seed):
        start = layer(count, settings.units) + layer(settings.units, settings.dimensions)
        start += layer(settings.dimensions, settings.units) + layer(settings.units, count)
        # Starting from the mean input, the middle need not saturate to reproduce it.
        start[-1] += clean.mean(dim=1, keepdim=True).logit(eps=1e-4)
        weights = torch.nn.ParameterList(start)
        encoder, decoder = list(weights)[:4], list(weights)[4:]
        # Uncentred, thousands of inputs would drive every sigmoid to an end in a few steps.
        centre = corrupted(clean).mean(dim=1, keepdim=True)
        training = Training(settings.epochs, learning_rate=RATE, weight_decay=0)
        list(training.each_epoch(weights, losses))
    return [each.detach().numpy().astype(float) for each in encoder]
