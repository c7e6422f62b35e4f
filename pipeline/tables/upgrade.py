"""Give the rows of older formats today's columns as they are read. The files stay as they are."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ..kinds import DEFAULT_KIND, KINDS
from ..kinds.perfect import outcome_within
from ..support.arrays import values
from ..support.errors import Damaged
from .game_facts import winners_on_the_board, years_in
from .parts import Part, read_part
from .schema import SCHEMAS


class RunRules(NamedTuple):
    """The rules and the player of a whole run, which format 1 left out of `moves`."""

    rules: str = "strict"
    player: str | None = None  # None means the side to move.


def rules_of(positions: Sequence[Part]) -> RunRules:
    found = RunRules()
    try:
        for rows in (rows for part in positions for rows in read_part(part, ["to_move", "player", "rules"])):
            waiting = rows.filter(pc.not_equal(rows["to_move"], rows["player"]))["player"]
            found = RunRules(rows["rules"][0].as_py(), waiting[0].as_py() if len(waiting) else None)
            if found.player:
                break
    except Damaged:
        pass
    return found


def _outcomes(rows: pa.Table) -> pa.Array:
    if not len(rows) or not KINDS.get(rows["kind"][0].as_py(), DEFAULT_KIND).has_margin:
        return pa.nulls(len(rows))
    return pa.array(
        map(outcome_within, rows["lower_bound"].to_pylist(), rows["upper_bound"].to_pylist()), pa.string()
    )


def upgraded(rows: pa.Table, table: str, run_rules: Callable[[], RunRules]) -> pa.Table:
    """Add the columns that the rows' format lacks. One that cannot be worked out is null."""
    makers = {
        "empties": lambda: pc.count_substring(rows["board"], "-"),
        "gain": lambda: pc.subtract(rows["max_discs"], rows["discs"]),
        "year": lambda: years_in(rows["date"]),
        "winner": lambda: winners_on_the_board(
            values(rows, "black_discs") - values(rows, "white_discs"), values(rows, "finished")
        ),
        "outcome": lambda: _outcomes(rows),
        "kind": lambda: pa.repeat(DEFAULT_KIND.name, len(rows)),
        "rules": lambda: pa.repeat(run_rules().rules, len(rows)),
        "player": lambda: pa.repeat(player, len(rows)) if (player := run_rules().player) else rows["to_move"],
    }
    if table == "runs":  # Its columns are options, though some have the names of those above.
        del makers["empties"]
        makers |= {
            "outcome": lambda: pa.repeat(False, len(rows)),
            "outcomes": lambda: pa.repeat(0, len(rows)),
        }
    for field in SCHEMAS[table]:
        if field.name not in rows.column_names:
            column = makers[field.name]() if field.name in makers else pa.nulls(len(rows))
            rows = rows.append_column(field, column.cast(field.type))
    return rows
