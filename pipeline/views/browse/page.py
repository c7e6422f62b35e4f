"""One HTML file in which the rows of a run, and their games, can be looked through."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...kinds import KINDS
from ...options.parsers import PathLike
from ...support.arrays import joined
from ...support.errors import Refused
from ...support.terminal import path_text
from ...tables.folder import Folder
from ...tables.row_choice import RowChoice
from ...tables.schema import SCHEMAS, as_frame
from ...tables.status import read_status
from ..games import RECORD
from ..pages import Script, rendered
from .packing import packed

MAX_ROWS = 100_000


def browse(out: PathLike, choice: RowChoice, player: str | None = None) -> str:
    folder = Folder.with_results(out)
    kept = folder.kept_columns("positions")
    chosen = _chosen_rows(folder, choice, player, kept)
    rows, kept_values = as_frame(chosen.drop_columns(kept), "positions"), chosen.select(kept)
    kind = KINDS[rows.kind[0]]
    return rendered(
        "browse/browse.html",
        name=path_text(folder.place.real().name),
        state=read_status(folder).state,
        title=kind.words.title(rows.rules[0]),
        graph_caption=kind.words.GRAPH_CAPTION,
        judges_moves=kind.needs_move_played,
        script=Script.of(
            "browse", packed(kind, rows, folder.games_of(rows), _proved_moves(folder, rows), kept_values)
        ),
    )


def _chosen_rows(folder: Folder, choice: RowChoice, player: str | None, kept: list[str]) -> pa.Table:
    wanted = choice.values_in(folder)
    games = None if player is None else _games_played_by(folder, player)
    found, total = [], 0
    for rows in folder.batches("positions", [*SCHEMAS["positions"].names, *kept]):
        for name, values in wanted.items():
            rows = rows.filter(pc.is_in(rows[name], pa.array(values, rows[name].type)))
        if games is not None:
            rows = rows.filter(pd.MultiIndex.from_frame(rows.select(RECORD).to_pandas()).isin(games))
        found.append(rows)
        total += len(rows)
        if total > MAX_ROWS:
            raise Refused(
                f"a page holds at most {MAX_ROWS:,} rows, and more than that fit. "
                "Narrow it with --source, --record, --ply, -n or --name"
            )
    if not total:
        raise Refused(f"no row of {folder.place} fits")
    return pa.concat_tables(found)


def _games_played_by(folder: Folder, player: str) -> pd.MultiIndex:
    found = []
    for games in folder.batches("games"):
        black, white = (
            pc.match_substring(games[side], path_text(player), ignore_case=True)
            for side in ("black", "white")
        )
        found.append(games.filter(pc.or_kleene(black, white)))
    return pd.MultiIndex.from_frame(joined(found, SCHEMAS["games"]).select(RECORD).to_pandas())


def _proved_moves(folder: Folder, rows: pd.DataFrame) -> pd.DataFrame:
    moves = folder.moves_of(rows.board.tolist())
    return moves[moves.n.isin(rows.n) & (moves.status != "bounded")]
