"""Tables of individuals and table layers, as people's programs write them."""

import gzip

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.files import Inventory
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError
from cohortgraph.study.cohorts.table_layer import TableLayer
from cohortgraph.study.cohorts.tables import IndividualsTable
from numpy.testing import assert_allclose, assert_array_equal

PEOPLE = "id,age,site\n001,34.5,Zürich\n002,-41,New York\n003,,None\n"


@pytest.fixture
def sheet(tmp_path):
    def read(content, name="people.csv", **settings):
        (path := tmp_path / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return IndividualsTable(**{"path": path, "id": "id", **settings}).read()

    return read


@pytest.fixture
def roster(sheet):
    return lambda *arguments, **settings: Roster.of([sheet(*arguments, **settings)])


@pytest.fixture
def layer(tmp_path):
    def read(content, **settings):
        (path := tmp_path / "layer.txt").write_text(content)
        made = TableLayer(kind="table", path=path, **settings)
        people = made.read(sorted(made.holdings(Inventory())))
        return {person: row.iloc[0].to_dict() for person, row in people}

    return read


SPELLINGS = {
    "plain": PEOPLE,
    "tabs": PEOPLE.replace(",", "\t"),
    "decimal commas": PEOPLE.replace(",", ";").replace(".", ","),
    "bare CR": PEOPLE.replace("\n", "\r"),
    "BOM and CRLF": PEOPLE.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": PEOPLE.encode("utf-16"),
    "Windows-1252": PEOPLE.encode("cp1252"),
    "capitals": PEOPLE.replace("id,age,site", "ID,AGE,Site"),
    "titles": "Each id once,,\n\n" + PEOPLE + ",,\n",
    "comments": "#Patient,id,Place\n" + PEOPLE,
    "trailing separators": PEOPLE.replace("\n", ",\n"),
    "padding": PEOPLE.replace(",", " , "),
    "minus sign": PEOPLE.replace("-", "\N{MINUS SIGN}"),
    "repeated header": PEOPLE.replace("003", "id,age,site\n003"),
    "R": '"id" "age" "site"\n"1" "001" 34.5 "Zürich"\n"2" "002" -41 "New York"\n"3" "003" NA None',
    "quoted header": PEOPLE.replace("\n", ",x\n").replace("site,x", 'site,"a; b\nc"'),
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_spelling_changes_nothing(roster, content):
    people = roster(content)
    assert people.ids.tolist() == ["001", "002", "003"]
    assert_array_equal(people.typed("age"), [34.5, -41, np.nan])
    assert people.typed("site").tolist() == ["Zürich", "New York", "None"]


def test_an_accent_far_down_is_decoded(roster):
    rows = "id,site\n" + "".join(f"p{number},Oslo\n" for number in range(900)) + "z,Zürich\n"
    for encoding in ("utf-8", "cp1252"):
        assert roster(rows.encode(encoding)).text("site")["z"] == "Zürich"


def test_gzip_and_a_file_without_header(roster):
    people = roster(gzip.compress(b"a,1\nb,2\n"), "people.csv.gz", names=["id", "age"])
    assert people.numbers("age").to_dict() == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,age\n", "no rows"),
        ("IDs,age\na,1\n", "Did you mean 'IDs'"),
        ("id,Age,AGE\na,1,2\n", "no column 'age'"),
        ("id,age\na,1\nb,1,2\nc,3\n", "line 3: found 3 cells"),
        ('id,age,note\na,1,"open\nb,2,x\n', "line 2.*never closes"),
        ("id,age,age\na,1,2\n", "2 columns named 'age'"),
        ("id,age\na,1\nb,about 3\n", "line 3, column 'age': 'about 3'"),
        ("id,age\na,inf\n", "'inf' is not a number"),
        ('id,age\na,1.5\nb,"1,200.5"\n', "line 3.*decimal"),
        ("id;age\na;1,234\n", "decimal"),
        ("id,age\na,1\nb,2\nTotal,3\n", "line 4.*sum of the others"),
        ("id,age\na,1\na,2\n", "1.0 on line 2 and 2.0 on line 3"),
    ],
)
def test_doubtful_files_are_refused(roster, content, message):
    with pytest.raises(InputError, match=message):
        roster(content).numbers("age")


def test_settings_find_columns_in_another_case(roster):
    settings = {"missing": {"Age": 0}, "where": {"site": "x"}, "derive": {"n": {"sum": "q"}}}
    people = roster("ID,AGE,SITE,Q\na,0,x,1\nb,30,x,2\nc,40,y,3\n", **settings)
    assert people.numbers("age").dropna().to_dict() == {"b": 30, "c": 40}
    assert people.exclusions.index.tolist() == ["c"]
    with pytest.raises(InputError, match="one column 'age' and 'AGE'"):
        people.only(["b"]).numbers("AGE")


def test_numbers_in_brackets_are_no_categories(roster):
    with pytest.raises(InputError, match="not a number"):
        roster("id,gain\na,(1.5)\nb,(2)\nc,3\n").typed("gain")


def test_r_files(tmp_path, roster):
    import rdata

    frame = pd.DataFrame({"id": [7, 8], "age": [1.5, -9], "sex": pd.Categorical(["f", None])})
    rdata.write_rds(tmp_path / "one.rds", frame)
    people = roster((tmp_path / "one.rds").read_bytes(), "one.rds", missing=-9)
    assert people.numbers("age").dropna().to_dict() == {"7": 1.5}
    assert people.text("sex").dropna().to_dict() == {"7": "f"}
    rdata.write_rda(tmp_path / "two.rda", {"a": frame, "b": frame})
    with pytest.raises(InputError, match="Name one of them under `object`"):
        roster((tmp_path / "two.rda").read_bytes(), "two.rda")
    with pytest.raises(InputError, match=r"cannot be read in the format .r."):
        roster(PEOPLE, "text.rda")


