"""Write seeded questions from real games as CSV, for the search benchmarks."""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from discmax.pipeline.inputs.selection import select
from discmax.pipeline.options.parsers import parse_n
from discmax.pipeline.options.settings import Settings
from discmax.solver.rules.notation import SIDES, format_boards
from tests.support.running import source


def game_positions(games: Path) -> pd.DataFrame:
    """Return every distinct position of the games in which somebody moved."""
    rows = np.concatenate([each.rows for each in select([source(games)], Settings.of(1, plies="all"))])
    rows = rows[rows["played"] >= 0]
    columns = {
        "board": format_boards(rows["black"], rows["white"]).astype(str),
        "to_move": np.array(SIDES)[rows["to_move"]],
        "empties": np.bitwise_count(~(rows["black"] | rows["white"])).astype(int),
    }
    return pd.DataFrame(columns).drop_duplicates()


def late_questions(positions: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """Draw positions with 15 to 24 empty squares, each at the N that fills the board and at the one below."""
    chosen = (
        positions[positions.empties.between(15, 24)].groupby("empties").sample(count // 10, random_state=seed)
    )
    return pd.concat([chosen.assign(n=(chosen.empties + 1) // 2 - less) for less in (1, 0)])


def middle_questions(positions: pd.DataFrame, count: int, seed: int, depths: tuple[int, ...]) -> pd.DataFrame:
    """Draw positions after 11, 19, 27, 35 and 43 moves, each at every N of `depths`."""
    chosen = (
        positions[positions.empties.isin([49, 41, 33, 25, 17])]
        .groupby("empties")
        .sample(count // 5, random_state=seed)
    )
    return pd.concat([chosen.assign(n=n) for n in depths])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path)
    parser.add_argument("-n", help="for positions from all stages; without it, late positions")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--obf", action="store_true", help="only the positions, as the C programs read them")
    options = parser.parse_args()
    arguments = game_positions(options.games), options.count, options.seed
    questions = middle_questions(*arguments, parse_n(options.n)) if options.n else late_questions(*arguments)
    if options.obf:
        positions = questions.drop_duplicates("board")
        print(*(positions.board + positions.to_move.map({"black": " X;", "white": " O;"})), sep="\n")
    else:
        questions.to_csv(sys.stdout, columns=["board", "to_move", "n"], index=False)


if __name__ == "__main__":
    main()
