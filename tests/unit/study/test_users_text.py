"""Users' ids and labels stay text in tables, figures and pages."""

import cohortgraph as cg
import pandas as pd
from cohortgraph.data.results import read_result, write_table
from support import run_steps, save


def test_a_spreadsheet_runs_no_cell(tmp_path):
    ids = ["=1+1", "@SUM(A1)", "-cmd", "'=kept", "-5", "007", "a\tb"]
    write_table(tmp_path / "table.tsv", pd.DataFrame({"id": pd.Categorical(ids), "value": -1.5}))
    written = pd.read_csv(tmp_path / "table.tsv", sep="\t", dtype=str)
    assert written["id"].tolist() == ["'=1+1", "'@SUM(A1)", "'-cmd", "''=kept", *ids[4:]]
    assert set(written["value"]) == {"-1.5"}
    assert read_result(tmp_path / "table.tsv")["id"].tolist() == ids


def test_markup_in_labels_stays_text_and_ids_stay_in_their_folder(tmp_path, study):
    column, label, person = "<b>$\\x$ {y}", "<script>$\\frac$", "../../<i>out"
    people = pd.read_csv(tmp_path / "people.csv").replace({"case": label, "sim00001": person})
    people.rename(columns={"diagnosis": column}).to_csv(tmp_path / "people.csv", index=False)
    genes = (tmp_path / "genes.tsv").read_text()
    (tmp_path / "genes.tsv").write_text(genes.replace("sim00001", person).replace("g9", "=$\\g$"))
    study["features"]["genes"] = {"method": "values", "layer": "genes"}
    study["models"]["genes"] = {"method": "ridge", "features": ["genes"]}
    outcome = {"kind": "binary", "column": column, "positive": label}
    study["analyses"]["severity"] |= {"outcome": outcome, "models": ["average", "genes"]}
    run_steps(tmp_path, study, report=True)
    page = (tmp_path / "results/small/report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page

    model = tmp_path / "results/small/analyses/severity/models/genes"
    cg.predict(model, save(tmp_path, study), cards=tmp_path / "cards")
    (card,) = tmp_path.glob("cards/*out.html")
    assert "<h1>../../&lt;i&gt;out</h1>" in card.read_text(encoding="utf-8")
