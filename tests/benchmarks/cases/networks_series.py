"""Dependence, lagged effects, warping, frequency bands and visibility."""

import cohortgraph as cg
import numpy as np
from benchmarks import cohorts
from benchmarks.cases.networks_inputs import OF_SERIES, edges_of, estimator, same_edges, series
from benchmarks.frame import Case, Inputs, Peer, close
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal, special, stats
from scipy.spatial.distance import pdist, squareform

BOLD, EEG = series((200, 100), (600, 240)), series((1280, 32), (7680, 64))
RATE, SEGMENT = 256, 25
ALPHA = {"sampling_rate": RATE, "band": [8, 13]}
IN_STUDY = {"sampling_rate": 20, "band": [3, 6]}
PULSE = Inputs(
    lambda time_points: cohorts.series(1, time_points)[:, 0].cumsum(),
    {"time_points": 500},
    {"time_points": 5000},
)


def information(values):
    """All tables of counts as one product, which beats scikit-learn's loop over pairs."""
    rows, nodes = values.shape
    bins = values.argsort(axis=0).argsort(axis=0) * 4 // rows
    marks = np.eye(4, dtype=np.float32)[bins].reshape(rows, -1)
    joint = special.entr(marks.T @ marks / rows).reshape(nodes, 4, nodes, 4).sum(axis=(1, 3))
    return 2 * np.log(4) - joint - 9 / (2 * rows)


def association(values):
    """For values without ties."""
    rows, nodes = values.shape
    ranks, nearest = np.empty((nodes, rows, rows), np.int16), np.empty((nodes, rows), int)
    for node, column in enumerate(values.T):
        order = np.abs(column - column[:, None]).argsort(axis=1)
        np.put_along_axis(ranks[node], order, np.arange(rows), axis=1)
        nearest[node] = order[:, 1]
    mean = np.array([each[np.arange(rows), nearest].mean(axis=1) for each in ranks])
    return (rows - (mean + mean.T) / 2) / (rows - 1)


def densities(values):
    grid = np.linspace(values.min() - 2, values.max() + 2, 128)
    found = np.array([stats.gaussian_kde(column)(grid) for column in values.T])
    return found / found.sum(axis=1, keepdims=True)


def jensen_shannon(values):
    return 1 - squareform(pdist(densities(values), "jensenshannon")) / np.sqrt(np.log(2))


def kullback_leibler(values):
    shares = densities(values)
    cross = shares @ np.log(np.maximum(shares, 1e-3 * shares.max(axis=1, keepdims=True))).T
    one_way = np.diag(cross)[:, None] - cross
    return np.exp(-one_way - one_way.T)


def var(values):
    from statsmodels.tsa.api import VAR

    return VAR(values).fit(1).coefs[0].T


def graphical_var(values):
    """The two lassos in turn, at one pair of penalties. R's graphicalVAR did not install."""
    from sklearn.covariance import graphical_lasso
    from sklearn.linear_model import Lasso

    scores, nodes = stats.zscore(values, ddof=1), values.shape[1]
    x, y = (each - each.mean(axis=0) for each in (scores[:-1], scores[1:]))
    root = np.linalg.cholesky(x.T @ x / len(x)).T
    plain = root @ np.linalg.lstsq(x, y)[0]
    lasso = Lasso(0.05 / nodes**2, fit_intercept=False, warm_start=True, tol=1e-6)
    slopes, change = np.zeros((nodes, nodes)), 1
    while change > 1e-4:
        precision = graphical_lasso(np.cov((y - x @ slopes).T, ddof=0), 0.1)[1]
        mixing = np.linalg.cholesky(precision)
        lasso.fit(np.kron(root, mixing.T), (plain @ mixing).ravel())
        before, slopes = slopes, lasso.coef_.reshape(nodes, nodes).copy()
        change = np.abs(slopes - before).max()
    noise = np.outer(np.diag(precision), np.diag(np.linalg.inv(precision)))
    return slopes / np.sqrt(noise + slopes**2)


def warped(rows):
    from dtaidistance import dtw

    distances = dtw.distance_matrix_fast(np.ascontiguousarray(rows), parallel=False)
    return 1 / (1 + distances / np.sqrt(rows.shape[1]))


