import numpy as np
import pytest
from cohortgraph.errors import InputError
from cohortgraph.networks.series.spectral import (
    coherence,
    phase_lag_index,
    synchronisation_likelihood,
)
from numpy.testing import assert_allclose
from scipy import signal
from scipy.spatial.distance import cdist

RATE, BAND = 128, [8, 13]
COUPLINGS = [coherence, phase_lag_index, synchronisation_likelihood]


def recording(seed, points=512, nodes=4):
    rng = np.random.default_rng(seed)
    source = rng.normal(size=points + nodes)
    delayed = np.column_stack([source[node : node + points] for node in range(nodes)])
    return delayed + rng.normal(size=(points, nodes)) + 3


def with_gaps(*trials):
    gap = np.full((1, trials[0].shape[1]), np.nan)
    return np.vstack([part for trial in trials for part in (trial, gap)])


def band_passed(trial):
    frequencies = np.abs(np.fft.fftfreq(len(trial), 1 / RATE))
    inside = (frequencies >= BAND[0]) & (frequencies <= BAND[1])
    return np.fft.ifft(np.fft.fft(trial.T) * inside).real


@pytest.mark.parametrize("length", [128, 51])
def test_coherence_equals_scipy(length):
    values = recording(1)
    frequencies, each = signal.coherence(values.T[:, None], values.T[None], RATE, nperseg=length)
    expected = each[..., (frequencies >= 8) & (frequencies <= 13)].mean(axis=2) - np.eye(4)
    assert_allclose(coherence(values, RATE, BAND, length / RATE), expected, atol=1e-12)


def test_coherence_pools_the_spectra_of_trials():
    trials = [recording(seed, 128) for seed in range(5)]
    cross = sum(signal.csd(t.T[:, None], t.T[None], RATE, nperseg=128)[1] for t in trials)
    power = np.einsum("iif->if", cross).real
    expected = (np.abs(cross) ** 2 / (power * power[:, None]))[..., 8:14].mean(axis=2)
    assert_allclose(coherence(with_gaps(*trials), RATE, BAND), expected - np.eye(4), atol=1e-12)


def test_phase_lag_index_equals_the_mean_over_trials_of_hilbert_phases():
    trials, each = [recording(1, 256), recording(2, 201)], []
    for trial in trials:
        phase = np.angle(signal.hilbert(band_passed(trial)))
        each.append(np.abs(np.sign(np.sin(phase[:, None] - phase)).mean(axis=2)))
    expected = np.average(each, axis=0, weights=[256, 201])
    assert_allclose(phase_lag_index(with_gaps(*trials), RATE, BAND), expected, atol=1e-12)


def test_a_steady_lag_counts_and_a_common_source_does_not():
    angle = 2 * np.pi * 10 * np.arange(256) / RATE
    waves = np.column_stack([np.sin(angle), np.sin(angle - 0.3), -3.7 * np.sin(angle)])
    assert phase_lag_index(waves, RATE, BAND)[0].tolist() == [0, 1, 0]


def test_synchronisation_likelihood_follows_its_definition():
    trials, shared = [recording(1, 300), recording(2, 77)], np.zeros((4, 4))
    for trial in trials:  # 8 to 13 Hz at 128 Hz: 5 values, 3 time points apart
        starts = np.arange(len(trial) - 12)
        patterns = band_passed(trial)[:, starts[:, None] + [0, 3, 6, 9, 12]]
        distances = np.array([cdist(each, each) for each in patterns])
        for now in starts:
            others = starts[(abs(starts - now) >= 12) & (abs(starts - now) < 112)]
            nearest = distances[:, now, others].argsort()[:, : int(len(others) / 20 + 0.5)]
            shared += [[len(set(one) & set(other)) for other in nearest] for one in nearest]
    found = synchronisation_likelihood(with_gaps(*trials), RATE, BAND)
    assert_allclose(found, shared / shared[0, 0] - np.eye(4), atol=1e-12)


def test_synchronisation_runs_from_the_reference_share_to_one():
    noise = np.random.default_rng(0).normal(size=(6000, 2))
    found = synchronisation_likelihood(np.column_stack([noise, -2 * noise[:, 0]]), RATE, BAND)
    assert found[0, 1] == pytest.approx(0.05, abs=0.015)
    assert found[0, 2] == 1


@pytest.mark.parametrize("estimate", COUPLINGS)
def test_a_flat_trial_counts_only_for_the_other_nodes(estimate):
    whole, partly = recording(1), recording(2)
    partly[:, 0] = 0.1
    found = estimate(with_gaps(whole, partly), RATE, BAND)
    assert_allclose(found[0], estimate(whole, RATE, BAND)[0], atol=1e-12)
    assert_allclose(found[1:, 1:], estimate(with_gaps(whole, partly)[:, 1:], RATE, BAND))


@pytest.mark.parametrize("estimate", COUPLINGS)
def test_short_trials_and_impossible_bands_stop_with_a_remedy(estimate):
    with pytest.raises(InputError, match=r"without a gap.*min_time_points"):
        estimate(with_gaps(*[recording(seed, 20) for seed in range(30)]), RATE, BAND)
    with pytest.raises(InputError, match="half of the sampling rate"):
        estimate(recording(1), RATE, [30, 70])
