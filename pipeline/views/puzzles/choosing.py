"""Choose the puzzles of a sheet: all different, from easy to hard."""

from collections.abc import Hashable, Iterable
from typing import Any

from ...kinds.kind import Kind
from ...options.parsers import PathLike, check_seed
from ...plain_rules import SQUARES
from ...support.compiling import announcing_compilation
from ...support.errors import Refused
from ...tables.folder import Folder
from .candidates import Puzzle
from .endgames import endgames
from .helpmates import helpmates

MAX_COUNT = 1000
# Each theme comes with what a position needs for it.
THEMES = {
    "any": "exactly one best line, a gain and a choice of moves",
    "quiet": "exactly one best line, whose first move flips fewest",
    "wipe-out": "exactly one line that takes every disc, and no faster one",
    "win": "exactly one winning move, which neither takes a corner nor flips most",
}
_GAME = ["black", "white", "event", "date", "moves", "black_discs", "white_discs"]
_OTHER_COLOUR = str.maketrans("XO", "OX")


@announcing_compilation()
def choose_puzzles(
    out: PathLike,
    count: int,
    seed: int,
    theme: str | None = None,
    n: int | None = None,
    player: str | None = None,
) -> list[Puzzle]:
    """Return from one to `count` puzzles, the easiest first. A run that has none is refused."""
    check_seed(seed)
    if not 1 <= count <= MAX_COUNT:
        raise Refused(f"--count is from 1 to {MAX_COUNT:,}, not {count}")
    if theme not in (None, *THEMES):
        raise Refused(f"--theme is one of {', '.join(THEMES)}, not {theme!r}")
    folder = Folder.with_results(out)
    kind = folder.kind
    if kind is None:
        raise Refused(f"{out} has no rows")
    theme = _theme_for(kind, theme, n)
    classes = (
        endgames(folder, seed, player) if theme == "win" else helpmates(folder, kind, theme, n, seed, player)
    )
    for candidates in classes:
        if chosen := _all_different(candidates, count):
            return sorted(chosen, key=lambda puzzle: puzzle.difficulty)
    at_n = "" if n is None else f" at N={n}"
    whose = "" if player is None else f" with {player} to move"
    raise Refused(f"{out} has no puzzle: no position{at_n}{whose} has {THEMES[theme or 'any']}")


def _theme_for(kind: Kind, theme: str | None, n: int | None) -> str | None:
    """Return the theme to use, and refuse one that does not go with the run or with `-n`."""
    theme = theme or kind.default_theme
    if theme is not None and theme not in kind.themes:
        if theme == "win":
            raise Refused("--theme win needs a run with --perfect --each-move")
        raise Refused(
            f"--theme {theme} needs a run of maxima, with --count-lines; this one's kind is {kind.name}"
        )
    if theme == "win" and n is not None:
        raise Refused("-n does not go with --theme win, which plays to the end")
    return theme


def _all_different(candidates: Iterable[Puzzle], count: int) -> list[Puzzle]:
    chosen: list[Puzzle] = []
    taken: set[Hashable] = set()
    for puzzle in candidates:
        identities = _identities(puzzle.row)
        if taken.isdisjoint(identities):
            chosen.append(puzzle)
            taken |= identities
        if len(chosen) == count:
            break
    return chosen


def _identities(row: dict[Any, Any]) -> set[Hashable]:
    """Return keys for the row's position and game, none of which two puzzles may share."""
    board = row["board"] if row["to_move"] == "black" else row["board"].translate(_OTHER_COLOUR)
    identities: set[Hashable] = {min(_turned_and_mirrored(board)), (row["source"], row["record"])}
    # A game that is in two files is known by its moves, or else by its names.
    if row["played_line"]:
        identities.add(min(_game_in_each_direction(row["played_line"])))
    elif row["black"] and row["white"]:
        identities.add(tuple(row[name] for name in _GAME))
    return identities


def _game_in_each_direction(played_line: str) -> list[str]:
    """Return the game under each symmetry, because databases turn games so that they all begin alike."""
    start, _, moves = played_line.rpartition(";")
    squares = [SQUARES[moves[at : at + 2]] for at in range(0, len(moves), 2)]
    # On a board whose cells all differ, each image shows where a symmetry takes the squares.
    images = _turned_and_mirrored("".join(map(chr, range(64))))
    return [start + "".join(image[square] for square in squares) for image in images]


def _turned_and_mirrored(board: str) -> list[str]:
    """Return the board under each of the eight symmetries."""
    rows, images = [board[start : start + 8] for start in range(0, 64, 8)], []
    for _ in range(4):
        rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        images += ["".join(rows), "".join(reversed(rows))]
    return images
