"""A recipe as its user copies it, with the real data where it looks for them."""

import gzip
import hashlib

import pandas as pd
import rdata
import yaml
from cohortgraph.study.shipped import copy_recipe
from support import real_data


def recipe_in(folder, name, *linked):
    """Its settings. Each of `linked` names real data that are already in the recipe's form."""
    copy_recipe(name, folder / "study.yaml")
    (folder / "resources").mkdir()
    for data in linked:
        (folder / "resources" / data).symlink_to(real_data(data))
    return yaml.safe_load((folder / "study.yaml").read_bytes())


def manifest_of(folder, study):
    """The files that a recipe would download, by their names in its manifest."""
    source = next(iter(study["cohorts"].values()))["download"]
    names = pd.read_csv(folder / source["manifest"], sep="\t")["path"]
    return {name: folder / source["folder"] / name for name in names}


def unpack(packed, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.decompress(packed.read_bytes()))


def save_as_r(folder, path, objects):
    """Our copies of some R data are text, so this stands in for the file, in the manifest too."""
    path.parent.mkdir(parents=True, exist_ok=True)
    rdata.write_rda(path, objects, compression=None)
    (manifest,) = folder.glob("*.manifest.tsv")
    files = pd.read_csv(manifest, sep="\t")
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    files.loc[files["path"].str.endswith(path.name), "sha256"] = checksum
    files.to_csv(manifest, sep="\t", index=False)


def r_frame(path, **options):
    table = pd.read_csv(path, **options)
    table = table.astype(dict.fromkeys(table.select_dtypes("number"), float))
    table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
    return table.set_axis(table.index.astype(object) if options.get("index_col") else table.index)


def mini_acc():
    """Lists, with the tables under the names that they have in the MultiAssayExperiment."""

    def assay(name):
        return r_frame(real_data("acc_mini") / f"{name}.tsv.gz", sep="\t", index_col="feature")

    parts = {
        name: {"exprs": assay(name)} for name in ("RNASeq2GeneNorm", "miRNASeqGene", "RPPAArray")
    }
    parts |= {"gistict": [assay("gistict")], "Mutations": assay("Mutations")}
    return {
        "miniACC": parts | {"colData": r_frame(real_data("acc_mini/clinical.tsv.gz"), sep="\t")}
    }
