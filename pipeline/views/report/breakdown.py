"""The report's tables by source and by year."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...tables.folder import Folder
from ...tables.game_facts import RECORD
from ...tables.schema import as_frame

_MOST_GROUPS, _MOST_DEPTHS = 60, 6


def spread_over(values: Any, most: int) -> Any:
    """Pick at most `most` evenly spaced values, with the first and the last among them."""
    return values[np.linspace(0, len(values) - 1, min(len(values), most)).round().astype(int)]


class Years:
    """The year of each game. It keeps only where the year changes, since a file seldom has more than one."""

    def __init__(self, folder: Folder) -> None:
        changes = []
        for batch in folder.batches("games", [*RECORD, "year"]):
            games = as_frame(batch, "games")
            games = games[RECORD].assign(year=games.year.astype("string").fillna("").astype(str))
            before = games.shift()
            changes.append(games[(games.source != before.source) | (games.year != before.year)])
        self._changes = pd.concat(changes).sort_values("record") if changes else pd.DataFrame()

    def of(self, positions: pd.DataFrame) -> "pd.Series[str]":
        """Return the year of each row's game, or null where there is none."""
        rows = positions.loc[positions.ply.notna(), RECORD].sort_values("record")
        if rows.empty or self._changes.empty:
            return pd.Series(index=positions.index, dtype="str")
        years = pd.merge_asof(rows, self._changes, on="record", by="source").year.set_axis(rows.index)
        return years.where(years != "").reindex(positions.index)


class BreakdownTable(NamedTuple):
    groups: int
    depths: list[int]
    rows: list[dict[str, Any]]  # of the largest groups, by name


class Breakdown:
    """Running sums of the rows and their gains, by group and by N."""

    def __init__(self) -> None:
        self._sums: pd.DataFrame | None = None

    def add(self, positions: pd.DataFrame, groups: "pd.Series[str]") -> None:
        counts = {"rows": 1, "bounded": positions.status == "bounded", "exact": positions.gain.notna()}
        rows = pd.DataFrame(
            {"group": groups, "n": positions.n, "gain": positions.gain.astype(float), **counts}
        )
        self._sums = pd.concat([self._sums, rows]).groupby(["group", "n"], as_index=False).sum()

    def table(self, new_names: Mapping[str, str] | None = None) -> BreakdownTable:
        sums = self._sums
        if sums is None:
            return BreakdownTable(groups=0, depths=[], rows=[])
        if new_names:
            sums = sums.assign(group=sums.group.map(new_names))
        totals = sums.groupby("group")[["rows", "bounded"]].sum()
        shown = totals.nlargest(_MOST_GROUPS, "rows").sort_index()
        depths = spread_over(np.unique(sums.n), _MOST_DEPTHS)
        sums = sums[sums.group.isin(shown.index)]
        gains = sums.assign(gain=sums.gain / sums.exact).pivot(index="group", columns="n", values="gain")
        rows = [
            {"name": name, "rows": size, "bounded": bounded, "gains": means.tolist()}
            for name, size, bounded, means in zip(
                shown.index,
                shown.rows,
                shown.bounded,
                gains.reindex(shown.index, columns=depths).to_numpy(),
                strict=True,
            )
        ]
        return BreakdownTable(len(totals), depths.tolist(), rows)
