"""Rows as the compact columns that scripts/results.js reads. That file describes them."""

import string
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ....solver.questions.columns import STATUSES
from ....solver.rules.notation import MOVE_NAMES
from ...kinds.kind import Kind
from ...kinds.perfect.judging import NO_PLY
from ...plain_rules import DISC
from ...support.terminal import printable
from ...tables.game_facts import RECORD
from ..games.judgement import Judgement, judgements_in
from ..games.names import PLAIN_LETTERS
from ..games.records import kept_key
from ..games.results import results_in_words
from ..pages import short_names
from ..result import with_none_for_null

_LETTERS = string.ascii_letters + string.digits + "+-.!()"
_NO_LINE = 65  # It follows the counts of discs, from 0 to 64.
_OUTCOME_CODES = {"win": 66, "loss": 67}  # for a move whose score is not proved
_LETTER_OF_MOVE = dict(zip(MOVE_NAMES, _LETTERS, strict=False))
_TEXTS = ("source", "label", "black", "white", "event", "date", "result", "verdict")
_LONGEST_TEXT = 100
# Each layout of the page also has a template of its name. scripts/results.js describes these fields.
LAYOUTS: dict[str, dict[str, Any]] = {
    "answers": {
        "columns": ["n", "value", "gain", "status", "player"],
        "graphSides": {"X": "X", "O": "O"},
        "isReview": False,
    },
    "review": {"columns": ["player", "loss", "value"], "graphSides": {"X": "X", "O": "X"}, "isReview": True},
}
# Rows that agree in these columns share one entry of `answers`, which keeps a large page small.
_ANSWER = ["player", "n", "status", "max_discs", "lower_bound", "upper_bound", "outcome"]


def packed(
    kind: Kind, games: pd.DataFrame, rows: pd.DataFrame, moves: pd.DataFrame, kept_names: list[str]
) -> dict[str, Any]:
    """Return the page's data. The games and rows are as `read_records` gives them, and `moves` are proved."""
    # The games come first among the records, and then the plain positions.
    starts_a_record = ~rows.duplicated(RECORD)
    of_record = rows.game.where(rows.game >= 0, len(games) + (starts_a_record & (rows.game < 0)).cumsum() - 1)
    records = _records(games, rows[starts_a_record].set_axis(of_record[starts_a_record]), rows.game)
    lines = _known_lines(rows, of_record, records.played_line)
    is_in_line = rows.ply.between(lines.first_ply.to_numpy()[of_record], lines.last_ply.to_numpy()[of_record])
    texts, numbers = _texts(records, [*_TEXTS, *map(kept_key, range(len(kept_names)))])
    judgements, judgement_of_row = _judgements(rows[rows.is_judged], rows.index)
    return {
        "display": _display(kind, set(rows.player)),
        "letters": _LETTERS,
        "plainLetters": PLAIN_LETTERS,
        "keptNames": [_shortened(name) for name in kept_names],
        "texts": texts,
        "gameCount": len(games),
        "records": {
            **dict(zip(_TEXTS, numbers[: len(_TEXTS)], strict=True)),
            "kept": numbers[len(_TEXTS) :],
            "record": records.record.tolist(),
            "firstPly": lines.first_ply.tolist(),
            "start": lines.start.tolist(),
            "moves": lines.moves.tolist(),
            "turningPly": games.turning_ply.fillna(NO_PLY).tolist(),
            "provedFrom": games.proved_from.fillna(NO_PLY).tolist(),
        },
        "answers": _answers(kind, rows.drop_duplicates(_ANSWER)[_ANSWER]),
        "judgements": judgements,
        "rows": {
            "of": of_record.tolist(),
            "answer": rows.groupby(_ANSWER, sort=False, dropna=False).ngroup().tolist(),
            "judgement": judgement_of_row,
            **{name: rows[name].fillna(-1).tolist() for name in ("ply", "discs")},
            "sides": ((rows.to_move == "white") + 2 * (rows.player == "white")).tolist(),
            "played": "".join(rows.played.map(_LETTER_OF_MOVE).fillna(" ")),
            "board": np.where(
                is_in_line.fillna(False), "", _positions(rows.board + rows.to_move.replace(DISC))
            ).tolist(),
            # Passes at the end would only repeat the last board.
            "line": [
                _letters(line.split()).rstrip(_LETTER_OF_MOVE["pass"])
                for line in rows.best_line.fillna(rows.best_move).fillna("")
            ],
            "values": _move_values(rows, moves),
        },
    }


def _records(games: pd.DataFrame, first_rows: pd.DataFrame, game_of_row: "pd.Series[int]") -> pd.DataFrame:
    """Return the games and then the plain positions. `first_rows` are indexed by their places among those."""
    if "verdict" not in games:
        analysed = games.index.isin(game_of_row)
        games = games.assign(verdict=np.where(analysed, "", "Not analysed"))
    games = games.assign(label=first_rows.label.reindex(games.index), result=results_in_words(games))
    records = pd.concat([games, first_rows[first_rows.game < 0].filter(games.columns)])
    return records.assign(source=records.source.map(short_names(records.source)))


def _texts(records: pd.DataFrame, columns: list[str]) -> tuple[list[str], list[list[int]]]:
    """Return each distinct text once, and the columns as indices of those. The index 0 means no text."""
    cells = [pd.Series([""]), *(records[name].astype("string").fillna("") for name in columns)]
    numbers, texts = pd.factorize(pd.concat(cells))
    verdicts = set(records.verdict)
    shown = [text if text in verdicts else _shortened(text) for text in texts]
    return shown, numbers[1:].reshape(len(columns), -1).tolist()


def _judgements(judged: pd.DataFrame, all_rows: pd.Index) -> tuple[list[dict[str, Any]], list[int]]:
    """Return the distinct judgements of the moves played, and each row's index among them, or -1."""
    if judged.empty:
        return [], []
    fields = list(Judgement._fields)
    distinct = [
        {
            "sort": each.sort,
            "mark": each.mark,
            "words": each.words,
            "loss": each.loss,
            "leastLoss": each.least_loss,
            "isExact": each.is_exact,
        }
        for each in judgements_in(judged.drop_duplicates(fields))
    ]
    return distinct, judged.groupby(fields, sort=False).ngroup().reindex(all_rows, fill_value=-1).tolist()


def _shortened(text: str) -> str:
    return printable(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…")


def _display(kind: Kind, players: set[str]) -> dict[str, Any]:
    """Return what the scripts need to show values of this kind, in rows that count these players."""
    values = [kind.value_of_discs(discs) for discs in range(65)]
    return {
        "valueName": kind.words.VALUE_NAME,
        "valueOfDiscs": values,
        "printedValues": {value: kind.words.printed(discs, discs) for discs, value in enumerate(values)},
        "hasRowForEachN": kind.has_n,
        "valueHeading": kind.words.VALUE_HEADING,
        **LAYOUTS[kind.layout],
        "whose": f"{min(players).title()}'s" if len(players) == 1 else "Mover's",
    }


def _answers(kind: Kind, answers: pd.DataFrame) -> dict[str, list[Any]]:
    rows = with_none_for_null(answers)
    listed = [kind.words.listed(row) for row in rows]
    return {
        "sentence": [each.sentence for each in listed],
        "value": [each.value for each in listed],
        "n": [each.n for each in listed],
        "discs": [row["max_discs"] for row in rows],
        "outcome": [row["outcome"] for row in rows],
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
    if moves.empty:
        return [""] * len(rows)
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
