"""The command line."""

import argparse
import os
import sys
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path

from cohortgraph import __version__
from cohortgraph.errors import InputError, in_plain_words, number_of
from cohortgraph.study import shipped

FIRST_STEPS = """a first study:
  cohortgraph init
  cohortgraph run study.yaml
  cohortgraph manual tutorial"""


def parser() -> argparse.ArgumentParser:
    as_written = argparse.RawDescriptionHelpFormatter
    top = argparse.ArgumentParser(
        prog="cohortgraph",
        description="Predict clinical outcomes from networks. A study is one YAML file.",
        epilog=FIRST_STEPS,
        formatter_class=as_written,
    )
    top.add_argument("--version", action="version", version=__version__)
    top.set_defaults(command=lambda _: top.print_help())
    commands = top.add_subparsers(metavar="COMMAND")

    def command(function: Callable[[argparse.Namespace], None]) -> Callable[..., object]:
        """Its docstring is its help."""
        summary, _, more = (function.__doc__ or "").partition("\n")
        added = commands.add_parser(
            function.__name__,
            help=summary,
            description=f"{summary}\n{textwrap.dedent(more)}",
            formatter_class=as_written,
        )
        added.set_defaults(command=function)
        return added.add_argument

    takes = command(init)
    takes("study", type=Path, nargs="?", default="study.yaml", help="its path (study.yaml)")
    takes("--recipe", default=shipped.FIRST, help="one that `cohortgraph recipes` lists")
    command(check)("study", type=Path, help="the study file")
    takes = command(run)
    takes("study", type=Path, help="the study file")
    takes("rest", nargs=argparse.REMAINDER, help="Snakemake's options")
    takes = command(predict)
    takes("model", type=Path, help="results/STUDY/analyses/ANALYSIS/models/MODEL")
    takes("study", type=Path, help="a study file that describes their cohort")
    takes("--cohort", help="its name there, if the file has several")
    takes("--output", type=Path, default="scores.tsv", help="the table to write (scores.tsv)")
    takes("--cards", type=Path, help="a folder to write a page an individual into")
    takes("--code", type=Path, action="append", default=[], help="a file of your own methods")
    command(recipes)
    command(manual)("word", nargs="?", help="a page, a method or a setting")
    return top


def init(options: argparse.Namespace) -> None:
    """Write a commented study file to start from."""
    file = options.study / "study.yaml" if options.study.is_dir() else options.study
    shipped.copy_recipe(options.recipe, file)
    if options.recipe != shipped.FIRST:
        print(*shipped.opening(file), "", sep="\n")
    print(f"Wrote {file}. Next: cohortgraph run {file}")


def check(options: argparse.Namespace) -> None:
    """Read a study's files, count who takes part, and list all problems.

    It fits nothing, writes nothing and downloads nothing. The status is 1 if it finds a problem.
    """
    from cohortgraph.steps import check

    found = check.check(options.study)
    print(*(f"Read {line}" for line in found.reading), "", *found.counts, sep="\n", flush=True)
    if found.problems:
        listed = "".join(f"\n- {problem}" for problem in found.problems)
        count = number_of(len(found.problems), "problem")
        raise InputError(f"\n{count}, which may change the counts:{listed}")
    print("\nNo problem was found.")


def run(options: argparse.Namespace) -> None:
    """Run a study, or what has changed in it.

    Results go to results/NAME/, where report.html comes first. After the study file may come:

      --cores N          use fewer cores than all
      --directory DIR    put results/ there
      --config seed=2    change a setting of the top level
      --dry-run          list the jobs that would run
      --profile slurm    run on a cluster

    Any option of Snakemake's will do. With one beyond the first three, Snakemake tells of each job.
    """
    known = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    known.add_argument("--config", "-C", nargs="*", default=[])
    known.add_argument("--profile", action="append", default=[])
    given, rest = known.parse_known_args(options.rest)
    if not (given.profile or any(word.startswith(("--executor", "-e")) for word in rest)):
        given.profile = [os.getenv("SNAKEMAKE_PROFILE") or "laptop"]
    known.add_argument("--cores", "-c", "--directory", "-d", nargs="?")
    is_plain = given.profile == ["laptop"] and not known.parse_known_args(rest)[1]
    for profile in given.profile:
        ours = shipped.ROOT / "workflow" / "profiles" / profile
        is_ours = ours.is_dir() and not Path(profile).exists()
        rest += ["--profile", str(ours) if is_ours else profile]
    # Snakemake parses the value as YAML, which a URI survives whatever the path holds.
    study = f"study_file={options.study.absolute().as_uri()}"
    program = [str(shipped.ROOT / "workflow/scripts/brief.py")] if is_plain else ["-m", "snakemake"]
    snakemake = [sys.executable, "-P", *program, "--snakefile", str(shipped.ROOT / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *rest, "--config", study, *given.config])


def predict(options: argparse.Namespace) -> None:
    """Score new individuals with a saved model.

    Only `cohorts` is read of the study file. Copy the cohort that the model was trained on and
    change its paths: it needs the same layers and covariates, and no outcome.
    """
    from cohortgraph.data.results import replace_table
    from cohortgraph.steps import scoring

    notes = options.output.with_suffix(".notes.tsv")
    for path, header in ((options.output, b"id\tpredicted"), (notes, b"id\tscored")):
        if path.is_dir() or (
            path.exists() and path.read_bytes()[: len(header)] not in (header, b"")
        ):
            raise InputError(f"{path} exists and holds no earlier scores. Choose another --output.")
    scores = scoring.predict(
        options.model, options.study, options.cohort, options.cards, options.code
    )
    replace_table(options.output, scores.table)
    replace_table(notes, scores.notes)
    print(f"Scored {number_of(len(scores.table), 'individual')} into {options.output}.")
    print(scores.meaning)
    for scored, words in ((False, "No score"), (True, "A warning")):
        if len(rows := scores.notes[scores.notes["scored"] == scored]):
            count = number_of(rows["id"].nunique(), "individual")
            example = f"{rows['id'].iloc[0]}: {rows['note'].iloc[0]}"
            print(f"{words} for {count}, as listed in {notes}. For example, {example}")


def recipes(_: argparse.Namespace) -> None:
    """List the worked studies that `init --recipe` copies."""
    for name, file in shipped.recipes().items():
        line = f"{name:20}{shipped.first_sentence(file)}"
        print(textwrap.fill(line, 100, subsequent_indent=" " * 20))
    print("\nCopy one with: cohortgraph init --recipe NAME")


def manual(options: argparse.Namespace) -> None:
    """Print a page of the manual, or what it says of a method or a setting.

    For example: cohortgraph manual inputs, cohortgraph manual lioness, cohortgraph manual horizon
    """
    if options.word:
        print(shipped.look_up(options.word))
        return
    for name, text in shipped.pages().items():
        print(f"{name:36}{text.splitlines()[0].lstrip('# ')}")
    print(
        "\nPrint one, or look up a method or a setting, with: cohortgraph manual WORD",
        f"The pages are in {shipped.MANUAL}",
        "For completion in an editor, start a study file with:",
        f"# yaml-language-server: $schema={shipped.SCHEMA}",
        sep="\n",
    )


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    try:
        options.command(options)
    except (InputError, OSError, MemoryError) as error:
        print(in_plain_words(error), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
