"""The `discmax` command: its arguments and exit statuses. Each command imports only what it needs."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

import pipeline
from pipeline.outcomes import Failed, Refused, Stopped
from pipeline.terminal import note

app = typer.Typer(
    help="The most Othello discs a player can have after its Nth move, with both sides cooperating.",
    add_completion=False,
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
ToMove = Annotated[str | None, Option(metavar="black|white", help="The side to move, where a file has none.")]
Out = Annotated[str, Argument(metavar="OUT", help="A folder that `discmax run` wrote.")]


def _print_version(asked: bool) -> None:
    if asked:
        print("discmax", pipeline.__version__)
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[bool, Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command()
def solve(
    file: Annotated[str | None, Argument(metavar="[FILE]", help="By default, standard input.")] = None,
    n: N = None,
    passes: Passes = False,
    player: Player = None,
    plies: Plies = None,
    to_move: ToMove = None,
    time_limit: TimeLimit = None,
    line: Annotated[bool, Option("--line", help="Print a best line after each number.")] = False,
) -> None:
    """Print the answer for each board in one file."""
    from pipeline.answering import print_answers
    from pipeline.settings import Settings, local_path, parse_n, parse_plies, parse_side

    settings = Settings(
        parse_n(n),
        passes,
        parse_side(player, "--player"),
        time_limit=time_limit,
        plies=parse_plies(plies),
        to_move=parse_side(to_move, "--to-move"),
    )
    all_proved = print_answers(None if file is None or file == "-" else local_path(file), settings, line)
    raise typer.Exit(0 if all_proved else 1)


@app.command()
def run(
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Files, or folders to read at any depth.")
    ],
    out: Annotated[str, Option("-o", "--out", metavar="OUT", help="The folder for the tables.")],
    n: N = None,
    passes: Passes = False,
    player: Player = None,
    plies: Plies = None,
    to_move: ToMove = None,
    time_limit: TimeLimit = None,
    each_move: Annotated[bool, Option("--each-move", help="Prove the value of every first move.")] = False,
    workers: Annotated[int | None, Option(metavar="K", help="Ray workers; by default one a core.")] = None,
    address: Annotated[str | None, Option(metavar="HOST:PORT", help="Join this Ray cluster.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Allow dropping results that this run does not ask for.")
    ] = False,
) -> None:
    """Solve every board in the inputs, and write Parquet tables. Run it again to resume."""
    try:
        summary = pipeline.run(
            inputs,
            out,
            n,
            passes=passes,
            player=player,
            each_move=each_move,
            plies=plies,
            to_move=to_move,
            time_limit=time_limit,
            workers=workers,
            address=address,
            overwrite=overwrite,
        )
    except Stopped as stop:  # Typer would turn it into 130, whatever the signal
        raise typer.Exit(stop.exit_status) from None
    raise typer.Exit(1 if summary.errors else 0)


@app.command()
def status(out: Out) -> None:
    """Say whether the run in OUT is running, interrupted or finished."""
    from pipeline.folder import Folder
    from pipeline.status import read_status

    found = read_status(Folder.with_results(out))
    print(*found.lines(), sep="\n")
    raise typer.Exit(0 if found.state == "finished" else 1)


def main() -> None:
    try:
        app(prog_name="discmax")
    except (Refused, Failed) as error:
        note(f"discmax: {error}")
        sys.exit(2 if isinstance(error, Refused) else 1)
