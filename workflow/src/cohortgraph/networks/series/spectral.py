"""Coupling within a frequency band. The stretches between gaps are the trials."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import require
from cohortgraph.networks.observations import TOO_FEW, series_estimator

FEWEST_CYCLES = 2  # of the band's centre, in a trial whose phase is used


@series_estimator
def coherence(
    trials: list[Floats], sampling_rate: float, band: Sequence[float], window: float = 1.0
) -> Floats:
    """Magnitude-squared coherence, averaged over the frequencies of `band` (in Hz, ends included).

    Welch's spectra: Hann windows of `window` seconds that overlap by half, pooled over trials.
    A window in which a node is flat does not count for that node's edges.
    """
    _require_band(sampling_rate, band)
    length = round(window * sampling_rate)
    inside = _in_band(max(length, 1), sampling_rate, band)
    require(inside.any(), f"Windows of {window:g} s resolve no frequency of the band. Widen one.")
    pieces = [
        sliding_window_view(trial, length, axis=0)[:: length - length // 2]
        for trial in trials
        if len(trial) >= length
    ]
    count = sum(map(len, pieces))
    require(
        count > 1,
        f"Coherence needs at least 2 windows of {window:g} s ({length} time points) without a "
        f"gap, but there are {count}. Shorten `window`. {TOO_FEW}",
    )
    windows = np.concatenate(pieces)
    alive = (np.ptp(windows, axis=2) > 0).astype(float)
    _require_overlap(alive.T @ alive > 1, "fewer than 2 windows")
    windows -= windows.mean(axis=2, keepdims=True)
    windows *= np.hanning(length + 1)[:-1]
    total = np.zeros((alive.shape[1], alive.shape[1]))
    for spectrum in np.fft.rfft(windows).transpose(2, 0, 1)[inside]:
        cross = spectrum.T @ spectrum.conj()
        power = (spectrum.real**2 + spectrum.imag**2).T @ alive
        require(power.all(), f"A node has no power in the band. Choose another `band`. {TOO_FEW}")
        total += (cross.real**2 + cross.imag**2) / (power * power.T)
    return np.minimum((total + total.T) / (2 * inside.sum()), 1)


@series_estimator
def phase_lag_index(trials: list[Floats], sampling_rate: float, band: Sequence[float]) -> Floats:
    """How steadily one node's phase leads the other's (Stam et al. 2007), from 0 to 1.

    |mean sign of the phase difference| in each trial, averaged with trial lengths as weights.
    A trial in which a node is flat does not count for that node's edges.
    """
    from cohortgraph.networks.series.kernels import count_leads  # coherence needs no numba

    leads, points = np.zeros((2, trials[0].shape[1], trials[0].shape[1]))
    for signal, alive in _analytic_signals(trials, sampling_rate, band):
        phase = signal / np.maximum(np.abs(signal), np.finfo(float).tiny)
        both = np.outer(alive, alive)
        leads += both * count_leads(phase.real.copy(), phase.imag.copy())
        points += both * signal.shape[1]
    _require_overlap(points > 0, "no trial")
    return leads / points


@series_estimator
def synchronisation_likelihood(
    trials: list[Floats],
    sampling_rate: float,
    band: Sequence[float],
    reference_share: float = 0.05,
    recurrences: int = 10,
) -> Floats:
    """How often one node's pattern recurs when the other's does (Stam and van Dijk 2002).

    The band sets the patterns' lag and length (Montez et al. 2006). A pattern's recurrences are
    the nearest `reference_share` of the patterns around it in its trial, at most `recurrences`.
    Independent nodes get about `reference_share`, and equal ones 1.
    """
    from cohortgraph.networks.series.kernels import count_recurrences

    _require_band(sampling_rate, band)
    require(
        0 < reference_share <= 0.5 and recurrences >= 1,
        "Give a `reference_share` above 0 and up to 0.5, and at least 1 as `recurrences`.",
    )
    lag = max(int(sampling_rate / (3 * band[1])), 1)
    length = int(3 * band[1] / band[0] + 1e-9) + 1
    span = lag * (length - 1)
    reach = int(np.ceil(recurrences / reference_share / 2 - 1e-9))
    # So long that even the middle pattern has enough others that do not overlap it.
    shortest = 3 * span + int(np.ceil(1 / reference_share))
    shared, counted = np.zeros((2, trials[0].shape[1], trials[0].shape[1]))
    for signal, alive in _analytic_signals(trials, sampling_rate, band, shortest):
        hits = count_recurrences(signal.real.copy(), lag, length, reach, reference_share)
        both = np.outer(alive, alive)
        shared += both * (hits + np.tril(hits, -1).T)
        counted += both * hits[0, 0]
    _require_overlap(counted > 0, "no trial")
    return shared / counted


def _analytic_signals(
    trials: list[Floats], sampling_rate: float, band: Sequence[float], shortest: int = 0
) -> list[tuple[Array, Array]]:
    """Of each trial that is long enough: the band's signal, nodes by time, and which nodes vary."""
    _require_band(sampling_rate, band)
    shortest = max(shortest, int(np.ceil(FEWEST_CYCLES * sampling_rate / np.mean(band))))
    signals = []
    for trial in trials:
        inside = _in_band(len(trial), sampling_rate, band)
        if len(trial) >= shortest and inside.any():
            spectrum = np.fft.rfft(np.ascontiguousarray(trial.T)) * (2 * inside)
            signals.append((np.fft.ifft(spectrum, len(trial)), np.ptp(trial, axis=0) > 0))
    require(
        signals,
        f"The band from {band[0]:g} to {band[1]:g} Hz needs a stretch without a gap that has at "
        f"least {shortest} time points and resolves one of its frequencies; the longest has "
        f"{max(map(len, trials))}. Choose a higher or wider `band`. {TOO_FEW}",
    )
    return signals


def _in_band(length: int, sampling_rate: float, band: Sequence[float]) -> Array:
    cycles = np.arange(length // 2 + 1)
    low, high = np.array(band) * length / sampling_rate
    return (cycles > 0) & (cycles >= low - 1e-9) & (cycles <= high + 1e-9)


def _require_band(sampling_rate: float, band: Sequence[float]) -> None:
    require(
        len(band) == 2 and 0 < band[0] < band[1] < sampling_rate / 2,
        f"Found the band {list(band)}. Give [low, high] in Hz, above 0 and below half of the "
        f"sampling rate ({sampling_rate / 2:g}).",
    )


def _require_overlap(enough: Array, what: str) -> None:
    require(enough.all(), f"Two of its nodes have {what} in which neither is flat. {TOO_FEW}")
