"""The table `games`, `--empties`, and the column `source`."""

import random
from pathlib import Path

import pandas as pd
import pytest

import discmax
from tests.support import boards, oracle, writers
from tests.support.running import SHARED, cli, needs_shared, table, values

pytestmark = pytest.mark.usefixtures("here")

BLACK_WINS = "e6f4e3f6g5d6e7f5c5"  # This takes every disc.
GGF = "(;GM[Othello]TY[{}]RE[{}]BO[8 " + boards.START.replace("X", "*") + " *]{};)\n"


def games_in(name, text, **options):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    assert discmax.run(name, f"out-{name}", 1, plies="last", **options).errors == 0
    return table(f"out-{name}", "games")


def test_the_winner_in_pgn_names_black_first():
    results = {
        "1-0": "black",
        "0-1": "white",
        "17-47": "white",
        "32-32": "draw",
        "1/2-1/2": "draw",
        "*": None,
    }
    tagged = "".join(f'[Result "{each}"]\nf5 d6\n\n' for each in results)
    bare = "".join(f'[Event "e"]\nf5 d6 {each}\n\n' for each in results)
    finished = f'[Result "*"]\n{BLACK_WINS}\n\n[Result "0-1"]\n{BLACK_WINS}\n'
    assert values(games_in("a.pgn", tagged + bare + finished).winner) == [*results.values()] * 2 + [
        "black",
        "white",
    ]


def test_resigned_and_timed_out_games_get_their_recorded_winner():
    results = {"+64.000:r": "black", "-2.00:t": "white", "0.000": "draw", "+4.0:l": None, "?": None}
    moves = "".join(f"{'BW'[at % 2]}[{BLACK_WINS[2 * at : 2 * at + 2]}]" for at in range(9))
    text = "".join(GGF.format("8", each, "B[f5]") for each in results) + GGF.format("8a", "?", moves)
    assert values(games_in("a.ggf", text).winner) == [*results.values(), "white"]
    text = "".join(f"(;GM[2]RE[{each}];B[f5])" for each in ("B+12", "W+R", "Draw", "0", "Void"))
    assert values(games_in("a.sgf", text).winner) == ["black", "white", "draw", "draw", None]
    assert values(games_in("a.txt", "f5d6 20-44\nf5d6 +16\nf5d6 1\n").winner) == ["white", None, None]


def test_the_winner_and_year_in_wthor():
    data = bytearray(writers.wthor(writers.random_games(1, 3)))
    data[16 + 6 :: 68] = bytes([33, 32, 31])
    games = games_in("a.wtb", bytes(data))
    assert (list(games.winner), set(games.year)) == (["black", "draw", "white"], {2025})


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("winner", {"1": "black", "-1": "white", "0": "draw", "White": "white", "Bo": "white", "": None}),
        ("Result", {"40-24": "black", "0:1": "white", "-4": "white", "win": None, "40": None}),
        ("blackScore", {"33": "black", "32": "draw", "0": "white"}),
        ("black_score,white_score", {"20,12": "black", "1,1": "draw"}),
    ],
)
@pytest.mark.parametrize("copies", [1, 20])
def test_the_winner_in_a_table(header, rows, copies):
    text = f"moves,black,white,{header}\n" + "".join(f"f5d6,Ann,Bo,{cells}\n" for cells in rows) * copies
    assert values(games_in("a.csv", text).winner) == list(rows.values()) * copies


def test_a_finished_board_overrules_a_code_that_programs_use_differently():
    assert list(games_in("a.csv", f"moves,winner\n{BLACK_WINS},0\n").winner) == ["black"]


def test_names_events_and_dates_need_no_option_and_placeholders_are_null():
    dates = {
        "2025.03.01": 2025,
        "01/03/1999": 1999,
        "20240301": 2024,
        "1700000000": 2023,
        "????.??.??": None,
        "3/1/25": None,
    }
    header = "tournamentName,blackPlayerName,white_player,Date,transcript\n"
    games = games_in("a.csv", header + "".join(f"Open,???,Na,{date},f5d6\n" for date in dates))
    assert (values(games.year), games.year.dtype, games.date.count()) == (list(dates.values()), "Int64", 5)
    assert (set(games.event), games.black.count(), set(games.white)) == ({"Open"}, 0, {"Na"})
    roles = {"black": "p1", "white": "p2", "event": "where", "date": "when"}
    games = games_in("b.csv", "p1,p2,where,when,moves\nAnn,Bo,Cup,2001,f5d6\n", columns=roles)
    assert games.loc[0, [*roles, "year"]].tolist() == ["Ann", "Bo", "Cup", "2001", 2001]


