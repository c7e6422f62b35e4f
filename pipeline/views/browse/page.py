"""One HTML file in which the games and the rows of a run can be looked through."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...kinds import DEFAULT_KIND
from ...kinds.kind import Kind
from ...options.parsers import PathLike
from ...support.errors import Refused
from ...support.terminal import counted, path_text
from ...tables.folder import Folder
from ...tables.row_choice import RowChoice
from ...tables.status import read_status
from ..games.judgement import judged_if_needed
from ..games.records import are_chosen, read_records
from ..pages import Script, rendered
from .packing import packed

MAX_ROWS = 100_000


def browse(out: PathLike, choice: RowChoice, player: str | None = None) -> str:
    folder = Folder.with_results(out)
    kind, warnings = folder.kind or DEFAULT_KIND, read_status(folder).about_missing_rows
    games, rows, left_out = _gathered(_chosen(folder, kind, choice, player))
    # Games that have no row make a page only if they were asked for by their place or their player.
    if not len(rows) and (not len(games) or (choice.ply, choice.n) != (None, None)):
        raise Refused(f"no row of {folder.place} fits")
    if left_out:
        warnings.append(f"The page leaves out {counted(left_out, 'further game')} with no row.")
    data = packed(kind, games, rows, _proved_moves(folder, rows), folder.kept_columns("positions"))
    return rendered(
        f"browse/{kind.layout}.html",
        name=path_text(folder.place.real().name),
        warnings=warnings,
        title=kind.words.title(rows.rules.get(0, "strict")),
        graph_caption=kind.words.GRAPH_CAPTION,
        script=Script.of("browse", data),
    )


def _chosen(
    folder: Folder, kind: Kind, choice: RowChoice, player: str | None
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    for records in read_records(folder, choice, player, with_kept=True):
        fits = are_chosen(records.rows, choice)
        games, rows = judged_if_needed(folder, kind, records)  # A verdict needs the rows that do not fit too.
        yield games, rows[fits]


def _gathered(batches: Iterator[tuple[pd.DataFrame, pd.DataFrame]]) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """Return all games and rows, and how many games with no row are left out, since only MAX_ROWS fit."""
    all_games, all_rows, without_a_row = list[pd.DataFrame](), list[pd.DataFrame](), 0
    for games, rows in batches:
        has_no_row = ~games.index.isin(rows.game)
        stays = ~has_no_row | (without_a_row + np.cumsum(has_no_row) <= MAX_ROWS)
        without_a_row += int(has_no_row.sum())
        new_indices = np.append(sum(map(len, all_games)) + np.cumsum(stays) - 1, -1)
        all_games.append(games[stays])
        all_rows.append(rows.assign(game=new_indices[rows.game]))
        if sum(map(len, all_rows)) > MAX_ROWS:
            raise Refused(
                f"a page holds at most {MAX_ROWS:,} rows, and more than that fit. "
                "Narrow it with --source, --record, --ply, -n or --name"
            )
    games, rows = (pd.concat(each, ignore_index=True) for each in (all_games, all_rows))
    return games, rows, max(without_a_row - MAX_ROWS, 0)


def _proved_moves(folder: Folder, rows: pd.DataFrame) -> pd.DataFrame:
    moves = folder.moves_of(rows.board.tolist())
    return moves[moves.n.isin(rows.n) & (moves.status != "bounded")]
