"""The files of the tutorial's reader: scans at four sites, tumours, and a questionnaire."""

import numpy as np
import pandas as pd
import pyreadstat
from support import write_cohort

GENES = [f"G{number}" for number in range(20)]


def write(folder):
    write_cohort(folder)
    people = pd.read_csv(folder / "people.csv")
    people.assign(site=list("ABCD") * 12).to_csv(folder / "people.csv", index=False)
    write_cohort(folder / "new", count=3, seed=2)
    new = pd.read_csv(folder / "new/people.csv")
    new[["id", "age", "sex"]].to_csv(folder / "new/people.csv", index=False)
    random = np.random.default_rng(1)
    tumours(folder, random)
    answers = np.digitize(random.normal(size=(200, 5)) + random.normal(size=(200, 1)), [-1, 0, 1])
    survey = pd.DataFrame(answers + 1).add_prefix("cope").assign(sex=[1, 2] * 100)
    labels = {"sex": {1: "men", 2: "women"}}
    pyreadstat.write_sav(survey, folder / "answers.sav", variable_value_labels=labels)


def tumours(folder, random, count=60):
    def save(name, columns):
        pd.DataFrame(columns).to_csv(folder / name, sep="\t", index=False)

    patients = [f"TCGA-OR-A{number:03}" for number in range(count)]
    samples = [f"{patient}-01A-11R" for patient in patients]
    days, age = random.exponential(500, count).round() + 1, random.integers(30, 80, count)
    death = (random.random(count) < 0.7).astype(int)
    save("clinical.tsv", {"patient": patients, "days": days, "death": death, "age": age})
    for name in ("rna", "protein"):
        values = random.lognormal(3, size=(count, len(GENES))).round(2)
        save(f"{name}.tsv", {"gene": GENES, **dict(zip(samples, values, strict=True))})
    mutated = random.choice(GENES, 3 * count)
    save("somatic.maf", {"Hugo_Symbol": mutated, "Tumor_Sample_Barcode": samples * 3})
    save(
        "interactome.tsv", {"gene": GENES * 2, "partner": [*np.roll(GENES, 1), *np.roll(GENES, 5)]}
    )
