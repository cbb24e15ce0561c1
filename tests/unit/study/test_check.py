"""`cohortgraph init` and `cohortgraph check`."""

import re
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from cohortgraph import check, limits
from cohortgraph.cli import main
from cohortgraph.errors import InputError
from cohortgraph.study.study_file import read_study_file
from examples import OUTCOMES, full_cohort
from support import plan, run_steps, save, write_cohort


def spoil(path, change):
    change(pd.read_csv(path, sep="\t", dtype=str)).to_csv(path, sep="\t", index=False)


def test_the_first_study_runs_as_it_is_and_on_files(tmp_path, capsys):
    file = tmp_path / "study.yaml"
    assert main(["init", str(tmp_path)]) == main(["check", str(file)]) == 0
    assert "Analysis diagnosis: 250 of 250 individuals" in capsys.readouterr().out
    edited = re.sub(r" *simulate:.*\n", "", file.read_text()).replace("    #>", "    ")
    file.write_text(edited)
    assert main(["init", str(file)]) == 1
    assert file.read_text() == edited
    write_cohort(tmp_path)
    result = run_steps(tmp_path, read_study_file(file))
    assert result("analyses/diagnosis/predictions.tsv")["id"].nunique() == 48


def test_it_counts_people_and_leaves_no_trace(tmp_path, study):
    (tmp_path / "series/sim00002.tsv").unlink()
    spoil(tmp_path / "series/sim00005.tsv", lambda series: series.map(lambda _: "0"))
    people = pd.read_csv(tmp_path / "people.csv")
    people.loc[[7, 8, 9], "severity"] = np.nan
    people.to_csv(tmp_path / "people.csv", index=False)
    file, before = save(tmp_path, study), set(tmp_path.rglob("*"))
    with chdir(tmp_path):
        found = check(file)
    assert found.problems == []
    assert [line.split(" of ")[0] for line in found.counts] == [
        "Cohort main: 48",
        "  Layer signal: 46",
        "  Layer genes: 48",
        "Analysis severity: 43",
        *found.counts[4:],
    ]
    assert found.counts[2].endswith("10 variables: 'g0', 'g1', 'g2' and 7 more")
    assert "3: severity is missing; 1: no data in the layer signal" in found.counts[3]
    ages = people.dropna(subset="severity").set_index("id").drop(["sim00002", "sim00005"])["age"]
    assert found.counts[5] == f"  age: a number from {ages.min():.4g} to {ages.max():.4g}"
    assert set(tmp_path.rglob("*")) == before
    assert run_steps(tmp_path, study)("analyses/severity/predictions.tsv")["id"].nunique() == 43


def test_problems_of_every_kind_come_at_once_and_each_once(tmp_path, study):
    study["seeed"] = 1
    study["features"]["curves"]["weigthed"] = True
    study["networks"]["other"] = {"method": "pearsn", "layer": "signal"}
    study["features"]["edges"] = {"method": "edges", "network": "other"}
    study["models"]["edges"] = {"method": "ridge", "features": ["edges"]}
    study["models"]["average"]["thresholds"] = "bset"
    study["analyses"]["severity"]["covariates"] = ["aeg", "sexx"]
    study["cohorts"]["main"]["layers"]["genes"]["path"] = "gens.tsv"
    for person in ("sim00001", "sim00030"):
        spoil(tmp_path / f"series/{person}.tsv", lambda series: series.assign(r3="oops"))
    spoil(tmp_path / "series/sim00002.tsv", lambda series: series.rename(columns={"r1": "R_1"}))
    problems = check(save(tmp_path, study)).problems
    expected = ["'seeed'", "'weigthed'", "'pearsn'", "'bset'", "'aeg'", "'sexx'", "'gens.tsv'"]
    expected += ["sim00001.tsv", "sim00030.tsv", "'sim00002' differ from those of most others"]
    assert [sum(words in line for line in problems) for words in expected] == [1] * 10
    assert len(problems) == 10


