"""Find one result in a folder, and show it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...kinds.answers import Answer
from ...options.parsers import PathLike, parse_flag
from ...support.errors import Refused
from ...support.terminal import printable
from ...tables.folder import Folder
from ...tables.row_choice import RowChoice
from ..result import NEEDED, Result, row_of
from .svg import as_svg
from .text import as_text


@dataclass(frozen=True, repr=False)
class Diagram:
    """A result that shows as text when it is printed, and as a picture in a notebook."""

    result: Result
    matches: int = 1  # So many rows fitted, and the result is the first of them.

    @property
    def svg(self) -> str:
        return as_svg(self.result)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return as_text(self.result)


def diagram(
    row: Mapping[Any, Any] | Answer,
    moves: pd.DataFrame | None = None,
    *,
    solution: bool = True,
    caption: str | None = None,
) -> Diagram:
    """Return the diagram of an answer, or of one row of `positions` or of `solve_many`.

    Given the `moves` table, it shows proved values of first moves. A caption takes the place of all words.
    """
    if not isinstance(moves, pd.DataFrame | None):
        raise Refused("diagram's second argument is the moves table; solution and caption are keywords")
    result = Result.of(_as_row(row), moves)
    if caption is not None:
        result = replace(result, title="", caption=printable(" ".join(str(caption).split())))
    return Diagram(result if parse_flag(solution, "solution") else result.unsolved())


def _as_row(row: Any) -> Mapping[Any, Any]:
    if isinstance(row, Answer):
        return row_of(row)
    if isinstance(row, pd.DataFrame) and len(row) == 1:
        row = row.iloc[0]
    if hasattr(row, "_asdict"):  # It comes from `itertuples`.
        row = row._asdict()
    cells = dict(row.items()) if isinstance(row, Mapping | pd.Series) else {}
    if missing := [name for name in NEEDED if name not in cells]:
        raise Refused(
            "diagram takes an answer of solve, or one whole row of positions or of solve_many"
            + (f"; this one lacks {', '.join(missing)}" if cells else "")
        )
    return cells


def show(
    out: PathLike,
    *,
    source: str | None = None,
    record: int | None = None,
    ply: int | None = None,
    n: int | None = None,
) -> Diagram:
    """Return the diagram of the first row of `positions` that fits. `source` may be the end of a path."""
    folder = Folder.with_results(out)
    wanted = RowChoice(source, record, ply, n).values_in(folder)
    first, matches = None, 0
    for rows in folder.batches("positions"):
        for name, values in wanted.items():
            rows = rows.filter(pc.is_in(rows[name], pa.array(values, rows[name].type)))
        if first is None and rows.num_rows:
            first = rows[:1].to_pylist()[0]
        matches += rows.num_rows
    if first is None and not folder.table("positions").parts:
        raise Refused(f"{folder.place / 'positions'} is missing. Run the job again, and it is written anew")
    if first is None:
        raise Refused(f"no row of {out} fits")
    return Diagram(Result.of(first, folder.moves_of([first["board"]])), matches)
