"""One network of a neural model: trained on an inner fold, and stopped by those left out of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from cohortgraph.arrays import Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.models.chain import apply_steps, fit_steps
from cohortgraph.models.columns import spread
from cohortgraph.models.design import Design, Step
from cohortgraph.models.families import Family
from cohortgraph.models.neural.architecture import Architecture, Batch, Predictor
from cohortgraph.models.neural.arcs import Product
from cohortgraph.models.neural.training import Training
from cohortgraph.models.ridge import Ridge
from cohortgraph.validation.splits import Split

FULL_SIZE_COLUMNS = 10  # more dense features than this share their size, or one step would leap


@dataclass
class Member:
    """Its output adds to a regression on the covariates, so it learns only what they leave."""

    architecture: Architecture
    training: Training
    steps: Mapping[str, Step]

    def fit(
        self, X: Individuals, design: Design, y: Floats, family: type[Family], split: Split
    ) -> Floats:
        """Returns the scores of those who were left out."""
        train, test = split.train, split.test
        if family.quadratic:
            y = (y - y[train].mean()) / spread(y[train])
        inputs = self._fit_inputs(design, family(y[train]), split)
        offset = _from_covariates(design, family(y[train]), split)
        network = Predictor(self.architecture, inputs.shape[1], offset.shape[1])
        is_trained = np.isin(np.arange(len(y)), train)
        batches = [
            (batch, Product(inputs[batch.rows]), is_trained[batch.rows])
            for batch in self.architecture.training_batches(X, [train, test])
        ]
        lessons = [
            (batch, own, used, family(y[batch.rows[used]]))
            for batch, own, used in batches
            if used.any()
        ]
        scores, left_out = np.zeros(offset.shape), family(y[test])

        def losses() -> Iterator[Tensor]:
            for place in torch.randperm(len(lessons)).tolist():
                batch, own, used, outcome = lessons[place]
                output, penalty = network(own, batch.structure)
                # The family's own gradient serves every kind of outcome.
                slope = np.zeros(output.shape, np.float32)
                eta = (output.detach().numpy() + offset[batch.rows])[used]
                slope[used] = outcome.derivatives(eta)[0] / len(eta)
                yield (output * torch.from_numpy(slope)).sum() + penalty

        def score(everyone: bool) -> Floats:
            for batch, own, used in batches:
                if everyone or not used.all():
                    scores[batch.rows] = network(own, batch.structure)[0].numpy()
            return scores

        self.epoch_ = self.training.run(
            network, losses, lambda: left_out.loss((score(False) + offset)[test])
        )
        with torch.no_grad():
            self.mean_ = score(True).mean(axis=0)
            self.weights_ = parameters_to_vector(network.parameters()).numpy()
            if self.architecture.holds_individuals:
                self.embedded_ = network.embed(Product(inputs)).numpy()
        return scores[test] - self.mean_

    @torch.no_grad()
    def scores(self, design: Design, batches: Sequence[Batch]) -> Floats:
        """In double precision, so that not even rounding shows who else is scored."""
        inputs = self._scaled(apply_steps(self.steps, design))
        network = Predictor(self.architecture, inputs.shape[1], len(self.mean_)).double().eval()
        vector_to_parameters(torch.from_numpy(self.weights_).double(), network.parameters())
        is_attached = self.architecture.holds_individuals
        frozen = torch.from_numpy(self.embedded_).double() if is_attached else None
        outputs = [network(Product(inputs[rows]), each, frozen)[0] for rows, each in batches]
        return torch.cat(outputs).numpy() - self.mean_

    def _fit_inputs(self, design: Design, outcome: Family, split: Split) -> sparse.csr_array:
        """Columns that are mostly zero, such as codes, stay so. The others are standardised."""
        for step in self.steps.values():
            step.choose([])  # the settings leave nothing to tune
        seen = fit_steps(self.steps, design.rows(split.train), outcome)
        values = np.hstack([seen.values, seen.covariates])
        dense = np.count_nonzero(values, axis=0) > len(values) / 2
        self.centre_ = np.where(dense, values.mean(axis=0), 0)
        self.scale_ = np.maximum(values.max(axis=0), -values.min(axis=0))
        self.scale_[dense] = spread(values[:, dense])
        self.scale_[self.scale_ == 0] = np.inf
        features = np.flatnonzero(dense[: seen.values.shape[1]])
        self.scale_[features] *= max(len(features) / FULL_SIZE_COLUMNS, 1) ** 0.5
        return self._scaled(apply_steps(self.steps, design))

    def _scaled(self, design: Design) -> sparse.csr_array:
        """With a column of ones, for the bias."""
        values = np.hstack([design.values, design.covariates, np.ones((len(design.values), 1))])
        values[:, :-1] -= self.centre_
        values[:, :-1] /= self.scale_
        return sparse.csr_array(values)


def _from_covariates(design: Design, outcome: Family, split: Split) -> Floats:
    regression, bare = Ridge([1.0]), replace(design, values=np.zeros((split.size, 1)))
    regression.fit(bare.rows(split.train), outcome, 0)
    return regression.predict(bare)
