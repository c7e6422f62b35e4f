"""Write the same boards, or the same games, in each format, at any size."""

import json
import random
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as pq

from tests.support import writers

_DIGITS = str.maketrans("-XO", "012")
_FEN = str.maketrans("XO", "pP")


def _digit_rows(board):
    return "".join(" ".join(row) + "\n" for row in writers.rows(board.translate(_DIGITS)))


def _fen(board):
    placement = "/".join(reversed(writers.rows(board.translate(_FEN))))
    for run in range(8, 0, -1):
        placement = placement.replace("-" * run, str(run))
    return placement


def _grid(board):
    rows = (f"{number} {' '.join(row)}\n" for number, row in enumerate(writers.rows(board), 1))
    return "White to move\n  a b c d e f g h\n" + "".join(rows) + "\n"


def _numbers(boards):
    return np.frombuffer("".join(boards).translate(_DIGITS).encode(), np.uint8).reshape(-1, 64) - ord("0")


def _bits(board, disc):
    return int("".join("1" if cell == disc else "0" for cell in reversed(board)), 2)


def _text(write, start="", between="", end=""):
    def save(path, records):
        with path.open("w") as file:
            file.write(start)
            file.writelines(between + write(each) if at else write(each) for at, each in enumerate(records))
            file.write(end)

    return save


def _table(write, as_lists):
    def save(path, boards):
        column = (
            pa.FixedSizeListArray.from_arrays(_numbers(boards).ravel(), 64).cast(pa.list_(pa.int64()))
            if as_lists
            else boards
        )
        write(pa.table({"board": column, "to_move": ["white"] * len(boards)}), path)

    return save


def _object(board):
    return json.dumps({"board": board, "to_move": "white"})


# Each file has White to move, or else is read with --to-move white.
BOARD_FORMATS = {
    "boards.obf": _text(lambda board: f"{board} O;\n"),
    "contest.txt": _text(lambda board: f"1\n{_digit_rows(board)}"),
    "digits.txt": _text(lambda board: f"{_digit_rows(board)}\n"),
    "digit-lines.txt": _text(lambda board: f"{board.translate(_DIGITS)}\n"),
    "titled.txt": _text(lambda board: f"{board}\n", start="White to move\n"),
    "fen.txt": _text(lambda board: f"{_fen(board)} w - - 0 1\n"),
    "grids.txt": _text(_grid),
    "boards.csv": _text(lambda board: f"{board},white\n", start="board,to_move\n"),
    "bits.csv": _text(
        lambda board: f"{_bits(board, 'X')},{_bits(board, 'O')},white\n",
        start="black_bits,white_bits,to_move\n",
    ),
    "lines.jsonl": _text(lambda board: f"{_object(board)}\n"),
    "array.json": _text(_object, start="[", between=", ", end="]"),
    "lists.jsonl": _text(
        lambda board: f'{{"board": [{", ".join(board.translate(_DIGITS))}], "to_move": "white"}}\n'
    ),
    "boards.parquet": _table(pq.write_table, as_lists=False),
    "lists.parquet": _table(pq.write_table, as_lists=True),
    "lists.arrow": _table(partial(feather.write_feather, compression="uncompressed"), as_lists=True),
    "boards.npy": lambda path, boards: np.save(path, _numbers(boards)),
}


def _pgn(game):
    tags = (
        '[Event "Open"]\n[Date "2025"]\n[Black "Black\'s name"]\n[White "White\'s name"]\n[Result "32-32"]\n'
    )
    return tags + writers.numbered(writers.squares(game), 2) + "\n"


def _sgf(game):
    moves = "".join(f";{side[0].upper()}[{move}]" for _, side, move in game if move != "pass")
    return f"(;GM[2]FF[4]SZ[8]PB[Black's name]PW[White's name]{moves})\n"


GAME_FORMATS = {
    "games.wtb": lambda path, games: path.write_bytes(writers.wthor(games)),
    "transcripts.txt": _text(lambda game: "".join(writers.squares(game)) + "\n"),
    "games.csv": _text(lambda game: f"7,{''.join(writers.squares(game))}\n", start="game_id,moves\n"),
    "games.pgn": _text(_pgn),
    "games.ggf": _text(writers.ggf),
    "games.sgf": _text(_sgf),
}


def write(folder, name, records):
    (BOARD_FORMATS | GAME_FORMATS)[name](path := Path(folder, name), records)
    return path


def many_games(count):
    """Making a game is slow, and reading one does not depend on its being new, so they repeat."""
    rng = random.Random(1)
    return rng.choices([writers.random_game(rng, 60) for _ in range(min(count, 200))], k=count)
