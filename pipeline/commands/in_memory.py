"""`discmax.solve` and `discmax.solve_many`: boards in memory, and answers in memory."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

import solver
from pipeline.commands.answers import answer_to
from pipeline.compute.pool import check_workers_fit, cluster_to_join
from pipeline.errors import Failed, Refused
from pipeline.inputs.formats.squares import side_named
from pipeline.inputs.frames import BadBoard, index_of, listed, read_boards
from pipeline.interrupts import listening
from pipeline.job.request import Request
from pipeline.job.run import run_job
from pipeline.kinds import search_of
from pipeline.options import parse_workers
from pipeline.output.folder import Folder
from pipeline.output.schema import SCHEMAS, as_frame
from pipeline.settings import NumberChoice, Settings
from pipeline.storage import temporary_folder
from pipeline.views.show import diagram
from solver.questions.columns import Facts, Keys, questions_of
from solver.questions.search import finish
from solver.rules.notation import SIDES

_NAMES = SCHEMAS["positions"].names
COLUMNS = [name for name in _NAMES[_NAMES.index("board") :] if name != "played"]


@dataclass(frozen=True)
class Answer(solver.Answer):
    """In a notebook, it draws itself."""

    def _repr_svg_(self) -> str:
        return diagram(self).svg


def _side(word: object, name: str) -> str | None:
    if word is None:
        return None
    if isinstance(word, str) and (side := side_named(word.strip())):
        return side
    raise Refused(f"{name} is black (or X, B) or white (or O, W), not {word!r:.40}")


def solve(
    board: Any,
    to_move: str | None = None,
    n: int | None = None,
    *,
    perfect: bool = False,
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
    With `perfect`, both sides play their best to the end of the game, and there is no `n`.
    """
    settings = Settings.of(
        n,
        perfect=perfect,
        passes=passes,
        player=_side(player, "player"),
        to_move=_side(to_move, "to_move"),
        count_lines=count_lines,
        time_limit=time_limit,
        each_move=each_move,
        columns=columns,
        symbols=symbols,
    )
    if settings.rows_per_position > 1:
        raise Refused("solve takes one N; solve_many takes several")
    is_one_row = isinstance(board, pd.DataFrame) and len(board) == 1
    keys = read_boards(board if is_one_row else listed([board]), None, settings).keys
    if settings.to_move not in (None, SIDES[keys.to_move[0]]):
        raise Refused(f"to_move and the board name different sides; the board has {SIDES[keys.to_move[0]]}")
    question = questions_of(keys, Facts.blank(1), settings.time_limit or math.inf)
    searcher = search_of(settings.kind).own_searcher()
    return Answer(**vars(answer_to(finish(question, settings.goal, searcher), settings)))


def solve_many(
    boards: Any,
    to_move: str | Iterable[str] | None = None,
    n: NumberChoice | None = None,
    *,
    perfect: bool = False,
    passes: bool = False,
    player: str | None = None,
    count_lines: bool = False,
    time_limit: float | None = None,
    workers: int | None = None,
    columns: Mapping[str, Any] | None = None,
    symbols: Iterable[str | int] | None = None,
) -> pd.DataFrame:
    """A row for each board and N, in input order and with the input's index.

    `boards` is a DataFrame with a column of boards or with `black_bits` and `white_bits`, a list or Series of
    strings, or an integer array of shape (k, 8, 8) or (k, 64). `to_move` is one side, for the boards that
    have none, or one for each board. `n` is one N or several; without it, a table's column `n` is used.
    """
    if isinstance(n, pd.Series):
        raise Refused("n is one N, or several for every board. For an N of each board's own, add a column n")
    sides = to_move if isinstance(to_move, Iterable) and not isinstance(to_move, str) else None
    settings = Settings.of(
        n,
        perfect=perfect,
        passes=passes,
        player=_side(player, "player"),
        count_lines=count_lines,
        to_move=_side(to_move, "to_move") if sides is None else None,
        time_limit=time_limit,
        columns=columns,
        symbols=symbols,
    )
    boards, workers = listed(boards), parse_workers(workers)
    index = index_of(boards)
    if not len(index):
        return as_frame(SCHEMAS["positions"].empty_table().select(COLUMNS), "positions").set_axis(index)
    try:
        asked = read_boards(boards, sides, settings)
    except BadBoard as error:
        raise Refused(f"the board at index {index[[error.index]].tolist()[0]!r}: {error}") from None
    return answered(asked.keys, settings, workers).set_axis(index.take(asked.indices))


def answered(keys: Keys, settings: Settings, workers: int | None = None) -> pd.DataFrame:
    """A row for each question, from a run in a temporary folder."""
    address = cluster_to_join(None)
    check_workers_fit(workers, address)
    with temporary_folder("discmax-") as scratch, listening() as interrupts:
        folder = Folder(scratch)
        request = Request([], scratch.path, folder, settings, workers, address, keys=keys, is_temporary=True)
        for error in run_job(request, interrupts).first_errors:
            raise Failed(f"row {error.record} of the answers: {error.message}")
        return as_frame(pa.concat_tables(folder.batches("positions", COLUMNS)), "positions")