def test_it_counts_the_classes_of_outcome_and_covariates(tmp_path, study):
    study["analyses"]["severity"] |= {"outcome": OUTCOMES["binary"], "covariates": ["sex"]}
    people = pd.read_csv(tmp_path / "people.csv")
    people.loc[3, "sex"] = np.nan
    people.to_csv(tmp_path / "people.csv", index=False)
    cases, women = people["diagnosis"].eq("case").sum(), people["sex"].eq("female").sum()
    assert check(save(tmp_path, study)).counts[-2:] == [
        f"  diagnosis: case ({cases}), control ({48 - cases})",
        f"  sex: female ({women}), male ({47 - women}); missing for 1",
    ]


def test_a_method_in_the_wrong_section_is_sent_to_its_own(tmp_path, study):
    study["networks"]["space"] = {"method": "tangent", "layer": "signal"}
    study["networks"]["other"] = {"method": "xyzzy", "layer": "signal"}
    misplaced, unknown = check(save(tmp_path, study)).problems
    assert "belongs under `features`" in misplaced
    assert "'lioness'" in unknown
    assert not unknown.endswith("more.")


@pytest.mark.parametrize(
    ("section", "slip", "advice"),
    [
        ("models", {"method": "logistic"}, "Write `linear`"),
        ("models", {"features": ["edges"]}, "Or add it there"),
        ("analyses", {"groups": "site"}, "It belongs under `validation`"),
        ("analyses", {"outcome": "diagnosis"}, "{kind: binary, column:"),
        ("analyses", {"covariates": "age, sex"}, "Write several as [age, sex]"),
        ("analyses", {"validation": {"folds": "leave_one_site_out"}}, "'leave_one_group_out'"),
    ],
)
def test_a_newcomers_slip_gets_its_remedy(tmp_path, study, section, slip, advice):
    next(iter(study[section].values())).update(slip)
    (problem,) = check(save(tmp_path, study)).problems
    assert advice in problem


def test_it_says_how_files_were_read(tmp_path, study, capsys):
    odd = tmp_path / "series/sim00007.tsv"
    pd.read_csv(odd, sep="\t").to_csv(odd, sep=";", decimal=",", index=False)
    assert main(["check", str(save(tmp_path, study))]) == 0
    people, genes, most, other = re.findall("Read (.*)", capsys.readouterr().out)
    assert people.startswith("people.csv: 48 rows")
    assert genes.startswith("genes.tsv: 48 rows, 11 columns")
    assert most.endswith("(and 46 more files alike)")
    assert re.match("series/sim00007.tsv: 80 rows.*separator: ';', decimal: ','", other)


@pytest.fixture
def every_kind(tmp_path):
    cohort = full_cohort(tmp_path, 40)
    links = [f"g{gene}\tg{(gene + step) % 10}\n" for gene in range(10) for step in (1, 3)]
    (tmp_path / "links.tsv").write_text("a\tb\n" + "".join(links))
    nbs = {"method": "nbs", "layer": "variants", "interactome": "links", "min_genes": 2}
    analyses = {
        "prediction": {"outcome": OUTCOMES["binary"], "models": ["ridge"]},
        "associations": {"outcome": OUTCOMES["continuous"], "features": ["genes"]},
        "structure": {"networks": ["items"], "groups": "sex", "equal_size": True},
        "subtypes": {"find": nbs, "number": 2},
        "ranking": {
            "interactome": "links",
            "evidence": {"mutated": {"layer": "variants"}},
            "methods": {"dmfind": {"method": "dmfind", "scores": "mutated"}},
        },
    }
    return {
        "name": "all",
        "cohorts": {"main": cohort},
        "networks": {
            "links": {"method": "file", "path": "links.tsv"},
            "items": {"method": "ebic_glasso", "layer": "items"},
        },
        "features": {"genes": {"method": "values", "layer": "genes"}},
        "models": {"ridge": {"method": "ridge", "features": ["genes"]}},
        "analyses": {
            **{kind: {"kind": kind, "cohort": "main", **more} for kind, more in analyses.items()},
            "simulation": {"kind": "simulation"},
        },
    }


