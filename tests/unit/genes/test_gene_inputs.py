"""Interactomes, synonyms, gene lists and mutations, from files to seeds."""

import gzip

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.files import Inventory
from cohortgraph.data.genes.interactome import Interactome, overlap_sentence, place_seeds
from cohortgraph.errors import InputError
from cohortgraph.study.files import inventory_files
from cohortgraph.study.genes.lists import Genes, Scores
from cohortgraph.study.genes.mutation_layer import MutationLayer
from cohortgraph.study.networks import interactomes
from cohortgraph.study.networks.interactomes import FileNetwork
from cohortgraph.study.run.once import sharing
from pydantic import TypeAdapter
from support import plan, real_data, run_steps

GENE_INFO = """#tax_id\tGeneID\tSymbol\tSynonyms\tdbXrefs
9606\t1\tKMT2D\tMLL2|MLL4\tMIM:1|Ensembl:ENSG01
9606\t2\tKMT2B\tMLL4|TP53\t-
9606\t3\tTP53\tP53\t-
9606\t4\tNSD2\tWHSC1|MMSET\t-
"""
MAF = """#version gdc-1.0.0
#annotation.spec x
Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\tdepth
TP53\tMissense_Mutation\ts1\t40
TP53\tNonsense_Mutation\ts1\t40
KRAS\tSilent\ts2\t40
Unknown\tMissense_Mutation\ts3\t40
EGFR\tFrame_Shift_Del\ts3\t40
TP53\tSplice_Site\ts4\t3
"""


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        data = content.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return written


def network(path, **settings):
    return FileNetwork(method="file", path=path, **settings).interactome()


def arcs(found):
    ends = found.adjacency.tocoo()
    return {
        f"{found.genes[a]}>{found.genes[b]}": weight
        for a, b, weight in zip(*ends.coords, ends.data, strict=True)
    }


def test_an_edge_list_loses_loops_and_repeats_and_keeps_the_greatest_weight(write):
    path = write("e.csv", "x,y,w\n10,2,1\n2,10,3\n2,007,0.5\n5,5,1\n2,6,0\n")
    assert arcs(network(path, weight="w")) == {"2>10": 3, "10>2": 3, "2>007": 0.5, "007>2": 0.5}
    assert arcs(network(path, weight="w", directed=True)) == {"10>2": 1, "2>10": 3, "2>007": 0.5}
    kept = network(path, weight="w", isolated="keep")
    assert dict(zip(kept.genes, kept.degree, strict=True)) == {
        "2": 2, "5": 0, "6": 0, "007": 1, "10": 1,
    }  # fmt: skip
    directed = network(path, weight="w", directed=True)
    assert directed.either_way[tuple(directed.locate(["10", "2"]))] == 3


def test_the_first_edge_or_score_is_never_taken_for_a_header(write):
    bare = write("e.tsv", "a\tb\nb\tc\n")
    with pytest.raises(InputError, match="seems to have no header"):
        network(bare)
    assert len(network(bare, names=["x", "y"]).edges) == 2
    with pytest.raises(InputError, match="seems to have no header"):
        TypeAdapter(Scores).validate_python(write("s.tsv", "A\t2.1e-16\nB\t0.8\n")).read()
    moved = write("m.tsv", "My edges\n\nW\tx\ty\n2\ta\tb\n")
    assert arcs(network(moved, weight="w")) == {"a>b": 2, "b>a": 2}
    exported = write("string.tsv", "#node1\tnode2\tcombined_score\na\tb\t0.9\nb\tc\t0.4\n")
    assert len(network(exported, weight="combined_score").edges) == 2


def test_a_negative_weight_stops_unless_its_sign_is_kept_apart(write):
    path = write("e.tsv", "x\ty\tw\tk\na\tb\t-2\tInhibition\nb\tc\t1\tbinds\n")
    with pytest.raises(InputError, match="line 2: the weight is missing or negative"):
        network(path, weight="w")
    edges = network(path, weight="w", sign="w").edges
    assert edges[["weight", "sign"]].to_numpy().tolist() == [[2, -1], [1, 1]]
    assert network(path, relation="k").edges["sign"].tolist() == [-1, 0]
    with pytest.raises(InputError, match="line 3, column 'k': 'binds' is no sign"):
        network(path, sign="k")


