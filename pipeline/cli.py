"""The `discmax` command: its arguments and results. Each command imports only what it needs."""

import json
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from .support.terminal import counted, note, printable
from .support.version import __version__

if TYPE_CHECKING:
    from .job.request import Request


def _examples(*commands: str) -> str:
    heading = "Examples:" if len(commands) > 1 else "Example:"
    # Typer does not wrap a paragraph that begins with a backspace.
    return "\n".join(["\b", heading, *(f"  discmax {each}" for each in commands)])


app = typer.Typer(
    help="The most Othello discs a player can have after its Nth move, with both sides cooperating; "
    "or with --perfect, how the game ends if both play their best.",
    epilog=_examples("solve < puzzle.txt", "run boards -n 1-5 -o results", "run --help"),
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

N = Annotated[
    str | None,
    Option("-n", metavar="N", help="The counted player's turns: 3, 2,4 or 1-6. Overrides any N in a file."),
]
Passes = Annotated[bool, Option("--passes", help="A side with no move passes; by default the line dies.")]
Perfect = Annotated[
    bool, Option("--perfect", help="Both sides play their best, to the end of the game. It needs no N.")
]
Outcome = Annotated[
    bool, Option("--outcome", help="With --perfect, prove only who wins. That is far quicker.")
]
WipeOut = Annotated[
    bool, Option("--wipe-out", help="Find the smallest N, up to -n, at which the player can have every disc.")
]
Estimate = Annotated[bool, Option("--estimate", help="Only say what it would cost; write nothing.")]
EachMove = Annotated[bool, Option("--each-move", help="Prove the value of every first move.")]
Player = Annotated[
    str | None, Option(metavar="black|white", help="Whose discs count; by default the side to move.")
]
TimeLimit = Annotated[
    float | None, Option(metavar="SECONDS", help="CPU seconds for each question; after that, give bounds.")
]
Plies = Annotated[
    str | None,
    Option(metavar="20|10,30|10-40|all|last", help="Which positions of each game, by moves played."),
]
Empties = Annotated[
    str | None,
    Option(metavar="16|0-16", help="Which positions of each game, by empty squares, in place of --plies."),
]
ToMove = Annotated[str | None, Option(metavar="black|white", help="The side to move, where a file has none.")]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="ROLE=NAME",
        help="A table's column for board, game, to_move, n, label, black_bits, white_bits, rules, player, "
        "black, white, event or date.",
    ),
]
Symbols = Annotated[
    str | None, Option(metavar="EMPTY,BLACK,WHITE", help="How the boards are written, such as 1,2,0.")
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The encoding of text files, if it is guessed wrongly.")
]
Out = Annotated[str, Argument(metavar="OUT", help="A folder that `discmax run` wrote.")]
Workers = Annotated[int | None, Option(metavar="K", help="Ray workers; by default one a core.")]
Address = Annotated[str | None, Option(metavar="HOST:PORT", help="Join this Ray cluster.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Allow dropping rows that this run does not ask for.")]
Quiet = Annotated[bool, Option("--quiet", help="Print only warnings.")]
Seed = Annotated[int, Option(metavar="S", help="Picks the sample.")]
Source = Annotated[str | None, Option(metavar="S", help="The input file, or the end of its path.")]
Record = Annotated[int | None, Option(metavar="R", help="The position or game in it, from 1.")]
Ply = Annotated[int | None, Option(metavar="P", help="The moves played in that game.")]
Name = Annotated[
    str | None,
    Option(metavar="PLAYER", help="Only this player's games: any words of the name, in any order."),
]
OneN = Annotated[int | None, Option("-n", metavar="N", help="Only the rows with this N.")]


