"""Find the games that an earlier file has too, so that a review counts each once."""

import numpy as np
import pandas as pd

from ...tables.folder import Folder
from ...tables.game_facts import RECORD
from ...tables.schema import as_frame
from .names import words_of

_COLUMNS = [*RECORD, "black", "white", "played_line", "canonical_line"]


class Copies:
    """A copy has the same moves, however they are turned, and the same players or none.

    Short games and known draws are really played again, so two games of one file always count as two.
    """

    def __init__(self, folder: Folder) -> None:
        found = [_identities(as_frame(batch, "games")) for batch in folder.batches("games", _COLUMNS)]
        self._keys = np.zeros(0, np.uint64)
        if found:
            games = pd.concat(found, ignore_index=True)
            games["repeat"] = games.groupby(["source", "line", "players"]).cumcount()
            named = games[games.is_named].groupby("line").source.agg(["min", "max"]).reindex(games.line)
            is_named_elsewhere = named.notna().to_numpy() & (named.to_numpy() != games[["source"]].to_numpy())
            is_copy = games.duplicated(["line", "players", "repeat"]) | (
                ~games.is_named & is_named_elsewhere.any(axis=1)
            )
            self._keys = games.key[is_copy].to_numpy()

    def among(self, games: pd.DataFrame) -> np.ndarray:
        return np.isin(_hashes(games[RECORD]), self._keys)


def _hashes(columns: "pd.DataFrame | pd.Series[str]") -> np.ndarray:
    return pd.util.hash_pandas_object(columns, index=False).to_numpy()


def _identities(games: pd.DataFrame) -> pd.DataFrame:
    """Return hashes in place of the texts, which keeps millions of games small."""
    games = games.assign(line=games.canonical_line.fillna(games.played_line)).dropna(subset="line")
    names = games[["black", "white"]].fillna("")
    plain = {name: " ".join(sorted(words_of(name))) for name in {*names.black, *names.white}}
    return pd.DataFrame(
        {
            "key": _hashes(games[RECORD]),
            # Fewer bits are enough for files, and a float holds these exactly.
            "source": _hashes(games.source) >> 12,
            "line": _hashes(games.line),
            "players": _hashes(names.map(plain.__getitem__)),
            "is_named": (names != "").any(axis=1).to_numpy(),
        }
    )
