"""Perfect play as a kind of question: in a run, in memory, on a page, and under `verify`."""

import itertools
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import discmax
from discmax.pipeline.kinds.perfect.plain_search import reaches
from discmax.pipeline.plain_rules import OTHER, legal_moves, play
from discmax.pipeline.verify import verify
from discmax.pipeline.views.report.page import report
from discmax.solver.perfect.searcher import NODES_PER_CALL
from tests.support import boards
from tests.support.running import (
    ROOT,
    cli,
    copy_package,
    forget_perfect_play,
    in_small_pieces,
    store_table,
    table,
    values,
    write_boards,
)

pytestmark = pytest.mark.usefixtures("here")

GAMES = ROOT / "docs" / "games.txt"


def plain_score(board, side):
    return next(discs for discs in range(64, -1, -1) if reaches(board, side, discs))


def review(out="out", plies="50-60", **options):
    return discmax.run(GAMES, out, perfect=True, plies=plies, **options)


def write_hard():
    forget_perfect_play()
    Path("hard.obf").write_text(f"{boards.HARD} X\n")


@pytest.mark.slow_unless(player="white")
@pytest.mark.parametrize("player", [None, "black", "white"])
def test_the_tables_for_either_player(player):
    positions = write_boards(count=40, empties=range(9))
    assert discmax.run("in.obf", "out", perfect=True, player=player, each_move=True).exact == 40
    rows, moves = table("out"), table("out", "moves")
    for row, (board, side) in zip(rows.itertuples(), positions, strict=True):
        discs = plain_score(board, side)
        assert row.max_discs == (discs if row.player == side else 64 - discs) == (row.margin + 64) / 2
    for row in moves.itertuples():
        theirs = plain_score(play(row.board, row.to_move, row.move, True), OTHER[row.to_move])
        assert (
            row.max_discs == (64 - theirs if row.player == row.to_move else theirs) == (row.margin + 64) / 2
        )
    assert {*zip(rows.kind, rows.n, rows.rules, strict=True)} == {("perfect", 64, "passes")}
    assert (rows.loss.isna().all(), list(table("out", "runs").kind)) == (True, ["perfect"])
    assert verify("out").faults == []


def test_empty_squares_go_to_the_winner_and_are_halved_in_a_draw():
    won, drawn = "X" * 16 + "-" * 24 + "O" * 24, "X" * 24 + "-" * 16 + "O" * 24
    answers = discmax.solve_many([won, won, drawn], ["white", "black", "black"], perfect=True)
    assert (list(answers.max_discs), list(answers.best_line)) == ([48, 16, 32], ["", "", ""])


