"""`discmax.solve`, `solve_many` and `move_values`: boards in memory, and answers in memory."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ... import solver
from ...solver.questions.columns import Keys, new_questions
from ...solver.questions.search import finish
from ...solver.rules.bitboard import PASS
from ...solver.rules.notation import SIDES
from ..inputs.frames import Asked, BadBoard, index_of, listed, read_board, read_boards
from ..inputs.symbols.alphabet import side_in
from ..inputs.symbols.squares import side_named
from ..job.read import no_origins
from ..kinds import search_of
from ..kinds.answers import answer_to
from ..options.keywords import naming_keywords
from ..options.parsers import PathLike, parse_flag, parse_workers
from ..options.reading_choices import Choices
from ..options.settings import NumberChoice, Settings
from ..support.compiling import announcing_compilation
from ..support.errors import Refused
from ..tables.rows import position_rows, shown
from ..tables.schema import SCHEMAS, as_frame
from ..views.diagram.show import diagram
from .answering import answers_to

_NAMES = SCHEMAS["positions"].names
COLUMNS = [name for name in _NAMES[_NAMES.index("board") :] if name != "played"]
_SCHEMA = pa.schema(map(SCHEMAS["positions"].field, COLUMNS))
NO_MOVE_THERE, NOT_PROVED = -2, -3  # in `move_values`


@dataclass(frozen=True)
class Answer(solver.Answer):
    """In a notebook, it draws itself."""

    def _repr_svg_(self) -> str:
        return diagram(self).svg


def _side(word: object, name: str, symbols: Any) -> str | None:
    if word is None:
        return None
    text = side_in(str(word).strip(), Choices.of(None, symbols).symbols)
    if isinstance(word, str | Integral) and (side := side_named(text)):
        return side
    raise Refused(f"{name} is black (or X, B) or white (or O, W), not {word!r:.40}")


@naming_keywords
def solve(
    board: Any,
    to_move: str | None = None,
    n: int | None = None,
    *,
    perfect: bool = False,
    wipe_out: bool = False,
    passes: bool = False,
    player: str | None = None,
    count_lines: bool = False,
    time_limit: float | None = None,
    each_move: bool = False,
    columns: Mapping[str, Any] | None = None,
    symbols: Iterable[str | int] | None = None,
) -> Answer:
    """The most discs that `player` (by default the side to move) can have just after its `n`th turn.

    `board` is a string, an array of the digits 0, 1 and 2, a pair of bitboards, or a row of a table. With
    `passes`, a side that has no move passes. If `time_limit` CPU seconds run out, the answer is `bounded`.
    With `perfect`, both sides play their best to the end of the game, and there is no `n`. With `wipe_out`,
    the answer's `n` is the smallest at which the player can have every disc, and `n` is the largest to try.
    """
    settings = Settings.of(
        n,
        perfect=perfect,
        wipe_out=wipe_out,
        passes=passes,
        player=_side(player, "player", symbols),
        to_move=_side(to_move, "to_move", symbols),
        count_lines=count_lines,
        time_limit=time_limit,
        each_move=each_move,
        columns=columns,
        symbols=symbols,
    )
    if settings.rows_per_position > 1:
        raise Refused("solve takes one N; solve_many takes several")
    keys = read_board(board, settings)
    if settings.to_move not in (None, SIDES[keys.to_move[0]]):
        raise Refused(f"to_move and the board name different sides; the board has {SIDES[keys.to_move[0]]}")
    with announcing_compilation():
        searcher = search_of(settings.kind).own_searcher()
        question = finish(new_questions(keys, settings.time_limit or math.inf), settings.goal, searcher)
    return Answer(**vars(answer_to(question, settings)))


@naming_keywords
def solve_many(
    boards: Any,
    to_move: str | Iterable[str] | None = None,
    n: NumberChoice | None = None,
    *,
    perfect: bool = False,
    wipe_out: bool = False,
    passes: bool = False,
    player: str | None = None,
    count_lines: bool = False,
    time_limit: float | None = None,
    workers: int | None = None,
    columns: Mapping[str, Any] | None = None,
    symbols: Iterable[str | int] | None = None,
    out: PathLike | None = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """A row for each board and N, in input order and with the input's index.

    `boards` is a DataFrame with a column of boards or with `black_bits` and `white_bits`, a list or Series of
    strings, or an integer array of shape (k, 8, 8) or (k, 64). `to_move` is one side, for the boards that
    have none, or one for each board. `n` is one N or several; without it, a table's column `n` is used.
    With a folder `out` the work is kept, so that the same call goes on from where it was stopped.
    """
    settings = _settings(
        to_move,
        n,
        perfect=perfect,
        wipe_out=wipe_out,
        passes=passes,
        player=player,
        count_lines=count_lines,
        time_limit=time_limit,
        columns=columns,
        symbols=symbols,
    )
    boards, workers, quiet = listed(boards), parse_workers(workers), parse_flag(quiet, "quiet")
    if not len(index := index_of(boards)):
        return as_frame(SCHEMAS["positions"].empty_table().select(COLUMNS), "positions").set_axis(index)
    asked = _asked(boards, to_move, settings)
    frame = answered(asked.keys, settings, workers, out, quiet)
    frame.index = index.take(asked.indices)
    return frame


@naming_keywords
def move_values(
    boards: Any,
    to_move: str | Iterable[str] | None = None,
    n: int | None = None,
    *,
    perfect: bool = False,
    wipe_out: bool = False,
    passes: bool = False,
    player: str | None = None,
    count_lines: bool = False,
    time_limit: float | None = None,
    workers: int | None = None,
    columns: Mapping[str, Any] | None = None,
    symbols: Iterable[str | int] | None = None,
    out: PathLike | None = None,
    quiet: bool = False,
) -> NDArray[np.int8]:
    """For each board, by row and then column: the `max_discs` after a first move on that square.

    In place of a value, -1 is no line, -2 is no legal move, and -3 is not proved in time. It takes one N, and
    the options of `solve_many`.
    """
    if wipe_out:
        raise Refused("a wipe-out has no values of first moves; solve_many takes wipe_out")
    settings = _settings(
        to_move,
        n,
        each_move=True,
        perfect=perfect,
        passes=passes,
        player=player,
        count_lines=count_lines,
        time_limit=time_limit,
        columns=columns,
        symbols=symbols,
    )
    if settings.rows_per_position > 1:
        raise Refused("move_values takes one N")
    boards, workers, quiet = listed(boards), parse_workers(workers), parse_flag(quiet, "quiet")
    found = [np.zeros((0, PASS), np.int8)]
    if len(boards):
        for answers, _ in answers_to(_asked(boards, to_move, settings).keys, settings, workers, out, quiet):
            owners, squares, lower, upper = shown(answers, settings)[1].first_moves
            values = np.full((len(answers), PASS + 1), NO_MOVE_THERE, np.int8)
            values[owners, squares] = np.where(lower == upper, lower, NOT_PROVED)
            found.append(values[:, :PASS])
    return np.concatenate(found).reshape(-1, 8, 8)


def _is_one_for_each(to_move: Any) -> bool:
    return isinstance(to_move, Iterable) and not isinstance(to_move, str)


def _settings(to_move: Any, n: Any, player: str | None, symbols: Any, **options: Any) -> Settings:
    if isinstance(n, pd.Series):
        raise Refused("n is one N, or several for every board. For an N of each board's own, add a column n")
    side = None if _is_one_for_each(to_move) else _side(to_move, "to_move", symbols)
    return Settings.of(n, player=_side(player, "player", symbols), to_move=side, symbols=symbols, **options)


def _asked(boards: Any, to_move: Any, settings: Settings) -> Asked:
    try:
        return read_boards(boards, to_move if _is_one_for_each(to_move) else None, settings)
    except BadBoard as error:
        raise Refused(
            f"the board at index {index_of(boards)[[error.index]].tolist()[0]!r}: {error}"
        ) from None


def answered(
    keys: Keys,
    settings: Settings,
    workers: int | None = None,
    out: PathLike | None = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """A row for each question."""
    tables = [
        position_rows(no_origins(len(answers)), answers, is_first, settings).select(COLUMNS)
        for answers, is_first in answers_to(keys, settings, workers, out, quiet)
    ]
    return as_frame(pa.concat_tables(tables).cast(_SCHEMA), "positions")
