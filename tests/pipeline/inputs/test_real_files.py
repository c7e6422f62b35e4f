"""Real files from other programs, where they are at hand, against the figures in their README."""

import re

import pandas as pd
import pytest

import discmax
from tests.support.running import SHARED, needs_shared, table

pytestmark = needs_shared
SAMPLES = SHARED / "samples"

# Games, moves, unfinished games.
GAMES = {
    "wthor/WTH_1977.wtb": (12, 719, 0),
    "wthor/WTH_1981.wtb": (153, 9055, 3),
    "wthor/WTH_1985.wtb": (954, 57062, 8),
    "wthor/WTH_2001.wtb": (5575, 334019, 0),
    "wthor/WTH_2025.wtb": (2010, 120153, 0),
    "wthor/test.WTB": (1, 60, 0),
    "pgn/WTH_2025.pgn": (2010, 120153, 0),
    "pgn/WTH_1981.pgn": (153, 9055, 3),
    "pgn/WTHOR-1977.pgn": (12, 719, 0),
    "pgn/playok_normal.pgn": (1, 60, 0),
    "pgn/playok_xot.pgn": (1, 60, 0),
    "pgn/flyordie_2025.pgn": (1, 54, 1),
    "ggf/TestGames.ggf": (12, 720, 0),
    "ggf/test2.ggf": (2, 104, 0),
    "csv/othello_dataset.csv": (500, 29848, 0),
    "transcript/1 - Small list.txt": (500, 4000, 500),
    "transcript/zebra-openings.txt": (76, 645, 76),
}
# Positions, and those with Black to move when White is given for the files that have no side.
POSITIONS = {
    "obf/fforum-1-19.obf": (19, 14),
    "obf/fforum-20-39.obf": (20, 13),
    "obf/fforum-40-59.obf": (20, 12),
    "obf/fforum-60-79.obf": (20, 12),
    "zebra/ffotest.scr": (21, 12),
    "zebra/board.txt": (1, 1),
    "csv/empty50_tasklist_edax_knowledge.csv": (300, 300),
    "oneline/solver12.txt": (112, 0),
    "oneline/gpdb-sample-games.txt": (108, 63),
    "grid/start.txt": (1, 0),
    "grid/input1.txt": (1, 1),
    "grid/input6.txt": (1, 1),
}


def last_cell_in_readme(name):
    (row,) = [
        line for line in (SAMPLES / "README.md").read_text().splitlines() if line.startswith(f"| `{name}`")
    ]
    cell = row.split("|")[-2]
    twin = re.match(r" as `(.*?)`", cell)
    return last_cell_in_readme(f"wthor/{twin[1]}") if twin else cell


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_games(tmp_path, name):
    summary = discmax.run(SAMPLES / name, tmp_path, 1, plies="all")
    games, rows = table(tmp_path, "games"), table(tmp_path)
    assert (len(games), games.moves.sum(), (~games.finished).sum()) == GAMES[name]
    assert len(rows) == len(games) + games.moves.sum()
    assert [error.message for error in summary.first_errors] == ["the board is 4x4, not 8x8"] * (
        name == "ggf/test2.ggf"
    )
    first = games.iloc[0]
    transcript = "".join(rows.played[: first.moves])
    assert f"`{transcript}` {first.black_discs}-{first.white_discs}" in last_cell_in_readme(name)


@pytest.mark.parametrize("name", POSITIONS)
def test_positions(tmp_path, name):
    assert discmax.run(SAMPLES / name, tmp_path, 1, to_move="white").errors == 0
    rows = table(tmp_path)
    assert (len(rows), (rows.to_move == "black").sum()) == POSITIONS[name]
    assert f"`{rows.board[0]}" in last_cell_in_readme(name)


def test_wthor_and_pgn_give_the_same_positions_passes_and_names(tmp_path):
    for kind, name in (("wtb", "wthor/WTH_2025.wtb"), ("pgn", "pgn/WTH_2025.pgn")):
        discmax.run(SAMPLES / name, tmp_path / kind, 1, plies="all")
    columns = ["record", "ply", "board", "to_move", "played", "max_discs"]
    rows = table(tmp_path / "wtb")[columns]
    pd.testing.assert_frame_equal(rows, table(tmp_path / "pgn")[columns])
    assert len(rows) == 122_163
    assert (rows.to_move == rows.groupby("record").to_move.shift()).sum() == 2762
    assert table(tmp_path / "wtb", "games").black[0] == table(tmp_path / "pgn", "games").black[0]


def test_the_order_of_questions_does_not_matter():
    board = (SAMPLES / "obf" / "fforum-1-19.obf").read_text()[:64]
    assert [discmax.solve(board, "black", n).max_discs for n in (3, 1, 2)] == [42, 33, 38]
