"""Each estimator beside its peer, on one individual. The results must agree."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
from cohortgraph.data.simulated.series import simulate_series, simulated_ids
from cohortgraph.networks import correlation
from cohortgraph.networks.group_lasso import group_graphical_lasso
from cohortgraph.networks.lasso import graphical_lasso
from cohortgraph.networks.series import dependence, distributions, spectral, warping
from cohortgraph.networks.series.var import graphical_var, var
from cohortgraph.networks.series.visibility import visibility_graph
from cohortgraph.networks.series.windows import edge_frequency
from nilearn.connectome import group_sparse_covariance, prec_to_partial
from scipy import signal, special, stats
from scipy.spatial.distance import pdist, squareform
from sklearn import covariance
from sklearn.metrics import mutual_info_score
from statsmodels.tsa.api import VAR
from timing import best_times
from ts2vg import HorizontalVG, NaturalVG


def series(points, nodes, person="sim1"):
    return np.ascontiguousarray(simulate_series(person, nodes, points, 1))


FMRI, DIARY, EEG = series(200, 116), series(120, 10), series(1280, 64)
PULSE = series(2000, 1)[:, 0].cumsum()
GROUP = [series(200, 30, person) for person in simulated_ids(10)]


def shrunk():
    return covariance.ledoit_wolf(stats.zscore(FMRI), assume_centered=True)[0]


def lasso():
    return prec_to_partial(covariance.graphical_lasso(np.corrcoef(FMRI.T), 0.1)[1])


def group_lasso():
    _, precisions = group_sparse_covariance(list(map(stats.zscore, GROUP)), 0.1 / np.sqrt(10))
    return prec_to_partial(precisions[..., 0])


def information():
    codes = [pd.qcut(values, 4, labels=False) for values in FMRI.T[:40]]
    return squareform([mutual_info_score(*pair) for pair in combinations(codes, 2)])


def densities():
    grid = np.linspace(FMRI.min() - 2, FMRI.max() + 2, 128)
    values = np.array([stats.gaussian_kde(column)(grid) for column in FMRI.T])
    return values / values.sum(axis=1, keepdims=True)


def kullback_leibler():
    shares = densities()
    floored = np.maximum(shares, distributions.FLOOR * shares.max(axis=1, keepdims=True))
    one_way = special.xlogy(shares[:, None], floored[:, None] / floored[None]).sum(axis=2)
    return np.exp(-one_way - one_way.T)


def windows():
    return np.mean([np.corrcoef(FMRI[t : t + 40].T) > 0.3 for t in range(161)], axis=0)


def coherence():
    rows, columns = np.triu_indices(64, 1)
    _, each = signal.coherence(EEG.T[rows], EEG.T[columns], 256, nperseg=256)
    return squareform(each[:, 8:14].mean(axis=1))


def phase_lag_index():
    frequencies = np.fft.rfftfreq(len(EEG), 1 / 256)
    passed = np.fft.irfft(np.fft.rfft(EEG.T) * ((frequencies >= 8) & (frequencies <= 13)))
    z = signal.hilbert(passed)
    rows = [np.sign((z[node] * z[node + 1 :].conj()).imag).mean(axis=1) for node in range(63)]
    return squareform(np.abs(np.concatenate(rows)))


CONTESTS = [
    (
        "Spearman, 200 x 116",
        "SciPy",
        lambda: stats.spearmanr(FMRI)[0],
        lambda: correlation.spearman(FMRI),
    ),
    ("shrunk, 200 x 116", "scikit-learn", shrunk, lambda: correlation.shrunk_correlation(FMRI)),
    (
        "partial, 200 x 116",
        "scikit-learn",
        lambda: prec_to_partial(np.linalg.inv(shrunk())),
        lambda: correlation.partial_correlation(FMRI, "ledoit_wolf"),
    ),
    ("graphical lasso, 200 x 116", "scikit-learn", lasso, lambda: graphical_lasso(FMRI)),
    (
        "group lasso, 10 of 200 x 30",
        "nilearn",
        group_lasso,
        lambda: group_graphical_lasso(GROUP)[0],
    ),
    ("edge frequency, 200 x 116", "NumPy", windows, lambda: edge_frequency(FMRI, 40, weight=0.3)),
    (
        "mutual information, 200 x 40",
        "scikit-learn",
        information,
        lambda: dependence.mutual_information(FMRI[:, :40]),
    ),
    ("VAR, 120 x 10", "statsmodels", lambda: VAR(DIARY).fit(1).coefs[0].T, lambda: var(DIARY)),
    (
        "natural visibility, 2,000",
        "ts2vg",
        lambda: NaturalVG().build(PULSE).adjacency_matrix(),
        lambda: visibility_graph(PULSE),
    ),
    (
        "horizontal visibility, 2,000",
        "ts2vg",
        lambda: HorizontalVG().build(PULSE).adjacency_matrix(),
        lambda: visibility_graph(PULSE, horizontal=True),
    ),
    (
        "Jensen-Shannon, 200 x 116",
        "SciPy",
        lambda: 1 - squareform(pdist(densities(), "jensenshannon")) / np.sqrt(np.log(2)),
        lambda: distributions.jensen_shannon(FMRI),
    ),
    (
        "Kullback-Leibler, 200 x 116",
        "SciPy",
        kullback_leibler,
        lambda: distributions.kullback_leibler(FMRI),
    ),
    ("coherence, 1,280 x 64", "SciPy", coherence, lambda: spectral.coherence(EEG, 256, [8, 13])),
    (
        "phase lag index, 1,280 x 64",
        "SciPy",
        phase_lag_index,
        lambda: spectral.phase_lag_index(EEG, 256, [8, 13]),
    ),
]
WITHOUT_PEER = {
    "graphical VAR, 120 x 10": lambda: graphical_var(DIARY, allow_empty=True),
    "generalised association, 200 x 116": lambda: dependence.generalised_association(FMRI),
    "dynamic time warping, 200 x 116": lambda: warping.dynamic_time_warping(FMRI),
    "synchronisation, 1,280 x 64": lambda: spectral.synchronisation_likelihood(EEG, 256, [8, 13]),
}


def main():
    warnings.simplefilter("ignore")
    print("| Estimator, time points x nodes | Peer | Peer (ms) | cohortgraph (ms) | Ratio |")
    print("|---|---|---|---|---|")
    for name, library, theirs, own in CONTESTS:
        difference = theirs() - own()
        np.fill_diagonal(difference, 0)
        np.testing.assert_allclose(difference, 0, atol=2e-3, err_msg=name)
        peer, ours = best_times(theirs, own, rounds=5)
        print(f"| {name} | {library} | {peer * 1e3:.2f} | {ours * 1e3:.2f} | {peer / ours:.1f} |")
    for name, own in WITHOUT_PEER.items():
        print(f"| {name} | none | | {best_times(own, rounds=3)[0] * 1e3:.1f} | |")


if __name__ == "__main__":
    main()
