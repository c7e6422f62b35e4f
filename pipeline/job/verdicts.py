"""The columns of `games` that come from the search: where each game turned, and from where it is proved."""

import numpy as np
import pyarrow as pa

from ..kinds.perfect.judging import NO_PLY, Verdicts, verdicts
from ..options.settings import Settings
from ..store.answers import unpackable_spans
from ..support.arrays import values
from ..tables.game_facts import game_of_each_row
from ..tables.rows import moves_played, shown


def verdicts_of(games: pa.Table, origins: pa.Table, answers: pa.Table, settings: Settings) -> Verdicts:
    """`origins` and `answers` have all the rows of these games."""
    has_outcome, turns = np.zeros(len(origins), bool), np.zeros(len(origins), bool)
    for span in unpackable_spans(len(origins)):
        longer, rows = slice(span.start, span.stop + 1), len(turns[span])  # A move may need the next row.
        judged = settings.kind.search.judge_moves_played(
            *shown(answers[longer], settings), moves_played(origins[longer])
        )
        has_outcome[span], turns[span] = judged.before.has_outcome[:rows], judged.changes_the_outcome[:rows]
    game, ply = game_of_each_row(games, origins), origins["ply"].fill_null(NO_PLY).to_numpy()
    in_a_game = game >= 0
    return verdicts(values(games, "moves"), *(each[in_a_game] for each in (game, ply, has_outcome, turns)))


def with_verdicts(games: pa.Table, found: Verdicts) -> pa.Table:
    for name, plies in found._asdict().items():
        games = games.set_column(games.column_names.index(name), name, pa.array(plies, mask=plies == NO_PLY))
    return games
