"""Who sends messages to whom, and sparse products that gradients pass through."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.graph.diffusion.transitions import reciprocal


@dataclass(frozen=True)
class Arcs:
    """A directed graph without loops. A node that only receives changes nothing for the others."""

    size: int
    senders: Integers
    receivers: Integers
    weights: Floats
    features: Floats  # arcs by features, beside the weight

    @classmethod
    def of(cls, matrix: Any) -> Self:
        """From a matrix of weights, with a row for each receiver."""
        arcs = sparse.coo_array(matrix)
        return cls(arcs.shape[0], arcs.col, arcs.row, arcs.data, np.empty((arcs.nnz, 0)))

    @classmethod
    def joined(cls, size: int, parts: Sequence["Arcs"]) -> Self:
        columns = zip(
            *((p.senders, p.receivers, p.weights, p.features) for p in parts), strict=True
        )
        return cls(size, *map(np.concatenate, columns))

    def only(self, kept: Array | slice) -> Self:
        ends = self.senders[kept], self.receivers[kept]
        return type(self)(self.size, *ends, self.weights[kept], self.features[kept])

    def reversed(self) -> Self:
        return replace(self, senders=self.receivers, receivers=self.senders)

    def matrix(self) -> sparse.csr_array:
        ends, shape = (self.receivers, self.senders), (self.size, self.size)
        return sparse.csr_array((self.weights, ends), shape, float)

    def ends(self) -> Tensor:
        return torch.from_numpy(np.array([self.senders, self.receivers], np.int64))


class Product:
    """`Product(matrix) @ tensor`, without a row of messages for each entry.

    PyTorch's own sparse product transposes the matrix anew in every backward pass.
    """

    def __init__(self, matrix: Any) -> None:
        rows = sparse.csr_array(matrix)
        self.shape = rows.shape
        self._columns = torch.from_numpy(rows.indices.astype(np.int32, copy=False))
        self._starts = torch.from_numpy(rows.indptr.astype(np.int32, copy=False))
        self._values = torch.from_numpy(rows.data)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Multiplied.apply(self, dense)

    @cached_property
    def transposed(self) -> "Product":
        parts = self._values.numpy(), self._columns.numpy(), self._starts.numpy()
        return Product(sparse.csr_array(parts, self.shape).T)

    def times(self, dense: Tensor) -> Tensor:
        self._values = self._values.to(dense.dtype)
        return torch.nn.functional.embedding_bag(
            self._columns,
            dense.detach().contiguous(),
            self._starts,
            mode="sum",
            per_sample_weights=self._values,
            include_last_offset=True,
        )


class _Multiplied(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, product: Product, dense: Tensor) -> Tensor:
        context.product = product
        return product.times(dense)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, context.product.transposed.times(gradient)


def row_shares(matrix: sparse.csr_array) -> sparse.csr_array:
    """Each row scaled to sum to one, unless it is empty."""
    return sparse.diags_array(reciprocal(matrix.sum(axis=1))) @ matrix