def test_sif_has_several_targets_lone_nodes_and_spaces_in_names(write):
    found = network(
        write("p.sif.gz", "a b\t-t|\tc\td\nlone\nc\tcomponent>\td\nc\t-a>\td\nx\tpp\ty\n"),
        directed=True,
        isolated="keep",
    )
    assert found.genes.tolist() == ["a b", "c", "d", "lone", "x", "y"]
    assert arcs(found) == {"a b>c": 1, "a b>d": 1, "c>d": 1, "x>y": 1}
    assert found.edges["sign"].tolist() == [-1, -1, 1, 0, 0]
    assert found.largest_component().genes.tolist() == ["a b", "c", "d"]
    spaced = write("q.sif", "a pp b c\nc  pd e\n")
    assert set(arcs(network(spaced, where={"relation": "pd"}))) == {"c>e", "e>c"}
    with pytest.raises(InputError, match="line 1: found two cells"):
        network(write("r.sif", "a b\n"))


def test_string_links_are_cut_by_score_and_named_by_the_info_file(write):
    links = "protein1 protein2 combined_score\n" + "".join(
        f"9606.P{a} 9606.P{b} {score}\n9606.P{b} 9606.P{a} {score}\n"
        for a, b, score in [(1, 2, 900), (1, 3, 699), (2, 4, 700), (4, 5, 800)]
    )
    info = "#string_protein_id\tpreferred_name\tprotein_size\tannotation\n" + "".join(
        f"9606.P{n}\t{name}\t9\tA protein; it does, say, this.\n"
        for n, name in enumerate(["A", "B", "C", "A"], 1)
    )
    found = network(
        write("links.txt.gz", links),
        format="string",
        weight="combined_score",
        where={"combined_score": {"min": 700}},
        rename={"path": write("info.txt", info), "format": "string"},
    )
    assert arcs(found) == {"A>B": 900, "B>A": 900, "A>9606.P5": 800, "9606.P5>A": 800}
    with pytest.raises(InputError, match="no column 'protein1'"):
        network(write("other.txt", "a b\nc d\n"), format="string")


def test_synonyms_match_both_ways_and_never_guess(write):
    found = network(
        write("e.tsv", "x\ty\nKMT2D\tKMT2B\nTP53\tWHSC1\n"),
        synonyms={"path": write("gene_info", GENE_INFO), "format": "ncbi"},
    )
    labels = ["MLL2", "MLL4", "TP53", "NSD2", "MMSET", "ENSG01", 2, "2-Sep"]
    expected = ["KMT2D", None, "TP53", "WHSC1", "WHSC1", "KMT2D", "KMT2B", None]
    assert [found.genes[at] if at >= 0 else None for at in found.locate(labels)] == expected
    words = overlap_sentence("the list", found.overlap(labels))
    assert words.startswith("4 of the 6 genes of the list are among the 4 of the interactome.")
    assert all(part in words for part in ["synonym: 5", "several genes: 1", "MARCH1: 1"])
    assert found.pairs(["MLL2", "P53", "TP53"]) == [("KMT2B", "MLL2"), ("TP53", "WHSC1")]
    placed = placed_on(found, pd.DataFrame([-3, 2], ["MLL2", "KMT2D"]), "keep")
    assert placed[:, 0] == pytest.approx([np.nan, -3, np.nan, np.nan], nan_ok=True)


def placed_on(found, values, negative):
    return place_seeds(values.to_numpy(float), found.locate(values.index), found.genes, negative)


