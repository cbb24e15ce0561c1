"""The array types that pass between the blocks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.intp]
Array = NDArray[Any]


def aligned_zeros(*shape: int) -> Floats:
    """Starting on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape))
    memory = np.zeros(size + 8)
    return memory[-memory.ctypes.data % 64 // 8 :][:size].reshape(shape)
