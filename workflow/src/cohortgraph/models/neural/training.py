"""The one training loop."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from cohortgraph.errors import InputError


@contextmanager
def seeded(*seeds: int) -> Iterator[None]:
    """On one thread, since sums would else round by the number of threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(int(np.random.SeedSequence(seeds).generate_state(1)[0]))
            yield
    finally:
        torch.set_num_threads(threads)


@dataclass(frozen=True)
class Training:
    epochs: int = 200
    patience: int = 15
    learning_rate: float = 0.01
    weight_decay: float = 0.01

    def each_epoch(
        self, module: nn.Module, losses: Callable[[], Iterable[Tensor]]
    ) -> Iterator[int]:
        """An epoch takes a step of AdamW for each of the `losses`. Yields its number."""
        optimiser = torch.optim.AdamW(
            module.parameters(), self.learning_rate, weight_decay=self.weight_decay, fused=True
        )
        for epoch in range(1, self.epochs + 1):
            module.train()
            for loss in losses():
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            module.eval()
            yield epoch

    def run(
        self,
        module: nn.Module,
        losses: Callable[[], Iterable[Tensor]],
        held_out_loss: Callable[[], float],
    ) -> int:
        """Leaves `module` as it was after its best epoch, and returns that epoch's number."""
        lowest, best = np.inf, 0
        for epoch in self.each_epoch(module, losses):
            with torch.no_grad():
                if (current := held_out_loss()) < lowest:
                    lowest, best, weights = (
                        current,
                        epoch,
                        parameters_to_vector(module.parameters()),
                    )
            if epoch - best >= self.patience:
                break
        if not best:
            raise InputError("Its training diverged from the start. Lower `learning_rate`.")
        vector_to_parameters(weights, module.parameters())
        return best
