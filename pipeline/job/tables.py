"""From the solver's records to the rows that users read."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.inputs.selection import Selection
from pipeline.store.schema import SCHEMAS
from solver.notation import MOVE_NAMES, SIDES, format_boards, parse_boards
from solver.questions import ILLEGAL, MAX_LINES, NO_LINE, Goal, Questions, pose, upper_bounds

STATUSES = ("exact", "no_line", "bounded")


def named(
    names: tuple[str, ...], indices: NDArray[Any], missing: NDArray[np.bool_] | None = None
) -> pa.Array:
    return pa.array(names).take(pa.array(indices.astype(np.int64), mask=missing))


def _value_columns(lower: NDArray[np.int8], upper: NDArray[np.int8]) -> dict[str, pa.Array]:
    status = np.select([upper == NO_LINE, lower == upper], [1, 0], default=2)
    return {
        "status": named(STATUSES, status),
        "max_discs": pa.array(lower, pa.int64(), mask=status != 0),
        "lower_bound": pa.array(lower, pa.int64(), mask=lower == NO_LINE),
        "upper_bound": pa.array(upper, pa.int64(), mask=upper == NO_LINE),
    }


def question_columns(questions: Questions) -> dict[str, pa.Array]:
    player, plies = questions["player"], questions["plies"].astype(np.int64)
    black = np.where(player, questions["theirs"], questions["mine"])
    white = np.where(player, questions["mine"], questions["theirs"])
    return {
        "board": pa.array(format_boards(black, white)).cast(pa.string()),
        "to_move": named(SIDES, player ^ (plies % 2 == 0)),
        "n": pa.array((plies + 1) // 2),
    }


def questions_of(rows: pa.RecordBatch) -> Questions:
    """The reverse, for rows of `positions`."""
    to_move, player = (np.asarray(pc.equal(rows[name], "white")) for name in ("to_move", "player"))
    passes = np.asarray(pc.equal(rows["rules"], "passes"))
    return pose(*parse_boards(rows["board"].to_pylist()), to_move, player, rows["n"].to_numpy(), passes)


def _lines(moves: NDArray[np.uint8], lengths: NDArray[Any], separator: str) -> pa.Array:
    """The first `lengths` of each row of `moves` as text; null for a negative length."""
    words = named(MOVE_NAMES, moves[np.arange(moves.shape[1]) < lengths[:, None]])
    ends = pa.array(np.append(0, lengths.clip(0).cumsum()), pa.int32())
    return pc.binary_join(pa.ListArray.from_arrays(ends, words, mask=pa.array(lengths < 0)), separator)


def position_rows(asking: pa.RecordBatch, questions: Questions, goal: Goal) -> pa.RecordBatch:
    is_first = asking["is_first"].to_numpy(zero_copy_only=False)
    best, upper = questions["best"], upper_bounds(questions)
    has_count = questions["counted"] | (questions["lines"] > 0)
    columns = {
        **{name: asking[name] for name in ("source", "record", "ply", "label", "played")},
        **question_columns(questions),
        "player": named(SIDES, questions["player"]),
        "rules": named(("strict", "passes"), questions["passes"]),
        "discs": np.bitwise_count(questions["mine"]).astype(np.int64),
        **_value_columns(best, upper),
        "best_move": named(MOVE_NAMES, questions["line"][:, 0], best == NO_LINE),
        "best_line": _lines(
            questions["line"], np.where(best == NO_LINE, -1, questions["plies"].astype(int)), " "
        ),
        "best_lines": pa.array(np.minimum(questions["lines"], MAX_LINES), mask=~has_count),
        "all_counted": pa.array(
            questions["counted"] & (questions["lines"] <= MAX_LINES), mask=~(has_count | goal.count_lines)
        ),
        "nodes": questions["nodes"] * is_first,
        "seconds": questions["seconds"] * is_first,
    }
    return pa.RecordBatch.from_pydict(columns, SCHEMAS["positions"])


def move_rows(questions: Questions) -> pa.RecordBatch:
    question, move = np.nonzero(questions["upper"] != ILLEGAL)
    columns = {
        **{name: column.take(question) for name, column in question_columns(questions).items()},
        "move": named(MOVE_NAMES, move),
        **_value_columns(questions["lower"][question, move], questions["upper"][question, move]),
    }
    return pa.RecordBatch.from_pydict(columns, SCHEMAS["moves"])


def game_rows(selection: Selection) -> pa.RecordBatch:
    games, replays = selection.games, selection.replays
    at_the_end = np.arange(len(games)), replays["moves"]
    columns = {
        "source": [entry.source for entry, _ in games],
        "record": [entry.record for entry, _ in games],
        **{name: [getattr(game, name) for _, game in games] for name in ("black", "white", "event", "date")},
        "moves": replays["moves"],
        "black_discs": np.bitwise_count(replays["black"][at_the_end]).astype(np.int64),
        "white_discs": np.bitwise_count(replays["white"][at_the_end]).astype(np.int64),
        "finished": replays["finished"],
    }
    return pa.RecordBatch.from_pydict(columns, SCHEMAS["games"])
