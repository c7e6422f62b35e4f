"""Boil `positions` down to what the report shows, a batch at a time."""

from dataclasses import dataclass
from itertools import chain

import pandas as pd

from ....solver.questions.columns import STATUSES
from ...options.table import QUESTION_COLUMNS
from ...tables.folder import Folder
from ...tables.schema import SCHEMAS, as_frame
from .breakdown import Breakdown, Years

SHOWN = 5
BOUNDED_SHOWN = 50
_TALLIED = ["n", "ply", "status", "max_discs", "gain", "wipe_out"]


@dataclass(frozen=True)
class Figures:
    tally: pd.DataFrame  # `rows` for each combination of _TALLIED
    largest_gains: pd.DataFrame
    fastest: pd.DataFrame  # wipe-outs
    slowest: pd.DataFrame
    moves: pd.DataFrame  # of the rows above
    search_seconds: float
    bounded: pd.DataFrame  # the first rows
    by_source: Breakdown
    by_year: Breakdown

    def statuses_by_n(self) -> pd.DataFrame:
        """Count the rows. The result has a row for each N, and a column for each status."""
        counts = self.tally.groupby(["n", "status"]).rows.sum().unstack()
        return counts.reindex(columns=list(STATUSES)).fillna(0)

    def exact_by(self, *keys: str) -> pd.DataFrame:
        """The mean, least and most of the maximum and of the gain, and the share of wipe-outs, in percent."""
        exact = self.tally[self.tally.status == "exact"].astype(
            dict.fromkeys(["max_discs", "gain", "wipe_out"], float)
        )
        exact = exact.assign(wipe_out=100 * exact.wipe_out)
        groups = exact.groupby(list(keys))
        summary = groups[["rows"]].sum()
        for name in ("max_discs", "gain", "wipe_out"):
            summary[name] = (exact[name] * exact.rows).groupby(
                [exact[key] for key in keys]
            ).sum() / summary.rows
            summary[f"least_{name}"], summary[f"most_{name}"] = groups[name].min(), groups[name].max()
        return summary.reset_index()


def _with_measures(rows: pd.DataFrame) -> pd.DataFrame:
    """The report's wipe-out is that of the line given, which is always known."""
    placed = rows.best_line.str.count("[1-8]")
    discs_at_the_end = 64 - rows.board.str.count("-") + placed
    wipe_out = ((rows.max_discs == discs_at_the_end) & (rows.max_discs > 0)).fillna(False)
    return rows.assign(wipe_out=wipe_out)


def _top(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    ranked = rows[rows[column].notna()].sort_values(column, ascending=False, kind="stable")
    return ranked.drop_duplicates(QUESTION_COLUMNS).head(SHOWN)


def gather(folder: Folder) -> Figures:
    schema = SCHEMAS["positions"]
    tallies, largest_gains, fastest, slowest, bounded = (list[pd.DataFrame]() for _ in range(5))
    seconds, years, by_source, by_year = 0.0, Years(folder), Breakdown(), Breakdown()
    # An empty batch comes first, so that a folder with no rows needs no special case.
    for batch in chain([schema.empty_table()], folder.batches("positions")):
        rows = _with_measures(as_frame(batch, "positions"))
        tally = pd.concat([*tallies, rows[_TALLIED].assign(rows=1)])
        tallies = [tally.groupby(_TALLIED, dropna=False).rows.sum().reset_index()]
        largest_gains = [_top(pd.concat([*largest_gains, _top(rows, "gain")]), "gain")]
        wipe_outs = rows[rows.status == "exact"].assign(speed=lambda each: -each.n)
        fastest = [_top(pd.concat([*fastest, _top(wipe_outs, "speed")]), "speed")]
        slowest = [_top(pd.concat([*slowest, _top(rows, "seconds")]), "seconds")]
        bounded = [pd.concat([*bounded, rows[rows.status == "bounded"]])[:BOUNDED_SHOWN]]
        by_source.add(rows, rows.source)
        by_year.add(rows, years.of(rows))
        seconds += rows.seconds.sum()
    moves = folder.moves_of([*largest_gains[0].board, *slowest[0].board])
    return Figures(
        tallies[0],
        largest_gains[0],
        fastest[0],
        slowest[0][slowest[0].seconds > 0],
        moves,
        seconds,
        bounded[0],
        by_source,
        by_year,
    )