def test_seeds_follow_the_rules_for_signs_strangers_and_small_overlaps():
    found = Interactome.of(pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"]}))
    values = pd.DataFrame({"one": [-1, 2, 0, 0], "none": [0, 0, 0, 5]}, ["c", "a", "b", "z"])
    with pytest.raises(InputError, match="'c' has the negative value -1"):
        placed_on(found, values, "refuse")
    for rule, last in {"absolute": 1, "drop": 0, "keep": -1}.items():
        assert placed_on(found, values, rule).T.tolist() == [[2, 0, last], [0, 0, 0]]
    with pytest.raises(InputError, match=r"Only 0 of its 3 .* 'a', .* 'ENSG1'"):
        found.overlap(["ENSG1", "ENSG2"])


def test_gene_lists_and_scores_come_in_short_and_long_forms(write):
    genes, scores = TypeAdapter(Genes).validate_python, TypeAdapter(Scores).validate_python
    table = write("t.tsv", "SYMBOL\theat\tsign\nB\t2\t-\nA\tNA\t+\nB\t2\t-\n")
    assert genes(["b", 7]).read() == ["7", "b"]
    assert genes(write("l.txt", "# known\nTP53\n\nEGFR\nTP53\n")).read() == ["EGFR", "TP53"]
    assert genes({"path": table, "gene": "SYMBOL", "where": {"sign": "-"}}).read() == ["B"]
    with pytest.raises(InputError, match=r"line 1: .* is more than one gene"):
        genes(table).read()
    found = scores({"path": table, "sign": "sign"}).read()
    assert found["heat"].fillna(9).to_dict() == {"A": 9, "B": -2}
    with pytest.raises(InputError, match="lines 2 and 3 have the same 'g'"):
        scores(write("twice.csv", "g,p\nA,1\nA,2\n")).read()
    settings = {"known": [genes({"path": table, "gene": "SYMBOL"})]}
    write("t.tsv", "SYMBOL\nC\n")
    with pytest.raises(InputError, match="has the checksum"):
        inventory_files(settings, Inventory())


def mutated(path, **settings):
    layer = MutationLayer(kind="mutations", path=path, **settings)
    rows = layer.read(sorted(layer.holdings(Inventory())))
    return {person: row.columns[row.iloc[0] == 1].tolist() for person, row in rows}


def test_a_sample_with_no_variant_that_counts_is_kept_if_it_is_known_to_be_sequenced(write):
    maf, expected = write("m.maf", MAF), {"s1": ["TP53"], "s2": [], "s3": ["EGFR"], "s4": ["TP53"]}
    assert mutated(maf) == expected
    assert mutated(maf, where={"depth": {"min": 10}}) == expected | {"s4": []}
    assert mutated(maf, classes="Silent") == {"s1": [], "s2": ["KRAS"], "s3": [], "s4": []}
    sequenced = {"path": write("s.csv", "id\ns1\ns2\ns3\ns5\n"), "id": "id"}
    assert mutated(maf, sequenced=sequenced) == expected | {"s5": []}
    with pytest.raises(InputError, match="would all seem free of mutations"):
        mutated(maf, sequenced={"path": write("o.csv", "id\np1\np2\n"), "id": "id"})
    with pytest.raises(InputError, match=r"such as 'Missense_Mutation', .* would not count"):
        mutated(maf, classes="missense_variant")
    with pytest.raises(InputError, match="such as 'stop_gained', which would not count"):
        mutated(write("mixed.maf", MAF + "RB1\tstop_gained\ts2\t40\n"))
    assert mutated(write("upper.maf", MAF.replace("Variant_Class", "VARIANT_CLASS"))) == expected
    pairs = write("pairs.txt", "TP53\t01\nEGFR\t01\nTP53\t02\n")
    listed = mutated(pairs, names=["gene", "id"], id="id", gene="gene")
    assert listed == {"01": ["EGFR", "TP53"], "02": ["TP53"]}


def test_mutations_and_simulated_tumours_are_table_layers_of_a_study(tmp_path, write):
    files = {
        "individuals": {"path": str(write("p.csv", "id\ns1\ns2\ns3\ns9\n")), "id": "id"},
        "layers": {"mutations": {"kind": "mutations", "path": str(write("m.maf", MAF))}},
    }
    study = {
        "name": "genes",
        "cohorts": {"files": files, "made": {"simulate_tumours": {"individuals": 9}}},
        "networks": {"planted": {"method": "simulated"}},
        "features": {"genes": {"method": "values", "layer": "mutations"}},
    }
    assert plan(tmp_path, study).jobs == plan(tmp_path, study).jobs  # parsed, then as it was kept
    read = run_steps(tmp_path, study, report=True)
    assert read("cohorts/files/layers.tsv")["mutated_genes"].tolist() == [1, 0, 1]
    assert len(pd.read_parquet(tmp_path / "results/genes/features/made/genes.parquet")) == 9 * 300


def test_real_networks_have_their_published_sizes_and_old_symbols_find_their_genes():
    string = network(
        real_data("string_v12/edges_entrez.tsv.gz"),
        rename={
            "path": real_data("string_v12/nodes.tsv.gz"),
            "symbol": "symbol",
            "aliases": "name",
        },
        synonyms={"path": real_data("ncbi_gene_info/Homo_sapiens.gene_info.gz"), "format": "ncbi"},
    )
    assert (len(string.genes), len(string.edges), string.degree.max()) == (17_288, 174_962, 631)
    assert string.genes[string.locate(["MLL3", "WHSC1", 7157])].tolist() == [
        "KMT2C",
        "NSD2",
        "TP53",
    ]
    pathways = network(real_data("tiedie_brca/pathway.sif.gz"), directed=True, isolated="keep")
    assert len(pathways.genes) == 4737


def test_a_matrix_of_any_format_is_read_from_row_to_column(write, tmp_path):
    import rdata
    from scipy import io, sparse

    genes, weights = list("cabd"), np.zeros((4, 4))
    weights[0, 1], weights[1, 2], weights[2, 2] = 2, 0.5, 9
    frame = pd.DataFrame(weights, pd.Index(genes, object), pd.Index(genes, object))
    frame.iloc[::-1].to_csv(tmp_path / "a.csv")
    rdata.write_rda(tmp_path / "a.rda", {"A": frame, "B": frame.T})
    io.savemat(tmp_path / "a.mat", {"adjacency": sparse.csc_array(weights)})
    listed = write("genes.txt", "\n".join(genes))
    for name, more in {"a.csv": {}, "a.rda": {"object": "A"}, "a.mat": {"labels": listed}}.items():
        found = network(tmp_path / name, format="matrix", directed=True, isolated="keep", **more)
        assert (arcs(found), found.degree.tolist()) == ({"c>a": 2, "a>b": 0.5}, [2, 1, 1, 0])
    strong = network(tmp_path / "a.csv", format="matrix", where={"weight": {"min": 1}})
    assert arcs(strong) == {"a>c": 2, "c>a": 2}
    with pytest.raises(InputError, match="has no labels"):
        network(tmp_path / "a.mat", format="matrix")
    (-frame).to_csv(tmp_path / "negative.csv")
    with pytest.raises(InputError, match="sign: weight"):
        network(tmp_path / "negative.csv", format="matrix")
    signed = network(tmp_path / "negative.csv", format="matrix", sign="weight")
    assert signed.edges["sign"].tolist() == [-1, -1]


def test_the_quotes_that_r_writes_are_no_part_of_a_sif_name(write):
    found = network(write("r.sif", '"a"\t"-a|"\t"b"\n'), directed=True)
    assert (arcs(found), found.edges["sign"].item()) == ({"a>b": 1}, -1)


def test_a_column_of_words_among_scores_asks_for_the_columns(write):
    path = write("s.tsv", "id\tsymbol\tscore\nENSG1\tTP53\t0.5\nENSG2\tKRAS\t0.25\n")
    with pytest.raises(InputError, match="Name the column of genes in"):
        TypeAdapter(Scores).validate_python(path).read()


def test_the_jobs_of_a_run_parse_an_interactome_once(tmp_path):
    (path := tmp_path / "edges.csv").write_text("a,b\nx,y\ny,z\n")
    network = FileNetwork(method="file", path=path)
    with sharing(tmp_path / "work"):
        network.interactome()
        interactomes._read_once.cache_clear()  # as in another process
        path.write_text("a,b\nx,w\n")
        assert network.interactome().genes.tolist() == ["x", "y", "z"]
        assert FileNetwork(method="file", path=path).interactome().genes.tolist() == ["w", "x"]
