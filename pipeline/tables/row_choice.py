"""Rows of `positions`, picked by `--source`, `--record`, `--ply` and `-n`, or drawn by `--seed`."""

from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from .folder import Folder


@dataclass(frozen=True)
class RowChoice:
    source: str | None = None  # This may be just the end of a path.
    record: int | None = None
    ply: int | None = None
    n: int | None = None

    def values_in(self, folder: Folder) -> dict[str, list[str] | list[int]]:
        """Return, for each column that was given, the values that fit."""
        numbers = {"record": self.record, "ply": self.ply, "n": self.n}
        wanted: dict[str, list[str] | list[int]] = {
            name: [value] if abs(value) < 2**63 else []
            for name, value in numbers.items()
            if value is not None
        }
        if self.source is not None:
            wanted["source"] = _sources_named(folder, self.source)
        return wanted


def _sources_named(folder: Folder, name: str) -> list[str]:
    sources = {
        source
        for rows in folder.batches("positions", ["source"])
        for source in rows["source"].unique().to_pylist()
    }
    if name in sources:
        return [name]
    parts = PurePath(name).parts
    return [each for each in sources if PurePath(each).parts[-len(parts) :] == parts]


def sampling_keys(rows: pd.DataFrame, seed: int) -> "pd.Series[int]":
    """Return a seeded hash of each row's question, which draws a sample whatever the order of the rows.

    The rest of a question is the same for a whole run, and would only change what a seed draws.
    """
    return pd.util.hash_pandas_object(rows[["board", "to_move", "n"]], index=False, hash_key=f"{seed:016}")