def test_each_analysis_is_counted_as_its_job_selects(tmp_path, every_kind):
    found = check(save(tmp_path, every_kind))
    assert found.problems == []
    counts = dict(re.findall(r"Analysis (\w+): (\d+) of 40", "\n".join(found.counts)))
    genes = pd.read_csv(tmp_path / "variants.csv")["id"].value_counts()
    assert int(counts.pop("subtypes")) == (genes >= 2).sum() < 40
    sexes = pd.read_csv(tmp_path / "people.csv")["sex"].value_counts()
    assert int(counts.pop("structure")) == 2 * sexes.min() < 40
    assert counts == dict.fromkeys(["prediction", "associations", "ranking"], "40")


def test_a_fault_in_every_kind_of_analysis_comes_once(tmp_path, every_kind):
    analyses = every_kind["analyses"]
    analyses["prediction"]["covariates"] = ["aeg"]
    analyses["associations"]["where"] = {"sex": "femal"}
    analyses["structure"]["communities"] = {"first": ["g1", "g77"]}
    analyses["subtypes"]["find"]["min_genes"] = "two"  # its default would leave nobody
    analyses["ranking"]["cohort"] = "mian"  # without one, its evidence would be at fault too
    analyses["simulation"]["replicates"] = 1
    problems = check(save(tmp_path, every_kind)).problems
    assert sorted(re.search(r"analyses\.(\w+)", each)[1] for each in problems) == sorted(analyses)


@pytest.mark.parametrize("setting", ["kind", "path", "gene"])
def test_what_rests_on_a_faulty_layer_is_not_blamed(tmp_path, every_kind, setting):
    every_kind["cohorts"]["main"]["layers"]["variants"][setting] = "wrong"
    (problem,) = check(save(tmp_path, every_kind)).problems
    assert "layers.variants" in problem


def test_a_job_on_a_layer_of_the_wrong_kind_does_not_hide_the_fault(tmp_path, every_kind):
    every_kind["analyses"]["subtypes"]["find"]["layer"] = "signal"
    (problem,) = check(save(tmp_path, every_kind)).problems
    assert "only a table or mutations can go with the interactome" in problem


def test_layers_are_read_though_the_table_is_not(tmp_path, study):
    study["cohorts"]["main"]["individuals"]["id"] = "subject"
    spoil(tmp_path / "series/sim00009.tsv", lambda series: series.assign(r3="oops"))
    first, second = check(save(tmp_path, study)).problems
    assert "'subject'" in first
    assert "sim00009.tsv" in second


def test_names_that_would_share_a_file_are_refused(tmp_path, study):
    study["analyses"]["Severity"] = study["analyses"]["severity"]
    with pytest.raises(InputError, match="take the place of those of 'severity'"):
        plan(tmp_path, study)


def test_a_run_never_replaces_or_moves_an_input(tmp_path, study):
    study["cohorts"]["main"] = write_cohort(tmp_path / "results/small/features")
    with pytest.raises(InputError, match="inside its own results"):
        plan(tmp_path, study)


@pytest.mark.parametrize(
    ("nodes", "network", "message"),
    [
        (50_001, "lioness", "50,001 nodes is past the limit of 50,000"),
        (9000, "lioness", "would take at least 1 GB"),
        (9000, "pearson", "would take at least 1 GB"),
    ],
)
def test_too_large_a_network_is_refused(tmp_path, study, monkeypatch, nodes, network, message):
    monkeypatch.setattr(limits, "_memory", lambda: 10**8)
    ids = [f"sim0000{number}" for number in range(1, 7)]
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(6, nodes)), ids).add_prefix("g")
    if network == "lioness":
        values.T.to_csv(tmp_path / "wide.csv", index_label="gene")
        layer = {"kind": "table", "path": "wide.csv", "id": "gene", "individuals_in": "columns"}
        study["networks"]["lioness"] = {"method": "lioness", "of": "pearson"}
        study["write_fitted"] = ["curves"]
    else:
        values.to_csv(tmp_path / "wide_sim00001.csv", index=False)
        layer = {"kind": "timeseries", "path": "wide_{id}.csv", "min_time_points": 3}
    study["cohorts"]["main"]["layers"], study["analyses"] = {"signal": layer}, {}
    study["features"]["curves"]["network"] = network
    (problem,) = check(save(tmp_path, study)).problems
    assert message in problem
    with pytest.raises(InputError, match=message):
        run_steps(tmp_path, study)
