"""Graphs of health records against their definitions, written out with loops."""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.simulated.records import simulate_records
from cohortgraph.errors import InputError
from cohortgraph.networks.records import graphs, temporal
from cohortgraph.networks.records.projection import Projection
from cohortgraph.study.events.graphs import Walks
from sklearn.metrics.pairwise import cosine_similarity


@pytest.fixture(scope="module")
def history():
    whole = simulate_records(120, seed=2).history
    return whole.with_codes(whole.vocabulary(2))


def events_by_patient(history):
    return [list(own.itertuples()) for _, own in history.frame().groupby("id")]


def as_dict(graph, column="weight"):
    return graph.labelled_edges().set_index(["source", "target"])[column].to_dict()


def test_comorbidity_weights(history):
    has = history.matrix().toarray().astype(float)
    apart = 1 - np.eye(has.shape[1])
    both, share = has.T @ has * apart, has.mean(axis=0)
    risk = both / len(has) / np.outer(share, share)
    expected = {
        "count": both,
        "relative_risk": risk * (risk > 1 + 1e-12),
        "phi": np.maximum(np.corrcoef(has.T), 0) * apart,
        "cosine": cosine_similarity(has.T) * apart,
        "jaccard": both / (len(has) - (1 - has).T @ (1 - has)),
    }
    for weight, values in expected.items():
        found = graphs.comorbidity(history, weight, min_count=2).adjacency.toarray()
        np.testing.assert_allclose(found, values * (both >= 2), atol=1e-12, err_msg=weight)


@pytest.mark.parametrize(("within", "onset"), [(None, False), (100, False), (None, True)])
def test_progression_counts_patients(history, within, onset, monkeypatch):
    monkeypatch.setattr(temporal, "PAIRS_AT_ONCE", 2000)
    counts, carriers = Counter(), Counter()
    for events in events_by_patient(history):
        first = {event.code: event.visit for event in reversed(events)}
        carriers.update(first.keys())
        counts.update(
            {
                (a.code, b.code)
                for a, b in product(events, events)
                if a.visit < b.visit and a.code != b.code and b.time - a.time <= (within or np.inf)
                if not onset or b.visit == first[b.code]
            }
        )
    graph = graphs.progression(history, within=within, onset=onset)
    assert as_dict(graph, "count") == counts
    assert as_dict(graph) == pytest.approx({arc: n / carriers[arc[0]] for arc, n in counts.items()})


@pytest.mark.parametrize("consecutive", [False, True])
def test_temporal_graphs(history, consecutive):
    expected = Counter()
    for events in events_by_patient(history):
        for a, b in product(events, events):
            if 0 < b.visit - a.visit <= (1 if consecutive else 99) and b.time - a.time <= 150:
                expected[a.id, a.code, b.code] += np.exp((a.time - b.time) / 90) / len(events)
    found = temporal.temporal_graphs(history, 150, 90, consecutive).labelled_edges()
    found = found.set_index(["id", "source", "target"])["weight"].to_dict()
    assert found == pytest.approx(dict(expected), rel=1e-5)


def test_graphs_are_joined_by_label():
    rows = {
        "id": ["b", "a", "a"],
        "code": ["icd9:4280", "icd9:4280", "icd9:250"],
        "time": [0, -1, 0],
    }
    history = Histories.of(pd.DataFrame(rows))
    given = pd.DataFrame({"source": ["428.0", "cough"], "target": ["oedema", "icd9:428"]})
    knowledge = graphs.knowledge_graph(history, given, "icd9")
    parts = graphs.patient_code_graph(history), graphs.ontology_graph(history), knowledge
    whole = graphs.joined([*parts, graphs.progression(history)])
    assert whole.nodes[:2].equals(history.codes)
    arcs = pd.DataFrame(whole.adjacency.toarray(), whole.nodes, whole.nodes)
    reached = {node: set(row.index[row > 0]) for node, row in arcs.iterrows()}
    assert reached["icd9:4280"] == {"patient:a", "patient:b", "icd9:428", "oedema", "icd9:250"}
    assert reached["icd9:250"] == {"patient:a", "icd9:240-279"}
    assert reached["icd9:428"] == {"icd9:4280", "icd9:390-459", "cough"}
    kinds = pd.Series(whole.kinds, whole.nodes)
    assert kinds[["patient:a", "icd9:428", "cough"]].tolist() == ["patient", "group", "concept"]
    with pytest.raises(InputError, match="Set its `system`"):
        graphs.knowledge_graph(history, given)


def test_a_knowledge_graph_spells_codes_as_the_records_do():
    """38.9 is septicaemia, and 389 hearing loss."""
    history = Histories.of(pd.DataFrame({"id": "a", "code": ["icd9:0389", "icd9:389"], "time": 0}))
    given = pd.DataFrame({"source": ["38.9"], "target": ["fever"]})
    edges = graphs.knowledge_graph(history, given, "ICD-9").labelled_edges()
    assert edges[["source", "target"]].to_numpy().tolist() == [["icd9:0389", "fever"]]


def test_held_out_pairs_leave_in_both_directions(history):
    graph = graphs.progression(history)
    i, j = np.argwhere((graph.adjacency * graph.adjacency.T).toarray())[0]
    rest = graph.without(np.array([[j, i]])).adjacency
    assert rest[i, j] == rest[j, i] == 0
    assert rest.nnz == graph.adjacency.nnz - 2


def test_nearest_neighbours_have_the_highest_cosines(history):
    train, new = history.take(np.arange(90)), history.take(np.arange(90, 120))
    projection = Projection(neighbours=5).fit(train)
    for patients, trained in ((train, True), (new, False)):
        cosines = cosine_similarity(patients.matrix(), train.matrix())
        if trained:
            np.fill_diagonal(cosines, 0)
        found = projection.nearest(patients, trained).toarray()
        np.testing.assert_allclose(found, cosines * (found > 0), atol=1e-6)
        np.testing.assert_allclose(np.sort(found)[:, -5:], np.sort(cosines)[:, -5:], atol=1e-6)
        assert (found > 0).sum(axis=1).max() == 5


def test_ties_and_vectors_do_not_depend_on_the_order_of_patients(history):
    order = np.random.default_rng(1).permutation(len(history))
    mixed = history.take(order)
    first, second = (Projection(3, 80).fit(h).nearest(h, True).toarray() for h in (history, mixed))
    assert (first[order][:, order] == second).all()
    embed = Walks(dimensions=4, walks=2, q=0.5).embedder()
    assert (embed(history) == embed(mixed)).all()