def _print_version(asked: bool) -> None:
    if asked:
        print("discmax", __version__)
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[bool, Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command(epilog=_examples("solve puzzle.txt -n 3 --line", "solve endgames.obf --perfect --each-move"))
def solve(
    file: Annotated[str | None, Argument(metavar="[FILE]", help="By default, standard input.")] = None,
    n: N = None,
    passes: Passes = False,
    player: Player = None,
    plies: Plies = None,
    empties: Empties = None,
    to_move: ToMove = None,
    time_limit: TimeLimit = None,
    perfect: Perfect = False,
    outcome: Outcome = False,
    each_move: EachMove = False,
    columns: Columns = None,
    symbols: Symbols = None,
    encoding: Encoding = None,
    line: Annotated[bool, Option("--line", help="Print a best line after each number.")] = False,
    all_lines: Annotated[
        bool, Option("--all-lines", help="Print every best line, each with its number.")
    ] = False,
    wipe_out: WipeOut = False,
    form: Annotated[
        str, Option("--format", metavar="text|csv", help="csv: a header, and a row for each question.")
    ] = "text",
) -> None:
    """Print the answer for each board in one file."""
    arguments = locals()
    from .commands.solve import PrintOptions, print_answers
    from .options.settings import Settings

    settings = Settings.among(arguments)
    output = PrintOptions.of(settings, form, line, all_lines)
    all_proved = print_answers(None if file == "-" else file, settings, output)
    raise typer.Exit(0 if all_proved else 1)


@app.command(
    epilog=_examples("run boards -n 1-5 -o results", "run games.pgn --perfect --empties 0-16 -o review")
)
def run(
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Files, or folders to read at any depth.")
    ],
    out: Annotated[str, Option("-o", "--out", metavar="OUT", help="The folder for the tables.")],
    n: N = None,
    passes: Passes = False,
    player: Player = None,
    plies: Plies = None,
    empties: Empties = None,
    to_move: ToMove = None,
    time_limit: TimeLimit = None,
    perfect: Perfect = False,
    outcome: Outcome = False,
    wipe_out: WipeOut = False,
    each_move: EachMove = False,
    columns: Columns = None,
    symbols: Symbols = None,
    encoding: Encoding = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="NAME[:int|:float]", help="Carry this column, tag or property into the tables."),
    ] = None,
    reuse: Annotated[
        list[str] | None, Option(metavar="OTHER_OUT", help="Take answers from this folder of results.")
    ] = None,
    count_lines: Annotated[
        bool, Option("--count-lines", help="Count the lines that reach the maximum.")
    ] = False,
    workers: Workers = None,
    address: Address = None,
    overwrite: Overwrite = False,
    estimate: Estimate = False,
    quiet: Quiet = False,
) -> None:
    """Solve files and folders into Parquet tables.

    Run it again to resume.
    """
    arguments = locals()
    from .api.run import checked_request

    _run_or_estimate(checked_request(arguments), estimate)


def _run_or_estimate(request: "Request", estimate: bool) -> None:
    from .api.run import carry_out, cost_of

    if estimate:
        print(*cost_of(request).lines(), sep="\n")
    elif carry_out(request).errors:
        raise typer.Exit(1)


@app.command(epilog=_examples("resume results --time-limit 10"))
def resume(
    out: Out,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT...]", help="Further files or folders.")
    ] = None,
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", help="In place of the last run's; inf for none.")
    ] = None,
    workers: Workers = None,
    address: Address = None,
    overwrite: Overwrite = False,
    estimate: Estimate = False,
    quiet: Quiet = False,
) -> None:
    """Finish or extend the last run in OUT.

    It has that run's inputs and options.
    """
    from .commands.resume import Changes, resume

    changes = Changes(inputs or [], time_limit, workers, address, overwrite, quiet)
    resume(out, changes, lambda request: _run_or_estimate(request, estimate))


@app.command(epilog=_examples("status results"))
def status(
    out: Out, as_json: Annotated[bool, Option("--json", help="Print one object, for scripts.")] = False
) -> None:
    """Say how far the run in OUT has come.

    It is running, interrupted or finished.
    """
    from .tables.folder import Folder
    from .tables.status import read_status

    found = read_status(Folder.with_results(out), counts_rows=not as_json)
    if as_json:
        print(json.dumps(vars(found.of_the_run)))
    else:
        print(*map(printable, found.lines()), sep="\n")
    raise typer.Exit(0 if found.state == "finished" else 1)