def test_solve_prints_margins():
    (board, side), *_ = write_boards(count=1, empties=[8])
    margins = {
        move: 64 - 2 * plain_score(play(board, side, move, True), OTHER[side])
        for move in legal_moves(board, side, True)
    }
    best, *moves = cli("solve", "in.obf", "--perfect", "--each-move").stdout.split()
    assert (best, set(moves)) == (f"{max(margins.values()):+}", {f"{m}:{v:+}" for m, v in margins.items()})
    assert [int(move[3:]) for move in moves] == sorted(margins.values(), reverse=True)
    answer = discmax.solve(board, side, perfect=True, each_move=True)
    assert (answer.margin, answer.moves) == (int(best), {m: (v + 64) // 2 for m, v in margins.items()})
    assert discmax.solve(board, side, perfect=True, player=OTHER[side]).margin == -int(best)
    assert "perfect play" in answer._repr_svg_()


def test_solve_each_move_of_a_maximum():
    assert cli("solve", "-n", 2, "--each-move", input=f"{boards.START} X").stdout == "6 d3:6 c4:6 f5:6 e6:6\n"


@pytest.mark.parametrize("options", [{"n": 3}, {"count_lines": True}])
def test_options_that_do_not_apply_are_refused(options):
    with pytest.raises(discmax.Refused, match="perfect"):
        review(**options)
    assert not Path("out").exists()


@pytest.mark.slow_unless(plies="51,52,55", player=None)
@pytest.mark.parametrize("plies", ["52", "50-60", "51,52,55"])
@pytest.mark.parametrize("player", [None, "white"])
def test_loss_is_what_the_move_played_gave_away(plies, player):
    with in_small_pieces(chunk=7):
        review(plies=plies, player=player)
    rows = table("out")
    for row in rows.dropna(subset="played").query("empties <= 8").itertuples():
        after = 64 - plain_score(play(row.board, row.to_move, row.played, True), OTHER[row.to_move])
        assert row.loss == 2 * (plain_score(row.board, row.to_move) - after)
    assert (values(rows.loss.isna()) == values(rows.played.isna()), rows.loss.max() > 0) == (True, True)
    assert verify("out").faults == []


def test_loss_costs_no_search_where_the_next_ply_is_asked():
    review(plies="50-60")
    rows, moves = table("out"), table("out", "moves").rename(columns={"move": "played"})
    played = rows.merge(moves, on=["board", "to_move", "played"], suffixes=("", "_played"))
    assert (played.loss.notna().all(), "bounded" in set(played.status_played)) == (True, True)


def test_a_stored_answer_is_searched_further_for_a_loss():
    review("clean", plies="46")
    table("clean")[["board", "to_move"]].to_parquet("boards.parquet")
    discmax.run("boards.parquet", "out", perfect=True)
    review(plies="46", overwrite=True)
    assert list(table("out").loss) == list(table("clean").loss)
    assert review(plies="46").searched == 0


def test_a_loss_that_time_has_left_open_is_counted_until_it_is_known(capsys):
    discmax.run(GAMES, "boards", 1, plies=44)
    table("boards")[["board", "to_move"]].to_csv("boards.csv")
    discmax.run("boards.csv", "out", perfect=True)  # No move is played from a plain board.
    forget_perfect_play()
    summary = review(plies="44", time_limit=1e-9, overwrite=True)
    assert summary.without_loss == table("out").loss.isna().sum() > 0 == summary.bounded
    assert ("No loss yet" in capsys.readouterr().err, "not judged" in report("out")) == (True, True)
    assert (review(plies="44").without_loss, "not judged" in report("out")) == (0, False)


def test_a_game_that_is_over_is_never_too_deep():
    Path("short.txt").write_text("e6f4e3f6g5d6e7f5c5")
    discmax.run("short.txt", "out", perfect=True, plies="last")
    assert list(table("out").margin) == [-64]


@pytest.fixture
def search_clock(monkeypatch):
    """Each look at the clock takes a millisecond, on any machine, and Ray is never started."""
    clock = SimpleNamespace(thread_time=itertools.count(0, 0.001).__next__)
    monkeypatch.setattr("discmax.solver.perfect.searcher.time", clock)
    monkeypatch.setattr("discmax.solver.perfect.searcher._NODES_PER_SECOND", 2_000_000)
    monkeypatch.setattr("discmax.pipeline.compute.when_ray.SECONDS_BEFORE_RAY", 1e9)


def test_a_proved_move_stays_proved_while_short_runs_add_up(search_clock):
    gaps = []
    while not gaps or gaps[-1].any():
        review(plies="46", each_move=True, time_limit=0.01)
        gaps.append(table("out", "moves").eval("upper_bound - lower_bound").to_numpy(int))
        assert len(gaps) < 300
    assert (len(gaps) > 3, all((later <= gap).all() for gap, later in itertools.pairwise(gaps))) == (
        True,
        True,
    )


def test_too_deep_is_refused_before_any_search():
    done = cli("run", GAMES, "-o", "out", "--perfect", "--plies", "29-60")
    assert (done.returncode, Path("out").exists()) == (2, False)
    assert ("31 empty squares" in done.stderr, "--empties 0-20" in done.stderr) == (True, True)
    for call in (
        discmax.solve,
        lambda board, *rest, **options: discmax.solve_many([board], *rest, **options),
    ):
        with pytest.raises(discmax.Refused, match="60 empty squares"):
            call(boards.START, "black", perfect=True)
    assert discmax.solve(boards.START, "black", perfect=True, time_limit=1e-4).status == "bounded"
    assert cli("solve", "--perfect", "--time-limit", "inf", input="X" + "-" * 63 + " X").stdout == "+64\n"


@pytest.mark.slow_unless(player="white")
@pytest.mark.parametrize("player", ["black", "white"])
def test_bounds_are_true_and_add_up_over_runs(player, search_clock):
    truth = discmax.solve(boards.HARD, "black", perfect=True, player=player, each_move=True)
    write_hard()
    seen = []
    while not seen or seen[-1][0] < seen[-1][1]:
        discmax.run("hard.obf", "out", perfect=True, player=player, time_limit=0.1)
        (row,), moves = table("out").itertuples(), table("out", "moves")
        assert (row.status == "bounded") == pd.isna(row.best_line) == pd.isna(row.margin)
        assert moves.move.map(truth.moves).between(moves.lower_bound, moves.upper_bound).all()
        seen.append((row.lower_bound, row.upper_bound))
        assert len(seen) < 300
    lower, upper = map(list, zip(*seen, strict=True))
    assert (lower, upper) == (sorted(lower), sorted(upper, reverse=True))
    assert (len(set(seen)) > 2, lower[-1]) == (True, truth.max_discs)


def test_a_bounded_row_verifies_and_is_shown_as_a_bound():
    write_hard()
    discmax.run("hard.obf", "out", perfect=True, time_limit=1e-9)
    assert verify("out").faults == []
    assert "Not proved" in str(discmax.show("out"))
    assert re.search("hard.obf.*margin is in -64..[+]64", report("out").split("<h2>Bounded")[1], re.DOTALL)
    done = cli("solve", "hard.obf", "--perfect", "--time-limit", 1e-9)
    assert (done.returncode, done.stdout) == (1, "-64..+64\n")


def test_one_folder_keeps_both_kinds_apart():
    write_boards(count=12, empties=range(4, 9))
    kinds = [{"perfect": True}, {"n": 64, "passes": True}]
    for at, options in enumerate(kinds):
        discmax.run("in.obf", f"clean{at}", **options)
    assert list(table("clean0").max_discs) != list(table("clean1").max_discs)
    assert discmax.run("in.obf", "out", **kinds[0]).searched == 12
    with pytest.raises(discmax.Refused, match="overwrite"):
        discmax.run("in.obf", "out", **kinds[1])
    for at, searched in ((1, 12), (0, 0), (1, 0)):
        assert discmax.run("in.obf", "out", overwrite=True, **kinds[at]).searched == searched
        assert list(table("out").max_discs) == list(table(f"clean{at}").max_discs)


def test_a_saved_table_of_another_kind_is_refused():
    write_boards(count=2, empties=[6])
    discmax.run("in.obf", "out", perfect=True)
    table("out").to_parquet("saved.parquet")
    assert discmax.run("saved.parquet", "again", perfect=True).exact == 2
    with pytest.raises(discmax.Refused, match="perfect"):
        discmax.solve_many(table("out"), passes=True)
    with pytest.raises(discmax.Refused, match="pass perfect=True"):
        discmax.run("saved.parquet", "other", passes=True)


@pytest.mark.parametrize("player", [None, "white"])
def test_resume_and_repair_search_nothing_again(player):
    review(player=player, plies="50-53")
    before = table("out")
    assert cli("resume", "out").returncode == 0
    shutil.rmtree("out/_work")
    assert review(player=player, plies="50-53").searched == 0
    assert (table("out").equals(before), list(table("out", "runs").searched[1:])) == (True, [0, 0])


def worse_by_two():
    """Rows as if the second best first move, with its own true line, were taken for the best."""
    for board, side in boards.mixed(5, 200, [8]):
        by_move = discmax.solve(board, side, perfect=True, each_move=True).moves
        best, *others = by_move.values()
        if others[:1] == [best - 1]:
            break
    Path("in.obf").write_text(boards.as_obf([(board, side)]))
    discmax.run("in.obf", "out", perfect=True, each_move=True)
    rows, moves, move = table("out"), table("out", "moves"), list(by_move)[1]
    rest = discmax.solve(play(board, side, move, True), OTHER[side], perfect=True).line
    for each in (rows, moves):
        is_best = each.max_discs == best
        each.loc[is_best, ["max_discs", "lower_bound", "upper_bound"]] -= 1
        each.loc[is_best, "margin"] -= 2
    return rows.assign(gain=rows.gain - 1, best_move=move, best_line=" ".join([move, *rest])), moves, best


def test_verify_catches_a_score_that_is_off_by_2_though_its_line_replays():
    rows, moves, _ = worse_by_two()
    store_table("positions", rows)
    store_table("moves", moves)
    assert verify("out", sample=0).faults == []
    (fault,) = verify("out").faults
    assert "alpha-beta" in fault


def test_a_line_admits_no_row_into_the_store():
    rows, moves, best = worse_by_two()
    shutil.rmtree("out/_work")
    for name, changed in (("positions", rows), ("moves", moves)):
        (part,) = Path("out", name).iterdir()
        schema = pq.read_schema(part)
        pq.write_table(pa.Table.from_pandas(changed, schema).replace_schema_metadata(schema.metadata), part)
        with pytest.raises(discmax.Refused, match="was changed"):
            discmax.run("in.obf", "out", perfect=True, overwrite=True)
        part.unlink()
    assert discmax.run("in.obf", "out", perfect=True).searched == 1
    assert table("out").max_discs[0] == best


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda rows: rows.assign(loss=rows.loss.mask(rows.loss > 0, rows.loss + 2)), "loss"),
        (lambda rows: rows.assign(margin=-rows.margin), "margin"),
        (lambda rows: rows.assign(best_line=rows.best_line.str[:-3]), "stops before the end"),
    ],
    ids=["loss", "margin", "line"],
)
def test_verify_checks_rows_without_searching(change, fault):
    review(plies="50-53")
    store_table("positions", change(table("out")))
    assert fault in " ".join(verify("out", sample=0).faults)


