"""Boil `positions` down to what the report shows, a batch at a time."""

from dataclasses import dataclass
from itertools import chain

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.store.folder import Folder
from pipeline.store.schema import SCHEMAS

SHOWN = 5
_QUESTION = ["board", "to_move", "n"]
_TALLIED = ["n", "ply", "status", "max_discs", "gain", "wipe_out"]


@dataclass(frozen=True)
class Figures:
    tally: pd.DataFrame  # `rows` for each combination of _TALLIED
    largest_gains: pd.DataFrame
    slowest: pd.DataFrame
    moves: pd.DataFrame  # of the rows above
    search_seconds: float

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


def _frame(batches: list[pa.RecordBatch], table: str) -> pd.DataFrame:
    frame: pd.DataFrame = pa.Table.from_batches(batches, SCHEMAS[table]).to_pandas()
    return frame


def _with_measures(rows: pd.DataFrame) -> pd.DataFrame:
    placed = rows.best_line.str.count("[1-8]")
    discs_at_the_end = 64 - rows.board.str.count("-") + placed
    wipe_out = ((rows.max_discs == discs_at_the_end) & (rows.max_discs > 0)).fillna(False)
    return rows.assign(gain=rows.max_discs - rows.discs, wipe_out=wipe_out)


def _top(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    ranked = rows[rows[column].notna()].sort_values(column, ascending=False, kind="stable")
    return ranked.drop_duplicates(_QUESTION).head(SHOWN)


def gather(folder: Folder) -> Figures:
    tallies, leaders, seconds = [], [], 0.0
    # An empty batch comes first, so that a folder with no rows needs no special case.
    for batch in chain([pa.RecordBatch.from_pylist([], SCHEMAS["positions"])], folder.batches("positions")):
        rows = _with_measures(_frame([batch], "positions"))
        tallies.append(rows.groupby(_TALLIED, dropna=False).size().rename("rows").reset_index())
        leaders += [_top(rows, "gain"), _top(rows, "seconds")]
        seconds += rows.seconds.sum()
    tally = pd.concat(tallies).groupby(_TALLIED, dropna=False).rows.sum().reset_index()
    largest_gains, slowest = (_top(pd.concat(leaders), column) for column in ("gain", "seconds"))
    boards = pa.array([*largest_gains.board, *slowest.board], pa.string())
    moves = [rows.filter(pc.is_in(rows["board"], boards)) for rows in folder.batches("moves")]
    return Figures(tally, largest_gains, slowest[slowest.seconds > 0], _frame(moves, "moves"), seconds)
