"""`--outcome`, and games as the unit of work."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import discmax
from discmax.pipeline.job import search_worker
from discmax.pipeline.verify import verify
from discmax.pipeline.views.puzzles.choosing import choose_puzzles
from discmax.pipeline.views.report.page import report
from tests.support import boards
from tests.support.running import ROOT, cli, in_small_pieces, store_table, table

pytestmark = pytest.mark.usefixtures("here", "never_ray")

GAMES = ROOT / "docs" / "games.txt"
QUESTION = ["board", "to_move"]


def outcome_of(margins):
    return np.sign(margins).map({1: "win", 0: "draw", -1: "loss"})


def run(out="out", *, outcome=True, empties="0-13", **options):
    """The command starts with an empty table of positions, which Python's calls in one thread share."""
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]
    done = cli("run", GAMES, "-o", out, "--perfect", "--empties", empties, *flags, *["--outcome"] * outcome)
    assert done.returncode == 0, done.stderr
    return table(out)


@pytest.mark.parametrize("options", [{}, {"player": "white"}, {"each_move": True}], ids=str)
def test_outcomes_are_the_signs_of_the_scores(options):
    rows, exact = run(**options), run("exact", outcome=False, **options | {"each_move": True})
    assert list(rows.outcome) == list(exact.outcome) == list(outcome_of(exact.margin))
    assert set(rows.status) == {"outcome", "exact"}
    assert set(rows.status[rows.outcome == "draw"]) == {"exact"}
    assert exact.max_discs.between(rows.lower_bound, rows.upper_bound).all()
    settled = rows[rows.status == "outcome"]
    assert settled[["max_discs", "margin", "loss", "best_line", "gain"]].isna().all(axis=None)
    mover_wins = settled.outcome == np.where(settled.player == settled.to_move, "win", "loss")
    assert list(settled.best_move.notna()) == list(mover_wins)
    truth, moves = table("exact", "moves").set_index([*QUESTION, "move"]), table("out", "moves")
    assert all(
        truth.outcome[row.board, row.to_move, row.best_move] == row.outcome
        for row in settled[mover_wins].itertuples()
    )
    known = moves.join(truth.outcome.rename("truth"), [*QUESTION, "move"]).dropna(subset="outcome")
    assert known.outcome.equals(known.truth)
    assert len(known) == len(moves) or "each_move" not in options
    assert verify("out").faults == []
    assert f"{len(settled)} outcome" in cli("status", "out").stdout
    assert "No loss" not in cli("status", "out").stdout


def test_a_score_serves_as_an_outcome_and_an_outcome_is_a_start_for_the_score():
    scores = run(outcome=False, empties="0-10")
    rows = run()
    assert table("out", "runs").reused.iloc[-1] == len(scores.drop_duplicates(QUESTION))
    assert list(rows.margin[rows.empties <= 10]) == list(scores.margin)
    assert cli("resume", "out").returncode == 0
    assert table("out", "runs")[["searched", "outcome"]].iloc[-1].tolist() == [0, True]
    shutil.rmtree("out/_work")
    pd.testing.assert_frame_equal(run(), rows)
    assert table("out", "runs").searched.iloc[-1] == 0
    exact, clean = run(outcome=False), run("clean", outcome=False)
    assert (list(exact.margin), list(exact.loss.fillna(-1))) == (
        list(clean.margin),
        list(clean.loss.fillna(-1)),
    )
    assert (exact.nodes - rows.nodes).sum() < clean.nodes.sum()


def test_solve_and_python_never_show_an_outcome_as_a_score():
    positions = boards.mixed(7, 12, [14])
    Path("in.obf").write_text(boards.as_obf(positions))
    lines = cli("solve", "in.obf", "--perfect", "--outcome", "--each-move").stdout.splitlines()
    rows = discmax.solve_many(pd.DataFrame(positions, columns=QUESTION), perfect=True, outcome=True)
    answers = [discmax.solve(*each, perfect=True, outcome=True, each_move=True) for each in positions]
    assert "outcome" in {each.status for each in answers} & set(rows.status)
    for answer, line, row, position in zip(answers, lines, rows.itertuples(), positions, strict=True):
        exact = discmax.solve(*position, perfect=True, each_move=True)
        word, *moves = line.split()
        assert word == answer.outcome == row.outcome == exact.outcome
        assert dict(each.split(":") for each in moves) == answer.move_outcomes == exact.move_outcomes
        if answer.status == "outcome":
            assert (answer.max_discs, answer.margin) == (None, None)
            assert "by how much is not proved" in str(discmax.diagram(answer))


def test_the_views_take_outcomes():
    rows = run(each_move=True)
    row = rows[(rows.status == "outcome") & rows.best_move.notna()].iloc[0]
    shown = str(discmax.show("out", record=row.record, ply=row.ply))
    assert (f"A winning move is {row.best_move}" in shown, "W for a win" in shown) == (True, True)
    assert "outcomes only" in report("out")
    assert cli("browse", "out", "-o", "page.html").returncode == 0
    run("exact", outcome=False, each_move=True)
    ours, theirs = ({each.row["board"] for each in choose_puzzles(out, 50, 0)} for out in ("out", "exact"))
    assert ours == theirs != set()


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"outcome": "loss"}, "outcome does not fit"),
        ({"best_move": None}, "only a side that wins"),
        ({}, "best_move does not win"),
    ],
)
def test_verify_checks_outcomes(change, fault):
    rows, moves = run(each_move=True), table("out", "moves")
    losing = moves.query("outcome == 'loss'").drop_duplicates(QUESTION)[[*QUESTION, "move"]]
    row = rows.reset_index().query("status == 'outcome' and outcome == 'win'").merge(losing).iloc[0]
    change = change or {"best_move": row["move"]}
    rows.loc[row["index"], list(change)] = list(change.values())
    store_table("positions", rows)
    assert fault in "\n".join(verify("out", sample=0).faults)


def test_it_needs_perfect_play_and_has_its_own_limit():
    assert "--outcome goes only with --perfect" in cli("solve", GAMES, "-n", 1, "--outcome").stderr
    assert "more than 32" in cli("solve", GAMES, "--perfect", "--outcome", "--empties", 33).stderr


def test_a_run_searches_each_game_together_and_backwards(monkeypatch):
    searched, search_batch = [], search_worker.search_batch

    def noting(rows, *rest):
        searched.extend(zip(rows["black"].to_pylist(), rows["white"].to_pylist(), strict=True))
        return search_batch(rows, *rest)

    monkeypatch.setattr(search_worker, "search_batch", noting)
    with in_small_pieces(chunk=1000, bucket=16):
        rows = run(outcome=False, empties="1-10")
    bits = [
        tuple(sum(1 << at for at, cell in enumerate(board) if cell == disc) for disc in "XO")
        for board in rows.board
    ]
    turns = rows.assign(turn=list(map(searched.index, bits))).sort_values("turn")
    assert list(turns.empties) == list(range(1, 11)) * 8
    assert (turns.record != turns.record.shift()).sum() == 8
