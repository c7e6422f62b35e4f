"""Boards are labelled from Python, by `solve_many` and `move_values`."""

import os
import re
from unittest import mock

import numpy as np
import pyarrow as pa
import pytest

import discmax
from discmax.pipeline.api import answering
from discmax.pipeline.job.search import Search
from tests.support import boards, oracle
from tests.support.running import ROOT, cli, contents, in_small_pieces, table, values

pytestmark = pytest.mark.usefixtures("here")

POSITIONS = [*boards.mixed(2, 40, range(1, 60)), (boards.MUST_PASS, "black")]
BOARDS, SIDES = (list(column) for column in zip(*POSITIONS, strict=True))


@pytest.mark.parametrize("options", [{}, {"passes": True}, {"player": "white"}])
def test_move_values_against_the_oracle(options):
    found = discmax.move_values(BOARDS, SIDES, 2, **options)
    assert (found.shape, found.dtype) == ((len(BOARDS), 8, 8), np.int8)
    for (board, side), grid in zip(POSITIONS, found, strict=True):
        passes, expected = options.get("passes", False), np.full((8, 8), -2)
        lines = oracle.all_lines(board, side, 2, passes, options.get("player", side))
        moves = {
            move: max((value for line, value in lines.items() if line[0] == move), default=None)
            for move in oracle.successors(board, side, passes)
        }
        for move in moves.keys() - {"pass"}:
            expected[int(move[1]) - 1, "abcdefgh".index(move[0])] = -1 if moves[move] is None else moves[move]
        assert (grid == expected).all(), board
        assert discmax.solve(board, side, 2, each_move=True, **options).moves == moves
    assert options or {-2, -1} <= set(found.flat)


def test_move_values_under_perfect_play_under_a_time_limit_and_of_nothing():
    board, side = boards.mixed(3, 1, [9])[0]
    (grid,) = discmax.move_values([board], side, perfect=True, player="white")
    moves = discmax.solve(board, side, perfect=True, player="white", each_move=True).moves
    assert {move: grid[int(move[1]) - 1, "abcdefgh".index(move[0])] for move in moves} == moves
    assert -3 in discmax.move_values([boards.VERY_HARD], "black", 12, time_limit=1e-9)
    assert discmax.move_values([], "black", 1).shape == (0, 8, 8)
    with pytest.raises(discmax.Refused, match="one N"):
        discmax.move_values(BOARDS, SIDES, "1-2")


def test_with_out_an_interrupt_loses_nothing(monkeypatch, capfd):
    step = Search.step
    with monkeypatch.context() as patches, in_small_pieces():
        patches.setattr(Search, "step", lambda search: (step(search), os.kill(os.getpid(), 2)))
        with pytest.raises(KeyboardInterrupt):
            discmax.solve_many(BOARDS, SIDES, "1-2", out="labels", quiet=True)
    assert capfd.readouterr() == ("", "")
    found = discmax.solve_many(BOARDS, SIDES, "1-2", out="labels")
    assert table("labels", "runs").reused[1] > 0
    assert values(found.max_discs) == [oracle.maximum(*each, n) for each in POSITIONS for n in (1, 2)]
    assert values(table("labels").max_discs) == values(found.max_discs)
    assert len(discmax.solve_many(BOARDS[:3], SIDES[:3], 2, out="labels")) == 3
    assert table("labels", "runs").searched[2] == 0
    grids = discmax.move_values(BOARDS, SIDES, 2, out="labels")
    assert (grids == discmax.move_values(BOARDS, SIDES, 2)).all()
    assert "same call in Python" in cli("resume", "labels").stderr


def test_out_never_replaces_a_run_on_files():
    discmax.run(ROOT / "data" / "example.txt", "out")
    before = contents("out")
    with pytest.raises(discmax.Refused, match="a run on files"):
        discmax.solve_many(BOARDS, SIDES, 1, out="out")
    assert contents("out") == before


def test_a_long_call_hands_the_rest_to_a_run():
    many = boards.mixed(4, 600, range(20, 50)) * 2
    with (
        mock.patch.object(answering, "_rest_needs_ray", lambda _, done, *__: done > 0),
        mock.patch.object(answering, "run_job", wraps=answering.run_job) as run_job,
    ):
        found = discmax.solve_many(*zip(*many, strict=True), 1)
    assert 0 < len(run_job.call_args[0][0].keys.n) < 600
    assert values(found.max_discs) == [oracle.maximum(*each, 1) for each in many]


class Stream:
    """As a frame of polars is."""

    def __init__(self, rows):
        self.__arrow_c_stream__ = rows.__arrow_c_stream__


@pytest.mark.parametrize("text", [pa.string(), pa.large_string(), pa.string_view()])
def test_anything_with_arrows_stream_interface(text):
    rows, expected = pa.table({"board": pa.array(BOARDS, text), "side": pa.array(SIDES, text)}), BOARDS
    digits = pa.array([["-XO".index(cell) for cell in board] for board in BOARDS], pa.list_(pa.int8(), 64))
    for given in (rows, rows.to_batches()[0], rows.to_reader(), Stream(rows)):
        found = discmax.solve_many(given, n=1)
        assert (list(found.board), list(found.to_move)) == (expected, SIDES)
    for given in (
        rows["board"],
        rows["board"].chunk(0),
        Stream(rows["board"]),
        digits,
        pa.table({"board": digits}),
    ):
        found = discmax.solve_many(given, rows["side"], 1)
        assert (list(found.board), list(found.to_move)) == (expected, SIDES)


@pytest.mark.parametrize(
    "options",
    [
        {"n": 0},
        {"time_limit": 0},
        {"workers": 0},
        {"perfect": True},
        {"player": "red"},
        {"symbols": (1, 1, 2)},
        {"columns": {"side": "a"}},
    ],
    ids=str,
)
def test_errors_name_pythons_arguments(options):
    calls = (
        lambda **each: discmax.solve_many(BOARDS, SIDES, **each),
        lambda **each: discmax.run("a", "b", **each),
    )
    for call in calls:
        with pytest.raises(discmax.Refused, match=next(iter(options))) as refusal:
            call(**{"n": 1} | options)
        assert not re.search(r"(^|\s)--?[a-z]", str(refusal.value))
