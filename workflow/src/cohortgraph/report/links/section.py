"""What the page says about a links analysis."""

from collections.abc import Iterator

from cohortgraph.report.blocks import Finding, Section, Table
from cohortgraph.report.links.scores import CODES, FINE, RECALL, TARGETS, contest
from cohortgraph.report.people import took_part
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import number, with_interval
from cohortgraph.study.links.analysis import Links

PAIRS_SHOWN = 20


def section(name: str, analysis: Links, results: AnalysisResults) -> Section:
    return Section(
        [_finding(analysis, results)],
        list(_notes(analysis, results)),
        tables=[
            _sought(analysis, results),
            *_all_measures(analysis, results),
            *(_missing_pairs(results) if analysis.question == "pairs" else ()),
            *took_part(results),
            _choices(results),
        ],
    )


def _finding(analysis: Links, results: AnalysisResults) -> Finding:
    size, measure = results["targets"].iloc[0], f"Recall at {analysis.top}"
    found, rare = (contest(results, f"{RECALL}{analysis.top}", each) for each in ("all", "rare"))
    header, rows = found.header(measure), found.rows()
    if len(among_rare := rare.scores["estimate"]):
        header.append("Among rare codes")
        rows = {name: [*row, number(among_rare[name], FINE)] for name, row in rows.items()}
    sought, whose = TARGETS[size["target"]], "code" if analysis.question == "pairs" else "patient"
    crowded = " So long a list holds most candidates and hides differences: lower `top`."
    return Finding(
        f"Finding {sought} of {size['rows']:,} {whose}s in {results.cohort}",
        found.headline(f" at finding {sought}"),
        f"{measure} is the share of a {whose}'s {sought} that are among the first "
        f"{analysis.top} of about {size['candidates']:,.0f} candidates. Popularity ranks the "
        "commonest first, and the ridge baseline is a ridge regression that uses no graph method."
        + crowded
        * bool(2 * analysis.top > size["candidates"]),
        Table("", header, list(rows.values())),
        found.gist(measure),
    )


def _sought(analysis: Links, results: AnalysisResults) -> Table:
    counts = ["rows", "links", "candidates", "unranked"]
    rows = [
        [
            f"{TARGETS[row['target']].capitalize()}: {row['codes']}",
            *(f"{row[c]:,.0f}" for c in counts),
        ]
        for _, row in results["targets"].iterrows()
    ]
    whose = "Codes" if analysis.question == "pairs" else "Patients"
    return Table(
        "What there was to find",
        ["", f"{whose} with any", "Links", "Candidates (median)", "Not ranked"],
        rows,
        f"A code is rare if less than {100 * analysis.rare:g}% of the training patients have it. "
        + (
            "A pair counts from both ends, and in each fold that seeks it."
            if analysis.question == "pairs"
            else "One that too few of them have is not ranked, and counts as missed."
        ),
    )


def _notes(analysis: Links, results: AnalysisResults) -> Iterator[str]:
    if analysis.question == "pairs":
        yield "The pairs to find come from other patients than the graph that the methods saw."
        return
    yield (
        "Only patients with a code after their index are learnt from and judged, so a ranking "
        "says what a patient will have if they return, and not whether they will."
    )
    for target in analysis.targets:
        if target not in set(results["targets"]["target"]):
            yield f"There are too few {TARGETS[target]} to score."


def _all_measures(analysis: Links, results: AnalysisResults) -> Iterator[Table]:
    measures = {f"{RECALL}{k}": f"Recall at {k}" for k in (min(analysis.cutoffs), analysis.top)}
    measures |= {"reciprocal_rank": "Reciprocal rank", "auc": "AUC"}
    tables = results["performance"].groupby(["target", "codes"], sort=False)
    for (target, codes), table in tables:
        scores = table.set_index(["method", "measure"])
        rows = [
            [name, *(with_interval(scores.loc[name, each], scale=FINE) for each in measures)]
            for name in table["method"].unique()
        ]
        note = "They are ranked among the patient's own codes, so a long list holds them all."
        yield Table(
            f"{TARGETS[target].capitalize()}: {CODES[codes].lower()}",
            ["", *measures.values()],
            rows,
            note * (target == "repeated"),
            folded=True,
        )


def _missing_pairs(results: AnalysisResults) -> Iterator[Table]:
    for name, table in results.grouped("top_codes", "method").items():
        table = table.sort_values("score", ascending=False, kind="stable")
        table = table[~table[["code", "partner"]].apply(frozenset, axis=1).duplicated()]
        rows = [
            [row.code, row.partner, f"{row.score:.3g}"]
            for row in table.head(PAIRS_SHOWN).itertuples()
        ]
        caption = f"The likeliest pairs that the whole cohort's network lacks, by {name}"
        yield Table(caption, ["Code", "Partner", "Score"], rows, folded=True)


def _choices(results: AnalysisResults) -> Table:
    table = results["choices"].query("fold > 0")
    rows = [
        [name, target, setting, ", ".join(own["value"].astype("str").str.removesuffix(".0"))]
        for (name, target, setting), own in table.groupby(
            ["method", "target", "setting"], sort=False
        )
    ]
    header = ["", "Target", "Setting", "In each fold"]
    return Table("The settings that the training data chose", header, rows, folded=True)