def test_repeated_variables_may_be_averaged(layer):
    found = layer("gene,a\ng,1\ng,2\n", id="gene", individuals_in="columns", repeated="mean")
    assert found == {"a": {"g": 1.5}}


def test_decimal_settles_a_doubt(roster):
    assert roster("id;age\na;1,234\n", decimal=",").numbers("age")["a"] == 1.234


def test_missing_codes_for_all_columns_or_one(roster):
    content = "id,a,b\nx,-9.0,-9\ny,refused,2\nnone,1,1\n"
    everywhere = roster(content, missing=[-9, "refused", "none"])
    assert everywhere.numbers("a").isna().all()
    assert [line for _, line in everywhere.rows_without_id()] == [4]
    assert roster(content, missing={"a": [-9]}, not_missing=-9).numbers("b")["x"] == -9


def test_where_gives_the_first_reason(roster):
    content = "id,fd,site\na,0.2,NYU\nb,0.3,UM\nc,,nyu\nd,0.1,UM\n"
    assert roster(content, where={"fd": {"max": 0.2}, "site": "NYU"}).exclusions.to_dict() == {
        "b": "fd is above 0.2",
        "c": "fd is missing",
        "d": "site is not a kept value",
    }
    with pytest.raises(InputError, match="never holds 'NYUU'"):
        roster(content, where={"site": "NYUU"})


def test_repeated_rows_collapse_and_where_picks_a_visit(roster):
    content = "id,visit,sex,score\na,1,f,3\na,2,,4\nb,1,m,5\n"
    assert roster(content).text("sex").tolist() == ["f", "m"]
    second = roster(content, where={"visit": 2})
    assert second.numbers("score")["a"] == 4
    assert second.exclusions.index.tolist() == ["b"]


def test_derived_columns(roster):
    derive = {
        "first": {"coalesce": ["q2", "q1"]},
        "group": {"recode": "sex", "values": {1: "male", 2: None}},
        "total": {"sum": ["q1", "q2"], "reversed": "q2", "scale": [1, 5], "max_missing": 1},
        "mean": {"mean": ["q1", "q2"]},
        "change": {"difference": ["total", "q1"]},
    }
    people = roster("id;sex;q1;q2\na;1;1,5;2\nb;2;4;\n", derive=derive)
    assert people.text("group").fillna("").tolist() == ["male", ""]
    expected = {"first": [2, 4], "total": [5.5, 8], "mean": [1.75, np.nan], "change": [4, 4]}
    for column, values in expected.items():
        assert_allclose(people.numbers(column), values)


def test_coalesce_keeps_decimal_commas(roster):
    people = roster("id;a;b\nx;1,5;\ny;;2,25\n", derive={"c": {"coalesce": ["a", "b"]}})
    assert people.numbers("c").tolist() == [1.5, 2.25]


@pytest.mark.parametrize(
    ("derivation", "message"),
    [
        ({"recode": "q", "values": {1: "a"}}, "line 3: '9'"),
        ({"mean": "q", "scale": [1, 5]}, "9 is outside the scale"),
    ],
)
def test_derivation_refuses_unforeseen_values(roster, derivation, message):
    with pytest.raises(InputError, match=message):
        roster("id,q\na,1\nb,9\n", derive={"new": derivation})


def test_tables_join_by_id(sheet):
    first = sheet("id,age\nb,2\na,1\n")
    second = sheet("who,score,age\nc,30,3\na,10,7\n", "more.csv", id="who")
    both = Roster.of([first, second])
    assert_array_equal(both.numbers("score"), [10, np.nan, 30])
    with pytest.raises(InputError, match="leave it out with `columns`"):
        both.numbers("age")
    chosen = sheet("who,score,age\na,10,7\n", "more.csv", id="who", columns="score")
    assert Roster.of([first, chosen]).numbers("age").tolist() == [1, 2]
    with pytest.raises(InputError, match="nearly match"):
        Roster.of([sheet("id\n007\n"), sheet("id\n7\n", "more.csv")])


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("id,g2,g1\nb,4,3\na,2,1\na,2,\n", {"id": "id"}),
        ('"","g1","g2"\n"a",1,2\n"b",3,4\n', {"id": ""}),
        ("a b\ng1 1 3\ng2 2 4\n", {"id": "", "individuals_in": "columns"}),
        (
            "#1.2\n2\t2\nName\tDescription\ta\tb\ng1\tx\t1\t3\ng2\ty\t2\t4\n",
            {"id": "Name", "individuals_in": "columns", "ignore": "Description"},
        ),
    ],
)
def test_table_layouts(layer, content, settings):
    assert layer(content, **settings) == {"a": {"g1": 1, "g2": 2}, "b": {"g1": 3, "g2": 4}}


@pytest.mark.parametrize(
    ("transform", "expected"),
    [("log1p", np.log([1, 8, 4])), ("rank", [1 / 3, 1, 2 / 3]), ("binary", [0, 1, 1])],
)
def test_transforms_see_one_individual(layer, transform, expected):
    found = layer("id,x,y,z\na,0,7,3\nb,9,9,1\n", id="id", transform=transform)
    assert_allclose(list(found["a"].values()), expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,x\na,1\na,2\n", "lines 2 and 3"),
        ("id,x\n,1\n", "no row with"),
        ("id,x\na,-1\n", "log1p is for counts"),
    ],
)
def test_table_layer_refusals(layer, content, message):
    with pytest.raises(InputError, match=message):
        layer(content, id="id", transform="log1p")