@app.command(epilog=_examples("verify results --deep --sample 5"))
def verify(
    out: Out,
    sample: Annotated[
        int | None,
        Option(metavar="K", help="Questions to solve again: 50, or 20 with --deep."),
    ] = None,
    seed: Seed = 0,
    deep: Annotated[bool, Option("--deep", help="Let a SAT solver show that no line is better.")] = False,
    everything: Annotated[bool, Option("--all", help="Every question, not a sample.")] = False,
    source: Source = None,
    record: Record = None,
    ply: Ply = None,
    n: OneN = None,
    time_limit: Annotated[
        float | None,
        Option(metavar="SECONDS", help="CPU seconds for each question; 60 by default."),
    ] = None,
    certificates: Annotated[
        str | None, Option(metavar="FOLDER", help="Keep each formula and its proof here.")
    ] = None,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Check the results in OUT.

    The checks use plain rules that share no code with the search. All options but --sample and --seed
    need --deep.
    """
    from .commands.verify import findings_of
    from .tables.row_choice import RowChoice

    rows = RowChoice(source, record, ply, n)
    findings = findings_of(
        out, sample, seed, deep, everything, rows, time_limit, certificates, workers, address
    )
    print(*map(printable, findings.lines()), sep="\n")
    raise typer.Exit(1 if findings.faults else 0)


@app.command(epilog=_examples("show results --source games.pgn --record 3 --ply 20"))
def show(
    out: Out,
    source: Source = None,
    record: Record = None,
    ply: Ply = None,
    n: OneN = None,
    svg: Annotated[str | None, Option(metavar="FILE.svg", help="Draw it into this file too.")] = None,
) -> None:
    """Print one result, with its line step by step."""
    from .views.diagram.show import show
    from .views.saving import destination, save

    diagram = show(out, source=source, record=record, ply=ply, n=n)
    if svg is not None:
        save(destination(svg, ".svg"), diagram.svg)
    print(diagram)
    if diagram.matches > 1:
        note(f"That is the first of {diagram.matches:,} rows; --source, --record, --ply and -n pick another.")


@app.command(epilog=_examples("report results -o report.html"))
def report(
    out: Out, file: Annotated[str, Option("-o", "--out", metavar="FILE.html")], name: Name = None
) -> None:
    """Write an HTML page that sums up OUT."""
    from .views.report.page import report
    from .views.saving import destination, save

    save(destination(file, ".html", ".htm"), report(out, name))
    note(f"Wrote {file}.")


@app.command(epilog=_examples("browse review -o review.html --name NAME"))
def browse(
    out: Out,
    file: Annotated[str, Option("-o", "--out", metavar="FILE.html")],
    source: Source = None,
    record: Record = None,
    ply: Ply = None,
    n: OneN = None,
    name: Name = None,
) -> None:
    """Write an HTML page to look through games and rows."""
    from .tables.row_choice import RowChoice
    from .views.browse.page import browse
    from .views.saving import destination, save

    save(destination(file, ".html", ".htm"), browse(out, RowChoice(source, record, ply, n), name))
    note(f"Wrote {file}.")


@app.command(epilog=_examples("puzzles results -o sheet.html --count 6"))
def puzzles(
    out: Out,
    file: Annotated[str, Option("-o", "--out", metavar="FILE.html")],
    count: Annotated[int, Option(metavar="K", help="How many puzzles; six fill a page.")] = 12,
    seed: Seed = 0,
    theme: Annotated[
        str | None,
        Option(metavar="any|quiet|wipe-out|win", help="By default, puzzles that greedy play does not solve."),
    ] = None,
    n: OneN = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The sheet's heading.")] = None,
    name: Name = None,
) -> None:
    """Write a sheet of puzzles, to print or to play.

    The run needs --count-lines or --wipe-out, or for the theme win, --perfect --each-move.
    """
    from .tables.folder import Folder
    from .tables.status import read_status
    from .views.puzzles.choosing import choose_puzzles
    from .views.puzzles.sheet import sheet
    from .views.saving import destination, save

    place, chosen = destination(file, ".html", ".htm"), choose_puzzles(out, count, seed, theme, n, name)
    save(place, sheet(chosen, title, name))
    if len(chosen) < count:
        note(f"{out} has only {counted(len(chosen), 'puzzle')}, not {count:,}. Run more positions for more.")
    missing = read_status(Folder.with_results(out)).about_missing_rows
    note(*missing, f"Wrote {counted(len(chosen), 'puzzle')} to {file}.")


@app.command(
    epilog=_examples("export review -o review.pgn --name NAME", "export review -o suite.obf --ply 46")
)
def export(
    out: Out,
    file: Annotated[str, Option("-o", "--out", metavar="FILE.obf|FILE.ggf|FILE.pgn")],
    source: Source = None,
    record: Record = None,
    ply: Ply = None,
    name: Name = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a file that is not an earlier export.")
    ] = False,
) -> None:
    """Write positions or games for other Othello programs.

    OBF has positions with their proved moves, GGF games with values, and PGN games with comments.
    """
    from .tables.row_choice import RowChoice
    from .views.export.writing import export

    note(*export(out, file, RowChoice(source, record, ply), name, overwrite))


@app.command(epilog=_examples("generate -o boards --count 10 --seed 1 --answers"))
def generate(
    folder: Annotated[str, Option("-o", "--out", metavar="FOLDER")],
    count: Annotated[int, Option(metavar="K", help="How many boards; each gets a file.")],
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same boards.")],
    discs: Annotated[str, Option(metavar="20|20-40", help="Discs on each board.")] = "20",
    arbitrary: Annotated[
        bool, Option("--arbitrary", help="Scatter the discs, instead of playing a game.")
    ] = False,
    n: Annotated[int, Option("-n", metavar="N", help="The N to write above each board.")] = 3,
    kind: Annotated[
        str | None,
        Option(metavar="no-line,forced-pass,many-flips", help="Traps for wrong programs, in turn."),
    ] = None,
    answers: Annotated[bool, Option("--answers", help="Write each answer beside its board.")] = False,
) -> None:
    """Write seeded boards in the contest format.

    They are numbered after any that the folder has.
    """
    from .commands.generate import generate

    paths = generate(folder, count, seed, discs=discs, arbitrary=arbitrary, n=n, kinds=kind, answers=answers)
    note(f"Wrote {counted(len(paths), 'board')} to {folder}.")
