"""What a file of cases needs. `python tests/benchmarks --help` says how to run them."""

from benchmarks.frame.case import Case, Inputs, Peer, SharedStudy, Timed, close, correlated
from benchmarks.frame.in_r import in_r

__all__ = ["Case", "Inputs", "Peer", "SharedStudy", "Timed", "close", "correlated", "in_r"]
