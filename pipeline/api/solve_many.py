"""`discmax.solve_many` and `move_values`: boards in memory, and answers in memory."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ...solver.questions.columns import Keys
from ...solver.rules.bitboard import PASS
from ..inputs.in_memory.asked import Asked, BadBoard
from ..inputs.in_memory.frames import index_of, listed, read_boards
from ..job.origins import no_origins
from ..options.parsers import NumberChoice, PathLike, parse_flag, parse_workers
from ..options.settings import Settings
from ..support.errors import Refused
from ..support.wording import worded
from ..tables.rows import position_rows, shown
from ..tables.schema import SCHEMAS, as_frame
from .answering import answers_to
from .solve import settings_among

_NAMES = SCHEMAS["positions"].names
COLUMNS = [name for name in _NAMES[_NAMES.index("board") :] if name != "played"]
_SCHEMA = pa.schema(map(SCHEMAS["positions"].field, COLUMNS))
NO_MOVE_THERE, NOT_PROVED = -2, -3  # in `move_values`


def solve_many(
    boards: Any,
    to_move: str | Iterable[str] | None = None,
    n: NumberChoice | None = None,
    *,
    perfect: bool = False,
    outcome: bool = False,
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
    """Return a row for each board and N, in input order and with the input's index.

    `boards` is a DataFrame with a column of boards or with `black_bits` and `white_bits`, a list or Series of
    strings, or an integer array of shape (k, 8, 8) or (k, 64). `to_move` is one side, for the boards that
    have none, or one for each board. `n` is one N or several; without it, a table's column `n` is used.
    With a folder `out` the work is kept, so that the same call goes on from where it was stopped.
    """
    settings = _settings(locals())
    boards, workers, quiet = listed(boards), parse_workers(workers), parse_flag(quiet, "quiet")
    if not len(index := index_of(boards)):
        return as_frame(SCHEMAS["positions"].empty_table().select(COLUMNS), "positions").set_axis(index)
    asked = _asked(boards, to_move, settings)
    frame = answered(asked.keys, settings, workers, out, quiet)
    frame.index = index.take(asked.indices)
    return frame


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
    """Return the `max_discs` after a first move on each square, by board, row and column.

    In place of a value, -1 is no line, -2 is no legal move, and -3 is not proved in time. It takes one N, and
    the options of `solve_many`.
    """
    if wipe_out:
        raise Refused("a wipe-out has no values of first moves; solve_many takes wipe_out")
    settings = _settings(locals() | {"each_move": True})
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


def _settings(arguments: dict[str, Any]) -> Settings:
    if isinstance(arguments["n"], pd.Series):
        raise Refused("n is one N, or several for every board. For an N of each board's own, add a column n")
    if _is_one_for_each(arguments["to_move"]):
        return settings_among(arguments | {"to_move": None})
    return settings_among(arguments)


def _asked(boards: Any, to_move: Any, settings: Settings) -> Asked:
    try:
        return read_boards(boards, to_move if _is_one_for_each(to_move) else None, settings)
    except BadBoard as error:
        index = index_of(boards)[[error.index]].tolist()[0]
        raise Refused(worded("the board at index {!r}: {}", index, error.message)) from None


def answered(
    keys: Keys,
    settings: Settings,
    workers: int | None = None,
    out: PathLike | None = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """Return a row for each question."""
    tables = [
        position_rows(no_origins(len(answers)), answers, is_first, settings).select(COLUMNS)
        for answers, is_first in answers_to(keys, settings, workers, out, quiet)
    ]
    return as_frame(pa.concat_tables(tables).cast(_SCHEMA), "positions")
