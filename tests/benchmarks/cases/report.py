"""Drawing, beside the same panels in plain matplotlib. Both sides write SVG and PDF."""

import io
import tempfile
from pathlib import Path

import cohortgraph as cg
import numpy as np
import pandas as pd
from benchmarks import cohorts
from benchmarks.frame import Case, Inputs, Peer

PICTURES = "Two styles of the same picture have no common result."
USUAL = {"pdf.fonttype": 42, "svg.fonttype": "none"}  # text stays text, as in ours


def written(figure):
    from matplotlib import rc_context

    with rc_context(USUAL):
        for kind in ("svg", "pdf"):
            figure.savefig(io.BytesIO(), format=kind)


def plain_panels(down=1, across=1):
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    return figure, figure.subplots(down, across, squeeze=False).ravel()


def networks(nodes, individuals):
    return [np.corrcoef(cohorts.series(nodes, 100, seed=seed).T) for seed in range(individuals)]


def plain_network(weights):
    import networkx as nx

    figure, (matrix, circle) = plain_panels(1, 2)
    figure.colorbar(matrix.imshow(weights, cmap="RdBu_r", interpolation="none"))
    rows, columns = np.triu_indices(len(weights), 1)
    strongest = np.argsort(-np.abs(weights[rows, columns]))[:60]
    graph = nx.Graph(zip(rows[strongest], columns[strongest], strict=True))
    nx.draw_circular(
        graph, ax=circle, with_labels=True, arrows=True, connectionstyle="arc3,rad=0.2"
    )
    written(figure)


def plain_differences(every):
    plain_network(np.mean(every[1::2], axis=0) - np.mean(every[::2], axis=0))


def result_tables(models, individuals):
    """What a prediction of a binary outcome leaves for its figures."""
    names = [
        *(f"model{number}" for number in range(models)),
        "baseline_covariates",
        "baseline_ridge",
    ]
    grid, tenths = np.linspace(0.01, 0.99, 99), np.linspace(0.05, 0.95, 10)

    def by_model(**columns):
        return pd.concat(
            [pd.DataFrame({"model": name, "cohort": "main", **columns}) for name in names]
        )

    return {
        "sample": pd.DataFrame({"cohort": "main", "status": ["included"] * individuals}),
        "outcome": pd.DataFrame({"kind": ["binary"], "horizon": np.nan}),
        "models": pd.DataFrame({"model": names, "same_as": names}),
        "performance": by_model(measure=["auc"], estimate=0.7, lower=0.6, upper=0.8),
        "comparisons": by_model(baseline=names[-2:]),
        "roc": by_model(false_positive_rate=grid, sensitivity=grid**0.4),
        "decision": by_model(
            risk_threshold=grid, net_benefit=0.4 * (1 - grid), treat_all=0.4 - grid
        ),
        "calibration": by_model(
            predicted=tenths, observed=tenths, lower=tenths**2, upper=tenths**0.5
        ),
    }


def our_figures(tables):
    from cohortgraph.steps.report import draw_figures

    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.to_csv(Path(folder, f"{name}.tsv"), sep="\t", index=False)
        draw_figures(
            Path(folder, "figures"), folder=Path(folder), kind="prediction", outcome="case"
        )


def plain_figures(tables):
    scores, (figure, (panel,)) = tables["performance"], plain_panels()
    panel.errorbar(scores["estimate"], scores["model"], xerr=0.1, fmt="o")
    panel.set(xlabel="AUC")
    written(figure)
    for name in ("roc", "decision"):
        (figure, (panel,)), (x, y) = plain_panels(), tables[name].columns[2:4]
        for model, rows in tables[name].groupby("model"):
            panel.plot(rows[x], rows[y], label=model)
        panel.set(xlabel=x, ylabel=y)
        panel.legend(loc="upper right")
        written(figure)
    figure, panels = plain_panels(len(scores) // 4, 4)
    for panel, (model, rows) in zip(panels, tables["calibration"].groupby("model"), strict=True):
        panel.plot([0, 1], [0, 1])
        panel.errorbar(
            rows["predicted"], rows["observed"], rows["upper"] - rows["lower"], marker="."
        )
        panel.set(title=model, xlabel="Predicted", ylabel="Observed share")
    written(figure)


CASES = [
    Case(
        "cg.draw_network",
        Inputs(lambda nodes: networks(nodes, 1)[0], {"nodes": 40}, {"nodes": 1000}),
        lambda weights: written(cg.draw_network(weights)),
        Peer("matplotlib and NetworkX", plain_network),
        PICTURES,
        bound_by="matplotlib",
    ),
    Case(
        "cg.draw_differences",
        Inputs(networks, {"nodes": 40, "individuals": 20}, {"nodes": 300, "individuals": 100}),
        lambda every: written(cg.draw_differences(every, np.arange(len(every)) % 2)),
        Peer("matplotlib and NetworkX", plain_differences),
        PICTURES,
        bound_by="matplotlib",
    ),
    Case(
        "the figures of a prediction",
        Inputs(
            result_tables, {"models": 2, "individuals": 200}, {"models": 6, "individuals": 20_000}
        ),
        our_figures,
        Peer("matplotlib", plain_figures),
        PICTURES,
        bound_by="matplotlib",
    ),
]
