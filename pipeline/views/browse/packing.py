"""Rows as the compact columns that scripts/results.js reads. That file describes them."""

import string
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ....solver.questions.columns import STATUSES
from ....solver.rules.notation import MOVE_NAMES
from ...kinds.kind import Kind
from ...plain_rules import DISC
from ...support.terminal import printable
from ..games import RECORD
from ..pages import short_names
from ..result import with_none_for_null

_LETTERS = string.ascii_letters + string.digits + "+-.!()"
_NO_LINE = 65  # It follows the counts of discs, from 0 to 64.
_OUTCOME_CODES = {"win": 66, "loss": 67}  # for a move whose score is not proved
_LETTER_OF_MOVE = dict(zip(MOVE_NAMES, _LETTERS, strict=False))
_BIT_OF_SIDE = {"black": 0, "white": 1}
_TEXTS = ("source", "label", "black", "white", "event", "date")
_LONGEST_TEXT = 100
# Rows that agree in these columns share one entry of `answers`, which keeps a large page small.
_ANSWER = ["player", "n", "status", "max_discs", "lower_bound", "upper_bound"]


def packed(
    kind: Kind, rows: pd.DataFrame, games: pd.DataFrame, moves: pd.DataFrame, kept: pa.Table
) -> dict[str, Any]:
    """Return the page's data for these rows of `positions`, their games, proved moves and kept columns."""
    of_record = rows.groupby(RECORD, sort=False).ngroup()
    records = rows.drop_duplicates(RECORD)[[*RECORD, "label"]].merge(games, "left", RECORD)
    records["source"] = records.source.map(short_names(records.source))
    lines = _known_lines(rows, of_record, records.played_line)
    is_in_line = rows.ply.between(lines.first_ply.to_numpy()[of_record], lines.last_ply.to_numpy()[of_record])
    # Each text is sent once. The empty one comes first, so that the index 0 means none.
    first_rows = np.flatnonzero(~rows.duplicated(RECORD))
    columns = [records[name] for name in _TEXTS]
    columns += [column.take(first_rows).cast(pa.string()).to_pandas() for column in kept.columns]
    text_numbers, texts = pd.factorize(pd.concat([pd.Series([""]), *(each.fillna("") for each in columns)]))
    numbers = text_numbers[1:].reshape(len(columns), -1).tolist()
    return {
        "display": _display(kind),
        "letters": _LETTERS,
        "keptNames": [_shortened(name) for name in kept.column_names],
        "texts": [_shortened(text) for text in texts],
        "records": {
            **dict(zip(_TEXTS, numbers[: len(_TEXTS)], strict=True)),
            "kept": numbers[len(_TEXTS) :],
            "record": records.record.tolist(),
            "firstPly": lines.first_ply.tolist(),
            "start": lines.start.tolist(),
            "moves": lines.moves.tolist(),
        },
        "answers": _answers(kind, rows.drop_duplicates(_ANSWER)[_ANSWER]),
        "rows": {
            "of": of_record.tolist(),
            "answer": rows.groupby(_ANSWER, sort=False, dropna=False).ngroup().tolist(),
            **{name: rows[name].fillna(-1).tolist() for name in ("ply", "discs", "loss")},
            "sides": (rows.to_move.map(_BIT_OF_SIDE) + 2 * rows.player.map(_BIT_OF_SIDE)).tolist(),
            "played": "".join(rows.played.map(_LETTER_OF_MOVE).fillna(" ")),
            "board": np.where(
                is_in_line.fillna(False), "", _positions(rows.board + rows.to_move.map(DISC))
            ).tolist(),
            # Passes at the end would only repeat the last board.
            "line": [
                _letters(line.split()).rstrip(_LETTER_OF_MOVE["pass"]) for line in rows.best_line.fillna("")
            ],
            "values": _move_values(rows, moves),
        },
    }


