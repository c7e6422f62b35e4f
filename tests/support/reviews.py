"""A small review with every sort of game, and its verdicts worked out plainly from the table `positions`."""

from pathlib import Path

import pandas as pd

import discmax
from tests.support.running import NASTY, ROOT, forget_perfect_play, table

GAMES = [line for line in (ROOT / "docs" / "games.txt").read_text().splitlines() if line[0] != "%"]
WIPE_OUT = "f5d6c5f6e7f4g5e6e3"  # It ends long before any position that is analysed.
AWKWARD_NAME = f'{NASTY} \\ "q"] 1. f5 [x] (;) {{'


def write_games(name="games.csv"):
    """The last two games are one that has no row, and one that Black won although it stops early."""
    moves = [*GAMES, WIPE_OUT, GAMES[0][:108]]
    black = ["Søren Müller", "Bo", AWKWARD_NAME, "Müller, Ann", None, "Bo", "Søren Müller", "Cy", "Cy", "Bo"]
    white = ["Bo", "Søren Müller", "Cy", "Bo", None, "Cy", "Cy", "Bo", "Di", "Cy"]
    games = {"moves": moves, "black": black, "white": white, "event": "Club evening", "date": "2025.03.01"}
    pd.DataFrame(games | {"winner": [None] * 9 + ["black"]}).to_csv(name, index=False)
    return Path(name)


def review(out="out", inputs=None, **options):
    """Find scores from 12 empty squares and outcomes from 16, and return the rows with their games."""
    inputs = inputs or write_games()
    forget_perfect_play()
    discmax.run(inputs, out, perfect=True, each_move=True, empties="0-12", **options)
    discmax.run(inputs, out, perfect=True, outcome=True, empties="0-16", **options)
    return rows_with_games(out)


def rows_with_games(out):
    rows = table(out).merge(table(out, "games"), on=["source", "record"])
    other = rows.player.map({"black": "white", "white": "black"})
    winning = rows.player.where(rows.outcome == "win", other.where(rows.outcome == "loss", rows.outcome))
    following = winning.groupby([rows.source, rows.record]).shift(-1)
    return rows.assign(
        winning=winning,
        turns=winning.notna() & following.notna() & (winning != following),
        mover=rows.black.where(rows.to_move == "black", rows.white),
    )
