"""The columns and types of the tables. Changing any of them makes a new format."""

from collections.abc import Mapping, Sequence

import pandas as pd
import pyarrow as pa

from ..options.keep import INTEGER, REAL, TEXT, Kept
from ..store.schema import FORMAT_VERSION

VERSION_KEY = b"discmax.format"

# Everything is 64 bits wide, so that arithmetic in pandas does not wrap.
_TEXT = (pa.string(), "str")
_INTEGER = (pa.int64(), "int64")
_INTEGER_OR_NULL = (pa.int64(), "Int64")
_REAL = (pa.float64(), "float64")
_FLAG = (pa.bool_(), "bool")
_FLAG_OR_NULL = (pa.bool_(), "boolean")
_KEPT_TYPES = {TEXT: _TEXT, INTEGER: _INTEGER_OR_NULL, REAL: _REAL}
_TIME = (pa.timestamp("us", "UTC"), "datetime64[us, UTC]")


def _schema(columns: Mapping[str, tuple[pa.DataType, str]]) -> pa.Schema:
    """Return a schema with pandas' metadata, without which a null would turn integers into floats."""
    plain = pa.schema({name: arrow for name, (arrow, _) in columns.items()})
    empty = pd.DataFrame({name: pd.Series(dtype=dtype) for name, (_, dtype) in columns.items()})
    metadata = pa.Table.from_pandas(empty, plain, preserve_index=False).schema.metadata
    return plain.with_metadata({**metadata, VERSION_KEY: str(FORMAT_VERSION)})


_VALUE = {
    "status": _TEXT,
    "max_discs": _INTEGER_OR_NULL,
    "lower_bound": _INTEGER_OR_NULL,
    "upper_bound": _INTEGER_OR_NULL,
}

_COLUMNS = {
    "positions": {
        "source": _TEXT,
        "record": _INTEGER,
        "ply": _INTEGER_OR_NULL,
        "label": _TEXT,
        "board": _TEXT,
        "to_move": _TEXT,
        "player": _TEXT,
        "n": _INTEGER,
        "rules": _TEXT,
        "discs": _INTEGER,
        **_VALUE,
        "best_move": _TEXT,
        "best_line": _TEXT,
        "best_lines": _INTEGER_OR_NULL,
        "all_counted": _FLAG_OR_NULL,
        "played": _TEXT,
        "nodes": _INTEGER,
        "seconds": _REAL,
        "empties": _INTEGER,
        "gain": _INTEGER_OR_NULL,
        "wipe_out": _FLAG_OR_NULL,
        "kind": _TEXT,
        "margin": _INTEGER_OR_NULL,
        "loss": _INTEGER_OR_NULL,
        "outcome": _TEXT,
    },
    "moves": {
        "board": _TEXT,
        "to_move": _TEXT,
        "n": _INTEGER,
        "move": _TEXT,
        **_VALUE,
        "player": _TEXT,
        "rules": _TEXT,
        "kind": _TEXT,
        "margin": _INTEGER_OR_NULL,
        "outcome": _TEXT,
    },
    "games": {
        "source": _TEXT,
        "record": _INTEGER,
        "black": _TEXT,
        "white": _TEXT,
        "event": _TEXT,
        "date": _TEXT,
        "moves": _INTEGER,
        "black_discs": _INTEGER,
        "white_discs": _INTEGER,
        "finished": _FLAG,
        "played_line": _TEXT,
        "winner": _TEXT,
        "year": _INTEGER_OR_NULL,
        "canonical_line": _TEXT,
        "turning_ply": _INTEGER_OR_NULL,
        "proved_from": _INTEGER_OR_NULL,
    },
    "errors": {"source": _TEXT, "record": _INTEGER_OR_NULL, "line": _INTEGER_OR_NULL, "message": _TEXT},
    "runs": {
        "started": _TIME,
        "version": _TEXT,
        "directory": _TEXT,
        "inputs": _TEXT,
        "n": _TEXT,
        "rules": _TEXT,
        "player": _TEXT,
        "plies": _TEXT,
        "to_move": _TEXT,
        "each_move": _FLAG,
        "count_lines": _FLAG,
        "time_limit": _REAL,
        "address": _TEXT,
        "workers": _INTEGER,
        "files": _INTEGER,
        "skipped_files": _INTEGER,
        "games": _INTEGER,
        "short_games": _INTEGER,
        "positions": _INTEGER,
        "questions": _INTEGER,
        "reused": _INTEGER,
        "searched": _INTEGER,
        "exact": _INTEGER,
        "no_line": _INTEGER,
        "bounded": _INTEGER,
        "errors": _INTEGER,
        "tasks": _INTEGER,
        "driver_seconds": _REAL,
        "wall_seconds": _REAL,
        "finished": _FLAG,
        "search": _TEXT,
        "kind": _TEXT,
        "columns": _TEXT,
        "symbols": _TEXT,
        "encoding": _TEXT,
        "empties": _TEXT,
        "keep": _TEXT,
        "reuse": _TEXT,
        "outcome": _FLAG,
        "outcomes": _INTEGER,
    },
}
SCHEMAS = {table: _schema(columns) for table, columns in _COLUMNS.items()}
WITH_KEPT_COLUMNS = ("positions", "games")
# Each format added this many columns, at the end of each table.
_NEW_COLUMNS = {
    2: {"positions": 3, "moves": 2, "runs": 1},
    3: {"positions": 3, "moves": 2, "games": 1, "runs": 3},
    4: {"positions": 1, "moves": 1, "games": 5, "runs": 6},
}


def kept_schema(keep: Sequence[Kept]) -> pa.Schema:
    """Return the kept columns under their keys, as they travel to the tables."""
    return pa.schema({kept.key: _KEPT_TYPES[kept.type][0] for kept in keep})


def schema_with(keep: Sequence[Kept], table: str) -> pa.Schema:
    """Return the table's schema, with the kept columns last if it takes them."""
    if not keep or table not in WITH_KEPT_COLUMNS:
        return SCHEMAS[table]
    columns, as_given = dict(_COLUMNS[table]), {kept.name for kept in keep}
    for kept in keep:
        name = kept.name
        while name in columns or (name != kept.name and name in as_given):
            name += "_input"
        columns[name] = _KEPT_TYPES[kept.type]
    return _schema(columns)


def schema_in(version: int, table: str) -> pa.Schema:
    """Return the columns that a table has in that format."""
    later = sum(new.get(table, 0) for since, new in _NEW_COLUMNS.items() if since > version)
    return pa.schema(list(SCHEMAS[table])[: len(SCHEMAS[table]) - later])


def schema_among(columns: list[str], table: str) -> pa.Schema:
    """Return the table's schema in the newest format whose columns are all there, or else in the oldest."""
    schemas = [schema_in(version, table) for version in range(FORMAT_VERSION, 0, -1)]
    return next((each for each in schemas if set(each.names) <= set(columns)), schemas[-1])


def as_frame(rows: pa.Table, table: str) -> pd.DataFrame:
    """Return some rows and columns of a table as a DataFrame, with the types that pandas gives the whole."""
    frame: pd.DataFrame = rows.replace_schema_metadata(SCHEMAS[table].metadata).to_pandas(use_threads=False)
    return frame