def test_the_four_ways_to_play_an_opening_have_one_canonical_line():
    other_start = f"{boards.START} O;d6c6"
    games = games_in("a.txt", "f5d6c3\ne6f4c3\nd3c5f6\nc4e3f6\n")
    assert list(games.canonical_line) == ["f5d6c3"] * 4
    assert list(games_in("b.obf", other_start).canonical_line) == [other_start]


def write_games_from_two_starts():
    rng, (board, side) = random.Random(1), boards.mixed(3, 1, [20])[0]
    start, moves = f"{board} {oracle.DISC[side]};", ""
    for _ in range(8):
        move, board = rng.choice(sorted(oracle.successors(board, side, True).items()))
        moves, side = moves + move.replace("pass", ""), oracle.OTHER[side]
    Path("in").mkdir()
    Path("in/a.obf").write_text(start + moves)
    Path("in/b.txt").write_text("".join(writers.squares(writers.random_game(random.Random(4), 50))))


def test_empties_picks_the_same_depth_from_any_start():
    write_games_from_two_starts()
    assert discmax.run("in", "out", 1, empties="15-16").short_games == 0
    assert table("out")[["ply", "empties"]].to_numpy().tolist() == [[4, 16], [5, 15], [44, 16], [45, 15]]
    assert table("out", "runs")[["plies", "empties"]].fillna("").iloc[0].tolist() == ["", "15,16"]
    solved = cli("solve", "in/a.obf", "-n", 1, "--empties", "15-16")
    assert solved.stdout.split() == list(map(str, table("out").max_discs[:2]))
    assert cli("resume", "out").returncode == 0
    assert discmax.run("in", "out", 1, empties="0-16").short_games == 2


@pytest.mark.parametrize(
    ("first", "then", "said"),
    [
        ({"empties": "15-16"}, {"empties": 15}, '16 empty squares is no longer asked. Pass empties="15-16"'),
        ({"plies": 44}, {"empties": 15}, 'Pass empties="15-16"'),
        ({"empties": 16}, {"plies": 44}, 'ply 4 is no longer asked. Pass plies="4,44"'),
        ({"empties": 16}, {"overwrite": True}, 'for lack of empties. The last run had empties="16"'),
        ({"empties": 16}, {"empties": 16, "plies": 44}, "empties does not go with plies"),
    ],
)
def test_fewer_positions_are_refused(first, then, said):
    write_games_from_two_starts()
    discmax.run("in", "out", 1, **first)
    with pytest.raises(discmax.Refused, match=said):
        discmax.run("in", "out", 1, **then)


def test_plies_may_give_way_to_the_same_empties():
    Path("a.txt").write_text("f5d6c3")
    discmax.run("a.txt", "out", 1, plies="1-2")
    assert discmax.run("a.txt", "out", 1, empties="57-59").dropped == 0


@pytest.mark.parametrize(
    ("typed", "source"),
    [
        ("./games/", "games/a.txt"),
        ("games//", "games/a.txt"),
        ("games/./a.txt", "games/a.txt"),
        (".", "games/a.txt"),
    ],
)
def test_every_spelling_of_a_path_gives_one_source(typed, source):
    Path("games").mkdir()
    Path("games/a.txt").write_text("f5d6c3")
    discmax.run(typed, "out", 1, plies=1)
    assert list(table("out").source) == [source]


def test_a_folder_whose_sources_were_untidy_loses_no_row(monkeypatch):
    Path("games").mkdir()
    Path("games/a.txt").write_text("f5d6c3")
    with monkeypatch.context() as patch:
        patch.setattr("discmax.pipeline.inputs.sources.tidied", lambda typed: typed)
        discmax.run("./games", "out", 1, plies="all")
    before = table("out")
    assert set(before.source) == {"./games/a.txt"}
    assert cli("resume", "out").returncode == 0
    pd.testing.assert_frame_equal(table("out"), before.assign(source="games/a.txt"))


@needs_shared
@pytest.mark.parametrize("name", ["wthor/WTH_2025.wtb", "pgn/WTH_2025.pgn", "csv/othello_dataset.csv"])
def test_real_results_mostly_agree_with_the_last_board(name):
    discmax.run(SHARED / "samples" / name, "out", 1, plies=0)
    games = table("out", "games").query("finished and black_discs != white_discs")
    assert ((games.winner == "black") == (games.black_discs > games.white_discs)).mean() > 0.99
