"""Boil `positions` down to what the report shows, a batch at a time."""

from dataclasses import dataclass
from typing import cast

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....solver.questions.columns import STATUSES
from ...options.table import QUESTION_COLUMNS
from ...tables.folder import Folder
from ...tables.schema import as_frame
from ..games.records import named_players, read_records
from .breakdown import Breakdown, Years

SHOWN = 5
BOUNDED_SHOWN = 50
_LIKELY_ENOUGH = 100  # rows among which SHOWN are distinct, as a rule
_MEASURES = ["max_discs", "gain", "wipe_out", "may_wipe_out"]
_TALLIED = ["n", "ply", "status", *_MEASURES]


@dataclass(frozen=True)
class Figures:
    tally: pd.DataFrame  # Its column `rows` counts each combination of _TALLIED.
    largest_gains: pd.DataFrame
    fastest: pd.DataFrame  # the exact rows with the smallest N
    slowest: pd.DataFrame  # the rows that took the longest search
    moves: pd.DataFrame  # the first moves of `largest_gains` and `slowest`
    search_seconds: float
    bounded: pd.DataFrame  # the first bounded rows
    by_source: Breakdown
    by_year: Breakdown
    sources: set[str]
    pupils: list[str]  # the players whom `--name` has found

    def statuses_by_n(self) -> pd.DataFrame:
        """Count the rows. The result has a row for each N, and a column for each status."""
        counts = self.tally.groupby(["n", "status"]).rows.sum().unstack()
        return counts.reindex(columns=list(STATUSES)).fillna(0)

    def exact_by(self, *keys: str) -> pd.DataFrame:
        """Return the mean, least and most of each measure, over the exact rows grouped by `keys`.

        The measures are the maximum, the gain, and the least and most share of wipe-outs in percent.
        """
        exact = self.tally[self.tally.status == "exact"].astype(dict.fromkeys(_MEASURES, float))
        exact = exact.assign(wipe_out=100 * exact.wipe_out, may_wipe_out=100 * exact.may_wipe_out)
        groups = exact.groupby(list(keys))
        summary = groups[["rows"]].sum()
        for name in _MEASURES:
            total = (exact[name] * exact.rows).groupby([exact[key] for key in keys]).sum()
            summary[name] = total / summary.rows
            summary[f"least_{name}"], summary[f"most_{name}"] = groups[name].min(), groups[name].max()
        return summary.reset_index()


def _with_wipe_outs(batch: pa.Table) -> pd.DataFrame:
    """Return the rows, with `wipe_out` saying whether one is known, and `may_wipe_out` whether one may exist.

    The row's own line is looked at, since format 1 has no such column.
    """
    rows = as_frame(batch, "positions")
    blanks, passes = (
        pc.count_substring(batch["best_line"], each).fill_null(0).to_numpy() for each in (" ", "pass")
    )
    discs_at_the_end = 64 - rows.empties + (blanks + 1 - passes)
    wipe_out = ((rows.max_discs == discs_at_the_end) & (rows.max_discs > 0)).fillna(False)
    is_open = rows.wipe_out.isna() & (rows.rules == "passes") & (rows.status == "exact")
    return rows.assign(wipe_out=wipe_out, may_wipe_out=wipe_out | is_open)


def _top(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return the few distinct questions that have the largest values in this column."""
    order = rows[column].reset_index(drop=True).dropna().sort_values(ascending=False, kind="stable").index
    likely = rows.iloc[order[:_LIKELY_ENOUGH]].drop_duplicates(QUESTION_COLUMNS)
    if len(likely) >= SHOWN:
        return likely.head(SHOWN)
    return rows.iloc[order].drop_duplicates(QUESTION_COLUMNS).head(SHOWN)


def gather(folder: Folder, player: str | None = None) -> Figures:
    # Each frame sums up the batches so far. It starts as None, which `pd.concat` leaves out.
    tally = largest_gains = fastest = slowest = bounded = cast(pd.DataFrame, None)
    seconds, years, by_source, by_year = 0.0, Years(folder), Breakdown(), Breakdown()
    sources, pupils = set[str](), set[str]()
    for games, batch in read_records(folder, name=player):
        sources.update(*(each["source"].unique().to_pylist() for each in (games, batch)))
        if player is not None:
            pupils |= named_players(games)
        rows = _with_wipe_outs(batch)
        tally = pd.concat([tally, rows[_TALLIED].assign(rows=1)])
        tally = tally.groupby(_TALLIED, dropna=False).rows.sum().reset_index()
        largest_gains = _top(pd.concat([largest_gains, _top(rows, "gain")]), "gain")
        exact = rows[rows.status == "exact"].assign(speed=lambda each: -each.n)
        fastest = _top(pd.concat([fastest, _top(exact, "speed")]), "speed")
        slowest = _top(pd.concat([slowest, _top(rows, "seconds")]), "seconds")
        bounded = pd.concat([bounded, rows[rows.status == "bounded"]])[:BOUNDED_SHOWN]
        by_source.add(rows, rows.source)
        by_year.add(rows, years.of(rows))
        seconds += rows.seconds.sum()
    return Figures(
        tally=tally,
        largest_gains=largest_gains,
        fastest=fastest,
        slowest=slowest[slowest.seconds > 0],
        moves=folder.moves_of([*largest_gains.board, *slowest.board]),
        search_seconds=seconds,
        bounded=bounded,
        by_source=by_source,
        by_year=by_year,
        sources=sources,
        pupils=sorted(pupils),
    )
