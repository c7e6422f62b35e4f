"""The columns `turning_ply` and `proved_from`, and their words."""

import pandas as pd
import pyarrow as pa
import pytest

import discmax
from discmax.pipeline.kinds.perfect.judging import NO_PLY
from discmax.pipeline.tables.folder import Folder
from discmax.pipeline.verify.cross_checks import _verdict_faults
from discmax.pipeline.views.games import records
from discmax.pipeline.views.games.judgement import reviewed
from tests.support.reviews import review, rows_with_games, write_games
from tests.support.running import cli, in_small_pieces, table

pytestmark = pytest.mark.usefixtures("here", "never_ray")


def in_the_views(out):
    folder = Folder.with_results(out)
    return pd.concat(reviewed(folder, each)[0] for each in records.read_records(folder)).set_index("record")


@pytest.mark.parametrize("player", [None, "white"])
def test_a_verdict_is_where_the_outcome_last_changed(player):
    with in_small_pieces(chunk=40):
        rows = review(player=player)
    games, shown = table("out", "games").set_index("record"), in_the_views("out")
    turning = rows[rows.turns].groupby("record").ply.max().reindex(games.index)
    assert list(games.turning_ply.fillna(NO_PLY)) == list(turning.fillna(NO_PLY)) == list(shown.turning_ply)
    assert list(games.proved_from.fillna(NO_PLY)) == [44] * 8 + [NO_PLY, 44] == list(shown.proved_from)
    assert 0 < turning.count() < 9
    for record, game in rows.groupby("record"):
        if game.turns.any():
            row = game[game.turns].iloc[-1]
            thrown = "draw" if row.winning == "draw" else "win"
            words = f"{row.to_move.title()} threw the {thrown} away at move {row.ply + 1}"
        else:
            side = game.winning.iloc[0].title()
            words = f"{side} was already winning at move 45; earlier moves were not analysed"
        assert shown.verdict[record].split(". The recorded result")[0] == words
    assert shown.verdict[9] == "Not analysed"
    is_overruled = rows[rows.record == 10].winning.iloc[-1] != "black"
    assert ("The recorded result, a win for Black" in shown.verdict[10]) == is_overruled
    assert cli("verify", "out").returncode == 0


def test_the_summary_counts_each_sort_also_when_nothing_is_new():
    turned = review().query("turns").record.nunique()
    sentence = f"Of 10 games, {turned} turned on a move that was analysed, {9 - turned} had been decided"
    assert sentence in cli("resume", "out").stderr
    summary = discmax.run("games.csv", "out", perfect=True, outcome=True, empties="0-16")
    assert (summary.turned, summary.decided, summary.no_verdict) == (turned, 9 - turned, 1)
    assert "turned" not in cli("run", "games.csv", "-n", 1, "--plies", 50, "-o", "maxima").stderr
    assert table("maxima", "games")[["turning_ply", "proved_from"]].isna().all(axis=None)


@pytest.mark.parametrize("outcome", [False, True])
def test_a_lone_ply_is_judged_by_its_move_and_proves_nothing_later(outcome):
    whole = review("whole")
    ply = whole[whole.turns].ply.max()
    discmax.run("games.csv", "out", perfect=True, outcome=outcome, plies=int(ply))
    games, turned = table("out", "games"), set(whole[whole.turns & (whole.ply == ply)].record)
    assert (
        set(games[games.turning_ply == ply].record)
        == set(games.dropna(subset="turning_ply").record)
        == turned
    )
    assert games[games.moves > ply].proved_from.isna().all()
    verdicts = in_the_views("out").verdict
    assert verdicts[min(turned)].endswith(f"at move {ply + 1}; not all later moves are proved")
    assert "No verdict: it is not proved to its end" in set(verdicts)


def test_a_record_is_whole_wherever_a_batch_ends(monkeypatch):
    review()
    whole, batches = in_the_views("out"), Folder.batches

    def in_sevens(*arguments, **options):
        for rows in batches(*arguments, **options):
            yield from (pa.Table.from_batches([each]) for each in rows.to_batches(7))

    monkeypatch.setattr(Folder, "batches", in_sevens)
    pd.testing.assert_frame_equal(in_the_views("out"), whole)


@pytest.mark.parametrize(("column", "change"), [("proved_from", 1), ("turning_ply", 1), ("turning_ply", -1)])
def test_verify_notices_a_wrong_verdict(column, change):
    discmax.run(write_games(), "out", perfect=True, empties="0-14")
    rows, games = rows_with_games("out"), table("out", "games")
    assert not any(wrong.any() for wrong, _ in _verdict_faults(rows, games))
    rows[column], games[column] = rows[column] + change, games[column] + change
    faults = {fault: wrong.sum() for wrong, fault in _verdict_faults(rows, games) if wrong.any()}
    assert faults == {f"{column} does not fit the rows": games[column].count()}
