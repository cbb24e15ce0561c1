"""The page needs no file, but its neural network needs PyTorch."""

import pytest


def write(folder):
    pytest.importorskip("torch_geometric", reason="the extra gnn is not installed")
