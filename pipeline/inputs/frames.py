"""Boards that are in memory. Every form becomes a table, which is then read as one in a file would be."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.errors import Refused
from pipeline.inputs.formats.batches import read_batch
from pipeline.inputs.formats.cells import BITS, board_of_bits, cell_text
from pipeline.inputs.formats.columns import SAMPLE_ROWS, find_columns, role_of
from pipeline.inputs.formats.records import BadRecord, Game, ParseError, Record
from pipeline.inputs.reading import LACKS, OtherQuestion, checked
from pipeline.inputs.selection import TooDeep, select_from
from pipeline.settings import Settings
from solver.questions.columns import Keys

FORMS = (
    "A board is a string of 64 X (black), O (white) and - (empty), an 8x8 or 64-long array of 0 (empty), "
    "1 (black) and 2 (white), or two bitboards, black's and white's, with a1 as bit 0. A DataFrame needs a "
    "column board, or the columns black_bits and white_bits"
)
_DIGIT_SHAPES = ((8, 8), (64,))
_SYMBOLS = np.frombuffer(b"-XO", np.uint8)


class BadBoard(Refused):
    def __init__(self, index: int, cause: str, is_the_board: bool = True) -> None:
        super().__init__(f"{cause}. {FORMS}" if is_the_board else cause)
        self.index = index


class Asked(NamedTuple):
    keys: Keys
    indices: NDArray[np.int64]  # for each question, the number of its board, from 0


def index_of(boards: Any) -> "pd.Index[Any]":
    return boards.index if isinstance(boards, pd.DataFrame | pd.Series) else pd.RangeIndex(len(boards))


def listed(boards: Any) -> Any:
    """As something that has a length, and one board in each place."""
    if isinstance(boards, pd.DataFrame | pd.Series):
        return boards
    if hasattr(boards, "__dataframe__") or isinstance(boards, pa.Table):
        raise Refused("a table must be a pandas DataFrame; convert it with .to_pandas()")
    if isinstance(boards, str | bytes | Mapping | Set) or not np.iterable(boards):
        raise Refused(
            f"the boards are a DataFrame, Series, list or array, not a {type(boards).__name__}. {FORMS}"
        )
    if isinstance(boards, np.ndarray):
        if boards.dtype.kind in "biuf" and boards.shape[1:] not in (*_DIGIT_SHAPES, (2,)) and boards.size:
            raise Refused(
                f"an array of boards has the shape (k, 8, 8) or (k, 64), not {boards.shape}. {FORMS}"
            )
        return boards
    boards = list(boards)
    is_rows = bool(boards) and all(map(_is_a_row, boards))
    return pd.DataFrame([_cells_of(row) for row in boards], dtype=object) if is_rows else boards


def _is_a_row(board: Any) -> bool:
    is_named = isinstance(board, Mapping) or hasattr(board, "_asdict")
    return is_named or (isinstance(board, pd.Series) and not pd.api.types.is_integer_dtype(board.index))


def _cells_of(row: Any) -> dict[Any, Any]:
    return dict((row._asdict() if hasattr(row, "_asdict") else row).items())


def _table_of(boards: Any) -> pd.DataFrame:
    if isinstance(boards, pd.DataFrame):
        table = boards.copy(deep=False)
        for at, name in enumerate(boards.columns):
            if str(name).lower() == "board":
                cells = enumerate(boards.iloc[:, at])
                table.isetitem(
                    at, ["" if pd.isna(cell) is True else _one_as_text(index, cell) for index, cell in cells]
                )
        return table
    if isinstance(boards, np.ndarray) and boards.shape[1:] in _DIGIT_SHAPES:
        return pd.DataFrame({"board": _as_text(boards)})
    return pd.DataFrame(
        {"board": [_one_as_text(index, board) for index, board in enumerate(boards)]}, dtype="str"
    )


def _as_text(digits: NDArray[Any], first: int = 0) -> NDArray[np.str_]:
    digits = digits.reshape(len(digits), 64)
    is_digit = np.isin(digits, (0, 1, 2)) & (digits.dtype.kind in "iufO")
    if not is_digit.all():
        index, square = np.argwhere(~is_digit)[0]
        raise BadBoard(first + int(index), f"it has a square that holds {digits[index].tolist()[square]!r}")
    return np.ascontiguousarray(_SYMBOLS[digits.astype(int)]).view("S64").ravel().astype(str)


def _one_as_text(index: int, board: Any) -> str:
    if isinstance(board, str | bytes):
        text = board if isinstance(board, str) else board.decode(errors="replace")
        return (
            text.translate(str.maketrans("012", "-XO")) if re.fullmatch("(?=.*[12])[012]{64}", text) else text
        )
    cells = np.array(board, object)  # or large bitboards would be rounded
    if cells.shape in _DIGIT_SHAPES:
        return str(_as_text(cells[None], index)[0])
    if cells.shape != (2,):
        raise BadBoard(index, f"it has the shape {cells.shape}" if cells.shape else f"it is {board!r:.40}")
    try:
        return board_of_bits(dict(zip(BITS, map(str, cells), strict=True)))
    except ParseError as error:
        raise BadBoard(index, str(error)) from None


def _with_sides(table: pd.DataFrame, sides: Any, has_own_index: bool) -> pd.DataFrame:
    if isinstance(sides, pd.Series) and has_own_index and not sides.index.equals(table.index):
        if not sides.index.is_unique:
            raise Refused(
                "to_move has another index than the boards, with repeats, so they cannot be matched"
            )
        sides = sides.reindex(table.index)
    if len(sides := list(sides)) != len(table):
        raise Refused(
            f"to_move is one side, or one for each of the {len(table):,} boards, not {len(sides):,}"
        )
    return table.loc[:, [role_of(str(name)) != "to_move" for name in table.columns]].assign(to_move=sides)


def _texts(column: "pd.Series[Any]") -> pa.Array:
    if not pd.api.types.is_numeric_dtype(column) and not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(cell_text, na_action="ignore")
    texts = pa.chunked_array(pa.array(column.astype("str"))).combine_chunks().cast(pa.string())
    return pc.utf8_trim_whitespace(texts.fill_null(""))


def _records(table: pd.DataFrame, is_users: bool) -> Iterator[Record]:
    columns = {str(name): at for at, name in enumerate(table.columns)}
    if is_users:
        sample = [_texts(table.iloc[:SAMPLE_ROWS, at]).to_pylist() for at in range(table.shape[1])]
        try:
            columns = find_columns([str(name) for name in table.columns], list(zip(*sample, strict=True)))
        except ParseError as error:
            raise Refused(f"{error}. {FORMS}") from None
    for record in read_batch({role: _texts(table.iloc[:, at]) for role, at in columns.items()}):
        yield (
            BadRecord(None, "it is a game; `run` reads those, from files")
            if isinstance(record, Game)
            else record
        )


def read_boards(boards: Any, sides: Iterable[Any] | None, settings: Settings) -> Asked:
    """`boards` are `listed`, and not none. `sides`, one for each, take the place of any column for them."""
    table = _table_of(boards).set_axis(index_of(boards))
    if sides is not None:
        table = _with_sides(table, sides, isinstance(boards, pd.DataFrame | pd.Series))
    keys, indices = [], []
    try:
        for selection in select_from(
            checked(_records(table, isinstance(boards, pd.DataFrame)), settings), settings
        ):
            for error in selection.error_rows:
                lacking = "; ".join(f"{LACKS[option]}: pass {option.keyword}" for option in error.options)
                raise BadBoard((error.record or 1) - 1, lacking or error.message, is_the_board=not lacking)
            keys.append(selection.keys)
            indices.append(selection.records.numbers[selection.rows["entry"]] - 1)
    except TooDeep as deep:
        advice = "With a time_limit it gets bounds, and math.inf lifts the limit"
        raise BadBoard(deep.record - 1, f"it {deep.cause}. {advice}", is_the_board=False) from None
    except OtherQuestion as other:
        fact, option, needed, given = other.mismatch
        wanted = ", ".join(f"{name}={each}" for name, each in option.keywords(needed).items())
        advice = (
            f"leave out {', '.join(option.keywords(given))}"
            if option.is_default(needed)
            else f"pass {wanted}"
        )
        raise BadBoard(other.record - 1, f"{fact}, so {advice}", is_the_board=False) from None
    return Asked(Keys(*map(np.concatenate, zip(*keys, strict=True))), np.concatenate(indices))
