"""Tables of genes by samples: their layouts, their size, and what spreadsheets do to them."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.outcomes import Survival
from cohortgraph.data.batches import open_batches
from cohortgraph.data.files import Inventory
from cohortgraph.data.reading import bulk, text
from cohortgraph.data.reading.tables import Spelling, read_table
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError
from cohortgraph.study.cohorts.table_layer import TableLayer
from cohortgraph.study.cohorts.tables import IndividualsTable
from numpy.testing import assert_array_equal
from support import plan, real_data, run_steps


def values(path, **settings):
    layer = TableLayer(kind="table", path=path, **{"individuals_in": "columns", **settings})
    return pd.concat([row for _, row in layer.read(sorted(layer.holdings(Inventory())))])


@pytest.fixture(params=["cell by cell", "in bulk"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "FEWEST_BYTES", 0)
    if request.param == "cell by cell":
        monkeypatch.setattr(bulk, "regular_cells", lambda *_, **__: None)

    def read(content, **settings):
        (tmp_path / "genes.txt").write_text(content)
        return values(tmp_path / "genes.txt", **settings)

    return read


XENA = "sample\ta\tb\n007\t1.5\tNA\ng2\t2\t4\n"
LAYOUTS = {
    "Xena": XENA,
    "GCT 1.2": "#1.2\n2\t2\nName\tDescription\ta\tb\n007\tx y\t1.5\t\ng2\tna\t2\t4\n",
    "GCT 1.3": "#1.3\n2\t2\t1\t1\nid\tsymbol\ta\tb\ndose\tna\t5\t9\n007\tA\t1.5\t\ng2\tB\t2\t4\n",
    "cBioPortal": "Hugo_Symbol\tEntrez_Gene_Id\ta\tb\n007\t10\t1.5\tNA\ng2\t11\t2\t4\n",
    "write.csv": '"","a","b"\n"007",1.5,NA\n"g2",2,4\n',
    "write.table": '"a" "b"\n"007" 1.5 NA\n"g2" 2 4\n',
    "write.csv2": '"";"a";"b"\n"007";1,5;NA\n"g2";2;4\n',
    "title and empty rows": "Expression, log scale\n\n" + XENA.replace("g2", "\t\t\ng2"),
    "pasted": XENA.replace("g2", "sample\ta\tb\ng2"),
    "padded": XENA.replace("\t", " , "),
    "padded quotes": 'gene, a, b\n"007", "1.5", \n"g2", 2, 4\n',
    "unnamed gene": XENA + "\t7\t7\n",
}


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(read, content):
    expected = {"a": {"007": 1.5, "g2": 2}, "b": {"007": -1, "g2": 4}}
    assert read(content).fillna(-1).to_dict("index") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (XENA + "g3\t1\tlow\n", "line 4, column 'b': 'low'"),
        (XENA + "g3\t1\tInf\n", "line 4, column 'b'"),
        (XENA + "g3\t1\n", "line 4: found 2 cells"),
        (XENA + "g2\t2\t5\n", r"lines 3 and 4.*'g2'.*`repeated`"),
        ("a\tb\n1.5\t2\n2.5\t3\n", "first column, 'a', holds measurements"),
        ("gene\ta\ta\ng\t1\t2\n", "2 columns named 'a'"),
        ("gene;a;b\ng;1;2\nh;1.234;2\n", "decimal"),
        (LAYOUTS["GCT 1.2"].replace("2\t2", "3\t2", 1), "declares 3 rows"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_large_table_is_read_in_bulk_and_exactly(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(400, 40))).add_prefix("s")
    frame.rename_axis("gene").to_csv(path := tmp_path / "genes.csv")
    table = read_table(path, "gene", Spelling(), labels=[])
    assert (table.cells.dtypes[1:] == "float64").all()
    assert_array_equal(values(path).loc[frame.columns], frame.T)


@pytest.mark.parametrize("date", ["2-Sep", "01-Mar", "Sep-02", "2020-09-02", "02.09.2020", "43160"])
def test_symbols_that_became_dates(read, date):
    content = f"gene,a\nTP53,1\n{date},2\nSEPT9,3\nMARCH1,4\nDEC1,5\n"
    with pytest.raises(InputError, match=f"{date}.*`date_labels`"):
        read(content)
    assert read(content, date_labels="drop").shape == (1, 4)
    assert read(content, date_labels="keep").shape == (1, 5)


def test_a_table_is_parsed_once_until_it_changes(tmp_path, monkeypatch):
    opened, read_text = [], text.read_text
    monkeypatch.setattr(text, "read_text", lambda path: opened.append(path.name) or read_text(path))
    (tmp_path / "people.csv").write_text("id\na\nb\n")
    (tmp_path / "genes.tsv").write_text(XENA)
    layer = {"kind": "table", "path": "genes.tsv", "individuals_in": "columns"}
    cohort = {"individuals": {"path": "people.csv", "id": "id"}, "layers": {"genes": layer}}
    study = {"name": "s", "cohorts": {"c": cohort}, "batch_size": 1}

    def first_gene():
        run_steps(tmp_path, study)
        jobs = plan(tmp_path, study).jobs
        made = [tmp_path / job["outputs"][0] for name, job in jobs.items() if "read_layer" in name]
        return open_batches(made).arrays["a"][0, 0]

    assert first_gene() == 1.5
    assert opened.count("genes.tsv") == 1
    (tmp_path / "genes.tsv").write_text(XENA.replace("1.5", "2.5"))
    assert first_gene() == 2.5
    layer["transform"] = "binary"
    assert first_gene() == 1
    assert len(list(tmp_path.glob("results/s/.work/*.parsed"))) == 1


PATIENTS = {"ids": {"parts": 3, "replace": {".": "-"}}}
REAL = {
    "acc_mini": (
        "clinical",
        PATIENTS,
        {
            "Mutations": 90,
            "RNASeq2GeneNorm": 79,
            "RPPAArray": 46,
            "gistict": 90,
            "miRNASeqGene": 80,
        },
    ),
    "brca_3omics": ("labels", PATIENTS, {"expression": 348, "methylation": 348, "mirna": 348}),
    "gbm_cancersubtypes": ("survival", {}, {"mrna": 100, "mirna": 100}),
    "kirc_netdx": ("labels", {"repeated": "mean"}, {"expression": 150, "clinical": 150}),
    "medulloblastoma": ("labels", {"repeated": "mean"}, {"expression": 103}),
}


@pytest.mark.parametrize("name", REAL)
def test_real_tables(name):
    people, settings, layers = REAL[name]
    ids = pd.read_table(real_data(f"{name}/{people}.tsv.gz")).iloc[:, 0]
    for layer, count in layers.items():
        found = values(path := real_data(f"{name}/{layer}.tsv.gz"), **settings)
        assert found.index.isin(ids).sum() == count
        expected = pd.read_table(path, index_col=0).groupby(level=0).mean()
        np.testing.assert_allclose(found, expected.loc[found.columns, sorted(expected)].T, 1e-12)


def test_cbioportal_clinical_files(tmp_path):
    above = (
        "#Patient Identifier\tMonths\tStatus\n#Id\tTime\tState\n#STRING\tNUMBER\tSTRING\n#1\t1\t1\n"
    )
    rows = "a\t3.5\t1:DECEASED\nb\t20\t0:LIVING\nc\t[Not Available]\t\n"
    (tmp_path / "patient.txt").write_text(above + "PATIENT_ID\tOS_MONTHS\tOS_STATUS\n" + rows)
    (tmp_path / "sample.txt").write_text(
        above + "PATIENT_ID\tSAMPLE_ID\tSITE\na\ta-01\tx\na\ta-06\tx\n"
    )
    paths = sorted(tmp_path.iterdir())
    roster = Roster.of([IndividualsTable(path=path, id="PATIENT_ID").read() for path in paths])
    outcome = Survival("OS_MONTHS", "OS_STATUS")
    assert outcome.encode(outcome.read(roster).dropna()).tolist() == [[3.5, 1], [20, 0]]
    assert roster.text("SITE")["a"] == "x"