def coherence(values):
    """Its Hann window is symmetric, so it agrees less closely than SciPy, which is slower."""
    from mne_connectivity import spectral_connectivity_epochs

    epochs = sliding_window_view(values, RATE, axis=0)[:: RATE // 2]
    how = {"sfreq": RATE, "mode": "fourier", "fmin": 8, "fmax": 13, "verbose": False}
    lower = (spectral_connectivity_epochs(epochs, **how).get_data("dense") ** 2).mean(axis=2)
    return lower + lower.T


def in_band(values):
    frequencies = np.fft.rfftfreq(len(values), 1 / RATE)
    return np.fft.irfft(np.fft.rfft(values.T) * ((frequencies >= 8) & (frequencies <= 13)))


def phase_lag_index(values):
    """Over time. mne-connectivity's is over epochs or of wavelets, and so another measure."""
    z = signal.hilbert(in_band(values))
    rows = [np.sign((z[n] * z[n + 1 :].conj()).imag).mean(axis=1) for n in range(len(z) - 1)]
    return squareform(np.abs(np.concatenate(rows)))


def synchronisation(values):
    """From 8 to 13 Hz, a pattern is 5 values that lie 6 time points apart."""
    patterns = sliding_window_view(in_band(values), 25, axis=1)[..., ::6].transpose(2, 0, 1).copy()
    starts, shared = np.arange(patterns.shape[2]), 0
    for now in starts:
        others = np.r_[max(now - 123, 0) : max(now - 23, 0), now + 24 : min(now + 124, len(starts))]
        distances = ((patterns[..., others] - patterns[..., [now]]) ** 2).sum(axis=0)
        kept = int(len(others) / 20 + 0.5)
        recurs = 1.0 * (distances <= np.partition(distances, kept - 1)[:, [kept - 1]])
        shared += recurs @ recurs.T
    return shared / shared[0, 0]


def visibility(horizontal):
    def with_ts2vg(values):
        from ts2vg import HorizontalVG, NaturalVG

        return (HorizontalVG if horizontal else NaturalVG)().build(values).adjacency_matrix()

    return Peer("ts2vg", with_ts2vg)


def graph_of(name, method, **settings):
    network = {"method": method, "layer": "bold", "node": "r0", **settings}
    return OF_SERIES, {"features": {name: {"method": "graph", "network": network}}}


def in_a_band(method, inputs, peer, agree=None):
    return estimator(method, inputs, peer, agree, study=edges_of(method, **IN_STUDY), **ALPHA)


CASES = [
    estimator("mutual_information", BOLD, Peer("NumPy", information), same_edges(1e-5)),
    estimator("generalised_association", series((200, 50), (500, 120)), Peer("NumPy", association)),
    estimator("jensen_shannon", BOLD, Peer("SciPy", jensen_shannon), same_edges(2e-3)),
    estimator("kullback_leibler", BOLD, Peer("SciPy", kullback_leibler), same_edges(2e-3)),
    estimator(
        "var", series((120, 10), (1200, 100)), Peer("statsmodels", var), close(), weight="raw"
    ),
    estimator(
        "graphical_var",
        series((120, 10), (400, 30)),
        Peer("scikit-learn, at fixed penalties", graphical_var),
        close(1e-3),
        study=edges_of("graphical_var", penalties=10, allow_empty=True),
        temporal_penalty=0.05,
        contemporaneous_penalty=0.1,
    ),
    estimator(
        "dynamic_time_warping",
        series((150, 30), (300, 80)),
        Peer("dtaidistance", lambda values: warped(stats.zscore(values).T)),
    ),
    estimator(
        "segment_warping",
        PULSE,
        Peer("dtaidistance", lambda values: warped(stats.zscore(values).reshape(-1, SEGMENT))),
        study=graph_of("segments", "segment_warping", length=10),
        length=SEGMENT,
    ),
    in_a_band("coherence", EEG, Peer("mne-connectivity", coherence), same_edges(0.01)),
    in_a_band("phase_lag_index", EEG, Peer("SciPy", phase_lag_index)),
    in_a_band(
        "synchronisation_likelihood", series((1280, 20), (3840, 64)), Peer("NumPy", synchronisation)
    ),
    estimator(
        "visibility_graph",
        PULSE,
        visibility(False),
        np.array_equal,
        study=graph_of("natural", "visibility_graph"),
    ),
    Case(
        "horizontal visibility graph",
        PULSE,
        lambda values: cg.visibility_graph(values, horizontal=True),
        visibility(True),
        np.array_equal,
    ),
]
