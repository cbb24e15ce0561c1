"""A study file means what its author typed, and has limits."""

import pytest
from cohortgraph.errors import InputError
from cohortgraph.study.study import load_study
from cohortgraph.study.study_file import read_study_file

STUDY = """name: 007
seed: 010
cohorts:
  clinic:
    individuals:
      path: people.csv
      id: id
      missing: [NO, off, 1.10, 0027, 12:30, 2020-02-30, 1e5, true]
      where: {age: {min: 18.50, max: 1e2}}
    layers: {bold: {kind: timeseries, path: "{id}.tsv"}}
networks:
  pearson: {method: pearson, layer: bold}
features:
  curves:
    method: graph
    network: pearson
    weighted: yes
    sparsify: {method: density, grid: {start: 0.10, stop: .30, step: 0.10}}
    metrics: [clustering]
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "study.yaml").write_bytes(text.encode(encoding))
    return read_study_file(tmp_path / "study.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_codes_stay_as_typed_and_numbers_are_numbers(tmp_path, encoding):
    study = load_study(read(tmp_path, STUDY.replace("\n", "\r\n"), encoding), tmp_path)
    (table,) = study.cohorts["clinic"].individuals
    assert (study.name, study.seed) == ("007", 10)
    assert table.missing["*"] == ["NO", "off", "1.10", "0027", "12:30", "2020-02-30", "1e5", "true"]
    assert (table.where["age"].min, table.where["age"].max) == (18.5, 100)
    assert (study.features["curves"].grid, study.features["curves"].weighted) == (
        [0.1, 0.2, 0.3],
        True,
    )


DOUBLING = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(24))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: a\nseed: 1\nseed: 2\n", "line 3: 'seed' is given twice"),
        ("name: a\ncohorts:\n\tmain: 1\n", "line 3: .* not tabs"),
        ("name: a\nlayer: {path: series/{id}.tsv}\n", "line 2: .* in quotes"),
        ("name: a\npath: {id}\nother: {{id}}\n", "line 3: .* in quotes"),
        ('name: a\npath: "C:\\data"\n', "line 2: .* with /"),
        ("name: a\n  seed: 1\n", "line 2: .* indentation"),
        ("name: !!python/name:os.getcwd\n", "line 1: It is not valid YAML"),
        ("name:\xa0a # first\nseed: 1\n", "line 2: .* no-break space"),
        ("# nothing\n", "holds no settings"),
        ("a: " + "[" * 5000 + "]" * 5000, "more than 30 deep"),
        ("a: &a [*a]", "more than 30 deep"),
        (DOUBLING, "more than 200,000 values"),
        ("#" * 2_000_001, "larger than 2 MB"),
    ],
    ids=range(13),
)
def test_what_cannot_be_meant_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(InputError, match="UTF-8"):
        read(tmp_path, "name: Zürich\n", "cp1252")
