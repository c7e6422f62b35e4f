"""What follows from the columns of `games`. Rows of an older format get their missing columns from here."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

RECORD = ["source", "record"]  # These columns join `positions` to `games`.
# This finds the year in 2025, 2025.03.01, 01/03/2025 and 20250301.
_YEAR = r"(?:^|[^0-9])(?P<year>(?:19|20)[0-9]{2})(?:[01][0-9][0-3][0-9](?:[0-9]{4}|[0-9]{6})?)?(?:$|[^0-9])"
# This finds the seconds of a Unix time, which may be in milliseconds.
_UNIX_TIME = r"^(?P<seconds>1[0-8][0-9]{8})(?:[0-9]{3})?(?:\.[0-9]+)?$"


def years_in(dates: pa.Array) -> pa.Array:
    written, seconds = (
        pc.struct_field(pc.extract_regex(dates, each), 0).cast(pa.int64()) for each in (_YEAR, _UNIX_TIME)
    )
    return pc.coalesce(pc.year(seconds.cast(pa.timestamp("s"))), written)


def winners_on_the_board(blacks_margins: np.ndarray, are_finished: np.ndarray) -> pa.Array:
    winners = np.array(["white", "draw", "black"])[np.sign(blacks_margins) + 1]
    return pa.array(winners, pa.string(), mask=~are_finished)


def game_of_each_row(games: pa.Table, rows: pa.Table) -> np.ndarray:
    """Return, for each row of `positions`, the index of its game, or -1 if that is not among these."""
    if not len(games):
        return np.full(len(rows), -1)
    of_games, of_rows = (pd.MultiIndex.from_frame(each.select(RECORD).to_pandas()) for each in (games, rows))
    return np.asarray(of_games.get_indexer(of_rows), np.int64)
