"""A two-layer GCN's memory in training, against PyTorch Geometric's default use of an edge index.

    python tests/benchmarks/gcn_memory.py [nodes] [edges]

Each contender runs in a process of its own, on one thread, from the same weights. Memory is the
peak above that of the process with its libraries and data loaded. Edges are undirected, so each
carries two messages.
"""

import ctypes
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

WIDTHS, DROPOUT, EPOCHS = [64, 64, 8], 0.5, 5


def ours(ends, nodes):
    from cohortgraph.models.neural.arcs import Arcs
    from cohortgraph.models.neural.layers import Convolutions, Gcn

    count = ends.shape[1]
    wiring = Gcn.wired(Arcs(nodes, *ends, np.ones(count), np.empty((count, 0))))
    network = Convolutions("gcn", WIDTHS, DROPOUT)
    return network, lambda x: network(x, wiring)


def default(ends, nodes, cached=False):
    import torch
    from torch_geometric.nn import GCNConv

    network = torch.nn.ModuleList(
        [GCNConv(*WIDTHS[:2], cached=cached), GCNConv(*WIDTHS[1:], cached=cached)]
    )
    index = torch.from_numpy(ends)

    def forward(x):
        x = network[0](torch.dropout(x, DROPOUT, network.training), index).relu()
        return network[1](torch.dropout(x, DROPOUT, network.training), index)

    return network, forward


def cached(ends, nodes):
    return default(ends, nodes, cached=True)


def megabytes(field):
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


def measure(contender, nodes, edges):
    import cohortgraph.models.neural.layers  # noqa: F401  (all start with the same libraries)
    import torch

    torch.set_num_threads(1)
    random = np.random.default_rng(1)
    pairs = random.choice(nodes * (nodes - 1) // 2, edges, replace=False)
    higher = ((1 + np.sqrt(1 + 8 * pairs)) // 2).astype(int)
    lower = pairs - higher * (higher - 1) // 2
    ends = np.array([np.r_[lower, higher], np.r_[higher, lower]])
    x = torch.from_numpy(random.normal(size=(nodes, WIDTHS[0]))).float()
    y = torch.from_numpy(random.integers(WIDTHS[-1], size=nodes))
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before = megabytes("VmRSS")
    network, forward = contender(ends, nodes)
    weights = torch.from_numpy(random.normal(0, 0.1, sum(p.numel() for p in network.parameters())))
    torch.nn.utils.vector_to_parameters(weights.float(), network.parameters())
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    with torch.no_grad():
        network.eval()
        output = forward(x).numpy()
        network.train()
    for _ in range(EPOCHS):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(forward(x), y).backward()
        optimiser.step()
    return megabytes("VmHWM") - before, megabytes("VmHWM"), output


if __name__ == "__main__":
    size = [*map(int, sys.argv[1:]), *[50_000, 1_000_000][len(sys.argv) - 1 :]]
    print("contender   added MB  ratio  whole process MB  largest difference")
    first = None
    for contender in (ours, default, cached):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            added, whole, output = found = pool.submit(measure, contender, *size).result()
        first = first or found
        print(
            f"{contender.__name__:10} {added:9.0f} "
            f"{added / first[0]:6.1f} {whole:17.0f} {np.abs(output - first[2]).max():19.1e}"
        )