def _shortened(text: str) -> str:
    return printable(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…")


def _display(kind: Kind) -> dict[str, Any]:
    """Return what the scripts need to show values of this kind."""
    values = [kind.value_of_discs(discs) for discs in range(65)]
    return {
        "valueName": kind.words.VALUE_NAME,
        "valueOfDiscs": values,
        "printedValues": {value: kind.words.printed(discs, discs) for discs, value in enumerate(values)},
        "hasRowForEachN": kind.has_n,
        "plotsBlackOnly": kind.has_margin,
    }


def _answers(kind: Kind, answers: pd.DataFrame) -> dict[str, list[Any]]:
    rows = with_none_for_null(answers)
    listed = [kind.words.listed(row) for row in rows]
    return {
        "sentence": [each.sentence for each in listed],
        "value": [each.value for each in listed],
        "n": [each.n for each in listed],
        "discs": [row["max_discs"] for row in rows],
        "status": [STATUSES.index(row["status"]) for row in rows],
    }


def _letters(moves: Iterable[str]) -> str:
    return "".join(_LETTER_OF_MOVE[move] for move in moves)


def _positions(boards_and_sides: Iterable[str]) -> list[str]:
    """Pack each board and its side to move into 22 letters. A letter holds three cells, in base 3."""
    # A dash pads the 65 cells to a multiple of three.
    text = "".join(f"{each}-" for each in boards_and_sides).translate(str.maketrans("-XO", "\0\1\2"))
    threes = np.frombuffer(text.encode(), np.uint8).reshape(-1, 3) @ np.array([9, 3, 1], np.uint8)
    positions: list[str] = np.array(list(_LETTERS))[threes].view("U22").tolist()
    return positions


def _known_lines(
    rows: pd.DataFrame, of_record: "pd.Series[int]", played_lines: "pd.Series[str]"
) -> pd.DataFrame:
    """Return as much of each record's game as is known. An empty `start` stands for the usual one."""
    lines = [_whole_game(line) if isinstance(line, str) else (-1, "", "") for line in played_lines]
    is_lacking = rows.ply.notna() & played_lines.isna().to_numpy()[of_record]
    for record, own in rows[is_lacking].groupby(of_record):
        lines[int(str(record))] = _first_stretch(own.drop_duplicates("ply"))
    found = pd.DataFrame(lines, columns=["first_ply", "start", "moves"])
    return found.assign(last_ply=found.first_ply + found.moves.str.len())


def _whole_game(played_line: str) -> tuple[int, str, str]:
    start, _, moves = played_line.rpartition(";")
    squares = (moves[at : at + 2] for at in range(0, len(moves), 2))
    packed_start = _positions([start.replace(" ", "")])[0] if start else ""
    return 0, packed_start, _letters(squares)


def _first_stretch(rows: pd.DataFrame) -> tuple[int, str, str]:
    """Piece a game together from its first consecutive rows, since formats 1 and 2 keep no whole game."""
    first = rows.iloc[0]
    stretch = rows[rows.ply == first.ply + np.arange(len(rows))]
    return (
        int(first.ply),
        _positions([first.board + DISC[first.to_move]])[0],
        _letters(stretch.played.dropna()),
    )


def _move_values(rows: pd.DataFrame, moves: pd.DataFrame) -> list[str]:
    """Return a text for each row, with two letters for each first move: the move, and its discs."""
    question, letters = ["board", "to_move", "n"], np.array(list(_LETTERS), object)
    pairs = (
        moves.move.map(_LETTER_OF_MOVE).to_numpy(object)
        + letters[
            moves.max_discs.fillna(moves.outcome.map(_OUTCOME_CODES).astype("Int64"))
            .fillna(_NO_LINE)
            .to_numpy(int)
        ]
    )
    # The sum of texts joins them.
    values = (
        moves[question]
        .assign(pairs=pd.Series(pairs, moves.index, object))
        .groupby(question, sort=False)
        .sum()
    )
    return rows.join(values, question).pairs.fillna("").tolist()