def test_verify_says_how_far_it_reaches_and_that_deep_does_not_apply():
    review(plies="52")
    done = cli("verify", "out", "--deep")
    assert (done.returncode, "up to 14 empty squares" in done.stdout) == (0, True)
    assert "does not apply" in done.stdout + done.stderr
    assert "ounting settles" not in done.stdout


@pytest.mark.slow
def test_verify_catches_a_search_with_an_unsafe_cutoff(here):
    """It never looks at an X-square while there is another move."""
    copy_package(here)
    source, safe = Path("discmax/solver/perfect/alpha_beta.py"), "list_moves(work, ply, mover, other, legal)"
    unsafe = "list_moves(work, ply, mover, other, (legal & ~Bits(0x0042000000004200)) or legal)"
    assert safe in source.read_text()
    source.write_text(source.read_text().replace(safe, unsafe))
    code = f"import discmax; discmax.run({str(GAMES)!r}, 'out', perfect=True, plies='49', each_move=True)"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(here)}
    subprocess.run([sys.executable, "-c", code], check=True, env=environment, timeout=600)
    assert "alpha-beta" in " ".join(verify("out").faults)


def test_it_is_loaded_only_when_it_is_asked_for_and_then_from_the_cache():
    write_boards(empties=[6])
    review(plies="55")
    code = """
import sys, discmax
discmax.run("in.obf", "maxima", 2)
assert not [name for name in sys.modules if "perfect" in name and name.startswith("discmax.solver")]
discmax.run("in.obf", "scores", perfect=True)
from discmax.solver.perfect.root import solve_easy
assert (solve_easy.stats.cache_hits.total(), solve_easy.stats.cache_misses.total()) == (1, 0)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_ray_gives_the_same_rows_and_shares_a_hard_position():
    Path("hard.obf").write_text(boards.as_obf([boards.played(random.Random(3), 38)]))
    for out, workers in (("out", 2), ("clean", None)):
        discmax.run([GAMES, "hard.obf"], out, perfect=True, plies="48-50", each_move=True, workers=workers)
    assert table("out", "runs").workers[0] == 2
    assert table("out").nodes.max() > 10 * NODES_PER_CALL
    assert table("out", "moves").equals(table("clean", "moves"))
    assert values(table("out").loss) == values(table("clean").loss)


def test_an_estimate():
    estimate = discmax.estimate(GAMES, "out", perfect=True, plies="48-50")
    assert estimate.new_questions == review(plies="48-50").searched
    assert 0 < estimate.low <= estimate.high


def test_show_names_the_move_played_and_puzzles_refuses():
    review(plies="52")
    row = table("out").nlargest(1, "loss").iloc[0]
    shown = discmax.show("out", record=int(row.record))
    assert f"played {row.played}, which gives away {row.loss}" in " ".join(str(shown).split())
    assert "aximum" not in str(shown) + shown.svg
    assert cli("puzzles", "out", "-o", "sheet.html").returncode == 2
