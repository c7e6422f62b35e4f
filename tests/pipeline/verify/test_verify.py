import shutil
from pathlib import Path

import pandas as pd
import pytest

import discmax
from discmax.pipeline.tables.schema import SCHEMAS
from discmax.pipeline.verify import verify
from tests.support import boards, oracle
from tests.support.running import cli, store_table, table, write_boards


@pytest.fixture(autouse=True)
def results(here):
    write_boards("in/a.obf", count=4, empties=range(20, 40))
    Path("in/b.txt").write_text("f5d6c3\nf5a1\n")
    discmax.run("in", "out", "1-2", plies="all", count_lines=True)


def faults():
    return "\n".join(verify("out").faults)


def test_sound_results_pass_and_the_limits_are_stated():
    done = cli("verify", "out", "--sample", 5)
    assert done.returncode == 0
    assert "16 lines, all there are" in done.stdout
    assert "5 questions solved again" in done.stdout
    assert "11 outside the sample" in done.stdout


@pytest.mark.parametrize(
    "options", [{"passes": True, "player": "white"}, {"each_move": True}, {"time_limit": 1e-3}]
)
def test_other_sound_results_pass(options):
    Path("in/odd.obf").write_text(
        boards.as_obf([*boards.mixed(2, 10, range(6)), (boards.MUST_PASS, "black")] * 2)
    )
    discmax.run("in", "other", "1,2,9" if "time_limit" in options else "1,2", plies="last", **options)
    assert verify("other").faults == []


@pytest.mark.parametrize(
    ("name", "change", "fault"),
    [
        ("positions", {"max_discs": 60}, "status, max_discs and bounds disagree"),
        ("positions", {"max_discs": 60, "lower_bound": 60, "upper_bound": 60}, "does not reach the value"),
        ("positions", {"best_line": "d4 d4 d4", "best_move": "d4"}, "illegal move"),
        ("positions", {"best_line": "pass pass pass", "best_move": "pass"}, "illegal move"),
        ("positions", {"best_line": ""}, "wrong length"),
        ("positions", {"best_line": None}, "no line"),
        ("positions", {"best_lines": 9999}, "brute force"),
        ("positions", {"discs": 0}, "discs does not match"),
        ("positions", {"board": "XO"}, "malformed"),
        ("positions", {"played": "d4"}, "played is not"),
        ("positions", {"empties": 0}, "empties does not match"),
        ("positions", {"gain": None}, "gain is not"),
        ("positions", {"wipe_out": True}, "wipe_out does not fit"),
        ("moves", {"move": "d4"}, "not the legal first moves"),
        ("moves", {"status": "bounded", "max_discs": None, "upper_bound": 64}, "not those of the best row"),
    ],
)
def test_a_changed_row(name, change, fault):
    rows = table("out", name)
    rows.loc[1, list(change)] = list(change.values())
    store_table(name, rows)
    assert fault in faults()


def test_a_consistent_but_too_low_answer_is_caught_by_brute_force():
    rows, moves = table("out"), table("out", "moves")
    row = rows.iloc[1]
    line, value = min(oracle.all_lines(row.board, row.to_move, 2).items(), key=lambda item: item[1])
    changed = ["max_discs", "lower_bound", "upper_bound", "best_move", "best_line"]
    rows.loc[1, changed] = [value, value, value, line[0], " ".join(line)]
    rows.loc[1, "gain"] = value - row.discs
    moves.loc[(moves.board == row.board) & (moves.n == 2), ["status", *changed[:3]]] = ["exact", *[value] * 3]
    store_table("positions", rows)
    store_table("moves", moves)
    assert verify("out", sample=0).faults == []
    assert "brute force gives another answer (1 row; the first: source in/a.obf, record 1, n 2)" in faults()


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_doubled_a_damaged_and_a_missing_part(name):
    (part,) = Path("out", name).iterdir()
    copy = Path(shutil.copy(part, part.with_name("copy.parquet")))
    assert f"{name}: a row is there twice" in faults()
    copy.write_bytes(b"PAR1")
    assert "not a sound part" in faults()
    copy.unlink()
    part.unlink()
    done = cli("verify", "out")
    assert (done.returncode, f"{name}: the table has no part" in done.stdout) == (1, True)


def test_a_missing_row():
    store_table("positions", table("out")[1:])
    assert "the run wrote 16 exact rows, and there are 15" in faults()


def test_rows_are_compared_across_batches_and_groups(monkeypatch):
    monkeypatch.setattr("discmax.pipeline.verify.files.BATCH_ROWS", 7)
    monkeypatch.setattr("discmax.pipeline.store.spill.GROUP_ROWS", 5)
    assert verify("out").faults == []
    store_table("positions", pd.concat([table("out"), table("out")[:1].assign(best_lines=99)]))
    assert "positions: a row is there twice (1 row" in faults()
    assert "one question has two answers (1 row" in faults()


def test_a_table_that_somebody_else_saved_is_a_fault_and_is_checked_all_the_same():
    table("out").assign(discs=64).to_parquet("out/positions/part-00000.parquet")
    assert "was changed after discmax wrote it" in faults()
    assert "discs does not match the board (16 rows" in faults()


@pytest.mark.parametrize("text", ["junk", f"{boards.MUST_PASS} X"], ids=["no positions", "no moves"])
def test_empty_tables(text):
    Path("empty.txt").write_text(text)
    discmax.run("empty.txt", "empty", 1)
    assert verify("empty").faults == []
    assert cli("report", "empty", "-o", "empty.html").returncode == 0


def test_moves_of_a_question_that_was_not_asked():
    store_table("positions", table("out")[1:])
    assert "moves: the question is not in positions" in faults()
