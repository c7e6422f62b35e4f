"""Write random files that could be misread. benchmarks/doubts.py counts how they fare."""

import itertools
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from tests.support import boards, writers
from tests.support.forms import read
from tests.support.oracle import OTHER


def _cells(board, symbols):
    return [symbols["-XO".index(cell)] for cell in board]


def _rows(board, symbols, gap):
    return [gap.join(_cells(row, symbols)) for row in writers.rows(board)]


def _text(write, name="a.txt", touching=False):
    def save(positions, symbols):
        if touching and max(map(len, symbols)) > 1:
            return None
        Path(name).write_text("".join(write(*position, symbols) for position in positions), encoding="utf-8")
        return name

    return save


def _table(name, as_list):
    def save(positions, symbols):
        if as_list and not "".join(symbols).replace("-", "").isdigit():
            return None
        cells = [_cells(board, symbols) for board, _ in positions]
        states = [list(map(int, each)) if as_list else " ".join(each) for each in cells]
        if name == "a.npy":
            np.save(name, states)
            return name
        sides = [symbols[1 + (side == "white")] for _, side in positions]
        return _saved(pd.DataFrame({"state": states, "to_move": sides}), name)

    return save


def _saved(rows, name):
    if name.endswith("json"):
        Path(name).write_text(json.dumps(rows.to_dict("records")))
    else:
        getattr(rows, f"to_{name[2:]}")(name, index=False)
    return name


SPELLINGS = {
    "a line": _text(lambda board, _, symbols: "".join(_cells(board, symbols)) + "\n", touching=True),
    "a line and its side": _text(
        lambda board, side, symbols: f"{''.join(_cells(board, symbols))} {symbols[1 + (side == 'white')]}\n",
        touching=True,
    ),
    "a spaced line and its side": _text(
        lambda board, side, symbols: f"{' '.join(_cells(board, symbols))} {side}\n"
    ),
    "a list": _text(lambda board, _, symbols: f"[{', '.join(_cells(board, symbols))}]\n"),
    "a grid": _text(lambda board, _, symbols: "\n".join(_rows(board, symbols, "")) + "\n\n", touching=True),
    "a spaced grid": _text(lambda board, _, symbols: "\n".join(_rows(board, symbols, " ")) + "\n\n"),
    "a numbered grid and its side": _text(
        lambda board, side, symbols: (
            "".join(f"{at} {row}\n" for at, row in enumerate(_rows(board, symbols, " "), 1))
            + f"{side} to move\n"
        )
    ),
    **{f"text and its side in {name}": _table(name, False) for name in ("a.csv", "a.json", "a.parquet")},
    **{f"a list and its side in {name}": _table(name, True) for name in ("a.csv", "a.json", "a.parquet")},
    "an array": _table("a.npy", True),
}

_NAMES = {
    "board": ["position", "obf", "state", "start", "fen", "after"],
    "game": ["moves", "opening", "line", "sequence", "continuation"],
    "to_move": ["color", "next_player", "side", "turn", "who", "mover", "player_color"],
}


def table_round(rng):
    """Read a table with decoy columns, which may be blank for long. The user's options must make it read."""
    size = rng.choice([1, 3, 70])
    if is_of_games := rng.random() < 0.3:
        games = [writers.random_game(rng, 6) for _ in range(size)]
        truth = [game[-1][:2] for game in games]
        own = {"game": ["".join(writers.squares(game[:-1])) for game in games]}
        decoys = {"game": [moves[:4] for moves in own["game"]]}
    else:
        truth = [boards.played(rng, rng.randrange(3, 6)) for _ in range(size)]
        own = {"board": [board for board, _ in truth], "to_move": [side for _, side in truth]}
        decoys = {"board": [boards.START] * size, "to_move": [OTHER[side] for _, side in truth]}
        if size > 60 and rng.random() < 0.5:  # it starts late, and --to-move is for the rows before
            own["to_move"][:60], truth[:60] = [""] * 60, [(board, "black") for board, _ in truth[:60]]
            decoys["to_move"][:60] = [""] * 60
    columns, chosen = {"score": [rng.randrange(3) for _ in truth]}, {}
    for role, cells in own.items():
        chosen[role], other = rng.sample(_NAMES[role], 2)
        chosen[role] = role if rng.random() < 0.2 else chosen[role]
        columns[chosen[role]] = cells
        if rng.random() < 0.5:
            columns[other] = cells if rng.random() < 0.3 else decoys[role]
    rows = pd.DataFrame(columns)[rng.sample(list(columns), len(columns))]
    name = _saved(rows, rng.choice(["a.csv", "a.json", "a.parquet"]))
    assert read(name, to_move="black", columns=chosen) == (truth, []), (rows, is_of_games)
    found, messages = read(name, to_move="black")
    assert found == truth[: len(found) if messages else None], rows
    assert all("--column" in message for message in messages), messages
    return "refused" if messages else "read"


def digit_rounds(rng, files, size, moves=range(60)):
    """Count how files of boards from games fare under all six assignments, by the digit for empty."""
    outcomes = Counter()
    for _ in range(files):
        truth = [(boards.played(rng, rng.choice(moves))[0], "white") for _ in range(size)]
        for symbols in itertools.permutations("012"):
            name = SPELLINGS[rng.choice(["a line", "a list", "a spaced grid"])](truth, symbols)
            assert read(name, symbols=symbols) == (truth, [])
            found, messages = read(name)
            outcomes[symbols[0], "refused" if messages else "read" if found == truth else "misread"] += 1
    return outcomes
