"""A small file of each kind that the page on inputs names."""

import numpy as np
import pandas as pd

PEOPLE = [f"{number:02}" for number in range(1, 7)]
NODES, GENES = list("abcd"), ["TP53", "KRAS", "MDM2", "EGFR"]
MOTION = [f"{kind}_{axis}" for kind in ("trans", "rot") for axis in "xyz"]


def write(folder):
    random = np.random.default_rng(1)

    def save(name, table, **options):
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        separator = {".csv": ",", ".txt": " "}.get(path.suffixes[-1 - name.endswith("gz")], "\t")
        pd.DataFrame(table).to_csv(path, **{"sep": separator, "index": False, **options})

    def noise(rows, columns):
        return pd.DataFrame(random.normal(size=(rows, len(columns))).round(4), columns=columns)

    for writer in (tables, series, genes, records):
        writer(folder, save, noise)


def tables(folder, save, noise):
    people = noise(6, ["after", "before", "scan_quality"]).assign(
        patient=PEOPLE,
        days_to_death=[100, -9999, None, 30, None, None],
        days_to_last_visit=400,
        dx=[1, 2, 9, 1, 2, 1],
        **dict.fromkeys(["q1", "q2", "q3"], (1, 2, 3, 4, 5, 3)),
        mean_fd=0.1,
        site=["NYU", "USM"] * 3,
        scanner=["old", *["new"] * 5],
        age=range(20, 26),
        comment="none",
    )
    people.to_excel(folder / "people.xlsx", index=False)
    save("expression.tsv.gz", noise(4, PEOPLE).set_axis(pd.Index(GENES, name="gene")), index=True)
    save("answers.csv", dict.fromkeys(["phq1", "phq2", "gad1"], ("never", "sometimes", "often")))


def series(folder, save, noise):
    prompts = pd.MultiIndex.from_product(
        [PEOPLE, ["before", "after"], ["2020-01-01", "2020-01-02"], range(1, 6)],
        names=["person", "period", "date", "prompt"],
    )
    moods = noise(len(prompts), ["cheerful", "worried", "sad", "relaxed"])
    save("diary.csv", moods.set_axis(prompts), index=True)
    save("bids/participants.tsv", {"participant_id": [f"sub-{each}" for each in PEOPLE]})
    pairs = {"from": list("aab"), "to": list("bcc"), "count": [3, 5, 2]}
    save("edges.tsv", pd.concat(pd.DataFrame(pairs | {"person": each}) for each in PEOPLE))
    for person in PEOPLE:
        for scan in (f"sub-{person}_run-{run}" for run in (1, 2)):
            save(f"series/{scan}_timeseries.tsv", noise(30, NODES))
            confounds = noise(30, [*MOTION, "csf", "white_matter", "cosine00"])
            confounds["framewise_displacement"] = 0.1 + (confounds.index == 9)
            save(f"fmriprep/{scan}_desc-confounds_timeseries.tsv", confounds)
            save(f"flags/{scan}.txt", [1] + [0] * 29, header=False)
        save(f"connectomes/{person}.csv", noise(30, NODES).cov().abs(), index=True)
        stem = f"derivatives/xcp_d/sub-{person}/func/sub-{person}_task-rest_atlas-Gordon_stat"
        save(f"{stem}-mean_timeseries.tsv", signal := noise(30, NODES))
        save(f"{stem}-pearsoncorrelation_relmat.tsv", signal.corr().rename_axis("Node"), index=True)


def genes(folder, save, noise):
    patients, proteins = [f"TCGA-AA-{n:04}" for n in range(4)], [f"9606.P{n}" for n in range(4)]
    save("clinical.tsv", {"patient": patients, "age": range(50, 54)})
    variants = {"Hugo_Symbol": GENES, "Variant_Classification": "Missense_Mutation"}
    save("somatic.maf.gz", variants | {"Tumor_Sample_Barcode": [f"{p}-01A" for p in patients]})
    save("pairs.txt", zip(patients, GENES, strict=True), header=False)
    links = {"protein1": proteins[:3], "protein2": proteins[1:], "combined_score": [900, 800, 400]}
    save("9606.protein.links.v12.0.txt.gz", links)
    names = {"#string_protein_id": proteins, "preferred_name": GENES}
    save("9606.protein.info.v12.0.txt.gz", names, sep="\t")
    aliases = {
        "#tax_id": 9606,
        "GeneID": range(4),
        "Symbol": GENES,
        "Synonyms": "-",
        "dbXrefs": "-",
    }
    save("Homo_sapiens.gene_info.gz", aliases)


def records(folder, save, noise):
    ids = np.arange(1, 61)
    people = {"subject_id": ids, "gender": ["F", "M", "M"] * 20, "anchor_age": 40 + ids % 23}
    save("mimic-iv/hosp/patients.csv", people | {"anchor_year": 2150, "dod": None})
    days = np.tile(["2150-01-01", "2150-06-01", "2152-01-01"], 60)
    stays = {"subject_id": ids.repeat(3), "hadm_id": range(180)}
    save("mimic-iv/hosp/admissions.csv", stays | {"admittime": days, "dischtime": days})
    codes = np.where(noise(180, ["x"])["x"] > 0, "E119", "I10").astype(object)
    codes[1::6] = "I509"
    save("mimic-iv/hosp/diagnoses_icd.csv", stays | {"icd_code": codes, "icd_version": 10})
    claims = {"patient": ids.repeat(3), "discharge_date": days, "hospital": "A"}
    save("inpatient.csv", claims | {"dx1": "4280", "dx2": "25000", "pr1": "3893"})
    dates = {"born": "2100-01-01", "died": None, "enrolled_until": "2153-01-01"}
    save("members.csv", {"patient": ids} | dates)
