"""Boards that are in memory. Every form becomes a table, which is then read as one in a file would be."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...solver.questions.columns import Keys
from ...solver.rules.notation import SIDES, Boards, format_boards, parse_cells
from ..options.reading_choices import Choices
from ..options.settings import Settings
from ..support.errors import Refused
from .reading import LACKS, OtherQuestion, checked
from .records import BadRecord, Game, ParseError, Record
from .selection import TooDeep, keys_under, select_from
from .symbols.alphabet import DIGITS
from .symbols.digits import ARRAY_SHAPES, BadSquare, discs_in, is_boards, judged
from .tables.batches import board_column, flattened, read_batch, without_views
from .tables.cells import BITS, board_of_bits, cell_text
from .tables.columns import SAMPLE_ROWS, NoData, find_layout

_PLAIN_BOARD = re.compile("[-XO]{64}")
FORMS = (
    "A board is a string of 64 X (black), O (white) and - (empty), an 8x8 or 64-long array of 0 (empty), "
    "1 (black) and 2 (white), or two bitboards, black's and white's, with a1 as bit 0. A DataFrame needs a "
    "column board, or the columns black_bits and white_bits"
)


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
    if hasattr(boards, "__arrow_c_stream__") or hasattr(boards, "__arrow_c_array__"):
        return _from_arrow(pa.chunked_array(boards))
    if isinstance(boards, str | bytes | Mapping | Set) or not np.iterable(boards):
        raise Refused(
            f"the boards are a DataFrame, Series, list or array, not a {type(boards).__name__}. {FORMS}"
        )
    if isinstance(boards, np.ndarray):
        if (
            boards.dtype.kind in "biuf"
            and not is_boards(boards.shape)
            and boards.shape[1:] != (2,)
            and boards.size
        ):
            raise Refused(f"an array of boards has the shape {ARRAY_SHAPES}, not {boards.shape}. {FORMS}")
        return np.asarray(boards)
    boards = [board.as_py() if isinstance(board, pa.Scalar) else board for board in boards]
    is_rows = bool(boards) and all(map(_is_a_row, boards))
    return pd.DataFrame([_cells_of(row) for row in boards], dtype=object) if is_rows else boards


def _from_arrow(items: pa.ChunkedArray) -> Any:
    if pa.types.is_struct(items.type):  # as the rows of a table are
        table = pa.table(items.flatten(), [field.name for field in items.type])
        return without_views(flattened(table)).to_pandas(types_mapper=pd.ArrowDtype)
    return without_views(pa.table({"board": items})).to_pandas(types_mapper=pd.ArrowDtype).board


def _is_a_row(board: Any) -> bool:
    is_named = isinstance(board, Mapping) or hasattr(board, "_asdict")
    return is_named or (isinstance(board, pd.Series) and not pd.api.types.is_integer_dtype(board.index))


def _cells_of(row: Any) -> dict[Any, Any]:
    return dict((row._asdict() if hasattr(row, "_asdict") else row).items())


def _table_of(boards: Any, symbols: tuple[str, ...], board_name: str) -> pd.DataFrame:
    if isinstance(boards, np.ndarray) and boards.dtype.kind in "biuf" and is_boards(boards.shape):
        return pd.DataFrame(
            {"board": pd.arrays.ArrowExtensionArray(board_column(*discs_in(boards, symbols)))}
        )
    if isinstance(boards, np.ndarray) and boards.dtype.kind in "iu":
        return pd.DataFrame(boards, columns=list(BITS))
    if isinstance(boards, pd.DataFrame):
        table = boards.copy(deep=False)
    else:
        table = pd.DataFrame(
            {"board": boards if isinstance(boards, pd.Series) else pd.Series(list(boards), dtype=object)}
        )
    for at, name in enumerate(table.columns):
        if (
            str(name).lower() == board_name.lower()
            and pd.api.types.infer_dtype(table.iloc[:, at], skipna=False) != "string"
        ):
            cells = enumerate(table.iloc[:, at])
            table.isetitem(at, [_one_as_text(index, cell, symbols) for index, cell in cells])
    for level in index_of(boards).names:  # as a file would have them
        if isinstance(level, str) and level not in table.columns:
            table[level] = table.index.get_level_values(level)
    return table


def _one_as_text(index: int, board: Any, symbols: tuple[str, ...]) -> str:
    if isinstance(board, str | bytes) or pd.isna(board) is True:
        return cell_text(board) if isinstance(board, str | bytes) else ""
    cells = np.array(board, object)  # or large bitboards would be rounded
    try:
        if cells.shape == (2,):
            text = board_of_bits(dict(zip(BITS, map(str, cells), strict=True)))
        elif cells.size and all(isinstance(cell, str) for cell in cells.flat):
            return cell_text(cells)
        elif is_boards((1, *cells.shape)):
            text = format_boards(*discs_in(cells[None], symbols or DIGITS))[0].decode()
        else:
            raise ParseError(f"it has the shape {cells.shape}" if cells.shape else f"it is {board!r:.40}")
    except ParseError as error:
        raise BadBoard(index, str(error)) from None
    # Digits stay digits, so that they are judged together with the other boards.
    spelling = symbols or (DIGITS if cells.size == 64 else ())
    return " ".join(spelling["-XO".index(cell)] for cell in text) if spelling else text


def _with_sides(table: pd.DataFrame, sides: Any) -> pd.DataFrame:
    if isinstance(sides, pd.Series) and not sides.index.equals(table.index):
        if not sides.index.is_unique or not table.index.isin(sides.index).all():
            raise Refused("to_move is a Series, which is matched by its index, and that is not the boards'")
        sides = sides.reindex(table.index)
    sides = sides.to_pylist() if isinstance(sides, pa.Array | pa.ChunkedArray) else sides
    if len(sides := list(sides)) != len(table):
        raise Refused(
            f"to_move is one side, or one for each of the {len(table):,} boards, not {len(sides):,}"
        )
    return table.loc[:, table.columns != "to_move"].assign(to_move=sides)


def _texts(column: "pd.Series[Any]") -> pa.Array:
    is_typed_text = column.dtype != object and pd.api.types.is_string_dtype(column.dtype)
    if is_typed_text or pd.api.types.is_integer_dtype(column):
        cells = pa.array(column)
    else:
        cells = pa.array([None if pd.isna(cell) is True else cell_text(cell) for cell in column], pa.string())
    texts = pa.chunked_array(cells).combine_chunks().cast(pa.string())
    return pc.utf8_trim_whitespace(texts.fill_null(""))


def _records(table: pd.DataFrame, choices: Choices) -> Iterator[Record]:
    sample = [_texts(table.iloc[:SAMPLE_ROWS, at]).to_pylist() for at in range(table.shape[1])]
    layout = find_layout([str(name) for name in table.columns], list(zip(*sample, strict=True)), choices)
    for record in judged(read_batch(layout, {at: _texts(table.iloc[:, at]) for at in layout.used})):
        is_game = isinstance(record, Game)
        yield BadRecord(None, "it is a game; `run` reads those, from files") if is_game else record


def read_board(board: Any, settings: Settings) -> Keys:
    """One board in any form. The commonest forms are not made into a table, which takes a millisecond."""
    if settings.to_move and settings.n and settings.choices == Choices() and (discs := _plain_discs(board)):
        side, n = np.array([SIDES.index(settings.to_move)], np.uint8), np.array(settings.n, np.uint8)
        if int(discs[0][0] | discs[1][0]).bit_count() >= 64 - settings.most_empties:
            return keys_under(settings, *discs, side, n)
    is_one_row = isinstance(board, pd.DataFrame) and len(board) == 1
    return read_boards(board if is_one_row else listed([board]), None, settings).keys


def _plain_discs(board: Any) -> tuple[Boards, Boards] | None:
    if isinstance(board, str) and _PLAIN_BOARD.fullmatch(board):
        return parse_cells(np.frombuffer(board.encode(), np.uint8))
    if isinstance(board, np.ndarray) and board.dtype.kind in "biuf" and is_boards((1, *board.shape)):
        with contextlib.suppress(ParseError):  # which is explained on the long way
            return discs_in(board[None], ())
    return None


def read_boards(boards: Any, sides: Iterable[Any] | None, settings: Settings) -> Asked:
    """`boards` are `listed`, and not none. `sides`, one for each, take the place of any column for them."""
    (columns, symbols), keys, indices = settings.choices, [], []
    try:
        name = columns.get("board", "board") if isinstance(boards, pd.DataFrame) else "board"
        table = _table_of(boards, symbols, name).set_axis(index_of(boards))
        if not isinstance(boards, pd.DataFrame) and "board" in table:
            columns = {**columns, "board": "board"}
        if sides is not None:
            table, columns = _with_sides(table, sides), {**columns, "to_move": "to_move"}
        for selection in select_from(checked(_records(table, Choices(columns, symbols)), settings), settings):
            for error in selection.error_rows:
                lacking = "; ".join(f"{LACKS[option]}: pass {option.keyword}" for option in error.options)
                raise BadBoard((error.record or 1) - 1, lacking or error.message, is_the_board=not lacking)
            keys.append(selection.keys)
            indices.append(selection.records.numbers[selection.rows["entry"]] - 1)
    except BadSquare as error:
        raise BadBoard(error.index, str(error)) from None
    except ParseError as error:
        raise Refused(f"{error}. {FORMS}" if isinstance(error, NoData) else str(error)) from None
    except TooDeep as deep:
        advice = "With a time_limit it gets bounds, and math.inf lifts the limit"
        raise BadBoard(deep.record - 1, f"it {deep.cause}. {advice}", is_the_board=False) from None
    except OtherQuestion as other:
        fact, option, needed, given = other.mismatch
        wanted = ", ".join(f"{name}={each!r}" for name, each in option.keywords(needed).items())
        advice = (
            f"leave out {', '.join(option.keywords(given))}"
            if option.is_default(needed)
            else f"pass {wanted}"
        )
        cause = f"{fact}, so {advice}, or keep only the columns board and to_move"
        raise BadBoard(other.record - 1, cause, is_the_board=False) from None
    return Asked(Keys(*map(np.concatenate, zip(*keys, strict=True))), np.concatenate(indices))
