"""The answers of the C programs, where they are at hand."""

import pandas as pd
import pytest

import discmax
from tests.support import boards
from tests.support.running import SHARED, assert_lines_replay, needs_shared, table, values

pytestmark = needs_shared


@pytest.mark.slow_unless(name="odd")
@pytest.mark.parametrize("name", ["odd", "tournament"])
@pytest.mark.parametrize(("passes", "waiting"), boards.RULE_SETS)
def test_reference_answers(tmp_path, name, passes, waiting):
    known = pd.read_csv(SHARED / "bench" / "answers.csv", dtype={"max_discs": "Int64", "best_lines": "Int64"})
    rules, counted = "passes" if passes else "strict", "waiting" if waiting else "mover"
    known = known[(known["set"] == name) & (known.rules == rules) & (known.counted == counted)]
    found = []
    for player in ("black", "white") if waiting else (None,):
        out = tmp_path / str(player)
        boards_file, counted_n = SHARED / "bench" / f"{name}.obf", set(known.dropna(subset="best_lines").n)
        discmax.run(boards_file, out, counted_n, passes=passes, player=player, count_lines=True)
        discmax.run(boards_file, out, set(known.n), passes=passes, player=player)
        found.append(table(out).query("player != to_move" if waiting else "player == to_move"))
    both = known.merge(pd.concat(found), on=["record", "n"], suffixes=("_known", ""), validate="1:1")
    assert len(both) == len(known) >= 180
    assert values(both.max_discs) == values(both.max_discs_known)
    assert values(both.best_lines) == values(both.best_lines_known)
    assert_lines_replay(both)
